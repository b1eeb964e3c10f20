"""A domain's rows: each with a key that outlives a change of file, in the order in which they are offered."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from service.database.columns.fields import ReadField
from service.database.columns.survey import JOURNEY_ROLES, Survey
from service.database.compact import Record
from service.database.row import Cell, Row
from service.database.text import fold, squash
from service.errors import ConciergeError
from service.schema import Domain, Kind, Role
from service.schema.availability import Limits
from service.schema.config import DomainConfig

Facts = Sequence[Mapping[str, Cell]]


def make_rows(
    domain: Domain,
    found: Survey,
    fields: Sequence[ReadField],
    limits: Sequence[Limits | None],
    config: DomainConfig,
) -> list[Row]:
    """The first of the fields is the name."""
    entries = found.sheet.entries
    facts = [
        Record({f.field.key: cell for f in fields if (cell := f.cell(at))}) for at in range(len(entries))
    ]
    names = [str(each[fields[0].field.key][0]) for each in facts]
    marks = _journeys(found, fields) if found.is_timetable else _branches(domain, found, facts, config)
    keys = [f"{domain.key}/{fold(name)}{mark}/1" for name, mark in zip(names, marks, strict=True)]
    _number_alike(keys, facts, found, config)
    rows = [
        Row(
            domain.key,
            keys[at],
            names[at],
            entry.record,
            facts[at],
            found.positions.get(at),
            is_bookable=at not in found.unbookable and (not domain.dates or domain.dates.key in facts[at]),
            limits=limits[at],
        )
        for at, entry in enumerate(entries)
        if at not in found.repeats
    ]
    _put_in_order(rows, domain, fields, config)
    return rows


def _journeys(found: Survey, fields: Sequence[ReadField]) -> Iterator[str]:
    """Many trains share an id, so a journey is known by its day, route and times too."""
    by_role = {each.field.role: each for each in reversed(fields)}
    if lacking := next((role for role in JOURNEY_ROLES if role not in by_role), None):
        raise ConciergeError(
            f'{found.sheet.path}: a timetable needs each journey\'s "{lacking}", '
            "but that column is empty, or town.toml keeps it from being used"
        )
    parts = [by_role[role] for role in JOURNEY_ROLES]
    for at in range(len(found.sheet.entries)):
        if gap := next((each for each in parts if not each.cell(at)), None):
            raise found.sheet.fault(at, gap.column.heading, "a value is required")
        yield "".join(f"/{each.cell(at)[0]}" for each in parts).lower()


def _branches(domain: Domain, found: Survey, facts: Facts, config: DomainConfig) -> Iterator[str]:
    """What tells a row from others of its name. It is the row's own, so no other row can change it."""
    is_by_name = config.key is not None and squash(config.key) == squash(found.name.heading)
    addresses, timing = domain.keys(Role.ADDRESS)[:1], domain.timing
    for at, known in enumerate(facts):
        address = next((known[key][0] for key in addresses if key in known), None)
        position = tuple(round(each, 4) for each in found.positions.get(at, ()))
        mark = None if is_by_name else found.ids.get(at) or address or position or None
        if timing:  # One show may be on many nights.
            mark = f"{mark}{[known.get(key, ())[:1] for key in timing]}"
        yield f"/{hashlib.sha256(fold(str(mark)).encode()).hexdigest()[:8]}" if mark else ""


def _number_alike(keys: list[str], facts: Facts, found: Survey, config: DomainConfig) -> None:
    """Rows that are still alike are counted: in the file's order under `key`, and else by what they hold."""
    counts, seen = Counter(keys), Counter[str]()
    alike = [at for at, key in enumerate(keys) if counts[key] > 1 and at not in found.repeats]
    for at in alike if config.key else sorted(alike, key=lambda at: str(facts[at])):
        seen[keys[at]] += 1
        keys[at] = f"{keys[at].removesuffix('1')}{seen[keys[at]]}"


def _put_in_order(rows: list[Row], domain: Domain, fields: Sequence[ReadField], config: DomainConfig) -> None:
    """Events by their dates, and venues by their visitors' rating. Rows that tie keep the file's order."""
    ratings = (each.field for each in fields if each.column.usual.use == "rating")
    rating = next((each for each in ratings if each.kind is Kind.NUMBER), None)
    if config.order != "file" and rating:
        rows.sort(key=lambda row: -float(row.value(rating) or 0))
    if config.order is None and (dates := domain.dates):
        # By the last day, so that a run of months does not come before tonight's concert.
        time = domain.field_for(Role.TIME)
        rows.sort(key=lambda row: (str(row.facts.get(dates.key, "~")[-1]), str(row.value(time) or "")))
    elif category := domain.field_for(Role.CATEGORY):
        # "A hotel" may mean any lodging or that very type, and a real hotel suits both.
        rows.sort(key=lambda row: str(row.value(category)).lower() != domain.noun)
