"""The routes that read, list, cancel and erase bookings."""

from contextlib import aclosing

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from service.api import inputs, openapi
from service.api.access import Access
from service.api.routing import json_response, route
from service.booking import lifecycle
from service.booking.ical import MEDIA_TYPE, calendar_file
from service.booking.record import Action
from service.booking.span import span_of
from service.contract import schemas, views
from service.contract.problems import Problem, ProblemError
from service.database import Town
from service.engine import ledger
from service.engine.live import LiveAgent
from service.engine.metrics import Metrics
from service.engine.outbox import Outbox
from service.store.protocol import Store
from service.store.records import Entry


def add_booking_routes(
    router: APIRouter, access: Access, live: LiveAgent, store: Store, outbox: Outbox | None, metrics: Metrics
) -> None:
    def found(entry: Entry | None) -> Entry:
        if entry is None:
            raise ProblemError(Problem.NOT_FOUND, "There is no booking with that reference.")
        return ledger.served(entry, live.agent.may_invent)

    @route(router, "GET", "/bookings", openapi.LIST_BOOKINGS)
    async def list_bookings(request: Request) -> Response:
        """List bookings by date and time, a page at a time."""
        caller, query = access.admit(request), inputs.query(request, schemas.BookingQuery)
        wanted = ledger.Filter(
            query.date or query.first, query.date or query.last, query.domain, query.status, query.search
        )
        page: list[Entry] = []
        after = None
        async with aclosing(ledger.listed(store, caller, wanted, query.after.replace("_", " "))) as entries:
            async for entry in entries:
                if len(page) == query.limit:
                    after = page[-1].position.replace(" ", "_")
                    break
                page.append(found(entry))
        bookings = schemas.Bookings(bookings=[views.booking(entry) for entry in page], next=after)
        return json_response(bookings.model_dump_json())

    @route(router, "GET", "/bookings/{reference}", openapi.READ_BOOKING)
    async def read_booking(request: Request) -> Response:
        """Read a booking, which outlives the session that made it.

        For an iCalendar file, add `.ics` to the reference or send `Accept: text/calendar`.
        """
        caller, name = access.admit(request), _reference(request)
        entry = await store.booking(caller.owner, name.removesuffix(".ICS"))
        entry = found(entry if entry and caller.may_see(entry) else None)
        if name.endswith(".ICS") or request.headers.get("accept", "").startswith(MEDIA_TYPE):
            return _as_calendar(entry, live.agent.town)
        return _as_json(entry)

    @route(router, "POST", "/bookings/{reference}/cancel", openapi.CANCEL_BOOKING)
    async def cancel_booking(request: Request) -> Response:
        """Cancel a booking as its owner, and get it as it then stands.

        The operator's system is asked, if there is one. A booking that no longer stands is left as it is.
        """
        is_ours = False

        def cancel(entry: Entry) -> Entry:
            nonlocal is_ours
            if not (is_ours := entry.booking.stands):
                return entry
            booking = found(entry).booking
            order = booking.request(Action.CANCEL)
            booking = lifecycle.submit(order, booking) if outbox else lifecycle.record(order, booking, {})
            return ledger.filed(entry, booking, live.agent)

        entry = found(await ledger.revise(store, access.admit_owner(request), _reference(request), cancel))
        if is_ours and outbox:
            entry = await outbox.send_new(entry)
        elif is_ours:
            metrics.count_booking(entry.booking.request(Action.CANCEL))
        return _as_json(entry)

    @route(router, "DELETE", "/bookings/{reference}/personal-details", openapi.ERASE_PERSONAL_DETAILS)
    async def erase_personal_details(request: Request) -> Response:
        """Erase a booking's name, phone number and email address, and the sessions that spoke of it."""
        owner = access.admit_owner(request)
        return _as_json(found(await ledger.erase_personal_details(store, owner, _reference(request))))


def _reference(request: Request) -> str:
    return str(request.path_params["reference"]).upper()


def _as_json(entry: Entry) -> Response:
    return json_response(views.booking(entry).model_dump_json())


def _as_calendar(entry: Entry, town: Town) -> Response:
    booking = entry.booking
    if not (span := span_of(booking.details, town.schema.get(booking.domain))):
        raise ProblemError(Problem.UNDATED)
    headers = {
        "Cache-Control": "no-store",
        "Content-Disposition": f'attachment; filename="{booking.reference}.ics"',
    }
    return Response(
        calendar_file(booking, span, town, entry.personal), headers=headers, media_type=MEDIA_TYPE
    )
