"""The routes that take turns and read sessions, and those for operations."""

import time
from collections.abc import Callable
from dataclasses import replace

import msgspec
from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response

from service.api import inputs, openapi
from service.api.access import Access
from service.api.limits import ERASURE, TURN
from service.api.routing import json_response, route
from service.contract import schemas, views
from service.contract.problems import Problem, ProblemError
from service.engine.ledger import erase_sessions, served
from service.engine.live import LiveAgent
from service.engine.metrics import Metrics
from service.engine.turns import Answer, Turns
from service.store.protocol import Store
from service.store.records import Caller, SessionKey


class _Said(msgspec.Struct):
    """What Rasa's channel takes from a turn's answer, which may be a replay of an earlier release's."""

    text: str
    suggestions: list[str] = []


def add_dialogue_routes(
    router: APIRouter, access: Access, live: LiveAgent, turns: Turns, store: Store
) -> None:
    @route(router, "POST", "/dialog/{session}/turn", openapi.TAKE_TURN)
    async def take_turn(request: Request) -> Response:
        """Send the user's message and get the reply. The first turn creates the session.

        A turn that fails changes nothing.
        """
        started = time.perf_counter()
        session = access.admit(request, TURN).session(inputs.session_id(request))
        key = inputs.idempotency_key(request)
        answer = await turns.take(session, key, await inputs.json_body(request, schemas.TurnRequest))
        timing = {"Server-Timing": f"turn;dur={(time.perf_counter() - started) * 1000:.2f}"}
        return Response(answer.body, headers=timing | _replay_header(answer), media_type="application/json")

    @route(router, "GET", "/dialog/{session}", openapi.READ_SESSION)
    async def read_session(request: Request) -> Response:
        """Read a session's transcript, state and bookings."""
        session = _named_session(request, access.admit(request))
        transcript = await store.transcript(session)
        if transcript is None:
            raise ProblemError(Problem.NOT_FOUND, "There is no such session. It may have expired.")
        entries = [served(entry, live.agent.may_invent) for entry in transcript.entries]
        view = views.session(session.name, replace(transcript, entries=entries), live.agent.town.schema)
        return json_response(view.model_dump_json())

    @route(router, "DELETE", "/dialog/{session}", openapi.DELETE_SESSION)
    async def delete_session(request: Request) -> Response:
        """Erase a session and its text, if it exists. Its bookings stay, and no longer name it."""
        await erase_sessions(store, _named_session(request, access.admit(request, ERASURE)))
        return Response(status_code=204)

    @route(router, "POST", "/webhooks/rest/webhook", openapi.RASA_WEBHOOK)
    async def rasa_webhook(request: Request) -> Response:
        """Take a turn through Rasa's REST channel, so that existing chat widgets connect unchanged."""
        credential = access.identify(request, request.query_params.get("token"))
        message = await inputs.json_body(request, schemas.RasaMessage)
        caller = access.admit_sender(request, credential, message.sender)
        session, key = (
            caller.session(inputs.session_id_of_sender(message.sender)),
            inputs.idempotency_key(request),
        )
        answer = await turns.take(session, key, schemas.TurnRequest(text=message.message))
        said = msgspec.json.decode(answer.body, type=_Said)
        buttons = [schemas.RasaButton(title=text, payload=text) for text in said.suggestions]
        reply = schemas.RasaReply(recipient_id=message.sender, text=said.text, buttons=buttons or None)
        return json_response(f"[{reply.model_dump_json()}]", _replay_header(answer))

    @route(router, "GET", "/webhooks/rest/", openapi.RASA_HEALTH)
    async def rasa_health(request: Request) -> Response:
        """Tells a widget that the REST channel is there."""
        return json_response(schemas.Status().model_dump_json())


def add_operator_routes(
    router: APIRouter, access: Access, store: Store, metrics: Metrics, models: Callable[[str], schemas.Models]
) -> None:
    @route(router, "GET", "/models", openapi.LIST_MODELS)
    async def list_models(request: Request) -> Response:
        """List the loaded models with their scores, the device in use and the database."""
        return json_response(models(access.admit(request).owner).model_dump_json())

    @route(router, "GET", "/healthz", openapi.CHECK_HEALTH)
    async def check_health(request: Request) -> Response:
        """Succeeds while the process is alive, whatever the state of the store."""
        return json_response(schemas.Status().model_dump_json())

    @route(router, "GET", "/readyz", openapi.CHECK_READINESS)
    async def check_readiness(request: Request) -> Response:
        """Succeeds if a turn could be served now: the models are warm, and the store takes a trial turn."""
        await store.check()
        return json_response(schemas.Status().model_dump_json())

    @route(router, "GET", "/metrics", openapi.READ_METRICS)
    async def read_metrics(request: Request) -> Response:
        """This process's metrics, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _named_session(request: Request, caller: Caller) -> SessionKey:
    """An owner may name a visitor's."""
    return SessionKey(caller.owner, inputs.session_id(request), caller.visitor or inputs.visitor_id(request))


def _replay_header(answer: Answer) -> dict[str, str]:
    return {"Idempotent-Replayed": "true"} if answer.is_replay else {}
