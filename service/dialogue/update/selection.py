"""Which bookings a message is about. Words that fit several never fall back on the latest."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date

from service.booking.record import Booking
from service.dialogue.acts import Move
from service.dialogue.commands import Cancel, Change, Give, Retract, Shift, Show, Which
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Domain, Schema
from service.schema.calendar import DATE_KEY, DAY_MINUTES, WEEKDAY_KEY, minutes, weekday
from service.schema.slots import TIMES, counterparts, slot

_SINGLING_OUT = (Move.STATUS, Move.ALREADY_BOOKED, Move.READ_BACK)


@dataclass(frozen=True, slots=True)
class Selection:
    order: Change | Cancel | Show
    bookings: tuple[Booking, ...]

    @property
    def is_ambiguous(self) -> bool:
        is_for_all = isinstance(self.order, Show) or (
            isinstance(self.order, Cancel) and self.order.which.is_all
        )
        return len(self.bookings) > 1 and not is_for_all

    def without_shown(self, told: Set[str]) -> "Selection | None":
        """What is left to show, once the reply has told of some bookings."""
        is_just_told = told and self.order.which.is_vague and not self.order.which.domain
        if not (isinstance(self.order, Show) and (self.bookings or is_just_told)):
            return self
        rest = tuple(booking for booking in self.bookings if booking.reference not in told)
        return Selection(self.order, rest) if rest else None


def select(
    order: Change | Cancel | Show, commands: Commands, state: State, situation: Situation
) -> Selection:
    which = order.which
    if which.reference:
        quoted = situation.bookings.get(which.reference)
        return Selection(order, (quoted,) if quoted else ())
    fitting = _fitting(situation.own_bookings(state), which, situation)
    if isinstance(order, Show):
        return Selection(order, tuple(_at(which.position, fitting)))

    if state.choosing:
        fitting = [
            booking for booking in fitting if booking.reference in state.choosing.references
        ] or fitting
    # One that no longer stands is selected if nothing else fits, so that the user is told of it.
    fitting = _at(which.position, [booking for booking in fitting if booking.stands] or fitting[-1:])
    if isinstance(order, Change):
        fitting = [each for each in fitting if _has_all(each, commands, situation.town.schema)] or fitting
    if which.is_vague:
        spoken_of = {act.request.reference for act in state.said if act.request and act.move in _SINGLING_OUT}
        fitting = [booking for booking in fitting if spoken_of == {booking.reference}] or fitting
    return Selection(order, tuple(fitting))


def _at(position: int | None, bookings: list[Booking]) -> list[Booking]:
    if position is None:
        return bookings
    return [bookings[position]] if -len(bookings) <= position < len(bookings) else []


def _fitting(bookings: Sequence[Booking], which: Which, situation: Situation) -> list[Booking]:
    schema = situation.town.schema
    fitting = [
        booking
        for booking in bookings
        if which.domain in (None, booking.domain)
        and (which.name is None or which.name.casefold() in _names(booking, which))
        and (which.time is None or is_at(schema.get(booking.domain), booking.latest.details, which.time))
    ]
    if which.date is None:
        return fitting
    days = [(each, each.latest.details.get(DATE_KEY) or each.details.get(WEEKDAY_KEY)) for each in fitting]
    exact = [booking for booking, day in days if day == which.date]
    if exact or not 0 <= (date.fromisoformat(which.date) - situation.now.date()).days <= 7:
        return exact
    # "The Friday one" was read as the coming Friday, but may be today or weeks away.
    return [booking for booking, day in days if day and weekday(day) == weekday(which.date)]


def _names(booking: Booking, which: Which) -> list[str]:
    """With its kind said, a journey also goes by its ends: "the taxi to Forno Rosso"."""
    return [
        name.casefold() for name in (booking.name or "", *(booking.details.values() if which.domain else ()))
    ]


def is_at(domain: Domain | None, details: Mapping[str, str], time: str) -> bool:
    """Morning or evening, since "the 7 o'clock one" does not say."""
    return any(
        (minutes(value) - minutes(time)) % (DAY_MINUTES // 2) == 0
        for key, value in details.items()
        if domain and value and (field := slot(domain, key)) and field.role in TIMES
    )


def _has_all(booking: Booking, commands: Commands, schema: Schema) -> bool:
    """Of what is to be changed: "make it three nights" cannot be about a table."""
    keys = [(give.domain, give.detail) for give in commands.of(Give)]
    keys += [(each.domain, each.key) for each in commands if isinstance(each, Shift | Retract)]
    fields = [field for domain, key in keys if (field := slot(schema[domain], key))]
    return booking.domain in schema and all(counterparts(field, schema[booking.domain]) for field in fields)
