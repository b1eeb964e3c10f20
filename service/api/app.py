"""Assembles the application from an agent, a store and the settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from service.agent.agent import Agent
from service.api.access import Access
from service.api.booking_routes import add_booking_routes
from service.api.cors import add_cors
from service.api.diary_routes import add_diary_routes
from service.api.middleware import Envelope
from service.api.openapi import add_components
from service.api.owner_routes import add_owner_routes
from service.api.pages import add_pages
from service.api.routes import add_dialogue_routes, add_operator_routes
from service.api.sites import SiteCheck
from service.api.visitor_routes import add_visitor_routes
from service.contract import schemas, views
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
from service.errors import ConciergeError
from service.settings import Settings
from service.store.protocol import Store, StoreUnavailableError
from service.version import VERSION
from service.wording import TEMPLATES

_NOTICE = "Bookings are only recorded here: no venue hears of them."


@asynccontextmanager
async def open_app(
    live: LiveAgent, store: Store, access: Access, settings: Settings, log_requests: bool = True
) -> AsyncIterator[FastAPI]:
    """While it is open, the town is kept fresh, and unsettled bookings and notifications are sent."""
    model = choose_model(live.agent, settings)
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
        app = _bare_app(access, metrics, settings, log_requests)
        turns = Turns(live, store, upgrade, outbox, metrics, settings, model)
        add_dialogue_routes(app.router, access, live, turns, store)
        add_booking_routes(app.router, access, live, store, outbox, metrics)
        add_diary_routes(app.router, access, Desk(store, live, upgrade), outbox, metrics)
        add_owner_routes(app.router, access, live, store)
        add_visitor_routes(app.router, access, store, metrics)
        add_operator_routes(app.router, access, store, metrics, partial(_describe, live, model))
        add_pages(app)
        add_components(app)
        yield app


def _bare_app(access: Access, metrics: Metrics, settings: Settings, log_requests: bool) -> FastAPI:
    app = FastAPI(
        title="Concierge",
        summary="Finds and books restaurants, hotels, attractions, trains and taxis, in conversation.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={404: _not_found, 405: _method_not_allowed},
    )
    app.add_middleware(SiteCheck, settings=settings, needs_key=access.needs_key)
    app.add_middleware(Envelope, metrics=metrics, log_requests=log_requests)
    if settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=settings.trusted_proxies)
    add_cors(app, settings)  # outermost, so that a browser may read the errors too
    return app


def choose_model(agent: Agent, settings: Settings) -> str:
    model = settings.model or agent.default_model
    if model != TEMPLATES and model not in agent.models:
        raise ConciergeError(f"There is no model {model!r}. The models are: {', '.join(agent.models)}.")
    return model


def _describe(live: LiveAgent, default: str, owner: str) -> schemas.Models:
    agent, town = live.agent, live.agent.town
    is_told = agent.has_operator or (agent.audience.includes(owner) and not town.is_demonstration)
    return schemas.Models(
        default=default,
        device=agent.device,
        database=views.database(town, agent.now()),
        notice=None if is_told else _NOTICE,
        models=[
            schemas.Model(name=name, architecture=manifest.architecture, scores=manifest.scores)
            for name, manifest in agent.models.items()
        ],
    )


async def _not_found(request: Request, error: Exception) -> Response:
    return Problem.NOT_FOUND.response()


async def _method_not_allowed(request: Request, error: Exception) -> Response:
    # The router knows only the first route of a path, and `/dialog/{session}` has two.
    routes = [route for route in request.app.routes if route.matches(request.scope)[0] is not Match.NONE]
    allowed = sorted({method for route in routes for method in route.methods})
    return Problem.METHOD_NOT_ALLOWED.response(headers={"Allow": ", ".join(allowed)})
