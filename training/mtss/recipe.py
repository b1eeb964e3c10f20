"""The paper's recipe, from the corpus to a student. Each stage resumes, and a finished one is loaded."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from service.inference.bundle import Bundle
from training.data.corpus import Split
from training.loop import LoopConfig
from training.mtss.dataset import Dataset
from training.mtss.distillation import Example, StudentTask, StudentTurn, train_student
from training.mtss.domain_teachers import DomainTeachers, TeacherConfig, train_teachers
from training.mtss.export import export_student
from training.mtss.student import Student, StudentConfig

# The rows of the paper's Table 5 that are run here.
STUDENTS = {
    "hred": StudentConfig(text_weight=0, policy_weight=0),
    "hred-text": StudentConfig(policy_weight=0),
    "hred-policy": StudentConfig(text_weight=0),
    "hred-mtss": StudentConfig(),
}
_STUDENT_LOOP = LoopConfig(min_gain=0.003)


@dataclass(frozen=True)
class Recipe:
    dataset: Dataset
    runs: Path
    device: str = "auto"
    teacher_config: TeacherConfig = field(default_factory=TeacherConfig)
    loop: LoopConfig = _STUDENT_LOOP

    def limited_to(self, epochs: int) -> Self:
        universal = replace(self.teacher_config.universal, max_epochs=epochs)
        fine_tuning = replace(self.teacher_config.fine_tuning, max_epochs=epochs)
        config = replace(self.teacher_config, universal=universal, fine_tuning=fine_tuning)
        return replace(self, teacher_config=config, loop=replace(self.loop, max_epochs=epochs))

    @cached_property
    def teachers(self) -> DomainTeachers:
        return train_teachers(self.dataset, self.teacher_config, self.runs, self.device)

    def student(self, name: str, seed: int) -> tuple[Student, StudentTask]:
        config, dataset = STUDENTS[name], self.dataset
        train = self.examples("train", guided=bool(config.text_weight or config.policy_weight))
        task = StudentTask(
            config, dataset.input_vocabulary, dataset.output_vocabulary, train, self.examples("dev")
        )
        return train_student(task, replace(self.loop, seed=seed), self.folder(name, seed), self.device), task

    def bundle(self, name: str, seed: int, folder: Path) -> Bundle:
        student, task = self.student(name, seed)
        return self.export(task.balanced(student), task, seed, folder)

    def export(self, student: Student, task: StudentTask, seed: int, folder: Path) -> Bundle:
        loop = replace(self.loop, seed=seed)
        return export_student(student, task, loop, folder, data_fingerprint=self.dataset.fingerprint)

    def folder(self, name: str, seed: int) -> Path:
        return self.runs / f"{name}-{seed}"

    def examples(self, split: Split, *, guided: bool = False) -> list[Example]:
        turns = self.dataset.turns(split) if guided else []
        guidance = iter(self.teachers.guide(turns, self.dataset.output_vocabulary) if guided else [])
        return [
            [
                StudentTurn(turn.message, turn.reply, turn.reply, guidance=next(guidance, None))
                for turn in dialogue
            ]
            for dialogue in self.dataset.splits[split].values()
        ]
