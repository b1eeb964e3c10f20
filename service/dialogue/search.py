"""Looks up the rows that meet a domain's frame."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from service.database import Matches, Row, Town
from service.dialogue.comparison import FEW
from service.dialogue.situation import Situation
from service.dialogue.state import Frame
from service.schema import Anything, Between, Constraint, Domain, OneOf, Order, Role, Shape
from service.schema.calendar import minutes
from service.schema.constraints import exactly, only_value
from service.schema.slots import EITHER_TIME, ENDS, visit


@dataclass(frozen=True, slots=True)
class Search:
    wanted: dict[str, Constraint]
    either: tuple[dict[str, Constraint], ...]
    order: Order | None  # as the user asked for it
    matches: Matches
    focus: Row | None  # if it is among the matches
    is_by_name: bool
    has_gaps: bool  # some rows do not say whether they are as wanted
    fitting: Sequence[Row] = ()  # the first of the matches, whose prose fits a wish
    full: int = 0  # rows that were left out for having no room
    is_all_full: bool = False  # then none is left out


def look_up(domain: Domain, frame: Frame, situation: Situation) -> Search:
    """A field that the town has lost since the user spoke of it is not searched by."""
    town = situation.town
    wanted: dict[str, Constraint] = {
        key: constraint
        for key, constraint in frame.constraints.items()
        if key in domain.fields and not isinstance(constraint, Anything)
    }
    order = frame.order if frame.order and (frame.order.near or frame.order.field in domain.fields) else None
    if domain.shape is Shape.TIMETABLE:
        wanted |= route(domain, wanted, town)
        wanted |= _not_yet_gone(domain, wanted, situation)
        wanted |= _nearest_time(domain, wanted, situation)
    either = tuple(each for each in frame.either if each.keys() <= domain.fields.keys())

    is_by_name = domain.name is not None and isinstance(wanted.get(domain.name.key), OneOf)

    def find(constraints: Mapping[str, Constraint]) -> Matches:
        found = town.find(domain.key, constraints, order or _closest_first(domain, constraints))
        found = found.among(town.find(domain.key, each) for each in either) if either else found
        coming = _coming(found, domain, situation)
        return found if is_by_name and not coming else coming  # who names one is told that it is over

    matches = find(wanted)
    focus = situation.row(frame.focus)
    if domain.hours and not (is_by_name or frame.is_booked) and (when := visit(domain, frame.details)):
        is_closed = any(town.is_open(row, when) is False for row in matches[: len(frame.offered) + FEW])
        if is_closed and not (focus and town.is_open(focus, when) is None):
            narrower = wanted | {domain.hours.key: when}  # a closed venue is offered only if none is open
            if still_open := find(narrower):
                wanted, matches = narrower, still_open
    fitting = _fitting(frame, matches, order, situation)
    matches = matches.preferring(fitting) if fitting else matches
    has_gaps = any(town.has_gaps(domain.key, key) for key in wanted)
    return Search(
        wanted,
        either,
        order,
        matches,
        focus if focus and focus in matches else None,
        is_by_name,
        has_gaps,
        fitting,
    )


def route(domain: Domain, wanted: Mapping[str, Constraint], town: Town) -> dict[str, Constraint]:
    """A journey's ends. Where every train from Ely runs to the town's busiest station, that goes unsaid."""
    keys = domain.keys(*ENDS) if domain.shape is Shape.TIMETABLE else []
    ends = {key: wanted[key] for key in keys if key in wanted}
    for key in (key for key in keys if key not in ends and len(ends) == 1):
        stops, journeys = town.values(domain.key, key), town.find(domain.key, ends)
        if not (journeys.shared(key) and journeys[0].facts[key][0] == stops[0]):
            continue
        # For a missing end, a feed gives each run's terminus, and not the stops on the way.
        if not town.find(domain.key, ends | {key: OneOf(tuple(stops[1:]))}):
            return ends | {key: exactly(stops[0])}
    return ends


def on_each_day(domain: Domain, frame: Frame, situation: Situation) -> list[tuple[Frame, Search]]:
    """Of a known route that is wanted on any of several days: each day on which it runs."""
    day = domain.field_for(Role.DATE)
    days = frame.constraints.get(day.key) if day else None
    if not (day and isinstance(days, OneOf) and days.values[1:]):
        return []
    is_known = len(route(domain, frame.constraints, situation.town)) == len(ENDS)
    frames = (frame.constrained(day.key, exactly(each)) for each in days.values if is_known)
    return [(each, search) for each in frames if (search := look_up(domain, each, situation)).matches]


def is_over(row: Row, domain: Domain, now: datetime) -> bool:
    """Whether it is an event that has had its last day, or that has begun on it."""
    if not (domain.dates and (days := row.facts.get(domain.dates.key))):
        return False
    return f"{days[-1]} {row.value(domain.field_for(Role.TIME)) or '24:00'}" < f"{now:%Y-%m-%d %H:%M}"


def _coming(found: Matches, domain: Domain, situation: Situation) -> Matches:
    if not domain.dates:
        return found
    town, key, today = situation.town, domain.dates.key, situation.now.date().isoformat()
    begun = (
        row for row in town.find(domain.key, {key: exactly(today)}) if is_over(row, domain, situation.now)
    )
    return found.among([town.find(domain.key, {key: Between(today)})]).without(begun)


def _fitting(frame: Frame, matches: Matches, order: Order | None, situation: Situation) -> list[Row]:
    """Those that fit the most wishes, best first or in the order that the user asked for."""
    counts = Counter(fit.row for wish in frame.wishes for fit in wish.fits)
    rows = [row for key, _ in counts.most_common() if (row := situation.row(key)) and row in matches]
    return matches.in_order(rows) if order else rows


def _nearest_time(domain: Domain, wanted: Mapping[str, Constraint], situation: Situation) -> dict[str, OneOf]:
    """Where no journey goes at just the time that is wanted, the one that is nearest to it will do."""
    for key in domain.keys(*EITHER_TIME):
        time = str(only_value(wanted.get(key)) or "")
        if not time or situation.town.find(domain.key, wanted):
            continue
        sides = [{**wanted, key: Between(low=time)}, {**wanted, key: Between(high=time)}]
        sides = [each | _not_yet_gone(domain, each, situation) for each in sides]
        found = (situation.town.find(domain.key, each, Order(key, each is sides[1])) for each in sides)
        times = [str(row.facts[key][0]) for matches in found for row in matches[:1]]
        return (
            {key: OneOf((min(times, key=lambda each: abs(minutes(each) - minutes(time))),))} if times else {}
        )
    return {}


def _not_yet_gone(
    domain: Domain, wanted: Mapping[str, Constraint], situation: Situation
) -> dict[str, Between]:
    day, departs = domain.field_for(Role.DATE), domain.field_for(Role.DEPARTS)
    if not day or not departs or only_value(wanted.get(day.key)) != situation.now.date().isoformat():
        return {}
    match wanted.get(departs.key, Between()):
        case Between(low, high):
            return {departs.key: Between(max(str(low or ""), f"{situation.now:%H:%M}"), high)}
    return {}


def _closest_first(domain: Domain, wanted: Mapping[str, Constraint]) -> Order | None:
    """The first journey after an earliest time, or the last before a latest one.

    A part of the day, as in "tomorrow morning, arriving by nine", gives way to the other time.
    """
    bounded = {key: each for key in domain.keys(*EITHER_TIME) if isinstance(each := wanted.get(key), Between)}
    for key in sorted(bounded, key=lambda key: None not in (bounded[key].low, bounded[key].high)):
        return Order(key, is_descending=bounded[key].low is None)
    return None
