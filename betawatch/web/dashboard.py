"""The dashboard's page and files. They hold no data, so they need no token: the page asks the JSON routes for it."""

import gzip
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from string import Template

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

_FOLDER = Path(__file__).parent / "static"
_FILES = StaticFiles(directory=_FOLDER)
# Unchanged from their makers' packages, beside their licences. `make libraries` fetches them.
_LIBRARIES = {"plotly": "plotly-basic.min.js", "vue": "vue.runtime.global.prod.js"}
# Plotly adds an empty <style> and fills it through the CSS object model, so the empty style sheet is allowed.
_EMPTY = b64encode(sha256(b"").digest()).decode()
_POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' 'sha256-{_EMPTY}'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
def get_page() -> Response:
    return HTMLResponse(
        Template((_FOLDER / "index.html").read_text("utf-8")).substitute(_blanks()),
        headers={"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"},
    )


@router.api_route("/static/plotly.min.js", methods=["GET", "HEAD"])
@router.api_route("/static/vue.global.js", methods=["GET", "HEAD"])
def get_library(request: Request) -> Response:
    # The page puts the script's digest in the address, so a browser may keep it for good.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    name = request.url.path.rpartition("/")[2].partition(".")[0]
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(_compressed(name), 200, {**headers, "Content-Encoding": "gzip"}, "text/javascript")
    return Response(_script(name), 200, headers, "text/javascript")


@router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def get_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # kept, and checked by its ETag
    return response


def _script(library: str) -> bytes:
    return (_FOLDER.with_name("libraries") / _LIBRARIES[library]).read_bytes()


@cache
def _compressed(library: str) -> bytes:
    return gzip.compress(_script(library), compresslevel=4)


@cache
def _blanks() -> dict[str, str]:
    # Plotly adds inline styles for maps, which the policy refuses, unless an element already has their id.
    style_ids = re.findall(rb'getElementById\("([0-9a-f]{64})"\)', _script("plotly"))
    placeholders = "".join(f'<template id="{name.decode()}"></template>' for name in style_ids)
    # Without these, the browser would learn of the modules one level of imports at a time.
    paths = (path.relative_to(_FOLDER).as_posix() for path in sorted(_FOLDER.rglob("*.js")))
    modules = "".join(f'<link rel="modulepreload" href="static/{path}">' for path in paths)
    digests = {name: sha256(_script(name)).hexdigest()[:16] for name in _LIBRARIES}
    return {"placeholders": placeholders, "modules": modules, **digests}
