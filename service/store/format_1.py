"""What release 0.1.0 stored, and what it becomes. That release knew only MultiWOZ's domains and slots."""

import re
from datetime import date
from typing import Literal

import msgspec
from msgspec.structs import replace

from service.booking.record import Booking
from service.database import Town
from service.dialogue.acts import Act, Move
from service.dialogue.state import Draft, Frame, History, State
from service.schema import Anything, Between, Constraint, Role
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, WEEKDAYS, next_weekday
from service.schema.constraints import exactly, only_value

_DONTCARE = "dontcare"
_DETAILS = {
    "restaurant": ("people", "day", "time"),
    "hotel": ("people", "day", "stay"),
    "train": ("people",),
    "taxi": ("departure", "destination", "leaveat", "arriveby"),
}
_TIMES = ("leaveat", "arriveby")
_JOURNEY = ("day", "departure", "destination", *_TIMES)
_OFFER_TO_BOOK = re.compile(r"\b(book|reserv)[^.?!]*\?$")


class StoredBooking(msgspec.Struct, frozen=True):
    reference: str
    domain: str
    name: str | None
    details: dict[str, str]  # with a weekday, and no date
    status: Literal["confirmed", "cancelled"] = "confirmed"

    def upgraded(self, row: str | None = None) -> Booking:
        invented = ("car", "phone") if self.domain == "taxi" else ()
        return Booking(
            self.reference,
            self.domain,
            self.name,
            self.details,
            self.status,
            row,
            revision=1,
            invented=invented,
        )


class Conversation(msgspec.Struct, frozen=True):
    """Less the reply model's recurrent state, which no later model can read."""

    turn: int = 0
    state: dict[str, dict[str, str]] = {}
    domain: str | None = None
    focus: dict[str, str] = {}
    listed: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    questions: dict[str, tuple[str, ...]] = {}
    wishes: dict[str, Literal["book", "change"]] = {}
    declined: tuple[str, ...] = ()
    bookings: tuple[StoredBooking, ...] = ()
    booked_rows: dict[str, str] = {}
    recent: tuple[str, ...] = ()

    def upgraded(self) -> State:
        domains = dict.fromkeys((*self.focus, *self.state, *self.questions, *self.wishes, *self.declined))
        latest_last = sorted(domains, key=lambda domain: domain == self.domain)
        return State(
            turn=self.turn,
            domain=self.domain,
            frames={domain: self._frame(domain) for domain in latest_last},
            listed=self.listed,
            drafts=tuple(self._draft(domain) for domain in latest_last if domain in self.wishes),
            references=tuple(booking.reference for booking in self.bookings),
            said=self._question(self.domain) if self.domain in _DETAILS else (),
            history=History(self.recent),
        )

    def upgraded_bookings(self) -> dict[str, Booking]:
        return {each.reference: each.upgraded(self.booked_rows.get(each.reference)) for each in self.bookings}

    def _given(self, domain: str) -> dict[str, str]:
        slots = self.state.get(domain, {}).items()
        return {key: value for key, value in slots if key in _DETAILS.get(domain, ()) and value != _DONTCARE}

    def _frame(self, domain: str) -> Frame:
        slots, given = self.state.get(domain, {}), self._given(domain)
        is_booked = any(b.domain == domain and given.items() <= b.details.items() for b in self.bookings)
        return Frame(
            constraints={
                key: _constraint(key, value)
                for key, value in slots.items()
                if key not in _DETAILS.get(domain, ())
            },
            focus=self.focus.get(domain),
            offered=tuple(key for key in self.offered if key.startswith(f"{domain}/")),
            questions=self.questions.get(domain, ()),
            details=_as_details(given),
            is_booked=is_booked and self.wishes.get(domain) != "book",
            is_declined=domain in self.declined,
        )

    def _draft(self, domain: str) -> Draft:
        standing = [b for b in self.bookings if b.domain == domain and b.status == "confirmed"]
        if self.wishes[domain] == "book" or not standing:
            return Draft(domain)
        focus = self.focus.get(domain)
        in_focus = [each for each in standing if self.booked_rows.get(each.reference) == focus]
        booking = (in_focus or standing)[-1]
        if not in_focus and domain != "train":
            return Draft(domain, replaces=booking.reference)
        altered = {k: v for k, v in self._given(domain).items() if booking.details.get(k) != v}
        row = focus if in_focus else None
        return Draft(domain, row, changes=booking.reference, details=_as_details(altered))

    def _question(self, domain: str) -> tuple[Act, ...]:
        """What the last reply asked about a booking. That release read nothing back, so no yes is awaited."""
        last_reply = self.recent[-1] if self.recent else ""
        if "?" not in last_reply or not (domain in self.focus or domain == "taxi"):
            return ()
        given = self._given(domain)
        needless = _TIMES if given.keys() & _TIMES else ()
        missing = {key: "" for key in _DETAILS[domain] if key not in given and key not in needless}
        if self.wishes.get(domain) == "change":
            return (Act(Move.ASK_CHANGE, domain),)
        if self.wishes.get(domain) == "book" and missing:
            return (Act(Move.ASK_DETAIL, domain, details=tuple(_as_details(missing))),)
        return (Act(Move.ASK_BOOK, domain),) if _OFFER_TO_BOOK.search(last_reply) else ()


def with_row(booking: Booking, town: Town) -> Booking:
    """Only its session knew the row. Its name tells it too, unless branches of a chain share the name."""
    if booking.row or not booking.name:
        return booking
    journey = [booking.details.get(key, "") for key in _JOURNEY] if booking.domain == "train" else []
    stem = "/".join([booking.domain, booking.name.lower(), *journey])
    is_alone = town.row(f"{stem}/1") and not town.row(f"{stem}/2")
    return replace(booking, row=f"{stem}/1") if is_alone else booking


def with_dates(state: State, town: Town, today: date) -> State:
    """Each bare weekday becomes the next such date, so that the agent never meets one."""
    dates = {name: next_weekday(name, today).isoformat() for name in WEEKDAYS}

    def details(given: dict[str, str]) -> dict[str, str]:
        return given | {DATE_KEY: dates[given[DATE_KEY]]} if given.get(DATE_KEY) in dates else given

    def frame(domain: str, old: Frame) -> Frame:
        for key in town.schema[domain].keys(Role.DATE) if domain in town.schema else ():
            if day := dates.get(str(only_value(old.constraints.get(key)))):
                old = old.constrained(key, exactly(day))
        return replace(old, details=details(old.details))

    def draft(old: Draft) -> Draft:
        return replace(old, details=details(old.details), frame=old.frame and frame(old.domain, old.frame))

    return replace(
        state,
        frames={domain: frame(domain, each) for domain, each in state.frames.items()},
        drafts=tuple(map(draft, state.drafts)),
        parked=tuple(map(draft, state.parked)),
    )


def _as_details(slots: dict[str, str]) -> dict[str, str]:
    """A weekday stands in the date's place until `with_dates` is told the town's day."""
    return {DATE_KEY if key == WEEKDAY_KEY else key: value for key, value in slots.items()}


def _constraint(slot: str, value: str) -> Constraint:
    if value == _DONTCARE:
        return Anything()
    if slot in _TIMES:
        return Between(low=value) if slot == "leaveat" else Between(high=value)
    return exactly(float(value) if slot == "stars" and value.isdecimal() else value)
