"""The routes that admit visitors, take their feedback, and show the owner where the agent failed them."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from service.api import inputs, openapi
from service.api.access import Access
from service.api.routing import json_response, route
from service.contract import schemas
from service.contract.problems import Problem, ProblemError
from service.contract.review_schemas import Done, Feedback, ReviewQuery
from service.engine.incidents import thumbs_down
from service.engine.metrics import Metrics
from service.engine.review import mark_done, review
from service.store.protocol import Store


def add_visitor_routes(router: APIRouter, access: Access, store: Store, metrics: Metrics) -> None:
    @route(router, "POST", "/visitors", openapi.ADD_VISITOR)
    async def add_visitor(request: Request) -> Response:
        """Trade a site key for a new visitor's token, which sees only its own sessions and bookings."""
        token = access.new_token(request)
        metrics.visitors.inc()
        return json_response(schemas.Visitor(token=token).model_dump_json())

    @route(router, "POST", "/dialog/{session}/feedback", openapi.GIVE_FEEDBACK)
    async def give_feedback(request: Request) -> Response:
        """Give a reply a thumbs-down, which puts it in the owner's review, or take that back."""
        session = access.admit(request).session(inputs.session_id(request))
        feedback = await inputs.json_body(request, Feedback)
        exchanges = await store.exchanges(session, range(feedback.turn, feedback.turn + 1))
        if not exchanges:
            raise ProblemError(Problem.NOT_FOUND, "There is no such turn. Its session may have expired.")
        incident = thumbs_down(session, exchanges[0])
        if feedback.helpful is not False:
            await store.withdraw_incident(session, incident)
        elif await store.add_incident(session, incident):
            metrics.count_incidents([incident])
        return Response(status_code=204)

    @route(router, "GET", "/review", openapi.READ_REVIEW)
    async def read_review(request: Request) -> Response:
        """List the turns in which the agent failed, grouped and commonest first, with their conversations."""
        owner, query = access.admit_owner(request), inputs.query(request, ReviewQuery)
        return json_response((await review(store, owner, query)).model_dump_json())

    @route(router, "POST", "/review/done", openapi.MARK_DONE)
    async def mark_group_done(request: Request) -> Response:
        """Take a group out of the review. It comes back if it happens again."""
        await mark_done(store, access.admit_owner(request), await inputs.json_body(request, Done))
        return Response(status_code=204)
