"""What the operator's system answered. It is data from outside, so all of it is bounded and checked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import msgspec

from service.booking.clock import OFFSET_KEY
from service.booking.record import Action, Request
from service.schema import Domain, Field, Kind
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY
from service.schema.details import NOTE

MAX_ADDED = 16
MAX_ALTERNATIVES = 8

_Key = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9_ -]{0,39}\Z")]
_Value = Annotated[str, msgspec.Meta(max_length=200)] | int | float | None
_TIME = re.compile(r"(?P<time>([01][0-9]|2[0-3]):[0-5][0-9])(:00)?")
_COUNT = re.compile(r"[1-9][0-9]{0,8}")
_Body = TypeVar("_Body")


class NoAnswerError(Exception):
    """The call failed, or what came back settles nothing. The message is fit for a log."""

    def __init__(self, message: str, retry_after_seconds: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


@dataclass(frozen=True, slots=True)
class Accepted:
    added: dict[str, str]


@dataclass(frozen=True, slots=True)
class Refused:
    alternatives: tuple[dict[str, str], ...]


class _Acceptance(msgspec.Struct):
    details: Annotated[dict[_Key, _Value], msgspec.Meta(max_length=MAX_ADDED)] | None = None


class _Refusal(msgspec.Struct):
    alternatives: list[dict[str, Any]] | None = None


def read_answer(
    status: int, body: bytes, request: Request, domain: Domain | None, today: date
) -> Accepted | Refused:
    if status == HTTPStatus.CONFLICT:
        offered = _decode(status, body, _Refusal).alternatives or []
        usable = [each for offer in offered if (each := _alternative(offer, request, domain, today))]
        distinct = {frozenset(each.items()): each for each in usable}
        return Refused(tuple(distinct.values())[:MAX_ALTERNATIVES])
    if not 200 <= status < 300:
        raise NoAnswerError(f"status {status}")
    details = _decode(status, body, _Acceptance).details or {}
    added = {key: " ".join(str(value).split()) for key, value in details.items() if value is not None}
    if not all(value.isprintable() for value in added.values()):
        raise NoAnswerError("a control character in a detail")
    return Accepted({key: value for key, value in added.items() if value and _may_add(key, request, domain)})


def _decode(status: int, body: bytes, kind: type[_Body]) -> _Body:
    """To send no body, web frameworks send nothing, `null` or the status's name."""
    if body.strip() in (b"", b"null", b"OK", b"Created", b"Accepted", b"Conflict"):
        return kind()
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise NoAnswerError(f"a malformed body with status {status}") from None


def _may_add(key: str, request: Request, domain: Domain | None) -> bool:
    """The operator may supply a car or a table, and replace its own. What the user agreed to is fixed."""
    if key in (DATE_KEY, WEEKDAY_KEY, OFFSET_KEY) or (key == NOTE.key and key in request.details):
        return False
    if domain is None:
        return key not in request.details
    field = domain.fields.get(key)
    return key not in domain.details and not (field and field.kind in (Kind.TIME, Kind.PLACE))


def _alternative(
    offer: dict[str, Any], request: Request, domain: Domain | None, today: date
) -> dict[str, str]:
    """What would differ. Nothing, unless each part is a date, time or number that could be asked for."""
    if domain is None or request.action is Action.CANCEL:
        return {}
    differing = {}
    for key, value in offer.items():
        if str(value) == request.details.get(key) or (key == WEEKDAY_KEY and DATE_KEY in offer):
            continue
        if key not in domain.details or not (valid := valid_detail(domain.details[key], str(value), today)):
            return {}
        if valid != request.details.get(key):
            differing[key] = valid
    return differing


def valid_detail(field: Field, value: str, today: date) -> str | None:
    if field.kind is Kind.TIME and (match := _TIME.fullmatch(value)):
        return match["time"]
    if field.kind is Kind.NUMBER and _COUNT.fullmatch(value) and int(value) <= (field.limit or int(value)):
        return value
    with suppress(ValueError):
        if field.kind is Kind.DATE and (day := date.fromisoformat(value)) >= today:
            return day.isoformat()
    return None
