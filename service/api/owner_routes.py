"""What only the owner's page needs: the town's day, a failed reload, and a calendar to subscribe to."""

import asyncio
from contextlib import aclosing
from datetime import timedelta

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from service.api import openapi
from service.api.access import Access
from service.api.routing import json_response, route
from service.booking.ical import MEDIA_TYPE, owners_calendar
from service.contract import schemas
from service.engine import ledger
from service.engine.live import LiveAgent
from service.store.protocol import Store
from service.store.records import Caller

MAX_EVENTS = 5000
_LOOK_BACK = timedelta(days=7)


def add_owner_routes(router: APIRouter, access: Access, live: LiveAgent, store: Store) -> None:
    @route(router, "GET", "/owner", openapi.READ_OWNER)
    async def read_owner(request: Request) -> Response:
        """Get the town's date, your private calendar's address, and why the town last failed to reload."""
        access.admit_owner(request)
        owner = schemas.Owner(
            today=live.agent.now().date(),
            calendar=f"calendar/{access.calendar_token(request)}.ics",
            reload_failure=live.failure,
        )
        return json_response(owner.model_dump_json())

    @route(router, "GET", "/calendar/{token}.ics", openapi.READ_CALENDAR)
    async def read_calendar(request: Request) -> Response:
        """The bookings that stand, from a week ago on. A calendar app sends no key, so the address is one."""
        agent, caller = live.agent, Caller(access.admit_subscriber(request.path_params["token"]))
        bookings = []
        async with aclosing(
            ledger.listed(store, caller, ledger.Filter(agent.now().date() - _LOOK_BACK))
        ) as entries:
            async for entry in entries:
                if entry.booking.stands:
                    bookings.append(ledger.served(entry, agent.may_invent).booking)
                if len(bookings) == MAX_EVENTS:
                    break
        calendar = await asyncio.to_thread(owners_calendar, bookings, agent.town)
        return Response(calendar, headers={"Cache-Control": "no-store"}, media_type=MEDIA_TYPE)
