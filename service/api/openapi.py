"""The OpenAPI description of each operation: what it takes, what it returns and every way it can fail."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from service.api import examples, inputs
from service.contract import diary_schemas, review_schemas, schemas
from service.contract.problems import MEDIA_TYPE, Problem, ProblemDocument

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_SECURITY_SCHEMES = {
    "bearer": {
        "type": "http",
        "scheme": "bearer",
        "description": "A key or a visitor's token, if the server has keys.",
    },
    "token": {
        "type": "apiKey",
        "in": "query",
        "name": "token",
        "description": "For Rasa. In a page, a site key.",
    },
}


def _schema(model: type[BaseModel]) -> Json:
    return {"$ref": _REFERENCE.format(model=model.__name__)}


def _json(schema: Json, example: object) -> Json:
    return {"application/json": {"schema": schema, "example": example}}


def _header(description: str, kind: str = "string") -> Json:
    return {"description": description, "schema": {"type": kind}}


def query_parameters(model: type[BaseModel]) -> tuple[Json, ...]:
    """A parameter is optional by being absent, so its schema has no null."""
    schema = model.model_json_schema()
    named = {f"#/$defs/{name}": part for name, part in schema.get("$defs", {}).items()}
    return tuple(
        {
            "name": name,
            "in": "query",
            "required": name in schema.get("required", ()),
            "description": field.get("description", ""),
            "schema": named.get(given.get("$ref"), given),
        }
        for name, field in schema["properties"].items()
        for given in field.get("anyOf", [field])[:1]
    )


@dataclass(frozen=True, kw_only=True)
class Operation:
    tag: str
    status: int = 200
    parameters: tuple[Json, ...] = ()
    takes: Json | None = None
    returns: Json | None = None
    headers: Json | None = None
    problems: tuple[Problem, ...] = ()
    security: tuple[str, ...] = ("bearer",)

    def describe(self) -> Json:
        success = {"content": self.returns, "headers": self.headers}
        responses = {str(self.status): {name: part for name, part in success.items() if part}}
        problems = [*self.problems, *_ANY_REQUEST, *(_KEYED if self.security else ())]
        problems.sort(key=lambda problem: problem.status)
        for status, group in groupby(problems, key=lambda problem: problem.status):
            responses[str(status)] = _failure(status, list(group))
        operation = {
            "tags": [self.tag],
            "parameters": list(self.parameters),
            "requestBody": self.takes and {"required": True, "content": self.takes},
            "responses": responses,
            # The empty requirement is the server that has no keys.
            "security": self.security and [*({scheme: []} for scheme in self.security), {}],
        }
        return {name: part for name, part in operation.items() if part}


def _failure(status: int, problems: list[Problem]) -> Json:
    shown = {problem.name.lower(): {"value": problem.document().model_dump()} for problem in problems}
    failure: Json = {
        "description": "; ".join(problem.title for problem in problems),
        "content": {MEDIA_TYPE: {"schema": _schema(ProblemDocument), "examples": shown}},
    }
    if status in (409, 429, 503):
        failure["headers"] = {"Retry-After": _header("Seconds to wait, if a retry can succeed.", "integer")}
    return failure


def add_components(app: FastAPI) -> None:
    """Complete the document with what its operations refer to, when it is first asked for."""
    generate = app.openapi

    def generate_with_components() -> Json:
        document = generate()
        if "components" not in document:
            models = [(model, "validation") for model in _MODELS]
            _, definitions = models_json_schema(models, ref_template=_REFERENCE)  # type: ignore[arg-type]
            document["components"] = {"schemas": definitions["$defs"], "securitySchemes": _SECURITY_SCHEMES}
            _restore_examples(document, app)
        return document

    app.openapi = generate_with_components  # type: ignore[method-assign]


def _restore_examples(document: Json, app: FastAPI) -> None:
    """FastAPI drops every null from the document, even where an example shows one."""
    for route in app.routes:
        if isinstance(route, APIRoute) and route.openapi_extra:
            (method,) = route.methods or set[str]()
            responses = document["paths"][route.path][method.lower()]["responses"]
            for status, described in route.openapi_extra["responses"].items():
                responses[status] |= described


_MODELS = (
    *(schemas.TurnRequest, schemas.Turn, schemas.Session, schemas.Models, schemas.Status),
    *(schemas.RasaMessage, schemas.RasaReply, schemas.Bookings, ProblemDocument),
    *(schemas.Visitor, review_schemas.Feedback, review_schemas.Review, review_schemas.Done, schemas.Owner),
    *(
        diary_schemas.Availability,
        diary_schemas.NewBooking,
        diary_schemas.BookingChange,
        diary_schemas.Closing,
    ),
)

_SESSION = {
    "name": "session",
    "in": "path",
    "required": True,
    "description": "Chosen by the client. Make it unguessable if several users share a key.",
    "schema": {"type": "string", "pattern": f"^{inputs.SESSION_ID.pattern}$"},
    "example": examples.TURN["session"],
}
_VISITOR = {
    "name": "visitor",
    "in": "query",
    "description": "For the owner: the visitor whose session it is, as `/review` gives it.",
    "schema": {"type": "string", "pattern": f"^{inputs.VISITOR_ID.pattern}$"},
}
_BOOKING_REFERENCE = {
    "name": "reference",
    "in": "path",
    "required": True,
    "description": "In any letter case.",
    "schema": {"type": "string"},
    "example": examples.BOOKING["reference"],
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Repeating a request with the same key and session returns its first answer.",
    "schema": {"type": "string", "pattern": f"^{inputs.IDEMPOTENCY_KEY.pattern}$"},
}

_REPLAYED = {"Idempotent-Replayed": _header("`true` if this is the stored answer to an earlier request.")}

_ANY_REQUEST = (Problem.REQUEST_TIMEOUT, Problem.HEAD_TOO_LARGE, Problem.INTERNAL_ERROR)
_KEYED = (
    *(Problem.UNAUTHORIZED, Problem.FORBIDDEN, Problem.SECRET_KEY_EXPOSED),
    *(Problem.UNKNOWN_HOST, Problem.UNKNOWN_ORIGIN, Problem.RATE_LIMITED),
)
_WITH_A_BODY = (
    Problem.MALFORMED_BODY,
    Problem.BODY_TOO_LARGE,
    Problem.UNSUPPORTED_MEDIA_TYPE,
    Problem.INVALID_REQUEST,
)
_READING = (Problem.NOT_FOUND, Problem.UNREADABLE_RECORD, Problem.STORE_UNAVAILABLE)
_TAKING_A_TURN = (
    *_WITH_A_BODY,
    *(Problem.KEY_REUSED, Problem.SESSION_BUSY, Problem.SESSION_FULL, Problem.UNREADABLE_RECORD),
    *(Problem.OVERLOADED, Problem.STORE_UNAVAILABLE),
)
_OK = _json(_schema(schemas.Status), {"status": "ok"})

TAKE_TURN = Operation(
    tag="dialogue",
    parameters=(_SESSION, _IDEMPOTENCY_KEY),
    takes=_json(_schema(schemas.TurnRequest), examples.TURN_REQUEST),
    returns=_json(_schema(schemas.Turn), examples.TURN),
    headers={
        "Server-Timing": _header("The milliseconds spent in the server, as `turn;dur=1.92`."),
        **_REPLAYED,
    },
    problems=(*_TAKING_A_TURN, Problem.UNKNOWN_MODEL, Problem.OVERTAKEN, Problem.NOT_FOUND),
)
READ_SESSION = Operation(
    tag="dialogue",
    parameters=(_SESSION, _VISITOR),
    returns=_json(_schema(schemas.Session), examples.SESSION),
    problems=(*_READING, Problem.INVALID_REQUEST),
)
DELETE_SESSION = Operation(
    tag="dialogue",
    status=204,
    parameters=(_SESSION, _VISITOR),
    problems=(Problem.NOT_FOUND, Problem.INVALID_REQUEST, Problem.STORE_UNAVAILABLE),
)
_BOOKING = _json(_schema(schemas.Booking), examples.BOOKING)
_REVISING = (*_READING, Problem.BOOKING_BUSY)

LIST_BOOKINGS = Operation(
    tag="bookings",
    parameters=query_parameters(schemas.BookingQuery),
    returns=_json(_schema(schemas.Bookings), {"bookings": [examples.BOOKING], "next": None}),
    problems=(Problem.INVALID_REQUEST, Problem.STORE_UNAVAILABLE),
)
READ_BOOKING = Operation(
    tag="bookings",
    parameters=(_BOOKING_REFERENCE,),
    returns=_BOOKING | {"text/calendar": {"schema": {"type": "string"}}},
    problems=(*_READING, Problem.UNDATED),
)
CANCEL_BOOKING = Operation(
    tag="bookings", parameters=(_BOOKING_REFERENCE,), returns=_BOOKING, problems=_REVISING
)
ERASE_PERSONAL_DETAILS = CANCEL_BOOKING
_TAKING_A_PLACE = (*_WITH_A_BODY, *_REVISING, Problem.NO_PLACE)
ADD_BOOKING = Operation(
    tag="bookings",
    parameters=(_IDEMPOTENCY_KEY,),
    takes=_json(_schema(diary_schemas.NewBooking), examples.NEW_BOOKING),
    returns=_BOOKING,
    problems=_TAKING_A_PLACE,
)
CHANGE_BOOKING = Operation(
    tag="bookings",
    parameters=(_BOOKING_REFERENCE,),
    takes=_json(_schema(diary_schemas.BookingChange), {"details": {"time": "20:00"}}),
    returns=_BOOKING,
    problems=_TAKING_A_PLACE,
)
READ_AVAILABILITY = Operation(
    tag="bookings",
    parameters=query_parameters(diary_schemas.Scope),
    returns=_json(_schema(diary_schemas.Availability), examples.AVAILABILITY),
    problems=(Problem.INVALID_REQUEST, Problem.UNREADABLE_RECORD, Problem.STORE_UNAVAILABLE),
)
CLOSE_TIME = Operation(
    tag="bookings",
    status=204,
    takes=_json(_schema(diary_schemas.Closing), {"date": "2027-05-07", "from": "12:00", "to": "15:00"}),
    problems=(*_WITH_A_BODY, *_REVISING),
)
REOPEN_TIME = Operation(
    tag="bookings",
    status=204,
    parameters=query_parameters(diary_schemas.Closing),
    problems=(Problem.INVALID_REQUEST, *_REVISING),
)
ADD_VISITOR = Operation(
    tag="visitors",
    returns=_json(_schema(schemas.Visitor), examples.VISITOR),
    problems=(Problem.STORE_UNAVAILABLE,),
)
GIVE_FEEDBACK = Operation(
    tag="visitors",
    status=204,
    parameters=(_SESSION,),
    takes=_json(_schema(review_schemas.Feedback), examples.FEEDBACK),
    problems=(*_WITH_A_BODY, *_READING),
)
READ_REVIEW = Operation(
    tag="visitors",
    parameters=query_parameters(review_schemas.ReviewQuery),
    returns=_json(_schema(review_schemas.Review), examples.REVIEW),
    problems=(Problem.INVALID_REQUEST, Problem.STORE_UNAVAILABLE),
)
MARK_DONE = Operation(
    tag="visitors",
    status=204,
    takes=_json(_schema(review_schemas.Done), {"reason": "ignored", "subject": "with a view"}),
    problems=(*_WITH_A_BODY, Problem.STORE_UNAVAILABLE),
)
READ_OWNER = Operation(
    tag="bookings",
    returns=_json(
        _schema(schemas.Owner),
        {"today": "2027-05-03", "calendar": "calendar/3f9c.ics", "reload_failure": None},
    ),
)
READ_CALENDAR = Operation(
    tag="bookings",
    parameters=({"name": "token", "in": "path", "required": True, "schema": {"type": "string"}},),
    returns={"text/calendar": {"schema": {"type": "string"}}},
    problems=(
        *(Problem.UNAUTHORIZED, Problem.NOT_FOUND, Problem.UNKNOWN_HOST, Problem.UNKNOWN_ORIGIN),
        *(Problem.RATE_LIMITED, Problem.STORE_UNAVAILABLE),
    ),
    security=(),
)
RASA_WEBHOOK = Operation(
    tag="rasa",
    parameters=(_IDEMPOTENCY_KEY,),
    takes=_json(_schema(schemas.RasaMessage), examples.RASA_MESSAGE),
    returns=_json({"type": "array", "items": _schema(schemas.RasaReply)}, [examples.RASA_REPLY]),
    headers=_REPLAYED,
    problems=_TAKING_A_TURN,
    security=("bearer", "token"),
)
RASA_HEALTH = Operation(
    tag="rasa", returns=_OK, problems=(Problem.UNKNOWN_HOST, Problem.UNKNOWN_ORIGIN), security=()
)
LIST_MODELS = Operation(tag="operations", returns=_json(_schema(schemas.Models), examples.MODELS))
CHECK_HEALTH = Operation(tag="operations", returns=_OK, security=())
CHECK_READINESS = Operation(tag="operations", returns=_OK, problems=(Problem.STORE_UNAVAILABLE,), security=())
READ_METRICS = Operation(
    tag="operations",
    returns={"text/plain": {"schema": {"type": "string"}, "example": examples.METRICS}},
    security=(),
)
