"""A message's words, and what is left of each to match on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import OSA

CACHED_WORDS = 16384

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*"
_WORD = re.compile(
    rf"(?i:[ap] ?\. ?m\b\.?|\b2(?:moro|morrow|nite)\b)|{_LETTERS}(?:['\u2018\u2019`\u00b4]{_LETTERS})*"
    r"|\d+(?i:st|nd|rd|th)\b|\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d+|\S"
)
# Unicode gives these letters no plain form.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
_APOSTROPHES = str.maketrans("\u2018\u2019`\u00b4", "''''")
_ENDING = re.compile(r"(?<=..)(?:(?P<y>ies?)|(?<=ch|sh|ss)es?|(?<=[^s])(?<=...)s)$")
_SAME_WORD = {
    "&": "and",
    "saint": "st",
    "street": "st",
    "road": "rd",
    "apartment": "apt",
    "center": "centre",
    "theater": "theatre",
}
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_TYPOS = 8


class Word(msgspec.Struct, frozen=True, gc=False):
    """A run of letters or of digits, or one other character."""

    text: str  # folded
    start: int
    end: int


def split(text: str) -> list[Word]:
    return [Word(fold(found[0]), *found.span()) for found in _WORD.finditer(text)]


@lru_cache(CACHED_WORDS)
def fold(word: str) -> str:
    """In lower case, with no accent and no possessive."""
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.translate(_APOSTROPHES)).casefold()
        word = "".join(each for each in letters if not unicodedata.combining(each)).translate(_PLAIN)
    return word.lower().replace("`", "'").removesuffix("'s")


@lru_cache(CACHED_WORDS)
def stem(word: str) -> str:
    """Of a folded word: with no plural or apostrophe, and nothing at all of punctuation."""
    word = _ENDING.sub(lambda ending: "y" if ending["y"] else "", word.replace("'", ""))
    word = _SAME_WORD.get(word, word)
    return word if word[:1].isalnum() or word in "£$€" else ""


def stems(phrase: str) -> list[str]:
    return [stemmed for word in _WORD.findall(phrase) if (stemmed := stem(fold(word)))]


EVERYDAY = frozenset(files(__package__).joinpath("everyday.txt").read_text("ascii").split())
"""The stems of ordinary English words. None of them is taken for a slip, or for a name on its own."""


class Speller:
    """Corrects a typo or two to a known word. Of equally close words, the first given wins."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = dict.fromkeys(words)
        # Keeping the initial stops an unlisted "york" from becoming "cork", and bounds the search.
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in filter(str.isalpha, self._words):
            self._alike[word[0], len(word)].append(word)

    def correct(self, word: str) -> str:
        if len(word) < _SHORTEST_CORRECTED or word in self._words or stem(word) in EVERYDAY:
            return word
        if (swapped := word[1] + word[0] + word[2:]) in self._words:
            return swapped
        typos = 1 if len(word) < _SHORTEST_WITH_TWO_TYPOS else 2
        lengths = range(max(len(word) - typos, _SHORTEST_CORRECTED), len(word) + typos + 1)
        alike = [each for length in lengths for each in self._alike.get((word[0], length), ())]
        closest = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=typos)
        return closest[0] if closest and word.isalpha() else word
