"""Which pages a browser lets read the answers."""

from typing import Any

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.types import Receive, Scope, Send

from service.settings import Settings

_VISITORS_PATHS = ("/visitors", "/dialog/", "/bookings", "/models", "/webhooks/")
_OPTIONS: dict[str, Any] = {
    "allow_methods": ("GET", "POST", "DELETE"),
    "allow_headers": ("Authorization", "Idempotency-Key", "X-Request-ID"),
    "expose_headers": ("Idempotent-Replayed", "Retry-After", "Server-Timing", "X-Request-ID"),
    "max_age": 2 * 60 * 60,  # the longest that Chromium heeds
}


def is_open_to_any_page(settings: Settings) -> bool:
    """A preflight shows no key, so it cannot tell a visitor from an owner. `Access` does that afterwards."""
    return bool(settings.site_keys.get_secret_value()) and not settings.cors_origins


def add_cors(app: Starlette, settings: Settings) -> None:
    if is_open_to_any_page(settings):
        app.add_middleware(_VisitorsCors, allow_origins=("*",), **_OPTIONS)
    elif settings.cors_origins:
        app.add_middleware(CORSMiddleware, allow_origins=settings.cors_origins, **_OPTIONS)


class _VisitorsCors(CORSMiddleware):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handle = super().__call__ if scope["path"].startswith(_VISITORS_PATHS) else self.app
        await handle(scope, receive, send)
