"""All that is known of one town."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, Self
from zoneinfo import ZoneInfo

from service.database.faq import FaqEntry
from service.database.fleet import Fleet
from service.database.geography import Position, metres
from service.database.holidays import NO_HOLIDAYS, Holidays
from service.database.hours import Opening, is_open, spans_on
from service.database.landmarks import STATION, Landmark, area_key, area_of, middle
from service.database.matches import Matches
from service.database.reloads import Precedents
from service.database.row import Row
from service.database.table import Index, Query, Table
from service.database.text import fold, words_of
from service.database.timetable import Timetable
from service.schema import Anything, Constraint, Domain, OpenAt, Order, Role, Schema, Shape, Value
from service.schema.constraints import exactly

# A conversation repeats its query turn after turn, and the unconstrained ones are everyone's.
_CACHED_QUERIES = 64
_SAMPLED_ROWS = 200  # of each domain, for the middle of an area

_WHEREABOUTS = (Role.AREA, Role.ADDRESS, Role.POSTCODE, Role.PHONE)
_NO_TABLE = Table(Domain("", "", ""), ())


def index(domain: Domain, rows: Sequence[Row], holidays: Holidays = NO_HOLIDAYS) -> Table:
    return Timetable(domain, rows) if domain.shape is Shape.TIMETABLE else Table(domain, rows, holidays)


@dataclass(frozen=True, eq=False, repr=False)
class Town:
    """Read-only, so threads may share it. A domain or a field that it lacks has no rows and no values."""

    indices: Mapping[str, Index]
    name: str
    locale: str
    timezone: ZoneInfo
    contact: str | None = None
    faq: Sequence[FaqEntry] = ()
    fleets: Mapping[str, Fleet] = field(default_factory=dict)
    country: str | None = None  # for the emergency number
    holidays: Holidays = NO_HOLIDAYS
    station: Position | None = None
    is_sample: bool = False
    is_demonstration: bool = False  # the sample town or Cambridge, wherever their files lie
    precedents: Precedents = field(default_factory=dict)  # for the town that replaces this one

    @classmethod
    def of(
        cls,
        domains: Iterable[Domain],
        rows: Iterable[Row],
        *,
        name: str = "",
        locale: str = "en_GB",
        timezone: ZoneInfo | str = "Europe/London",
        contact: str | None = None,
        faq: Iterable[FaqEntry] = (),
    ) -> Self:
        by_domain = defaultdict(list)
        for row in rows:
            by_domain[row.domain].append(row)
        indices = {domain.key: index(domain, by_domain[domain.key]) for domain in domains}
        return cls(indices, name, locale, ZoneInfo(str(timezone)), contact, tuple(faq))

    @cached_property
    def schema(self) -> Schema:
        return {key: each.domain for key, each in self.indices.items()}

    def answers_to(self, question: str) -> tuple[FaqEntry, ...]:
        """The entries that have these very words for their question."""
        return self._by_question.get(" ".join(words_of(fold(question))), ()) if self.faq else ()

    @cached_property
    def _by_question(self) -> Mapping[str, tuple[FaqEntry, ...]]:
        entries: dict[str, tuple[FaqEntry, ...]] = defaultdict(tuple)
        for entry in self.faq:
            entries[" ".join(words_of(fold(entry.question)))] += (entry,)
        return entries

    @cached_property
    def business(self) -> Row | None:
        """The only venue, if there is just one. Its staff, and things such as services, are no venues."""
        listed = [each for each in self.schema.values() if each.shape is Shape.VENUES]
        staff = {key for each in listed for key, detail in each.details.items() if detail.role is Role.STAFF}
        others = [each for each in listed if each.key not in staff]
        venues = [each for each in others if each.hours or each.keys(*_WHEREABOUTS)] or others
        rows = self.rows(venues[0].key) if len(venues) == 1 else ()
        return rows[0] if len(rows) == 1 else None

    def row(self, key: str) -> Row | None:
        return next((row for each in self.indices.values() if (row := each.row(key))), None)

    def place(self, key: str | None) -> Row | Landmark | None:
        """What a search can be near."""
        if not key:
            return None
        if key == STATION:
            return Landmark(key, self.station) if self.station else None
        return self._middles(area) if (area := area_of(key)) else self.row(key)

    def named(self, domain: str, name: str) -> Sequence[Row]:
        """In any letter case. The branches of a chain share a name."""
        return self._by_name(domain).get(name.casefold(), ())

    def rows(self, domain: str) -> Sequence[Row]:
        return self._index(domain).rows

    def values(self, domain: str, field: str) -> Sequence[Value]:
        """Each once, commonest first."""
        return self._index(domain).values(field)

    def find(self, domain: str, constraints: Mapping[str, Constraint], order: Order | None = None) -> Matches:
        """The rows that are known to meet every constraint."""
        query = frozenset(item for item in constraints.items() if not isinstance(item[1], Anything))
        return self._cached_find(domain, query, order)

    def has_gaps(self, domain: str, field: str) -> bool:
        """Whether some row does not say, so that a search by the field may miss one that would do."""
        return self._index(domain).has_gaps(field)

    def covers(self, domain: str, date: str) -> bool:
        """Whether the timetable says what runs on that date."""
        return self._index(domain).covers(date)

    def is_open(self, row: Row, when: OpenAt) -> bool | None:
        return is_open(self.spans(row, when.date), when.time, when.until)

    def hours(self, row: Row, date: str) -> list[tuple[str, str]] | None:
        """When a row opens and closes on a date, which may be past 24:00. None if that is not known."""
        spans = self.spans(row, date)
        if spans is None or not all(span.is_certain for span in spans):
            return None
        return [span.times for span in spans if not span.is_last_nights]

    def spans(self, row: Row, date: str) -> list[Opening] | None:
        text = row.value(self._index(row.domain).domain.hours)
        return None if text is None else spans_on(str(text), date, self.holidays)

    def distance(self, a: Row, b: Row | Landmark) -> float | None:
        """In metres, as a straight line."""
        return metres(a.position, b.position) if a.position and b.position else None

    def assign(self, domain: str, seed: str) -> dict[str, str]:
        """What a service gives to a booking, by field. The same seed draws the same."""
        return self.fleets[domain].assign(self.schema[domain], seed) if domain in self.fleets else {}

    def _index(self, domain: str) -> Index:
        return self.indices.get(domain, _NO_TABLE)

    @cached_property
    def _by_name(self) -> Callable[[str], Mapping[str, Sequence[Row]]]:
        @cache
        def by_name(domain: str) -> Mapping[str, Sequence[Row]]:
            rows = defaultdict(list)
            for row in self.rows(domain):
                rows[row.name.casefold()].append(row)
            return rows

        return by_name

    @cached_property
    def _middles(self) -> Callable[[str], Landmark | None]:
        @lru_cache(_CACHED_QUERIES)
        def middle_of(area: str) -> Landmark | None:
            fields = ((each.key, key) for each in self.schema.values() for key in each.keys(Role.AREA))
            found = (self.find(domain, {key: exactly(area)})[:_SAMPLED_ROWS] for domain, key in fields)
            position = middle([row for rows in found for row in rows])
            return Landmark(area_key(area), position) if position else None

        return middle_of

    @cached_property
    def _cached_find(self) -> Callable[[str, frozenset[Any], Order | None], Matches]:
        @lru_cache(_CACHED_QUERIES)
        def find(domain: str, items: frozenset[Any], order: Order | None) -> Matches:
            query: Query = dict(items)
            near = self.place(order.near) if order else None
            return self._index(domain).find(query, order, near)

        return find
