"""Slots for the bookings that stand, and the options in the last reply."""

from datetime import date

from service.schema import Kind, Role, Shape
from training.tracker.grammar import dates, names
from training.tracker.grammar.scope import Scope, Slots, Words, required
from training.tracker.grammar.slots.details import date_words, some_time, some_weekday
from training.tracker.grammar.slots.places import typed, venue_name


def _booked_name(scope: Scope) -> Words:
    required(scope.domain.shape is Shape.VENUES)
    name = required(scope.booking.name) if scope.booking else str(venue_name(scope).value)
    return Words(typed(scope, name), "name", name)


def _booked_date(scope: Scope) -> Words:
    if not scope.booking:
        return some_weekday(scope)
    day = date.fromisoformat(required(scope.booking.details.get("date")))
    return date_words(scope, day)


def _booked_time(scope: Scope) -> Words:
    keys = [
        each.key
        for each in (
            scope.domain.detail_for(Role.TIME),
            scope.domain.detail_for(Role.DEPARTS),
            scope.domain.field_for(Role.DEPARTS),
        )
        if each
    ]
    key = required(keys)[0]
    if not scope.booking:
        return some_time(scope)
    time = required(scope.booking.details.get(key))
    return Words(dates.say_time(scope.rng, time, may_be_bare=False), "time", time)


def _reference(scope: Scope) -> Words:
    reference = scope.booking.reference if scope.booking else names.reference(scope.rng)
    return Words(reference, "reference", reference)


def _alternative(scope: Scope) -> Words:
    [(key, value)] = scope.one_of(scope.context.said[-1].alternatives).items()
    if scope.domain.details[key].kind is Kind.DATE:
        return date_words(scope, date.fromisoformat(value))._replace(before="")
    return Words(dates.say_time(scope.rng, value, may_be_bare=True), "time", value)


def _reading(scope: Scope) -> Words:
    text = scope.one_of(scope.context.said[-1].texts)
    return Words(text.replace("_", " "), "reading", str(scope.context.said[-1].texts.index(text)))


SLOTS: Slots = {
    "booked_name": _booked_name,
    "booked_on": _booked_date,
    "booked_date": lambda scope: _booked_date(scope)._replace(before=""),
    "booked_time": _booked_time,
    "reference": _reference,
    "alternative": _alternative,
    "reading": _reading,
}
