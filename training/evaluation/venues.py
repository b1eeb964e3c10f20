"""The standard evaluator's look-up. It is looser than the service's, and scores depend on its quirks."""

import re
import tomllib
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files

from training.data.ontology import DONTCARE, VENUE_DOMAINS
from training.data.spelling import TIME_SLOTS, clock, is_indifferent
from training.data.tables import Database, minutes

SEARCHED_DOMAINS = (*VENUE_DOMAINS, "train")

_FUZZY_SLOTS = ("name", "food", "departure", "destination")
_FUZZY_RATIO = 0.895  # 90% once rounded
_SLOTS = {"leave": "leaveat", "arrive": "arriveby", "entrancefee": "fee"}
_TIMES_OF_DAY = {"morning": "08:00", "noon": "12:00", "lunch": "12:00", "afternoon": "13:00"}
_NAMED_SLOTS = ("name", "departure", "destination")
_RESPELLINGS = tomllib.loads((files(__package__) / "respellings.toml").read_text("utf-8"))


def standard_slot(slot: str) -> str:
    """Any system's name for a state slot, as the schema has it: "leave", "leaveAt", "book day"."""
    slot = re.sub(r"\s", "", slot.lower())
    return _SLOTS.get(slot, slot)


def standard_value(slot: str, value: str) -> str:
    if is_indifferent(value) or value == "not mentioned":
        return DONTCARE
    if slot in TIME_SLOTS:
        time = value.strip().lower()
        return _TIMES_OF_DAY.get(time) or clock(time) or time
    if slot in _FUZZY_SLOTS:
        value = re.sub(" ?& ?", " and ", value.strip().lower()).replace(" '", "'")
    respellings = _RESPELLINGS.get("name" if slot in _NAMED_SLOTS else slot, {})
    return next((right for right, spellings in respellings.items() if value in spellings), value)


class Venues:
    def __init__(self, database: Database) -> None:
        self._rows = {domain: list(database.find(domain, {})) for domain in SEARCHED_DOMAINS}
        self._meeting = cache(self._find)

    def query(self, domain: str, constraints: Mapping[str, str]) -> frozenset[str]:
        """The ids of the matching rows. A train's id is not unique, and the standard lives with that."""
        rows = self._rows[domain]
        positions = frozenset(range(len(rows))).intersection(
            *(self._meeting(domain, slot, value) for slot, value in constraints.items() if value != DONTCARE)
        )
        return frozenset(rows[position].facts.get("trainid", rows[position].key) for position in positions)

    def _find(self, domain: str, slot: str, wanted: str) -> frozenset[int]:
        """A slot that a row lacks constrains nothing."""
        rows = self._rows[domain]
        known = {row.facts[slot] for row in rows if slot in row.facts}
        accepted = {None, *(value for value in known if _meets(slot, value, wanted))}
        return frozenset(position for position, row in enumerate(rows) if row.facts.get(slot) in accepted)


def _meets(slot: str, value: str, wanted: str) -> bool:
    if slot in ("leaveat", "arriveby"):
        later_by = (minutes(value) or 0) - (minutes(wanted) or 0)
        return later_by >= 0 if slot == "leaveat" else later_by <= 0
    if slot in _FUZZY_SLOTS:
        return _partial_ratio(value, wanted) >= _FUZZY_RATIO
    return value == wanted


def _partial_ratio(a: str, b: str) -> float:
    """As the public evaluator's fuzzywuzzy has it. RapidFuzz tries more alignments, and matches more."""
    short, long = sorted((a, b), key=len)
    starts = {max(block.b - block.a, 0) for block in SequenceMatcher(None, short, long).get_matching_blocks()}
    return (
        max(SequenceMatcher(None, short, long[start:][: len(short)]).ratio() for start in starts)
        if short
        else 0
    )
