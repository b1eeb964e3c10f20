"""The runs of three tokens that a network was trained on. Keeping to them, it splices no two sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from service.inference.bundle import Bundle

FILE = "idiom.json"
RUN = 3

_FEWEST_OF_WORDS = 2  # a run of plain words that one person wrote once may be a slip
_TOPIC = re.compile(r"(?<=\[)\w+(?=:)|(?<=\[which)_\w+")  # any fits where another of its form does

Idiom = frozenset[str]


def is_idiomatic(idiom: Idiom, tokens: Sequence[str]) -> bool:
    """Whether the last of a sentence's tokens can follow those before it."""
    return len(tokens) < RUN or _run(tokens[-RUN:]) in idiom


def _run(tokens: Sequence[str]) -> str:
    return _TOPIC.sub("", " ".join(tokens))


def learn_idiom(replies: Iterable[Sequence[str]]) -> bytes:
    runs = Counter(_run(reply[end - RUN : end]) for reply in replies for end in range(RUN, len(reply) + 1))
    kept = (run for run, count in runs.items() if count >= _FEWEST_OF_WORDS or "[" in run)
    return msgspec.json.encode(sorted(kept))


def load_idiom(bundle: Bundle) -> Idiom:
    return msgspec.json.decode(bundle.read(FILE), type=Idiom)
