"""How a route is declared. An endpoint's docstring is its description in the OpenAPI document."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response

from service.api import openapi

_Endpoint = Callable[[Request], Awaitable[Response]]


class _PlainRoute(APIRoute):
    """Calls its endpoint with the request and sends what comes back, with nothing injected or converted."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


def route(
    router: APIRouter, method: str, path: str, operation: openapi.Operation
) -> Callable[[_Endpoint], None]:
    def add(endpoint: _Endpoint) -> None:
        router.add_api_route(
            path,
            endpoint,
            methods=[method],
            operation_id=endpoint.__name__,
            status_code=operation.status,
            response_class=Response,
            openapi_extra=operation.describe(),
            route_class_override=_PlainRoute,
        )

    return add


def json_response(body: str, headers: dict[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", **(headers or {})}
    return Response(body, headers=headers, media_type="application/json")
