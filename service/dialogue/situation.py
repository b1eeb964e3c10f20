"""All that a turn depends on, besides the state and the message."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from service.booking.record import Booking
from service.booking.references import new_reference
from service.database import Row, Town
from service.dialogue.state import State


@dataclass(frozen=True, slots=True)
class Situation:
    town: Town
    now: datetime  # the town's local time, with no zone
    bookings: Mapping[str, Booking] = field(default_factory=dict)  # as in `Message`
    may_quote: bool = True
    has_operator: bool = False  # whose system must accept each request
    is_consent_given: bool = False  # only for recorded dialogues, which cannot answer a read-back
    is_venue_told: bool = True  # false in an operator's own town where nobody hears of a booking
    new_reference: Callable[[], str] = new_reference

    def with_bookings(self, bookings: Iterable[Booking]) -> "Situation":
        return replace(self, bookings={**self.bookings, **{each.reference: each for each in bookings}})

    def row(self, key: str | None) -> Row | None:
        return self.town.row(key) if key else None

    def booking(self, reference: str | None) -> Booking | None:
        """If it stands."""
        booking = self.bookings.get(reference or "")
        return booking if booking and booking.stands else None

    def is_bookable(self, domain: str) -> bool:
        return domain in self.town.schema and bool(self.town.schema[domain].details)

    def own_bookings(self, state: State) -> list[Booking]:
        """Oldest first."""
        return [self.bookings[reference] for reference in state.references if reference in self.bookings]

    def standing(self, state: State, domain: str | None = None) -> list[Booking]:
        return [each for each in self.own_bookings(state) if each.stands and domain in (None, each.domain)]
