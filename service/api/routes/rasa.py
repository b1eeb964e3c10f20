"""Rasa's REST channel, so that existing chat widgets connect unchanged."""

import re
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import APIKeyQuery

from service.api.bodies import JsonRoute
from service.api.dependencies import SESSION_ID, App, IdempotencyKey, Key
from service.api.failures import OF_A_TURN, described, failures
from service.api.keys import Credential, digest
from service.api.routes.dialogue import REPLAYED, REPLAYED_HEADER
from service.contract import schemas
from service.contract.problems import Problem

router = APIRouter(tags=["rasa"], route_class=JsonRoute)

_token = APIKeyQuery(
    name="token", scheme_name="token", description="In a page, a site key.", auto_error=False
)


class _Said(msgspec.Struct):
    """What the channel takes from a turn's answer, which may be a replay of an earlier release's."""

    text: str
    suggestions: list[str] = []


async def _credential(
    request: Request, app: App, key: Key, token: Annotated[str | None, Depends(_token)]
) -> Credential:
    return app.access.identify(request, key, token)


@router.post("/webhooks/rest/webhook", responses=failures(*OF_A_TURN) | {200: {"headers": REPLAYED_HEADER}})
async def rasa_webhook(
    request: Request,
    response: Response,
    app: App,
    credential: Annotated[Credential, Depends(_credential)],
    message: schemas.RasaMessage,
    key: IdempotencyKey = None,
) -> list[schemas.RasaReply]:
    """Take a turn, in a session of the sender's own."""
    session = app.access.admit_sender(request, credential, message.sender).session(
        _session_id(message.sender)
    )
    answer = await app.turns.take(session, key, schemas.TurnRequest(text=message.message))
    response.headers.update(REPLAYED if answer.is_replay else {})
    said = msgspec.json.decode(answer.body, type=_Said)
    buttons = [schemas.RasaButton(title=text, payload=text) for text in said.suggestions]
    return [schemas.RasaReply(recipient_id=message.sender, text=said.text, buttons=buttons or None)]


@router.get("/webhooks/rest/", responses=described(Problem.UNKNOWN_HOST, Problem.UNKNOWN_ORIGIN))
async def rasa_health() -> schemas.Status:
    """Tells a widget that the REST channel is there."""
    return schemas.Status()


def _session_id(sender: str) -> str:
    """The sender itself if it is a valid session id, so that `/dialog/{sender}` reads the session."""
    return sender if re.fullmatch(SESSION_ID, sender) else f"sha256:{digest(sender)}"
