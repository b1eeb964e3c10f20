"""The routes that admit visitors, take their feedback, and show the owner where the agent failed them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from service.api.bodies import JsonRoute
from service.api.dependencies import AnyCaller, App, Key, Owner, SessionId
from service.api.failures import OF_A_BODY, failures
from service.contract import schemas
from service.contract.problems import Problem, ProblemError
from service.contract.review_schemas import Done, Feedback, Review, ReviewQuery
from service.engine.incidents import thumbs_down
from service.engine.review import mark_done, review

router = APIRouter(tags=["visitors"], route_class=JsonRoute, responses=failures())


@router.post("/visitors")
async def add_visitor(request: Request, app: App, key: Key) -> schemas.Visitor:
    """Trade a site key for a new visitor's token, which sees only its own sessions and bookings."""
    token = app.access.new_token(request, key)
    app.metrics.visitors.inc()
    return schemas.Visitor(token=token)


@router.post(
    "/dialog/{session}/feedback", status_code=204, response_class=Response, responses=failures(*OF_A_BODY)
)
async def give_feedback(app: App, caller: AnyCaller, session: SessionId, feedback: Feedback) -> None:
    """Give a reply a thumbs-down, which puts it in the owner's review, or take that back."""
    key = caller.session(session)
    exchanges = await app.store.exchanges(key, range(feedback.turn, feedback.turn + 1))
    if not exchanges:
        raise ProblemError(Problem.NOT_FOUND, "There is no such turn. Its session may have expired.")
    incident = thumbs_down(key, exchanges[0])
    if feedback.helpful is not False:
        await app.store.withdraw_incident(key, incident)
    elif await app.store.add_incident(key, incident):
        app.metrics.count_incidents([incident])


@router.get("/review")
async def read_review(app: App, owner: Owner, query: Annotated[ReviewQuery, Query()]) -> Review:
    """List the turns in which the agent failed, grouped and commonest first, with their conversations."""
    return await review(app.store, owner, query)


@router.post("/review/done", status_code=204, response_class=Response, responses=failures(*OF_A_BODY))
async def mark_group_done(app: App, owner: Owner, group: Done) -> None:
    """Take a group out of the review. It comes back if it happens again."""
    await mark_done(app.store, owner, group)
