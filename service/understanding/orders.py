"""Which bookings a message changes, cancels or asks about."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from service.booking.record import Booking
from service.dialogue.commands import Cancel, Change, Show, Which
from service.schema import Role
from service.schema.calendar import weekday
from service.schema.slots import TIMES, slot
from service.understanding.decisions import ORDERS, PICKS_BOOKING, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Day, Number, Period, Position, Reference, Term, Time, choose_time
from service.understanding.scene import Scene, overlap

_AND = re.compile(r"\band\b|&", re.IGNORECASE)
_SPARING = re.compile(
    r"(?:\b(?:except|apart from|other than|not|keep|leave|(?:all|every\w+) but)|n['\u2019]t)"
    r"(?: (?:for|the|my|our|one|booking|table|room|at|on))* $",
    re.IGNORECASE,
)
_ONE = re.compile(r" (?:one|booking|reservation)\b", re.IGNORECASE)
_THE_ONE_FOR = re.compile(r"(?:cancel|change|move|scrap|drop) the one for $")
_OWNED = re.compile(r"(?<!\bto )(?<!\bat )(?<!\bfrom )(?<!\bnear )(?<!\bnot )(?<!\bkeep )\b(?:my|our|the) $")


def order_commands(scene: Scene, taken: Sequence[Finding]) -> Iterator[Change | Cancel | Show]:
    decisions = {each.decision for each in taken}
    spans = [each.span for each in taken if each.span and each.decision in PICKS_BOOKING]
    joints = [
        m.start() for m in _AND.finditer(scene.text) if not any(overlap(m.span(), each) for each in spans)
    ]
    for command, (order, picks) in ORDERS.items():
        if order not in decisions:
            continue
        # "Nandos and the Friday one" are two bookings, and "Nandos on Friday" is one.
        clauses: defaultdict[int, list[Finding]] = defaultdict(list)
        own = [each for each in taken if each.decision is picks]
        spared = [each for each in own if _SPARING.search(scene.text[: _start(scene, each)])]
        if spared and spared == own:
            others = _others(scene, spared, Verdict.ALL in decisions)
            yield from map(command, others) if others else [Show()]
            continue
        for each in own:
            if each not in spared:
                clauses[bisect(joints, _start(scene, each))].append(each)
        named = [which for _, clause in sorted(clauses.items()) for which in _which(scene, clause)]
        named = named or [_at_part_of_day(scene) or _for_party(scene) or Which(domain=owned_kind(scene))]
        is_all = (
            Verdict.ALL in decisions
            and len(named) == 1
            and not (command is Change and Verdict.CANCEL in decisions)
        )
        yield from (command(replace(which, is_all=is_all)) for which in named)


def _others(scene: Scene, spared: Sequence[Finding], is_all: bool) -> list[Which]:
    """As for "everything except Nandos". There are none unless it is plain which are left."""
    parts = [_part(scene, each) for each in spared]
    words = {str(value).casefold() for name, values in parts if name != "position" for value in values}

    def is_spared(booking: Booking) -> bool:
        own = (booking.domain, booking.reference, booking.name or "", *booking.details.values())
        return not words.isdisjoint(map(str.casefold, own))

    left = [each for each in scene.context.bookings if not is_spared(each)]
    is_plain = 0 < len(left) < len(scene.context.bookings) and (is_all or len(left) == 1)
    return [Which(reference=each.reference) for each in left] if is_plain else []


def _at_part_of_day(scene: Scene) -> Which | None:
    """ "The morning one", if just one booking is then."""
    for part in (mark for mark in scene.marks if isinstance(mark, Period) and mark.is_named):
        if _OWNED.search(scene.clause_before(part.start)) and _ONE.match(scene.text, part.end):
            hours = (part.low.readings[0], part.high.readings[0])
            fitting = [each for each in scene.context.bookings if _is_within(scene, each, *hours)]
            return Which(reference=fitting[0].reference) if len(fitting) == 1 else None
    return None


def _for_party(scene: Scene) -> Which | None:
    """ "The one for four", if just one booking is for so many."""
    counts = (mark for mark in scene.marks if isinstance(mark, Number))
    for count in (each for each in counts if _THE_ONE_FOR.search(scene.clause_before(each.start))):
        parties = ((each, scene.town.schema.get(each.domain)) for each in scene.context.bookings)
        details = ((each, domain.detail_for(Role.PARTY)) for each, domain in parties if domain)
        fitting = [e for e, party in details if party and e.details.get(party.key) == f"{count.value:g}"]
        return Which(reference=fitting[0].reference) if len(fitting) == 1 else None
    return None


def _is_within(scene: Scene, booking: Booking, low: str, high: str) -> bool:
    domain = scene.town.schema.get(booking.domain)
    fields = ((slot(domain, key) if domain else None, value) for key, value in booking.details.items())
    return any(field and field.role in TIMES and low <= value <= high for field, value in fields)


def owned_kind(scene: Scene) -> str | None:
    """The domain of "my hotel booking". Without it, the order could fall on another kind."""
    kinds = {
        meaning.domain
        for term in scene.marks
        if isinstance(term, Term) and _OWNED.search(scene.clause_before(term.start))
        for meaning in term.meanings
        if meaning.field is None
    }
    return kinds.pop() if len(kinds) == 1 else None


def _start(scene: Scene, finding: Finding) -> int:
    if finding.span:
        return finding.span[0]
    named = scene.named[finding.probe.domain or "", None]
    return scene.span(*[(named & -named).bit_length() - 1] * 2)[0] if named else 0


def _which(scene: Scene, found: Sequence[Finding]) -> Iterator[Which]:
    parts: dict[str, list[Any]] = {}
    for each in found:
        name, values = _part(scene, each)
        parts[name] = list(dict.fromkeys([*parts.get(name, ()), *values]))
    count = max(map(len, parts.values()))
    for index in range(count):
        yield Which(**{name: values[index] for name, values in parts.items() if len(values) == count})


def _part(scene: Scene, finding: Finding) -> tuple[str, Sequence[object]]:
    """A field of `Which`, and its values. Of several readings, one that a booking has is preferred."""
    probe, bookings = finding.probe, scene.context.bookings
    held = [value for each in bookings for value in (each.name, *each.details.values()) if value]
    booked = next((value for value in probe.values if value in held), None)
    match probe.mark:
        case None if finding.span:
            return "name", [scene.words(finding.span)]
        case None if probe.values:
            return "position", probe.values
        case None:
            return "domain", [probe.domain]
        case Position(indexes=indexes):
            return "position", indexes
        case Reference(text=text):
            return "reference", [text]
        case Time():
            return "time", [booked or choose_time(probe.mark, Role.TIME, scene.marks)]
        case Day(date=date, is_weekday=True) if not booked:
            dates = (each for each in _dates(scene) if weekday(each) == weekday(date))
            return "date", [next(dates, date)]
        case Day(date=date):
            return "date", [date]
        case _:
            return "name", [booked or probe.values[0]]


def _dates(scene: Scene) -> Iterator[str]:
    for booking in scene.context.bookings:
        if domain := scene.town.schema.get(booking.domain):
            field = domain.detail_for(Role.DATE) or domain.field_for(Role.DATE)
            if field and (date := booking.details.get("date") or booking.details.get(field.key)):
                yield date
