"""Every way in which a request can fail, as RFC 9457 problem documents."""

from collections.abc import Mapping
from enum import Enum

from pydantic import BaseModel, Field
from starlette.responses import Response

MEDIA_TYPE = "application/problem+json"


class ProblemDocument(BaseModel):
    type: str = Field(description="Identifies the kind of problem. Clients may branch on it.")
    title: str
    status: int
    detail: str = Field(description="What went wrong this time, in words fit to show.")


class Problem(Enum):
    """A status, a title, and the detail that is sent when there is nothing more specific to say."""

    MALFORMED_BODY = 400, "Malformed body", "The body is not valid JSON."
    UNAUTHORIZED = 401, "Unauthorized", "Send a valid API key as 'Authorization: Bearer KEY'."
    FORBIDDEN = 403, "Forbidden", "This needs the owner's secret key."
    SECRET_KEY_EXPOSED = (
        403,
        "Secret key exposed",
        "A secret key in a web page lets any visitor read the others' conversations. Use a site key instead.",
    )
    UNKNOWN_HOST = 403, "Unknown host", "To serve under this name, add it to CONCIERGE_ALLOWED_HOSTS."
    UNKNOWN_ORIGIN = 403, "Unknown origin", "To let this page call, add its origin to CONCIERGE_CORS_ORIGINS."
    NOT_FOUND = 404, "Not found", "There is nothing at this path."
    METHOD_NOT_ALLOWED = 405, "Method not allowed", "The Allow header lists the methods of this path."
    UNDATED = 406, "Undated booking", "This booking has a weekday and no date, so it has no calendar file."
    REQUEST_TIMEOUT = 408, "Request timeout", "The request took too long to arrive."
    SESSION_BUSY = 409, "Session busy", "Other turns of this session kept coming first. Send this one again."
    BOOKING_BUSY = 409, "Booking busy", "Other changes to this booking kept coming first. Try again."
    NO_PLACE = 409, "No place", "The venue is full then."
    SESSION_FULL = 409, "Session full", "This session has reached its limit of turns. Start a new one."
    OVERTAKEN = 412, "Overtaken", "The session is not at the turn that this message was written after."
    BODY_TOO_LARGE = 413, "Body too large", "The body is too large."
    UNSUPPORTED_MEDIA_TYPE = (
        415,
        "Unsupported media type",
        "Send JSON, with 'Content-Type: application/json'.",
    )
    INVALID_REQUEST = 422, "Invalid request", "A field, parameter or header has an invalid value."
    UNKNOWN_MODEL = 422, "Unknown model", "No model of that name is loaded."
    KEY_REUSED = 422, "Idempotency key reused", "This Idempotency-Key was already used with another body."
    RATE_LIMITED = 429, "Too many requests", "This key, visitor or address has made too many requests."
    HEAD_TOO_LARGE = 431, "Head too large", "The address and headers are too long, or the headers too many."
    INTERNAL_ERROR = (
        500,
        "Internal error",
        "The request failed. The log has the cause, under its X-Request-ID.",
    )
    UNREADABLE_RECORD = 500, "Unreadable record", "A stored record is damaged, or from a newer release."
    OVERLOADED = 503, "Overloaded", "Too many turns are waiting. Try again shortly."
    STORE_UNAVAILABLE = 503, "Store unavailable", "The session store is unavailable. Try again shortly."

    def __init__(self, status: int, title: str, detail: str) -> None:
        self.status = status
        self.title = title
        self.detail = detail

    def document(self, detail: str | None = None) -> ProblemDocument:
        return ProblemDocument(
            type=f"urn:concierge:problem:{self.name.lower().replace('_', '-')}",
            title=self.title,
            status=self.status,
            detail=detail or self.detail,
        )

    def response(self, detail: str | None = None, headers: Mapping[str, str] | None = None) -> Response:
        headers = {**_HEADERS.get(self, {}), **(headers or {})}
        return Response(self.document(detail).model_dump_json(), self.status, headers, MEDIA_TYPE)


_RETRY_SOON = {"Retry-After": "1"}
_HEADERS = {
    Problem.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    Problem.SESSION_BUSY: _RETRY_SOON,
    Problem.BOOKING_BUSY: _RETRY_SOON,
    Problem.OVERLOADED: _RETRY_SOON,
    Problem.STORE_UNAVAILABLE: _RETRY_SOON,
}


class ProblemError(Exception):
    def __init__(
        self, problem: Problem, detail: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(detail or problem.detail)
        self.problem = problem
        self.response = problem.response(detail, headers)
