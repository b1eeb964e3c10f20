"""Reading and checking what a client sent.

Routes call these themselves: FastAPI's parameter injection would cost more than the rest of the HTTP layer.
"""

import hashlib
import re
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request

from service.contract.problems import Problem, ProblemError

MAX_BODY_BYTES = 64 * 1024
SESSION_ID = re.compile(r"[A-Za-z0-9._:@+-]{1,128}")
VISITOR_ID = re.compile(r"[0-9a-z-]{1,64}")
IDEMPOTENCY_KEY = re.compile(r"[ -~]{1,255}")

_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')  # a string of RFC 9651

# By pydantic's type of error. Clients show these to people, whom its own messages do not suit.
_COMPLAINTS = {
    "missing": "is missing",
    "model_type": "must be a JSON object",
    "string_type": "must be a string",
    "string_too_short": "is empty",
    "string_too_long": "is longer than {max_length} characters",
    "too_long_normalised": "is longer than {limit} characters once its symbols are spelt out",
    "too_many_tokens": "has more than {limit} words and marks, counting a number as two",
    "blank": "is empty",
}

_Body = TypeVar("_Body", bound=BaseModel)


def session_id(request: Request) -> str:
    name: str = request.path_params["session"]
    if not SESSION_ID.fullmatch(name):
        raise ProblemError(
            Problem.INVALID_REQUEST, "A session id is 1 to 128 characters of A-Z a-z 0-9 . _ : @ + -"
        )
    return name


def visitor_id(request: Request) -> str:
    """By which an owner names one of its visitors. Empty if it names none."""
    visitor = request.query_params.get("visitor")
    if visitor is not None and not VISITOR_ID.fullmatch(visitor):
        raise ProblemError(Problem.INVALID_REQUEST, "The visitor is not one that /review gives.")
    return visitor or ""


def session_id_of_sender(sender: str) -> str:
    """The sender itself if it is a valid session id, so that `/dialog/{sender}` reads the session."""
    return sender if SESSION_ID.fullmatch(sender) else f"sha256:{hashlib.sha256(sender.encode()).hexdigest()}"


def idempotency_key(request: Request) -> str | None:
    """The standard's draft puts the key in quotes, and most clients send it bare. Both are the same key."""
    key = request.headers.get("idempotency-key")
    if key is None:
        return None
    if quoted := _QUOTED.fullmatch(key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if not IDEMPOTENCY_KEY.fullmatch(key):
        raise ProblemError(
            Problem.INVALID_REQUEST, "An Idempotency-Key is 1 to 255 printable ASCII characters."
        )
    return key


async def json_body(request: Request, schema: type[_Body]) -> _Body:
    body = await _bounded_body(request)
    # Any web page can make a browser post a form or plain text to this server, but not JSON.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise ProblemError(Problem.UNSUPPORTED_MEDIA_TYPE)
    try:
        return schema.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        if fault["type"] == "json_invalid":
            raise ProblemError(Problem.MALFORMED_BODY, fault["msg"]) from None
        field = fault["loc"][0] if fault["loc"] else "body"
        complaint = _COMPLAINTS.get(fault["type"], "is invalid").format_map(fault.get("ctx", {}))
        raise ProblemError(Problem.INVALID_REQUEST, f"The {field} {complaint}.") from None


def query(request: Request, schema: type[_Body]) -> _Body:
    try:
        return schema.model_validate(dict(request.query_params))
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        raise ProblemError(Problem.INVALID_REQUEST, f"{str(fault['loc'][0])[:64]}: {fault['msg']}.") from None


async def _bounded_body(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    except ClientDisconnect:
        raise ProblemError(Problem.MALFORMED_BODY, "The body was cut short.") from None
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ProblemError(Problem.BODY_TOO_LARGE, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
