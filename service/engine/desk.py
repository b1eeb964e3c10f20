"""What an owner does at the desk: sees how full a day is, makes or alters a booking, and closes a time."""

import hmac
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from itertools import chain, islice
from secrets import token_bytes
from typing import TypeVar

from msgspec.structs import replace

from service.agent.agent import Agent
from service.booking import lifecycle
from service.booking.answers import valid_detail
from service.booking.clock import OFFSET_KEY
from service.booking.diary import EVERY_VENUE, Diary, Occupancy, Period, UnreadDaysError, VenueDay
from service.booking.personal import is_email_address
from service.booking.places import Places, venue_of
from service.booking.record import Action, Booking, Request
from service.booking.references import new_reference
from service.booking.timeline import WHOLE_DAY
from service.contract import diary_schemas as schemas
from service.contract.problems import Problem, ProblemError
from service.database import Row, Town
from service.engine import ledger, occupancy
from service.engine.batching import MAX_ATTEMPTS
from service.engine.live import LiveAgent
from service.engine.upgrade import Upgrade
from service.schema import Domain, Kind, Role, Shape
from service.schema.calendar import DATE_KEY, DAY_MINUTES, clock, minutes
from service.schema.details import DATE, NOTE, TIME
from service.schema.slots import overlaid
from service.store.protocol import Store
from service.store.records import Entry

_Result = TypeVar("_Result")


class Desk:
    def __init__(self, store: Store, live: LiveAgent, upgrade: Upgrade) -> None:
        self._store = store
        self._live = live
        self._upgrade = upgrade

    async def availability(self, scope: schemas.Scope) -> schemas.Availability:
        town, day = self._live.agent.town, scope.date.isoformat()
        domains = _domains(town, scope)

        def is_on(row: Row) -> bool:
            return _is_on(row, town.schema[row.domain], day)

        def view(diary: Diary) -> schemas.Availability:
            diary.require(VenueDay(domain.key, day) for domain in domains)
            busy = (
                row
                for d in domains
                for v in diary.venues(d.key, day)
                for row in town.named(d.key, v.name or "")
            )
            named = (row for domain in domains for row in town.named(domain.key, scope.name or ""))
            others = (
                row
                for domain in domains
                for row in islice(filter(is_on, town.rows(domain.key)), schemas.MAX_VENUES + 1)
            )
            rows = list(dict.fromkeys(filter(is_on, named if scope.name else chain(busy, others))))
            places = {domain.key: Places(town, domain, diary) for domain in domains}
            for row in (shown := rows[: schemas.MAX_VENUES]):
                diary.require(
                    VenueDay(*each[:2]) for each in places[row.domain].days_for(row, day, range(DAY_MINUTES))
                )
            venues = [_venue(places[row.domain], row, day) for row in shown]
            return schemas.Availability(date=scope.date, venues=venues, truncated=len(rows) > len(shown))

        return await self._with_diary(view)

    async def set_closed(self, closing: schemas.Closing, is_closed: bool) -> None:
        """The bookings that stand are left as they are."""
        agent, period = self._live.agent, (minutes(closing.start), minutes(closing.end))
        if period[0] >= period[1]:
            raise _invalid("`from` must be before `to`.")
        name, domains = closing.name or EVERY_VENUE, _domains(agent.town, closing)
        days = [VenueDay.of(domain.key, closing.date.isoformat(), name) for domain in domains]
        ahead = datetime.combine(closing.date, datetime.max.time()) - agent.now()
        change = Occupancy.closed if is_closed else Occupancy.opened
        await occupancy.revise_days(
            self._store, days, lambda each: change(each, period), time.time() + ahead.total_seconds()
        )

    async def add(self, owner: str, new: schemas.NewBooking, key: str | None) -> tuple[Entry, bool]:
        """The booking, and whether it is new. A repeat under one idempotency key draws the same reference."""
        agent, seed = self._live.agent, None
        if key:
            seed = hmac.digest(await self._store.secret(token_bytes(32)), f"{owner}:{key}".encode(), "sha256")
        reference, row = new_reference(seed), _row(agent.town, new)
        domain = agent.town.schema[row.domain]
        occasion = _occasion(row, domain, new.details)
        given = {key: value for key, value in new.details.items() if key not in occasion}
        details = _checked(given, domain, agent, new.force) | occasion
        # A caller need not leave a name or a number.
        if missing := [
            each
            for each in domain.required
            if each not in details and domain.details[each].kind is not Kind.TEXT
        ]:
            raise _invalid(f"The details need `{missing[0]}`.")
        for _ in range(MAX_ATTEMPTS):
            if entry := await self._store.booking(owner, reference):
                _require_same(entry.booking, row, details)
                return entry, False
            request = Request(Action.MAKE, row.domain, row.name, details, row.key, reference)
            booking = _carried_out(await self._staffed(request, None, agent.town), None, agent)
            entry = ledger.filed(Entry(booking, owner), booking, agent)
            if await occupancy.write(self._store, entry, town=None if new.force else agent.town):
                return entry, True
        raise ProblemError(Problem.BOOKING_BUSY)

    async def change(
        self, owner: str, reference: str, change: schemas.BookingChange
    ) -> tuple[Entry | None, bool]:
        """The booking, and whether it changed."""
        agent = self._live.agent
        for _ in range(MAX_ATTEMPTS):
            if not (entry := await self._store.booking(owner, reference)):
                return None, False
            booking = ledger.served(entry, agent.may_invent).booking
            if not booking.stands or not (domain := agent.town.schema.get(booking.domain)):
                raise _invalid("The booking no longer stands, or the town no longer has its kind.")
            present = booking.request(Action.CHANGE)
            altered = {
                key: value for key, value in change.details.items() if value != present.details.get(key)
            }
            details = overlaid(domain, present.details, _checked(altered, domain, agent, change.force))
            if any(domain.details.get(key, NOTE).kind in (Kind.DATE, Kind.TIME) for key in altered):
                details.pop(OFFSET_KEY, None)
            request = await self._staffed(replace(present, details=details), booking, agent.town)
            if request == present:
                return entry, False
            entry = ledger.filed(entry, _carried_out(request, booking, agent), agent)
            if await occupancy.write(self._store, entry, town=None if change.force else agent.town):
                return entry, True
        raise ProblemError(Problem.BOOKING_BUSY)

    async def cancel(self, owner: str, reference: str) -> tuple[Entry | None, bool]:
        """The booking, and whether it stood until now."""
        agent = self._live.agent
        for _ in range(MAX_ATTEMPTS):
            if not (entry := await self._store.booking(owner, reference)) or not entry.booking.stands:
                return entry, False
            booking = ledger.served(entry, agent.may_invent).booking
            entry = ledger.filed(entry, _carried_out(booking.request(Action.CANCEL), booking, agent), agent)
            if await occupancy.write(self._store, entry):
                return entry, True
        raise ProblemError(Problem.BOOKING_BUSY)

    async def _staffed(self, request: Request, changing: Booking | None, town: Town) -> Request:
        """Also drops the details that were emptied."""
        details = {key: value for key, value in request.details.items() if value}
        if row := venue_of(town, request):
            domain = town.schema[row.domain]
            details = await self._with_diary(
                lambda diary: Places(town, domain, diary, changing).staffed(row, details)
            )
        return replace(request, details=details)

    async def _with_diary(self, step: Callable[[Diary], _Result]) -> _Result:
        await self._upgrade.finish()
        diary = Diary(read=frozenset())
        while True:
            try:
                return step(diary)
            except UnreadDaysError as error:
                diary = await occupancy.read_diary(self._store, error.days, diary)


def _carried_out(request: Request, booking: Booking | None, agent: Agent) -> Booking:
    return (
        lifecycle.submit(request, booking) if agent.has_operator else lifecycle.record(request, booking, {})
    )


def _require_same(booking: Booking, row: Row, details: Mapping[str, str]) -> None:
    """An owner who never saw the answer may edit the form and send it again."""
    held = booking.latest
    if held.name != row.name or any(
        value and held.details.get(key) != value for key, value in details.items()
    ):
        detail = (
            f"This is already booked as {booking.reference}, with other details. Change that one instead."
        )
        raise ProblemError(Problem.KEY_REUSED, detail)


def _domains(town: Town, scope: schemas.Scope) -> list[Domain]:
    staff = {each.key for domain in town.schema.values() if (each := domain.detail_for(Role.STAFF))}
    domains = [
        domain
        for domain in town.schema.values()
        if domain.shape is Shape.VENUES
        and (DATE_KEY in domain.details or domain.dates or domain.key in staff)
        and scope.domain in (None, domain.key)
        and (scope.name is None or town.named(domain.key, scope.name))
    ]
    if not domains and (scope.domain or scope.name):
        raise _invalid("The town has no such venue that is booked for a date.")
    return domains


def _row(town: Town, new: schemas.NewBooking) -> Row:
    """Of the showings of an event, its date and its time pick one."""
    if not (domain := town.schema.get(new.domain)) or domain.shape is not Shape.VENUES or not domain.details:
        raise _invalid("The domain must be one of venues that can be booked.")
    rows = town.named(domain.key, new.name) if new.name else town.rows(domain.key)
    if domain.dates:
        day, starts = new.details.get(DATE_KEY, ""), domain.field_for(Role.TIME)
        rows = [row for row in rows if valid_detail(DATE, day, date.min) == day and _is_on(row, domain, day)]
        rows = [row for row in rows if new.details.get(TIME.key) in (None, row.value(starts)) or not starts]
    if len(rows) != 1:
        raise _invalid(
            f"The name and the details fit {len(rows):,} of the {domain.plural}, and must fit one."
        )
    return rows[0]


def _is_on(row: Row, domain: Domain, day: str) -> bool:
    """A venue always is, and an event on its own days."""
    days = row.facts.get(domain.dates.key, ("",)) if domain.dates else (day,)
    return str(days[0]) <= day <= str(days[-1])


def _occasion(row: Row, domain: Domain, details: Mapping[str, str]) -> dict[str, str]:
    starts = row.value(domain.field_for(Role.TIME))
    return {DATE_KEY: details[DATE_KEY]} | ({TIME.key: str(starts)} if starts else {}) if domain.dates else {}


def _checked(details: Mapping[str, str], domain: Domain, agent: Agent, is_forced: bool) -> dict[str, str]:
    """Each in the form that a booking holds. Text and staff may be empty, which removes them."""
    checked = {}
    for key, given in details.items():
        if not (field := NOTE if key == NOTE.key else domain.details.get(key)):
            raise _invalid(f"The details of this booking are {', '.join(domain.details)}.")
        value: str | None = " ".join(given.split())
        if field.role is Role.STAFF and value:
            value = next((row.name for row in agent.town.named(key, value)), None)
        elif field.role is Role.EMAIL and value and not is_email_address(value):
            value = None
        elif field.kind not in (Kind.TEXT, Kind.NAME, Kind.PLACE):
            value = valid_detail(field, given.strip(), date.min if is_forced else agent.now().date())
        if value is None or not value.isprintable() or (field.kind is Kind.PLACE and not value):
            raise _invalid(f"The {field.label} is not valid{', or is past' * (field.kind is Kind.DATE)}.")
        checked[key] = value
    return checked


def _venue(places: Places, row: Row, day: str) -> schemas.VenueAvailability:
    domain = places.domain
    closures = [
        schemas.Closure.model_validate({"from": clock(start), "to": clock(end), "name": name or None})
        for name in (EVERY_VENUE, row.name)
        for start, end in places.diary.on(VenueDay.of(domain.key, day, name)).closures
    ]
    times = []
    for start, period in _periods(places, row, day):
        at = None if start is None else clock(start)
        taken, is_closed = places.taken(row, day, period), places.timeline.is_closed(row, day, period)
        is_free = not (
            taken
            if places.is_staff
            else places.obstacle(row, {DATE_KEY: day} | ({TIME.key: at} if at else {}))
        )
        times.append(schemas.Slot(time=at, taken=taken, closed=is_closed, free=is_free and not is_closed))
    return schemas.VenueAvailability(
        domain=domain.key,
        name=row.name,
        counts=places.counts,
        capacity=places.capacity(row),
        closures=closures,
        times=times,
    )


def _periods(places: Places, row: Row, day: str) -> Iterator[tuple[int | None, Period]]:
    if not (places.is_staff or places.is_timed):
        yield None, WHOLE_DAY
        return
    booked = (hold.start for hold in places.diary.on(VenueDay.of(row.domain, day, row.name)).holds)
    starts = sorted({*(places.starts(row, day) or ()), *(start for start in booked if start is not None)})
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        end = start + places.step(row)
        yield start, (start, min(end, following or end))


def _invalid(detail: str) -> ProblemError:
    return ProblemError(Problem.INVALID_REQUEST, detail)
