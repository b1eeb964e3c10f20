"""The annotators' slots and values, respelt as the schema and the database spell them."""

import re
from collections.abc import Iterable
from functools import cache

from rapidfuzz import fuzz, process

from training.data.ontology import DONTCARE, VENUE_DOMAINS
from training.data.tables import Database

TIME_SLOTS = ("time", "leaveat", "arriveby")
NUMBER_SLOTS = ("people", "stay", "stars", "count")
NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        (
            *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
            *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
            *("nineteen", "twenty"),
        )
    )
}

_SLOTS = {
    "addr": "address",
    "arrive": "arriveby",
    "car type": "car",
    "choice": "count",
    "depart": "departure",
    "dest": "destination",
    "entrance fee": "fee",
    "id": "trainid",
    "leave": "leaveat",
    "none": "",
    "open": "openhours",
    "post": "postcode",
    "price": "pricerange",
    "ref": "reference",
    "ticket": "price",
}
_DOMAIN_SLOTS = {("train", "time"): "duration", ("train", "price"): "price", ("taxi", "type"): "car"}

_BLANK = {"", "?", "none", "not mentioned"}
_INDIFFERENT = {"dontcare", "dont care", "don't care", "do n't care", "do nt care", "do not care", "any"}
_CLOCK = re.compile(r"(?:after |by )?(\d\d?)(?: ?[:.;]? ?(\d\d))? ?(?:([ap])\.?m)?\.?")
_VARIANTS = {"st": "saint", "center": "centre", "theater": "theatre", "multiple": "mutliple", "the": ""}
_NEAR_MISS = 88


def slot_name(domain: str, slot: str) -> str:
    slot = slot.lower()
    return _DOMAIN_SLOTS.get((domain, slot), _SLOTS.get(slot, slot))


def is_indifferent(value: str) -> bool:
    return value in _INDIFFERENT


def clock(text: str) -> str | None:
    """A time such as "5:45pm", "1745" or "17.45" as HH:MM."""
    match = _CLOCK.fullmatch(text)
    if not match:
        return None
    hour = int(match[1])
    if match[3] and hour <= 12:
        hour = hour % 12 + (12 if match[3] == "p" else 0)
    return f"{hour:02}:{match[2] or '00'}"


def _words(value: str) -> list[str]:
    value = re.sub(r"\bb ?(?:&|and) ?b\b", "bed and breakfast", value.lower())
    words = re.findall(r"\w+", value.replace("'", "").replace("&", " and "))
    return [variant for word in words if (variant := _VARIANTS.get(word, word))]


class Speller:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.value = cache(self._value)
        self._known = cache(self._index)

    def _value(self, domain: str, slot: str, raw: str) -> str:
        """The value as the database has it, else tidied. Empty where the label says nothing."""
        value = " ".join(raw.lower().split("|")[0].split())
        if value in _BLANK:
            return ""
        if is_indifferent(value):
            return DONTCARE
        if slot in TIME_SLOTS:
            return clock(value) or value
        if slot in NUMBER_SLOTS:
            return NUMBER_WORDS.get(value, value.strip("`."))
        if slot in ("parking", "internet"):
            return "yes" if value == "free" else value
        if slot in ("name", "departure", "destination"):
            return self._closest(domain, slot, value) or self._shortened(domain, slot, value) or value
        if slot in ("type", "food", "area", "pricerange", "department"):
            return self.respell(domain, slot, value)
        return value

    def _index(self, domain: str, slot: str) -> dict[str, str]:
        sources: Iterable[tuple[str, str]] = [(domain, slot)]
        if domain == "taxi":
            sources = [*((venue, "name") for venue in (*VENUE_DOMAINS, "police")), ("train", "departure")]
        elif domain == "booking":
            sources = [("restaurant", slot), ("hotel", slot)]
        return {
            "".join(_words(value)): value
            for source in sources
            if source[0] in self._database.domains
            for value in self._database.values(*source)
        }

    def respell(self, domain: str, slot: str, value: str) -> str:
        """The database's value that this one misspells, else this one."""
        return self._closest(domain, slot, value) or value

    def _closest(self, domain: str, slot: str, value: str) -> str | None:
        known = self._known(domain, slot)
        letters = "".join(_words(value.removesuffix(" train station")))
        best = process.extractOne(letters, list(known), scorer=fuzz.ratio, score_cutoff=_NEAR_MISS)
        return known[best[0]] if best else None

    def _shortened(self, domain: str, slot: str, value: str) -> str | None:
        """The only name that holds every word of the value: "kirkwood" for "kirkwood house"."""
        words = set(_words(value))
        names = [name for name in self._known(domain, slot).values() if words <= set(_words(name))]
        return names[0] if len(names) == 1 else None
