"""What a route can ask FastAPI for. Each dependency is async, since any other would run in a thread."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AfterValidator
from pydantic_core import PydanticCustomError

from service.api.access import Access
from service.api.limits import REQUEST, Charge
from service.engine.desk import Desk
from service.engine.live import LiveAgent
from service.engine.metrics import Metrics
from service.engine.outbox import Outbox
from service.engine.turns import Turns
from service.store.protocol import Store
from service.store.records import Caller

SESSION_ID = r"^[A-Za-z0-9._:@+-]{1,128}$"

_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')  # a string of RFC 9651
_bearer = HTTPBearer(
    scheme_name="bearer", description="A key or a visitor's token, if the server has keys.", auto_error=False
)


@dataclass(frozen=True, slots=True)
class Parts:
    """Of a running application."""

    access: Access
    live: LiveAgent
    store: Store
    turns: Turns
    desk: Desk
    outbox: Outbox | None
    metrics: Metrics
    default_model: str


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


async def _key(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str | None:
    return credentials.credentials if credentials else None


App = Annotated[Parts, Depends(_parts)]
Key = Annotated[str | None, Depends(_key)]


@dataclass(frozen=True)  # no slots: FastAPI caches what it knows of a dependency by a weak reference
class Admit:
    """An owner or one of its visitors, who is charged for the request."""

    charge: Charge

    async def __call__(self, request: Request, app: App, key: Key) -> Caller:
        return app.access.admit(request, key, self.charge)


async def _owner(request: Request, app: App, key: Key) -> str:
    return app.access.admit_owner(request, key)


def _unquoted(key: str) -> str:
    """The standard's draft puts the key in quotes, and most clients send it bare. Both are the same key."""
    if quoted := _QUOTED.fullmatch(key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if not re.fullmatch(r"[ -~]{1,255}", key):
        raise PydanticCustomError("key", "It should be 1 to 255 printable ASCII characters")
    return key


AnyCaller = Annotated[Caller, Depends(Admit(REQUEST))]
Owner = Annotated[str, Depends(_owner)]
SessionId = Annotated[
    str,
    Path(
        pattern=SESSION_ID,
        description="Chosen by the client. Make it unguessable if several users share a key.",
        examples=["a1"],
    ),
]
Reference = Annotated[str, Path(description="In any letter case."), AfterValidator(str.upper)]
IdempotencyKey = Annotated[
    Annotated[str, AfterValidator(_unquoted)] | None,
    Header(alias="Idempotency-Key", description="A repeat with the same key gets the first answer."),
]
