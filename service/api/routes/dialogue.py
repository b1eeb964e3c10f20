"""The routes that take turns, and read and erase sessions."""

import time
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from service.api.bodies import JsonRoute
from service.api.dependencies import Admit, AnyCaller, App, IdempotencyKey, SessionId
from service.api.failures import OF_A_TURN, failures, header
from service.api.limits import ERASURE, TURN
from service.contract import schemas, views
from service.contract.problems import Problem, ProblemError
from service.engine.ledger import erase_sessions, served
from service.store.records import Caller, SessionKey

REPLAYED = {"Idempotent-Replayed": "true"}
REPLAYED_HEADER = header("Idempotent-Replayed", "`true` if this is the stored answer to an earlier request.")

_TIMING_HEADER = header("Server-Timing", "The milliseconds spent in the server, as in `turn;dur=1.92`.")

router = APIRouter(tags=["dialogue"], route_class=JsonRoute, responses=failures())

VisitorId = Annotated[
    str | None,
    Query(pattern=r"^[0-9a-z-]{1,64}$", description="For the owner: whose session it is, from `/review`."),
]


@router.post(
    "/dialog/{session}/turn",
    response_model=schemas.Turn,
    responses=failures(*OF_A_TURN, Problem.UNKNOWN_MODEL, Problem.OVERTAKEN)
    | {200: {"headers": _TIMING_HEADER | REPLAYED_HEADER}},
)
async def take_turn(
    app: App,
    caller: Annotated[Caller, Depends(Admit(TURN))],
    session: SessionId,
    message: schemas.TurnRequest,
    key: IdempotencyKey = None,
) -> Response:
    """Send the user's message and get the reply. The first turn creates the session.

    A turn that fails changes nothing.
    """
    started = time.perf_counter()
    answer = await app.turns.take(caller.session(session), key, message)
    headers = {"Server-Timing": f"turn;dur={(time.perf_counter() - started) * 1000:.2f}"}
    return Response(answer.body, 200, headers | (REPLAYED if answer.is_replay else {}), "application/json")


@router.get("/dialog/{session}")
async def read_session(
    app: App, caller: AnyCaller, session: SessionId, visitor: VisitorId = None
) -> schemas.Session:
    """Read a session's transcript, state and bookings."""
    transcript, agent = await app.store.transcript(_named(caller, session, visitor)), app.live.agent
    if transcript is None:
        raise ProblemError(Problem.NOT_FOUND, "There is no such session. It may have expired.")
    entries = [served(entry, agent.may_invent) for entry in transcript.entries]
    return views.session(session, replace(transcript, entries=entries), agent.town.schema)


@router.delete(
    "/dialog/{session}", status_code=204, response_class=Response, responses=failures(Problem.BOOKING_BUSY)
)
async def delete_session(
    app: App,
    caller: Annotated[Caller, Depends(Admit(ERASURE))],
    session: SessionId,
    visitor: VisitorId = None,
) -> None:
    """Erase a session and its text, if it exists. Its bookings stay, and no longer name it."""
    await erase_sessions(app.store, _named(caller, session, visitor))


def _named(caller: Caller, session: str, visitor: str | None) -> SessionKey:
    """Only an owner may name a visitor's."""
    return SessionKey(caller.owner, session, caller.visitor or visitor or "")
