"""The database's values as people write them: shortened, inflected, spaced otherwise or mistyped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from service.schema.calendar import WEEKDAYS
from service.text import ADVERB, PLURAL, tokenize
from training.data.ontology import VENUE_DOMAINS
from training.data.tables import Database

POSSESSIVE = "'s"
STREET_WORDS = "road|rd|street|st|lane|ln|way|avenue|ave|parade|terrace|row|passage|causeway|drive"
VENUE_WORDS = "guest ?house|hotel|restaurant|bed and breakfast|b and b|college|museum|nightclub|cinema"

_SPELLINGS = {
    **{"saint": "st", "street": "st", "road": "rd", "lane": "ln", "avenue": "ave", "&": "and"},
    **{"center": "centre", "theater": "theatre", "theaters": "theatres", "company": "co", "gray": "grey"},
    **{"archaeology": "archaelogy", "archeology": "archaelogy", "multiple": "mutliple", "caffe": "cafe"},
    **{"bed": "b", "breakfast": "b", "twelve": "12", "two": "2", "café": "cafe"},
}
_SYNONYMS: dict[str, dict[str, tuple[str, ...]]] = {
    "area": {
        "centre": ("city centre", "town centre", "downtown"),
        **{side: (f"{side}ern",) for side in ("north", "south", "east", "west")},
    },
    "pricerange": {"cheap": ("inexpensive",)},
    "type": {
        "architecture": ("architectural",),
        "boat": ("boating",),
        "mutliple sports": ("sports", "multi sport", "multiple sport"),
        "swimmingpool": ("pool",),
    },
    "food": {"asian oriental": ("asian", "oriental")},
}
# The wizards' name for their own desk, which names neither a station nor an area.
_NO_VALUE = (
    "towninfo centre",
    "info centre",
    "information centre",
    "help centre",
    "service centre",
    "cambridge town",
)
_NAME_ENDING = re.compile(
    rf" (?:{VENUE_WORDS}|house|lodge|gallery|church|theatre|cambridge|co|pizzeria|(?:restaurant )?bar"
    r"|(?:and|at|of the) .*|chinese food takeaway|steakhouse|country park|fen causeway|cafe|noodle)$"
)
_NAME_OPENING = re.compile(r"^(?:the|cambridge(?: university| and)?|restaurant|express by) ")
_TOO_SHORT = {"a", "the", "book", "gallery", "lodge", "milton", "place", "cambridge", "two two", "one seven"}
_STREET = re.compile(rf"(?:(?:saint|st\.?) )?[a-z']+ (?:{STREET_WORDS})\b")
_TYPO_MIN_LETTERS = 6


@dataclass(frozen=True, slots=True)
class Phrase:
    slot: str  # "station" stands for either end of a journey; empty for a phrase that is no value
    value: str
    inflection: str = ""
    ordinary: bool = False  # may be everyday words, such as "Ask" or "The Place"


def _plain(token: str) -> str:
    return _SPELLINGS.get(token, token).replace("'", "")


def letters(text: str) -> str:
    """What is left of a phrase without its spacing, punctuation and choice of abbreviation."""
    return re.sub(r"\W", "", "".join(map(_plain, tokenize(text))))


class Lexicon:
    def __init__(self, database: Database) -> None:
        self._phrases: dict[str, Phrase] = {}
        words: set[str] = set()
        for text, phrase in _phrases(database):
            self._phrases.setdefault(letters(text), phrase)
            words.update(map(_plain, tokenize(text)))
        self._prefixes = {key[:end] for key in self._phrases for end in range(1, len(key) + 1)}
        self._words = sorted(word for word in words if word.isalpha())
        self._corrected = cache(self._correct)

    def longest(self, tokens: Sequence[str], start: int) -> tuple[int, Phrase] | None:
        """The longest phrase that starts at this token, and the index after it."""
        key, found, crossed_comma = "", None, False
        for index in range(start, len(tokens)):
            token = tokens[index]
            if key and (token in ("-", ",", "'") or (token == "." and tokens[index - 1] == "st")):
                crossed_comma |= token == ","
                continue
            if token.endswith("'s") and key + _plain(token) not in self._prefixes:
                owner = self._phrases.get(key + self._corrected(token[:-2]))
                if owner and owner.slot == "name":
                    return index + 1, replace(owner, inflection=POSSESSIVE)
            exact = key + (_plain(token) or token)
            key = exact if exact in self._phrases else key + self._corrected(token)
            if key not in self._prefixes:
                break
            phrase = self._phrases.get(key)
            if phrase and (phrase.slot == "address" or not crossed_comma):
                found = index + 1, phrase
        return found

    def address(self, text: str) -> str:
        phrase = self._phrases.get(letters(text))
        return phrase.value if phrase else text

    def _correct(self, token: str) -> str:
        word = _plain(token)
        if len(word) < _TYPO_MIN_LETTERS or not word.isalpha():
            return word or token
        best = process.extractOne(word, self._words, scorer=OSA.distance, score_cutoff=1)
        return best[0] if best and best[0][:3] == word[:3] else word


def _phrases(database: Database) -> Iterator[tuple[str, Phrase]]:
    """Every spelling with its meaning. Where two collide, the earlier wins."""

    def values(slot: str, domains: Iterable[str] = (*VENUE_DOMAINS, "police")) -> list[str]:
        present = (domain for domain in domains if domain in database.domains)
        return [value for domain in present for value in database.values(domain, slot)]

    for text in _NO_VALUE:
        yield text, Phrase("", "")
    for slot, known in (("day", WEEKDAYS), *((slot, values(slot)) for slot in _SYNONYMS)):
        for value in known:
            if value != "free":
                yield from _inflected(slot, value)
    for value in values("department", ["hospital"]):
        yield value, Phrase("department", value)
    for station in values("departure", ["train"]):
        for text in (
            station,
            station.removeprefix("london "),
            *re.findall(r"^(\w+) (?:new|airport)", station),
        ):
            yield text, Phrase("station", station)
    names = values("name")
    for name in names:
        yield name, Phrase("name", name, ordinary=name == "the place")
    for address in values("address"):
        yield address, Phrase("address", address)
    for address in values("address"):
        parts = [part.strip() for part in address.split(",") if " " in part.strip()]
        for part in (*parts, *_STREET.findall(address)):
            yield part, Phrase("address", part)
    for address in values("address", ["police"]):
        yield address.split(",")[0], Phrase("address", address)
    yield from _short_names(names)


def _inflected(slot: str, value: str) -> Iterator[tuple[str, Phrase]]:
    for text in (value, *_SYNONYMS.get(slot, {}).get(value, ())):
        yield text, Phrase(slot, value)
        if slot in ("type", "day") or text == "gastropub":
            yield f"{text}s", Phrase(slot, value, PLURAL)
        if slot == "pricerange":
            yield f"{text}ly", Phrase(slot, value, ADVERB)


def _short_names(names: Sequence[str]) -> Iterator[tuple[str, Phrase]]:
    """Each name less its generic opening and ending. The shortest name keeps a form that several share."""
    for name in sorted(names, key=len):
        for form in sorted(_shortenings(name)):
            words = form.removeprefix("the ")
            if words not in _TOO_SHORT:
                is_whole = name.removeprefix("the ") == words
                yield (
                    form,
                    Phrase("name", name, ordinary=" " not in words and len(words) < 8 and not is_whole),
                )


def _shortenings(name: str) -> set[str]:
    shorter = {_NAME_OPENING.sub("", name), _NAME_ENDING.sub("", name)} - {name}
    return shorter.union(*map(_shortenings, shorter))
