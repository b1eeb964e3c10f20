"""The trigrams that a network was trained on. Keeping to them, it splices no two sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import msgspec

from service.inference.bundle import Bundle

FILE = "trigrams.json"
ORDER = 3

_FEWEST_OF_WORDS = 2  # a trigram of plain words that one person wrote once may be a slip
_TOPIC = re.compile(r"(?<=\[)\w+(?=:)|(?<=\[which)_\w+")  # any fits where another of its form does

Trigrams = frozenset[str]


@lru_cache(4096)
def trigram_of(*recent: str) -> str:
    """The last `ORDER` tokens, as far back as their sentence's tag."""
    start = max((index for index, token in enumerate(recent) if token.startswith("<")), default=0)
    return _TOPIC.sub("", " ".join(recent[start:]))


def learn_trigrams(replies: Iterable[Sequence[str]]) -> bytes:
    counts = Counter(trigram_of(*reply[: end + 1][-ORDER:]) for reply in replies for end in range(len(reply)))
    kept = (each for each, count in counts.items() if count >= _FEWEST_OF_WORDS or "[" in each)
    return msgspec.json.encode(sorted(kept))


def load_trigrams(bundle: Bundle) -> Trigrams:
    return msgspec.json.decode(bundle.read(FILE), type=Trigrams)
