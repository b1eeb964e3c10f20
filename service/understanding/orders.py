"""Which bookings a request changes, cancels or asks about."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from service.booking.record import Booking
from service.dialogue.commands import Cancel, Change, Show, Which
from service.schema import Role
from service.schema.calendar import DATE_KEY, weekday
from service.schema.slots import TIMES, slot
from service.understanding.decisions import ORDERS, PICKS_BOOKING, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Day, Period, Position, Reference, Term, Time, choose_time
from service.understanding.probes import goes_by
from service.understanding.utterance import Utterance


def order_commands(utterance: Utterance, taken: Sequence[Finding]) -> Iterator[Change | Cancel | Show]:
    decisions = {each.decision for each in taken}
    ordered = [command for command, (order, _) in ORDERS.items() if order in decisions]
    for command in ordered:
        picks = PICKS_BOOKING if len(ordered) == 1 else ORDERS[command][1:]
        named = list(_which(utterance, [each for each in taken if each.decision in picks]))
        named = [Which(_kind_named(utterance, taken))] if named == [Which()] else named
        is_all = Verdict.ALL in decisions and len(named) == 1
        if is_all and named[0].is_vague and (spared := _spared(utterance)):
            left = [each for each in utterance.context.bookings if each not in spared]
            yield from [command(Which(reference=each.reference)) for each in left] or [Show()]
            continue
        yield from (command(replace(which, is_all=is_all)) for which in named)


def _spared(utterance: Utterance) -> list[Booking]:
    """Those that a request about all of them names, and does not pick: "everything except Nandos"."""
    terms = (mark for mark in utterance.own_marks if isinstance(mark, Term))
    names = {each.value for term in terms for each in term.meanings if each.row}
    days = [mark for mark in utterance.own_marks if isinstance(mark, Day)]
    return [
        each
        for each in utterance.context.bookings
        if each.name in names or any(_is_on(each, day) for day in days)
    ]


def _is_on(booking: Booking, day: Day) -> bool:
    date = booking.details.get(DATE_KEY)
    return date is not None and (weekday(date) == weekday(day.date) if day.is_weekday else date == day.date)


def _kind_named(utterance: Utterance, taken: Sequence[Finding]) -> str | None:
    """The one booked domain that the request names, unless its details are for another."""
    booked = {each.domain for each in utterance.context.bookings if utterance.named[each.domain, None]}
    raised = {each.probe.domain for each in taken if each.decision is Verdict.RAISED}
    return booked.pop() if len(booked) == 1 and raised <= booked else None


def _which(utterance: Utterance, found: Sequence[Finding]) -> Iterator[Which]:
    """ "Nandos on Friday" is one booking, and "Friday and Saturday" are two."""
    parts: dict[str, list[Any]] = {}
    for each in found:
        name, values = _part(utterance, each)
        parts[name] = list(dict.fromkeys([*parts.get(name, ()), *values]))
    quoted = [each for each in utterance.context.bookings if [each.reference] == parts.get("reference")]
    if quoted and parts.get("domain", [quoted[0].domain]) != [quoted[0].domain]:  # "AB23CD45 and the taxi"
        yield Which(reference=parts.pop("reference")[0])
    count = max([1, *map(len, parts.values())])
    for index in range(count):
        yield Which(**{name: values[index] for name, values in parts.items() if len(values) == count})


def _part(utterance: Utterance, finding: Finding) -> tuple[str, Sequence[object]]:
    """A field of `Which`, and its values. Of several readings, one that a booking has is preferred."""
    probe, bookings = finding.probe, utterance.context.bookings
    held = [value for each in bookings for value in (each.name, *each.details.values()) if value]
    booked = next((value for value in probe.values if value in held), None)
    match probe.mark:
        case None if finding.span:
            return "name", [utterance.words(finding.span)]
        case None if probe.values:
            return "position", probe.values
        case None:
            return "domain", [probe.domain]
        case Position(indexes=indexes):
            return "position", indexes
        case Reference(text=text):
            return "reference", [text]
        case Time():
            return "time", [booked or choose_time(probe.mark, Role.TIME, utterance.marks)]
        case Day(date=date, is_weekday=True) as day if not booked:
            return "date", [next((each.details[DATE_KEY] for each in bookings if _is_on(each, day)), date)]
        case Day(date=date):
            return "date", [date]
        case Term(meanings=meanings) if booked or any(each.row for each in meanings):
            return "name", [booked or probe.values[0]]
        case Period():
            fitting = [each for each in bookings if _is_within(utterance, each, *map(str, probe.values))]
        case _:
            fitting = [each for each in bookings if goes_by(utterance.town, each, probe.values)]
    if not fitting:  # so that the order cannot fall on another
        return "name", [utterance.words((probe.mark.start, probe.mark.end))]
    return "reference", [fitting[0].reference] if len(fitting) == 1 else []


def _is_within(utterance: Utterance, booking: Booking, low: str, high: str) -> bool:
    domain = utterance.town.schema.get(booking.domain)
    fields = ((slot(domain, key) if domain else None, value) for key, value in booking.details.items())
    return any(field and field.role in TIMES and low <= value <= high for field, value in fields)
