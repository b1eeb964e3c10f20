"""Replies to the recorded dialogues, scored by the standardised method and by the paper's own."""

from collections.abc import Callable, Sequence

from service.errors import ConciergeError
from service.inference.bundle import Bundle
from service.inference.hred import HredGenerator, is_text_only
from training.data.corpus import Corpus, Split
from training.evaluation.original import score_original
from training.evaluation.predictions import from_tokens
from training.evaluation.standard import Evaluator
from training.mtss.dataset import Dataset
from training.mtss.distillation import StudentTurn
from training.mtss.export import served_replies
from training.mtss.outcome import Scored

_SPLITS: Sequence[Split] = ("dev", "test")
_BATCH_DIALOGUES = 32


class Scorer:
    def __init__(self, corpus: Corpus, dataset: Dataset) -> None:
        self._corpus, self._dataset = corpus, dataset
        self._evaluators: dict[Split, Evaluator] = {}

    def score(self, write: Callable[[Split], list[list[str]]]) -> Scored:
        """`write` gives the reply to each turn of a split, in order."""
        scored = Scored({}, {})
        for split in (split for split in _SPLITS if self._dataset.splits[split]):
            labelled, in_order = self._dataset.splits[split], iter(write(split))
            replies = {name: [next(in_order) for _ in turns] for name, turns in labelled.items()}
            references = {name: [turn.reply for turn in turns] for name, turns in labelled.items()}
            dialogues, database = self._corpus.split(split), self._corpus.database
            if split not in self._evaluators:
                self._evaluators[split] = Evaluator(dialogues, database)
            scored.standard[split] = self._evaluators[split].score(from_tokens(replies))
            scored.original[split] = score_original(dialogues, database, replies, references)
        return scored

    def score_bundle(self, bundle: Bundle) -> Scored:
        """A student that reads only text, through its graphs."""
        if not is_text_only(bundle):
            raise ConciergeError(f"{bundle.folder} is not a student of the paper's kind, such as hred-paper.")
        generator = HredGenerator(bundle, "cpu")

        def write(split: Split) -> list[list[str]]:
            dialogues = self._dataset.splits[split].values()
            examples = [[StudentTurn(t.message, t.reply, t.reply) for t in turns] for turns in dialogues]
            return served_replies(generator, examples, _BATCH_DIALOGUES)

        return self.score(write)
