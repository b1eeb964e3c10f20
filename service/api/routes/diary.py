"""The owner's routes that show the days ahead, and close times."""

import asyncio
from contextlib import aclosing
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from service.api.bodies import JsonRoute
from service.api.dependencies import App, Key, Owner
from service.api.failures import OF_A_BODY, failures
from service.booking.ical import MEDIA_TYPE, owners_calendar
from service.contract import diary_schemas, schemas
from service.contract.problems import Problem
from service.engine import ledger
from service.store.records import Caller

MAX_EVENTS = 5000

_LOOK_BACK = timedelta(days=7)

router = APIRouter(tags=["diary"], route_class=JsonRoute, responses=failures())


@router.get("/owner")
async def read_owner(request: Request, app: App, _: Owner, key: Key) -> schemas.Owner:
    """Get the town's date, your private calendar's address, and why the town last failed to reload."""
    return schemas.Owner(
        today=app.live.agent.now().date(),
        calendar=f"calendar/{app.access.calendar_token(request, key)}.ics",
        reload_failure=app.live.failure,
    )


@router.get("/availability")
async def read_availability(
    app: App, _: Owner, scope: Annotated[diary_schemas.Scope, Query()]
) -> diary_schemas.Availability:
    """See how full each time of a day is, over all owners' bookings."""
    return await app.desk.availability(scope)


@router.post(
    "/closures",
    status_code=204,
    response_class=Response,
    responses=failures(*OF_A_BODY, Problem.BOOKING_BUSY),
)
async def close_time(app: App, _: Owner, closing: diary_schemas.Closing) -> None:
    """Take no more bookings on a day, or at some of its times. Those that stand are left."""
    await app.desk.set_closed(closing, True)


@router.delete(
    "/closures", status_code=204, response_class=Response, responses=failures(Problem.BOOKING_BUSY)
)
async def reopen_time(app: App, _: Owner, closing: Annotated[diary_schemas.Closing, Query()]) -> None:
    """Open again what was closed with the same `domain` and `name`, or a part of it."""
    await app.desk.set_closed(closing, False)


@router.get("/calendar/{token}.ics", response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}})
async def read_calendar(app: App, token: str) -> Response:
    """The bookings that stand, from a week ago on. A calendar app sends no key, so the address is one."""
    agent, caller = app.live.agent, Caller(app.access.admit_subscriber(token))
    bookings, wanted = [], ledger.Filter(agent.now().date() - _LOOK_BACK)
    async with aclosing(ledger.listed(app.store, caller, wanted)) as entries:
        async for entry in entries:
            if entry.booking.stands:
                bookings.append(ledger.served(entry, agent.may_invent).booking)
            if len(bookings) == MAX_EVENTS:
                break
    return Response(await asyncio.to_thread(owners_calendar, bookings, agent.town), media_type=MEDIA_TYPE)
