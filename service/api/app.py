"""Assembles the application from an agent, a store and the settings."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match

from service.api import schemas
from service.api.access import Access
from service.api.metrics import Metrics
from service.api.middleware import Envelope
from service.api.openapi import add_components
from service.api.pages import add_pages
from service.api.problems import Problem
from service.api.routes import add_dialogue_routes, add_operator_routes
from service.api.sites import SiteCheck
from service.api.turns import Turns
from service.dialogue.agent import Agent
from service.errors import ConciergeError
from service.settings import Settings
from service.store.protocol import Store
from service.version import VERSION


def create_app(
    agent: Agent, store: Store, access: Access, settings: Settings, log_requests: bool = True
) -> FastAPI:
    model = choose_model(agent, settings)
    metrics = Metrics(agent, model)
    metrics.expose_risks(store)
    turns = Turns(
        agent, store, metrics, default_model=model, max_turns=settings.max_turns, max_queue=settings.max_queue
    )

    app = FastAPI(
        title="Concierge",
        summary="Finds and books restaurants, hotels, attractions, trains and taxis, in conversation.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={404: _not_found, 405: _method_not_allowed},
    )
    add_dialogue_routes(app.router, access, turns, store)
    add_operator_routes(app.router, access, store, metrics, _describe_models(agent, model))
    add_pages(app)
    add_components(app)

    app.add_middleware(SiteCheck, settings=settings, needs_key=access.needs_key)
    app.add_middleware(Envelope, metrics=metrics, log_requests=log_requests)
    if settings.cors_origins:
        # Outermost, so that a browser may read the errors too.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("Authorization", "Idempotency-Key", "X-Request-ID"),
            expose_headers=("Idempotent-Replayed", "Retry-After", "Server-Timing", "X-Request-ID"),
        )
    return app


def choose_model(agent: Agent, settings: Settings) -> str:
    model = settings.model or agent.default_model
    if model not in agent.models:
        raise ConciergeError(f"There is no model {model!r}. The models are: {', '.join(agent.models)}.")
    return model


def _describe_models(agent: Agent, default: str) -> schemas.Models:
    database = agent.database
    return schemas.Models(
        default=default,
        device=agent.device,
        database=schemas.Database(
            name=database.name, sample=database.is_sample, domains=list(database.domains)
        ),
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
