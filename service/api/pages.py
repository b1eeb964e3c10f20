"""The chat page, the owner's pages, the widget and the API reference. None loads anything from elsewhere."""

import hashlib
import re
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.requests import Request
from starlette.responses import Response

from service.contract.problems import Problem, ProblemError

_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

# Any site may embed the widget, and a browser asks for leave before it runs another origin's modules.
_ASSET_HEADERS = _PAGE_HEADERS | {
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
}

_FILE_NAME = re.compile(r"[a-z0-9_-]{1,64}(?P<suffix>\.[a-z]+)")

# Not `mimetypes`: on Windows it reads the registry, which often calls a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def add_pages(app: FastAPI) -> None:
    page = files("service.api") / "page"
    swagger = files("fastapi_swagger") / "resources"

    @app.get("/", include_in_schema=False)
    async def chat_page(request: Request) -> Response:
        return _serve(request, page, "index.html", _PAGE_HEADERS)

    @app.get("/owner.html", include_in_schema=False)
    async def owner_page(request: Request) -> Response:
        return _serve(request, page, "owner.html", _PAGE_HEADERS)

    @app.get("/review.html", include_in_schema=False)
    async def review_page(request: Request) -> Response:
        return _serve(request, page, "review.html", _PAGE_HEADERS)

    @app.get("/widget.js", include_in_schema=False)
    async def widget(request: Request) -> Response:
        return _serve(request, page, "widget.js", _ASSET_HEADERS)

    @app.get("/page/{name}", include_in_schema=False)
    async def page_asset(request: Request) -> Response:
        return _serve(request, page, request.path_params["name"], _ASSET_HEADERS)

    @app.get("/docs", include_in_schema=False)
    async def documentation() -> Response:
        # Relative addresses work under any prefix that a proxy adds.
        return get_swagger_ui_html(
            title=f"{app.title} API",
            openapi_url="openapi.json",
            swagger_js_url="docs/swagger-ui-bundle.js",
            swagger_css_url="docs/swagger-ui.css",
            swagger_favicon_url="page/icon.svg",
        )

    @app.get("/docs/{name}", include_in_schema=False)
    async def documentation_asset(request: Request) -> Response:
        return _serve(request, swagger, request.path_params["name"], {"Cache-Control": "max-age=3600"})


def _serve(request: Request, folder: Traversable, name: str, headers: Mapping[str, str]) -> Response:
    match = _FILE_NAME.fullmatch(name)
    if not (match and match["suffix"] in _MEDIA_TYPES and (folder / name).is_file()):
        raise ProblemError(Problem.NOT_FOUND)
    content = (folder / name).read_bytes()
    # Of the content, so that all replicas agree. A proxy that compresses it may put `W/` before it.
    tag = f'"{hashlib.sha256(content).hexdigest()[:32]}"'
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={**headers, "ETag": tag})
    return Response(content, headers={**headers, "ETag": tag}, media_type=_MEDIA_TYPES[match["suffix"]])
