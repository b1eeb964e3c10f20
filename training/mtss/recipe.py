"""The paper's recipe, from the corpus to a student. Each stage resumes, and a finished one is loaded."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from service.inference.bundle import Bundle
from training.data.corpus import Split
from training.loop import LoopConfig
from training.mtss.dataset import Dataset, with_last_reply
from training.mtss.distillation import Example, StudentTask, StudentTurn, train_student
from training.mtss.domain_teachers import DomainTeachers, TeacherConfig, train_teachers
from training.mtss.export import export_student
from training.mtss.runs import STUDENTS
from training.mtss.student import Student, StudentConfig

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

    @cached_property
    def with_last_reply(self) -> Self:
        """The recipe for teachers that also read the reply before the message. They have their own folder."""
        return replace(self, dataset=with_last_reply(self.dataset), runs=self.runs / "last-reply")

    def student(self, name: str, seed: int) -> tuple[Student, StudentTask]:
        (text_weight, policy_weight, last_reply), dataset = STUDENTS[name], self.dataset
        config = StudentConfig(text_weight=text_weight, policy_weight=policy_weight)
        teachers = None
        if text_weight or policy_weight:
            teachers = (self.with_last_reply if last_reply else self).teachers
        train = self.examples("train", teachers)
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

    def examples(self, split: Split, teachers: DomainTeachers | None = None) -> list[Example]:
        vocabulary = self.dataset.output_vocabulary
        guidance = iter(teachers.guide(teachers.dataset.turns(split), vocabulary) if teachers else [])
        return [
            [
                StudentTurn(turn.message, turn.reply, turn.reply, guidance=next(guidance, None))
                for turn in dialogue
            ]
            for dialogue in self.dataset.splits[split].values()
        ]
