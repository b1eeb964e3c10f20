"""The runs of three tokens that a network was trained on. Keeping to them, it splices no two sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import msgspec

from service.inference.bundle import Bundle

FILE = "idiom.json"
RUN = 3

_FEWEST_OF_WORDS = 2  # a run of plain words that one person wrote once may be a slip
_TOPIC = re.compile(r"(?<=\[)\w+(?=:)|(?<=\[which)_\w+")  # any fits where another of its form does

Idiom = frozenset[str]


@lru_cache(4096)
def run_of(*recent: str) -> str:
    """The last `RUN` tokens, as far back as their sentence's tag."""
    start = max((index for index, token in enumerate(recent) if token.startswith("<")), default=0)
    return _TOPIC.sub("", " ".join(recent[start:]))


def learn_idiom(replies: Iterable[Sequence[str]]) -> bytes:
    runs = Counter(run_of(*reply[: end + 1][-RUN:]) for reply in replies for end in range(len(reply)))
    kept = (run for run, count in runs.items() if count >= _FEWEST_OF_WORDS or "[" in run)
    return msgspec.json.encode(sorted(kept))


def load_idiom(bundle: Bundle) -> Idiom:
    return msgspec.json.decode(bundle.read(FILE), type=Idiom)
