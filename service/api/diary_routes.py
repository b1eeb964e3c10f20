"""The owner's routes that show how full a day is, take and move bookings, and close times."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from service.api import inputs, openapi
from service.api.access import Access
from service.api.routing import json_response, route
from service.booking.record import Action
from service.contract import diary_schemas as schemas
from service.contract import views
from service.contract.problems import Problem, ProblemError
from service.engine.desk import Desk
from service.engine.metrics import Metrics
from service.engine.outbox import Outbox
from service.store.records import Entry


def add_diary_routes(
    router: APIRouter, access: Access, desk: Desk, outbox: Outbox | None, metrics: Metrics
) -> None:
    async def answer(entry: Entry, is_written: bool, action: Action) -> Response:
        if is_written and outbox:
            entry = await outbox.send_new(entry)
        elif is_written:
            metrics.count_booking(entry.booking.request(action))
        return json_response(views.booking(entry).model_dump_json())

    @route(router, "GET", "/availability", openapi.READ_AVAILABILITY)
    async def read_availability(request: Request) -> Response:
        """See how full each time of a day is, over all owners' bookings."""
        access.admit_owner(request)
        availability = await desk.availability(inputs.query(request, schemas.Scope))
        return json_response(availability.model_dump_json(by_alias=True))

    @route(router, "POST", "/bookings", openapi.ADD_BOOKING)
    async def add_booking(request: Request) -> Response:
        """Add a booking as its owner, such as one taken by phone."""
        owner, key = access.admit_owner(request), inputs.idempotency_key(request)
        return await answer(
            *await desk.add(owner, await inputs.json_body(request, schemas.NewBooking), key), Action.MAKE
        )

    @route(router, "POST", "/bookings/{reference}/change", openapi.CHANGE_BOOKING)
    async def change_booking(request: Request) -> Response:
        """Move a booking, or change its other details, as its owner. It is safe to repeat."""
        owner, reference = access.admit_owner(request), request.path_params["reference"].upper()
        entry, is_written = await desk.change(
            owner, reference, await inputs.json_body(request, schemas.BookingChange)
        )
        if entry is None:
            raise ProblemError(Problem.NOT_FOUND, "There is no booking with that reference.")
        return await answer(entry, is_written, Action.CHANGE)

    @route(router, "POST", "/closures", openapi.CLOSE_TIME)
    async def close_time(request: Request) -> Response:
        """Take no more bookings on a day, or at some of its times. Those that stand are left."""
        access.admit_owner(request)
        await desk.set_closed(await inputs.json_body(request, schemas.Closing), True)
        return Response(status_code=204)

    @route(router, "DELETE", "/closures", openapi.REOPEN_TIME)
    async def reopen_time(request: Request) -> Response:
        """Open again what was closed with the same `domain` and `name`, or a part of it."""
        access.admit_owner(request)
        await desk.set_closed(inputs.query(request, schemas.Closing), False)
        return Response(status_code=204)
