"""FastAPI's own errors as problem documents, and the ways in which a route can fail, for its description."""

from itertools import groupby
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from service.contract.problems import MEDIA_TYPE, Problem, ProblemDocument, ProblemError

# By pydantic's type of error. Clients show these to people, whom its own messages do not suit.
_COMPLAINTS = {
    "missing": "is missing",
    "model_attributes_type": "must be a JSON object",
    "string_type": "must be a string",
    "string_too_short": "is empty",
    "string_too_long": "is longer than {max_length} characters",
    "too_long_normalised": "is longer than {limit} characters once its symbols are spelt out",
    "too_many_tokens": "has more than {limit} words and marks, counting a number as two",
    "blank": "is empty",
}

OF_ANY_REQUEST = (Problem.REQUEST_TIMEOUT, Problem.HEAD_TOO_LARGE, Problem.INTERNAL_ERROR)
OF_A_BODY = (Problem.MALFORMED_BODY, Problem.BODY_TOO_LARGE, Problem.UNSUPPORTED_MEDIA_TYPE)
OF_A_TURN = (*OF_A_BODY, Problem.KEY_REUSED, Problem.SESSION_BUSY, Problem.SESSION_FULL, Problem.OVERLOADED)
_OF_A_CALLER = (
    *(Problem.UNAUTHORIZED, Problem.FORBIDDEN, Problem.SECRET_KEY_EXPOSED, Problem.RATE_LIMITED),
    *(Problem.UNKNOWN_HOST, Problem.UNKNOWN_ORIGIN, Problem.NOT_FOUND, Problem.INVALID_REQUEST),
    *(Problem.UNREADABLE_RECORD, Problem.STORE_UNAVAILABLE),
)
_SCHEMA = ProblemDocument.model_json_schema()

Responses = dict[int | str, dict[str, Any]]


def failures(*own: Problem) -> Responses:
    """Of a route that admits a caller, besides those that any such route has."""
    return described(*own, *_OF_A_CALLER)


def described(*own: Problem) -> Responses:
    responses: Responses = {}
    problems = sorted((*own, *OF_ANY_REQUEST), key=lambda problem: problem.status)
    for status, group in groupby(problems, key=lambda problem: problem.status):
        examples = {each.title: {"value": each.document().model_dump()} for each in group}
        content = {MEDIA_TYPE: {"schema": _SCHEMA, "examples": examples}}
        responses[status] = {"description": "; ".join(examples), "content": content}
        if status in (409, 429, 503):
            responses[status]["headers"] = header("Retry-After", "Seconds to wait, if a retry can succeed.")
    return responses


def header(name: str, description: str) -> dict[str, Any]:
    return {name: {"description": description, "schema": {"type": "string"}}}


async def invalid_request(request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    place, *path = fault["loc"]
    name = str(path[0])[:64] if path else place
    if place != "body":
        raise ProblemError(Problem.INVALID_REQUEST, f"{name}: {fault['msg']}.")
    complaint = _COMPLAINTS.get(fault["type"], "is invalid").format_map(fault.get("ctx", {}))
    raise ProblemError(Problem.INVALID_REQUEST, f"The {name} {complaint}.")


async def not_found(request: Request, error: Exception) -> Response:
    return Problem.NOT_FOUND.response()
