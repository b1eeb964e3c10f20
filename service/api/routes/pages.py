"""The chat page, the owner's pages, the widget and the API reference. None loads anything from elsewhere."""

import hashlib
import re
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html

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

_PAGES = files("service.api") / "page"
_SWAGGER = files("fastapi_swagger") / "resources"

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/owner.html")
@router.get("/review.html")
async def page(request: Request) -> Response:
    return _serve(request, _PAGES, request.scope["route"].path[1:] or "index.html", _PAGE_HEADERS)


@router.get("/widget.js")
async def widget(request: Request) -> Response:
    return _serve(request, _PAGES, "widget.js", _ASSET_HEADERS)


@router.get("/page/{name}")
async def page_asset(request: Request, name: str) -> Response:
    return _serve(request, _PAGES, name, _ASSET_HEADERS)


@router.get("/docs")
async def documentation(request: Request) -> Response:
    # Relative addresses work under any prefix that a proxy adds.
    return get_swagger_ui_html(
        title=f"{request.app.title} API",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="page/icon.svg",
    )


@router.get("/docs/{name}")
async def documentation_asset(request: Request, name: str) -> Response:
    return _serve(request, _SWAGGER, name, {"Cache-Control": "max-age=3600"})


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
