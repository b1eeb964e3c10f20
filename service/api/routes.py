"""The API's routes. Their docstrings are the descriptions in the OpenAPI document."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response

from service.api import inputs, openapi, schemas
from service.api.access import Access
from service.api.metrics import Metrics
from service.api.problems import Problem, ProblemError
from service.api.turns import Answer, Turns
from service.store.protocol import Store
from service.store.records import Lookup, SessionKey


class _PlainRoute(APIRoute):
    """Calls its endpoint with the request and sends what comes back, with nothing injected or converted."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


def add_dialogue_routes(router: APIRouter, access: Access, turns: Turns, store: Store) -> None:
    @_route(router, "POST", "/dialog/{session}/turn", openapi.TAKE_TURN)
    async def take_turn(request: Request) -> Response:
        """Send the user's message and get the reply. The first turn creates the session.

        A turn that fails changes nothing.
        """
        started = time.perf_counter()
        session = SessionKey(access.admit(request), inputs.session_id(request))
        lookup = Lookup(session, inputs.idempotency_key(request))
        answer = await turns.take(lookup, await inputs.json_body(request, schemas.TurnRequest))
        timing = {"Server-Timing": f"turn;dur={(time.perf_counter() - started) * 1000:.2f}"}
        return Response(answer.body, headers=timing | _replay_header(answer), media_type="application/json")

    @_route(router, "GET", "/dialog/{session}", openapi.READ_SESSION)
    async def read_session(request: Request) -> Response:
        """Read a session's transcript, state and bookings."""
        session = SessionKey(access.admit(request), inputs.session_id(request))
        transcript = await store.transcript(session)
        if transcript is None:
            raise ProblemError(Problem.NOT_FOUND, "There is no such session. It may have expired.")
        return _json(
            schemas.Session(
                session=session.name,
                turns=[schemas.Exchange.model_validate(exchange) for exchange in transcript.exchanges],
                state=transcript.conversation.state,
                bookings=[schemas.Booking.model_validate(made) for made in transcript.conversation.bookings],
            ).model_dump_json()
        )

    @_route(router, "DELETE", "/dialog/{session}", openapi.DELETE_SESSION)
    async def delete_session(request: Request) -> Response:
        """Erase a session and its text, if it exists. Its bookings stay."""
        await store.delete(SessionKey(access.admit(request), inputs.session_id(request)))
        return Response(status_code=204)

    @_route(router, "GET", "/bookings/{reference}", openapi.READ_BOOKING)
    async def read_booking(request: Request) -> Response:
        """Read a booking, which outlives the session that made it."""
        booking = await store.booking(access.admit(request), request.path_params["reference"].upper())
        if booking is None:
            raise ProblemError(Problem.NOT_FOUND, "There is no booking with that reference.")
        return _json(schemas.Booking.model_validate(booking).model_dump_json())

    @_route(router, "POST", "/webhooks/rest/webhook", openapi.RASA_WEBHOOK)
    async def rasa_webhook(request: Request) -> Response:
        """Take a turn through Rasa's REST channel, so that existing chat widgets connect unchanged."""
        owner = access.admit(request, request.query_params.get("token"))
        message = await inputs.json_body(request, schemas.RasaMessage)
        session = SessionKey(owner, inputs.session_id_of_sender(message.sender))
        lookup = Lookup(session, inputs.idempotency_key(request))
        answer = await turns.take(lookup, schemas.TurnRequest(text=message.message))
        text = schemas.Turn.model_validate_json(answer.body).text
        reply = schemas.RasaReply(recipient_id=message.sender, text=text)
        return _json(f"[{reply.model_dump_json()}]", _replay_header(answer))

    @_route(router, "GET", "/webhooks/rest/", openapi.RASA_HEALTH)
    async def rasa_health(request: Request) -> Response:
        """Tells a widget that the REST channel is there."""
        return _json(schemas.Status().model_dump_json())


def add_operator_routes(
    router: APIRouter, access: Access, store: Store, metrics: Metrics, models: schemas.Models
) -> None:
    @_route(router, "GET", "/models", openapi.LIST_MODELS)
    async def list_models(request: Request) -> Response:
        """List the loaded models with their scores, the device in use and the database."""
        access.admit(request)
        return _json(models.model_dump_json())

    @_route(router, "GET", "/healthz", openapi.CHECK_HEALTH)
    async def check_health(request: Request) -> Response:
        """Succeeds while the process is alive, whatever the state of the store."""
        return _json(schemas.Status().model_dump_json())

    @_route(router, "GET", "/readyz", openapi.CHECK_READINESS)
    async def check_readiness(request: Request) -> Response:
        """Succeeds if a turn could be served now: the models are warm, and the store takes a trial turn."""
        await store.check()
        return _json(schemas.Status().model_dump_json())

    @_route(router, "GET", "/metrics", openapi.READ_METRICS)
    async def read_metrics(request: Request) -> Response:
        """This process's metrics, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


_Endpoint = Callable[[Request], Awaitable[Response]]


def _route(
    router: APIRouter, method: str, path: str, operation: openapi.Operation
) -> Callable[[_Endpoint], None]:
    def add(endpoint: _Endpoint) -> None:
        router.add_api_route(
            path,
            endpoint,
            methods=[method],
            operation_id=endpoint.__name__,
            status_code=operation.status,
            response_class=Response,
            openapi_extra=operation.describe(),
            route_class_override=_PlainRoute,
        )

    return add


def _replay_header(answer: Answer) -> dict[str, str]:
    return {"Idempotent-Replayed": "true"} if answer.is_replay else {}


def _json(body: str, headers: dict[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", **(headers or {})}
    return Response(body, headers=headers, media_type="application/json")
