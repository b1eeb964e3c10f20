"""Which names the server answers to, and which web pages may call it.

A server without keys trusts whoever can reach it, and any page in its operator's browser can: directly, which
shows in `Origin`, or by pointing a name of its own at this address (DNS rebinding), which shows in `Host`.
"""

import ipaddress
import re
from collections.abc import Collection
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from service.contract.problems import Problem, ProblemError
from service.settings import Settings

POLLED_ROUTES = frozenset({"/healthz", "/readyz", "/metrics"})

_AUTHORITY = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d*)?", re.ASCII)


class SiteCheck:
    def __init__(self, app: ASGIApp, settings: Settings, needs_key: bool) -> None:
        self._app = app
        self._names = {*settings.allowed_hosts}
        self._own_names = {"localhost", settings.host.lower(), *self._names}
        self._origins = {*settings.cors_origins}
        # A page has no key unless it was given one, so a server with keys may be embedded anywhere.
        self._takes_any_host = "*" in self._names or needs_key
        self._takes_any_origin = "*" in self._origins or needs_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Probes and scrapes come under any name, and tell nothing of a user.
        if scope["path"] not in POLLED_ROUTES:
            headers = Headers(scope=scope)
            host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
            if host and not (self._takes_any_host or self._is_own(host)):
                raise ProblemError(Problem.UNKNOWN_HOST)
            if origin and not (self._takes_any_origin or self._may_call(origin, host)):
                raise ProblemError(Problem.UNKNOWN_ORIGIN)
        await self._app(scope, receive, send)

    def _is_own(self, host: str) -> bool:
        """No stranger's DNS can answer for an address, or for a name under `localhost`."""
        name = _name(host)
        return name in self._own_names or name.endswith(".localhost") or _is_address(name)

    def _may_call(self, origin: str, host: str) -> bool:
        return origin in self._origins or _is_own_page(origin, host, self._names)


def is_from_another_site(headers: Headers, own_names: Collection[str]) -> bool:
    """Browsers say so themselves, but only over HTTPS or to localhost."""
    if relation := headers.get("sec-fetch-site"):
        return relation in ("same-site", "cross-site")
    origin = headers.get("origin", "").lower()
    return bool(origin) and not _is_own_page(origin, headers.get("host", "").lower(), own_names)


def _is_own_page(origin: str, host: str, own_names: Collection[str]) -> bool:
    """Also through a proxy that rewrites `Host`."""
    authority = origin.partition("://")[2]
    return authority == host != "" or _name(authority) in own_names


def _name(authority: str) -> str:
    match = _AUTHORITY.fullmatch(authority)
    return match["address"] or match["name"] if match else ""


@lru_cache(maxsize=16)
def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
