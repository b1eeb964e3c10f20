"""The runs behind the paper's tables, each trained and then scored with gold states and gold history."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from service.inference.bundle import Bundle
from service.inference.hred import HredGenerator
from training.curves import read_curves
from training.data.corpus import Corpus, Split
from training.evaluation.predictions import from_tokens
from training.evaluation.standard import Evaluator, Scores
from training.export import record_scores
from training.mtss.domain_teachers import train_seq2seq
from training.mtss.export import served_replies
from training.mtss.outcome import Outcome
from training.mtss.recipe import Recipe
from training.mtss.teacher import teacher_replies

_SCORED_SPLITS: Sequence[Split] = ("dev", "test")
_SCORING_BATCH = 32


class Experiments:
    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self._corpus, self._recipe, self._dataset = corpus, recipe, recipe.dataset

    def turn_counts(self) -> dict[Split, dict[str, int]]:
        dataset = self._dataset
        return {split: Counter(turn.domain for turn in dataset.turns(split)) for split in dataset.splits}

    def run(self, name: str) -> Outcome:
        """`name` is that of a baseline or a kind of teacher, or a student's with its seed: `hred-text-2`."""
        recipe, dataset = self._recipe, self._dataset
        if name == "teachers-individual":
            replies = {split: recipe.teachers.replies(dataset.turns(split)) for split in self._evaluators}
            return Outcome(dataset.fingerprint, self._score(replies), [])
        if name not in ("teacher-universal", "seq2seq"):
            return self._run_student(name)
        teacher = (
            train_seq2seq(dataset, recipe.teacher_config, recipe.runs, recipe.device)
            if name == "seq2seq"
            else recipe.teachers.universal
        )
        replies = {
            split: teacher_replies(teacher, dataset, dataset.turns(split)) for split in self._evaluators
        }
        return Outcome(dataset.fingerprint, self._score(replies), read_curves(recipe.runs / name))

    def _run_student(self, name: str) -> Outcome:
        recipe, folder = self._recipe, self._recipe.runs / name
        kind, _, seed = name.rpartition("-")
        student, task = recipe.student(kind, int(seed))
        plain = self.score_bundle(recipe.export(student, task, int(seed), folder / "plain"))
        balanced = self.score_bundle(
            recipe.export(task.balanced(student), task, int(seed), folder / "balanced")
        )
        return Outcome(self._dataset.fingerprint, plain, read_curves(folder), balanced)

    def score_bundle(self, bundle: Bundle) -> dict[Split, Scores]:
        """Score a text-only student through its graphs, and note the scores in its manifest."""
        generator = HredGenerator(bundle, "cpu")
        scores = self._score(
            {s: served_replies(generator, self._recipe.examples(s), _SCORING_BATCH) for s in self._evaluators}
        )
        record_scores(
            bundle,
            {
                f"{split}_{metric}_gold_state": getattr(scores[split], metric)
                for split in scores
                for metric in ("inform", "success", "bleu")
            },
        )
        return scores

    @cached_property
    def _evaluators(self) -> dict[Split, Evaluator]:
        splits = (split for split in _SCORED_SPLITS if self._dataset.splits[split])
        return {split: Evaluator(self._corpus.split(split), self._corpus.database) for split in splits}

    def _score(self, replies: dict[Split, list[list[str]]]) -> dict[Split, Scores]:
        scores = {}
        for split, evaluator in self._evaluators.items():
            in_order = iter(replies[split])
            dialogues = self._dataset.splits[split].items()
            by_dialogue = {name: [next(in_order) for _ in turns] for name, turns in dialogues}
            scores[split] = evaluator.score(from_tokens(by_dialogue))
        return scores
