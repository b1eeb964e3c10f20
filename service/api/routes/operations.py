"""The routes that say what is being served, and how it is faring."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from service.api.bodies import JsonRoute
from service.api.dependencies import AnyCaller, App
from service.api.failures import described, failures
from service.contract import schemas, views
from service.contract.problems import Problem

_NOTICE = "Bookings are only recorded here: no venue hears of them."

router = APIRouter(tags=["operations"], route_class=JsonRoute, responses=described())


@router.get("/models", responses=failures())
async def list_models(app: App, caller: AnyCaller) -> schemas.Models:
    """List the loaded models with their scores, the device in use and the database."""
    agent = app.live.agent
    is_told = agent.has_operator or (
        agent.audience.includes(caller.owner) and not agent.town.is_demonstration
    )
    return schemas.Models(
        default=app.default_model,
        device=agent.device,
        database=views.database(agent.town, agent.now()),
        notice=None if is_told else _NOTICE,
        models=[
            schemas.Model(name=name, architecture=manifest.architecture, scores=manifest.scores)
            for name, manifest in agent.models.items()
        ],
    )


@router.get("/healthz")
async def check_health() -> schemas.Status:
    """Succeeds while the process is alive, whatever the state of the store."""
    return schemas.Status()


@router.get("/readyz", responses=described(Problem.STORE_UNAVAILABLE))
async def check_readiness(app: App) -> schemas.Status:
    """Succeeds if a turn could be served now: the models are warm, and the store takes a trial turn."""
    await app.store.check()
    return schemas.Status()


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(app: App) -> Response:
    """This process's metrics, in Prometheus's text format."""
    return Response(generate_latest(app.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
