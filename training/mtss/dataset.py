"""The corpus as MTSS reads it: tokens, and for the teachers a belief vector and a database pointer."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from tqdm import tqdm

from service.errors import ConciergeError
from service.inference.vocabulary import Vocabulary
from service.text import is_placeholder, shape, tokenize
from training.data.corpus import Corpus, Split
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Dialogue, Turn
from training.data.ontology import BOOKING_SLOTS, DOMAINS, DONTCARE, SEARCH_SLOTS, VENUE_DOMAINS
from training.data.tables import Database

FORMAT_VERSION = 1
MIN_INPUT_COUNT = 5
OUTPUT_VOCABULARY_SIZE = 500

_POINTER_DOMAINS = (*VENUE_DOMAINS, "train")
_END_OF_REPLY = "<user>"
_COUNT_BINS = 4  # no match, one, two, and more


class LabelledTurn(msgspec.Struct, frozen=True, array_like=True, gc=False):
    message: list[str]
    reply: list[str]  # with placeholders
    domain: str
    labels: bytes  # the belief vector and then the database pointer, one byte for each bit


class Dataset(msgspec.Struct, frozen=True, dict=True):
    format_version: int
    fingerprint: str  # of the corpus
    splits: dict[Split, dict[str, list[LabelledTurn]]]  # by dialogue id

    def turns(self, split: Split) -> list[LabelledTurn]:
        return [turn for dialogue in self.splits[split].values() for turn in dialogue]

    @cached_property
    def input_vocabulary(self) -> Vocabulary:
        texts = (map(shape, (*turn.message, *turn.reply)) for turn in self.turns("train"))
        return Vocabulary.build(texts, min_count=MIN_INPUT_COUNT)

    @cached_property
    def output_vocabulary(self) -> Vocabulary:
        replies = [turn.reply for turn in self.turns("train")]
        placeholders = sorted(filter(is_placeholder, {token for reply in replies for token in reply}))
        return Vocabulary.build(replies, size=OUTPUT_VOCABULARY_SIZE, keep=placeholders)


def prepare_dataset(corpus: Corpus, runs: Path) -> Dataset:
    """Label the corpus once and keep the result in `runs`, so that every model there sees the same data."""
    path = runs / "dataset.msgpack"
    if path.exists():
        dataset = msgspec.msgpack.decode(path.read_bytes(), type=Dataset)
        if (dataset.format_version, dataset.fingerprint) != (FORMAT_VERSION, corpus.fingerprint):
            raise ConciergeError(f"{runs} holds runs on other data: delete it, or use another folder.")
        return dataset
    delexicaliser = Delexicaliser(corpus.database)
    dataset = Dataset(FORMAT_VERSION, corpus.fingerprint, {})
    splits: Sequence[Split] = ("train", "dev", "test")
    for split in splits:
        dialogues = tqdm(corpus.split(split), desc=f"Labelling {split}", leave=False, disable=None)
        dataset.splits[split] = {
            d.id: _label(d, delexicaliser, corpus.database) for d in dialogues if d.turns
        }
    if not (dataset.splits["train"] and dataset.splits["dev"]):
        raise ConciergeError("Training needs a corpus with dialogues in both its train and its dev split.")
    runs.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(msgspec.msgpack.encode(dataset))
    partial.replace(path)
    return dataset


def with_last_reply(dataset: Dataset) -> Dataset:
    """The same turns, each with the reply before it at the start of its message."""

    def prefixed(turns: list[LabelledTurn]) -> list[LabelledTurn]:
        before: list[list[str]] = [[], *(turn.reply for turn in turns)]
        return [
            msgspec.structs.replace(turn, message=[*reply, _END_OF_REPLY, *turn.message])
            for reply, turn in zip(before, turns, strict=False)
        ]

    splits = {
        split: {name: prefixed(turns) for name, turns in dialogues.items()}
        for split, dialogues in dataset.splits.items()
    }
    return Dataset(dataset.format_version, dataset.fingerprint, splits)


def belief_vector(turn: Turn) -> Iterator[bool]:
    """Which slots are filled, with no values. As in the MultiWOZ baseline, it reveals a booking's outcome."""
    for domain in DOMAINS:
        slots = turn.state.get(domain, {})
        yield bool(slots)
        yield bool(turn.booked.get(domain))
        yield from (slot in slots for slot in BOOKING_SLOTS.get(domain, ()))
        for slot in SEARCH_SLOTS[domain]:
            value = slots.get(slot)
            yield from (bool(slots) and value is None, value == DONTCARE, value not in (None, DONTCARE))


def database_pointer(turn: Turn, database: Database) -> Iterator[bool]:
    """For each table, the one-hot count of the rows that match the state."""
    for domain in _POINTER_DOMAINS:
        count = len(database.find(domain, turn.state.get(domain, {}))) if domain in database.domains else 0
        yield from (index == min(count, _COUNT_BINS - 1) for index in range(_COUNT_BINS))


def _label(dialogue: Dialogue, delexicaliser: Delexicaliser, database: Database) -> list[LabelledTurn]:
    return [
        LabelledTurn(
            tokenize(turn.user),
            list(reply.tokens),
            turn.domain,
            bytes((*belief_vector(turn), *database_pointer(turn, database))),
        )
        for turn, reply in zip(dialogue.turns, delexicaliser.dialogue(dialogue), strict=True)
    ]
