"""The routes that list, read, add, change, cancel and erase bookings."""

from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from service.api.bodies import JsonRoute
from service.api.dependencies import AnyCaller, App, IdempotencyKey, Owner, Parts, Reference
from service.api.failures import OF_A_BODY, failures
from service.booking.ical import MEDIA_TYPE, calendar_file
from service.booking.record import Action
from service.booking.span import span_of
from service.contract import diary_schemas, schemas, views
from service.contract.problems import Problem, ProblemError
from service.database import Town
from service.engine import ledger
from service.store.records import Entry

router = APIRouter(tags=["bookings"], route_class=JsonRoute, responses=failures())

_OF_A_REQUEST = (*OF_A_BODY, Problem.BOOKING_BUSY, Problem.NO_PLACE)


@router.get("/bookings")
async def list_bookings(
    app: App, caller: AnyCaller, query: Annotated[schemas.BookingQuery, Query()]
) -> schemas.Bookings:
    """List bookings by date and time, a page at a time."""
    first, last = query.date or query.first, query.date or query.last
    wanted = ledger.Filter(first, last, query.domain, query.status, query.search)
    page: list[Entry] = []
    after = None
    async with aclosing(ledger.listed(app.store, caller, wanted, query.after.replace("_", " "))) as entries:
        async for entry in entries:
            if len(page) == query.limit:
                after = page[-1].position.replace(" ", "_")
                break
            page.append(_found(app, entry))
    return schemas.Bookings(bookings=[views.booking(entry) for entry in page], next=after)


@router.get(
    "/bookings/{reference}",
    response_model=schemas.Booking,
    responses=failures(Problem.UNDATED) | {200: {"content": {MEDIA_TYPE: {}}}},
)
async def read_booking(
    app: App,
    caller: AnyCaller,
    reference: Reference,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> schemas.Booking | Response:
    """Read a booking, which outlives the session that made it.

    For an iCalendar file, add `.ics` to the reference or send `Accept: text/calendar`.
    """
    entry = await app.store.booking(caller.owner, reference.removesuffix(".ICS"))
    entry = _found(app, entry if entry and caller.may_see(entry) else None)
    if reference.endswith(".ICS") or accept.startswith(MEDIA_TYPE):
        return _as_calendar(entry, app.live.agent.town)
    return views.booking(entry)


@router.post("/bookings", responses=failures(*_OF_A_REQUEST, Problem.KEY_REUSED))
async def add_booking(
    app: App, owner: Owner, booking: diary_schemas.NewBooking, key: IdempotencyKey = None
) -> schemas.Booking:
    """Add a booking as its owner, such as one taken by phone."""
    return await _settled(app, Action.MAKE, *await app.desk.add(owner, booking, key))


@router.post("/bookings/{reference}/change", responses=failures(*_OF_A_REQUEST))
async def change_booking(
    app: App, owner: Owner, reference: Reference, change: diary_schemas.BookingChange
) -> schemas.Booking:
    """Move a booking, or change its other details, as its owner. It is safe to repeat."""
    return await _settled(app, Action.CHANGE, *await app.desk.change(owner, reference, change))


@router.post("/bookings/{reference}/cancel", responses=failures(Problem.BOOKING_BUSY))
async def cancel_booking(app: App, owner: Owner, reference: Reference) -> schemas.Booking:
    """Cancel a booking as its owner, and get it as it then stands.

    The operator's system is asked, if there is one. A booking that no longer stands is left as it is.
    """
    return await _settled(app, Action.CANCEL, *await app.desk.cancel(owner, reference))


@router.delete("/bookings/{reference}/personal-details", responses=failures(Problem.BOOKING_BUSY))
async def erase_personal_details(app: App, owner: Owner, reference: Reference) -> schemas.Booking:
    """Erase a booking's name, phone number and email address, and the sessions that spoke of it."""
    return views.booking(_found(app, await ledger.erase_personal_details(app.store, owner, reference)))


def _found(app: Parts, entry: Entry | None) -> Entry:
    if entry is None:
        raise ProblemError(Problem.NOT_FOUND, "There is no booking with that reference.")
    return ledger.served(entry, app.live.agent.may_invent)


async def _settled(app: Parts, action: Action, entry: Entry | None, is_written: bool) -> schemas.Booking:
    """As it stands once the operator's system, if there is one, has had its say."""
    entry = _found(app, entry)
    if is_written and app.outbox:
        entry = await app.outbox.send_new(entry)
    elif is_written:
        app.metrics.count_booking(entry.booking.request(action))
    return views.booking(entry)


def _as_calendar(entry: Entry, town: Town) -> Response:
    booking = entry.booking
    if not (span := span_of(booking.details, town.schema.get(booking.domain))):
        raise ProblemError(Problem.UNDATED)
    headers = {"Content-Disposition": f'attachment; filename="{booking.reference}.ics"'}
    return Response(calendar_file(booking, span, town, entry.personal), 200, headers, MEDIA_TYPE)
