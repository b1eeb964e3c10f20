"""Phrases, and the runs of words within them, in sorted lists: small, and quick to build and to search."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from service.understanding.marks.mark import Fit, Meaning
from service.understanding.marks.words import stems

JOINING = frozenset(("the", "a", "an", "and", "of", "at", "on", "in", "by", "for", "from", "to"))
_MOST_READ = 32  # entries for one phrase; a chain may have hundreds of branches
_LONGEST = 12  # words of a phrase that are matched


class IndexedPhrase(NamedTuple):
    phrase: str
    meaning: Meaning
    fit: Fit = Fit.EXACT
    has_parts: bool = False  # whether people shorten it


class Fragment(NamedTuple):
    meaning: Meaning
    whole: str  # the stems of the phrase that it is part of


class PhraseIndex:
    def __init__(self, entries: Iterable[IndexedPhrase]) -> None:
        # Whole phrases are run together, so that "guest house" and "guesthouse" are one.
        wholes: list[tuple[str, Fit, Meaning]] = []
        tails: list[tuple[str, Fragment]] = []
        self.words: dict[str, None] = {}
        for phrase, meaning, fit, has_parts in entries:
            words = stems(phrase)[:_LONGEST]
            self.words.update(dict.fromkeys(words))
            wholes.append(("".join(words), fit, meaning))
            if has_parts and len(words) > 1:
                part = Fragment(meaning, " ".join(words))
                starts = (start for start, word in enumerate(words) if word not in JOINING)
                tails += [(" ".join(words[start:]) + " ", part) for start in starts]
                if words[0] == "the" and len(words) > 2:
                    wholes.append(("".join(words[1:]), fit, meaning))
        self._wholes = sorted(wholes, key=itemgetter(0))
        self._tails = sorted(tails, key=itemgetter(0))
        self._whole_keys = [key for key, _, _ in self._wholes]
        self._tail_keys = [key for key, _ in self._tails]

    def wholes(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Fit, Meaning]]:
        """The phrases that begin at this word, each after the index of the word that follows it."""
        key, keys = "", self._whole_keys
        for end in range(start, min(start + _LONGEST, len(words))):
            key += words[end]
            at = bisect_left(keys, key)
            if at == len(keys) or not keys[at].startswith(key):
                return
            for found, fit, meaning in self._wholes[at : at + _MOST_READ]:
                if found != key:
                    break
                yield end + 1, fit, meaning

    def parts(self, words: Sequence[str], start: int) -> tuple[int, list[Fragment]]:
        """The longest run from this word that is inside any phrase, with the phrases, shortest first."""
        key, keys, longest = "", self._tail_keys, (start, "", 0)
        for end in range(start, min(start + _LONGEST, len(words))):
            key += f"{words[end]} "
            at = bisect_left(keys, key)
            if at == len(keys) or not keys[at].startswith(key):
                break
            if words[end] not in JOINING:
                longest = (end + 1, key, at)
        end, key, at = longest
        parts = (
            [part for tail, part in self._tails[at : at + _MOST_READ] if tail.startswith(key)] if key else []
        )
        return end, sorted(parts, key=lambda part: len(part.whole))
