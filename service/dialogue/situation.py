"""All that a turn depends on, besides the state and the message."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from service.booking.diary import Diary, Holds, holds_of
from service.booking.places import Places
from service.booking.record import Booking, Request
from service.booking.references import new_reference
from service.booking.span import span_of
from service.database import Row, Town
from service.dialogue.state import State
from service.schema import Domain


@dataclass(frozen=True, slots=True)
class Situation:
    town: Town
    now: datetime  # the town's local time, with no zone
    bookings: Mapping[str, Booking] = field(default_factory=dict)  # as in `Message`
    may_quote: bool = True
    has_operator: bool = False  # whose system must accept each request
    is_venue_told: bool = True  # false in an operator's own town where nobody hears of a booking
    can_pass_on: bool = False  # a request for a person reaches the owner
    contacts: tuple[str, ...] = ()  # if so, the phone numbers and email addresses in the message
    diary: Diary | None = None  # None where there is no store, and `bookings` are all that there are
    allowance: int | None = None  # how many more bookings a visitor may hold
    new_reference: Callable[[], str] = new_reference
    _places: dict[tuple[str, str | None], Places] = field(default_factory=dict, init=False, compare=False)

    def with_bookings(self, bookings: Iterable[Booking]) -> "Situation":
        newer, diary, allowance = {each.reference: each for each in bookings}, self.diary, self.allowance
        for reference, booking in newer.items():
            older = self.bookings.get(reference)
            diary = diary and diary.moved(self._holds(older), self._holds(booking))
            if allowance is not None:
                allowance += bool(older and older.stands) - booking.stands
        changed = replace(self, bookings={**self.bookings, **newer}, diary=diary, allowance=allowance)
        return changed if newer else self

    def holding(self, request: Request) -> "Situation":
        """With the places taken that a request would take, though nothing is booked yet."""
        older = self.bookings.get(request.reference or "")
        newer = Booking("", request.domain, request.name, request.details, row=request.row)
        allowance = self.allowance if older or self.allowance is None else self.allowance - 1
        return replace(
            self, diary=self._diary.moved(self._holds(older), self._holds(newer)), allowance=allowance
        )

    def places(self, domain: Domain, changing: Booking | None = None) -> Places:
        """A turn asks the same of them several times. Without a diary, `bookings` may change in between."""
        if (
            key := (domain.key, changing.reference if changing else None)
        ) not in self._places or not self.diary:
            self._places[key] = Places(self.town, domain, self._diary, changing)
        return self._places[key]

    def row(self, key: str | None) -> Row | None:
        return self.town.row(key) if key else None

    def booking(self, reference: str | None) -> Booking | None:
        """If it stands."""
        booking = self.bookings.get(reference or "")
        return booking if booking and booking.stands else None

    def is_to_come(self, reference: str) -> bool:
        """Or under way, or may yet be."""
        if not (booking := self.bookings.get(reference)) or not (booking.stands or booking.unsettled):
            return False
        span = span_of(booking.latest.details, self.town.schema.get(booking.domain))
        return not span or (span.end or span.start).date() >= self.now.date()

    def is_bookable(self, domain: str) -> bool:
        return domain in self.town.schema and bool(self.town.schema[domain].details)

    def own_bookings(self, state: State) -> list[Booking]:
        """Oldest first."""
        return [self.bookings[reference] for reference in state.references if reference in self.bookings]

    def standing(self, state: State, domain: str | None = None) -> list[Booking]:
        return [each for each in self.own_bookings(state) if each.stands and domain in (None, each.domain)]

    @property
    def _diary(self) -> Diary:
        return self.diary or Diary().moved((), sum(map(self._holds, self.bookings.values()), ()))

    def _holds(self, booking: Booking | None) -> Holds:
        return holds_of(booking, self.town.schema.get(booking.domain)) if booking else ()
