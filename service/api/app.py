"""Assembles the application from an agent, a store and the settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from service.api import failures
from service.api.access import Access
from service.api.cors import add_cors
from service.api.dependencies import Parts
from service.api.middleware import Envelope
from service.api.routes import ROUTERS
from service.api.sites import SiteCheck
from service.contract.problems import Problem
from service.engine.background import in_background
from service.engine.desk import Desk
from service.engine.live import LiveAgent
from service.engine.metrics import Metrics
from service.engine.notifications.channels import Channels
from service.engine.notifications.notifier import notifying
from service.engine.outbox import open_outbox
from service.engine.turns import Turns
from service.engine.upgrade import Upgrade
from service.settings import Settings
from service.store.protocol import Store, StoreUnavailableError
from service.version import VERSION


@asynccontextmanager
async def open_app(
    live: LiveAgent, store: Store, access: Access, settings: Settings, log_requests: bool = True
) -> AsyncIterator[FastAPI]:
    """While it is open, the town is kept fresh, and unsettled bookings and notifications are sent."""
    model = live.agent.model_named(settings.model)
    channels = Channels.of(settings)
    live.agent = replace(live.agent, audience=channels.audience)
    metrics = Metrics(live.agent, model)
    metrics.expose_risks(store)
    upgrade = Upgrade(store, live)
    with suppress(StoreUnavailableError):
        await upgrade.finish()
    async with (
        in_background(live.keep_fresh(metrics.count_reload)),
        access.tokens.signing_with(store),
        notifying(channels, live, store, metrics),
        open_outbox(settings, live, store, metrics) as outbox,
    ):
        app = _routed_app(access, metrics, settings, log_requests)
        turns = Turns(live, store, upgrade, outbox, metrics, settings, model)
        app.state.parts = Parts(
            access, live, store, turns, Desk(store, live, upgrade), outbox, metrics, model
        )
        yield app


def _routed_app(access: Access, metrics: Metrics, settings: Settings, log_requests: bool) -> FastAPI:
    app = FastAPI(
        title="Concierge",
        summary="Finds attractions, and books restaurants, hotels, trains and taxis, in conversation.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            404: failures.not_found,
            405: _method_not_allowed,
            RequestValidationError: failures.invalid_request,
        },
    )
    for router in ROUTERS:
        app.include_router(router)
    app.add_middleware(SiteCheck, settings=settings, needs_key=access.needs_key)
    app.add_middleware(Envelope, metrics=metrics, log_requests=log_requests)
    if settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=settings.trusted_proxies)
    add_cors(app, settings)  # outermost, so that a browser may read the errors too
    return app


async def _method_not_allowed(request: Request, error: Exception) -> Response:
    # The router knows only the first route of a path, and `/dialog/{session}` has two. FastAPI's own has GET.
    routes = (route for router in ROUTERS for route in router.routes if isinstance(route, APIRoute))
    matching = (route for route in routes if route.matches(request.scope)[0] is not Match.NONE)
    allowed = sorted({method for route in matching for method in route.methods or ()}) or ["GET"]
    return Problem.METHOD_NOT_ALLOWED.response(headers={"Allow": ", ".join(allowed)})
