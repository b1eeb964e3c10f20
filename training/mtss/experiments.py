"""The runs behind the paper's tables, each trained and then scored with gold states and gold history."""

from collections import Counter

from service.inference.bundle import Bundle
from training.curves import Epoch, read_curves
from training.data.corpus import Corpus, Split
from training.export import record_scores
from training.mtss.domain_teachers import train_seq2seq
from training.mtss.outcome import Outcome, Scored
from training.mtss.recipe import Recipe
from training.mtss.scoring import Scorer
from training.mtss.teacher import teacher_replies


class Experiments:
    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self._recipe, self._dataset = recipe, recipe.dataset
        self._scorer = Scorer(corpus, recipe.dataset)

    def turn_counts(self) -> dict[Split, dict[str, int]]:
        dataset = self._dataset
        return {split: Counter(turn.domain for turn in dataset.turns(split)) for split in dataset.splits}

    def run(self, name: str) -> Outcome:
        """`name` is that of a baseline, a kind of teacher, or a student with its seed."""
        if name == "teachers-individual":
            scored = self._scorer.score(
                lambda split: self._recipe.teachers.replies(self._dataset.turns(split))
            )
            return self._outcome(scored, [])
        if name in ("teacher-universal", "seq2seq"):
            return self._run_teacher(name)
        student, _, seed = name.rpartition("-")
        return self._run_student(student, int(seed))

    def score_bundle(self, bundle: Bundle) -> Scored:
        """Score a student, and note the standardised scores in its manifest."""
        scored = self._scorer.score_bundle(bundle)
        record_scores(
            bundle,
            {
                f"{split}_{metric}_gold_state": getattr(scores, metric)
                for split, scores in scored.standard.items()
                for metric in ("inform", "success", "bleu")
            },
        )
        return scored

    def _run_teacher(self, name: str) -> Outcome:
        recipe, dataset = self._recipe, self._dataset
        teacher = (
            train_seq2seq(dataset, recipe.teacher_config, recipe.runs, recipe.device)
            if name == "seq2seq"
            else recipe.teachers.universal
        )
        scored = self._scorer.score(lambda s: teacher_replies(teacher, dataset, dataset.turns(s)))
        return self._outcome(scored, read_curves(recipe.runs / name))

    def _run_student(self, name: str, seed: int) -> Outcome:
        recipe, folder = self._recipe, self._recipe.folder(name, seed)
        student, task = recipe.student(name, seed)
        plain = self.score_bundle(recipe.export(student, task, seed, folder / "plain"))
        balanced = self.score_bundle(recipe.export(task.balanced(student), task, seed, folder / "balanced"))
        return Outcome(
            corpus=self._dataset.fingerprint,
            scores=plain.standard,
            curves=read_curves(folder),
            balanced=balanced.standard,
            original=plain.original,
            balanced_original=balanced.original,
        )

    def _outcome(self, scored: Scored, curves: list[Epoch]) -> Outcome:
        return Outcome(self._dataset.fingerprint, scored.standard, curves, original=scored.original)
