"""The routes and the page's own files, behind the guard."""

import json
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from inkgate.studio.guard import Guard
from inkgate.studio.routes import batch, book, choose, inbox, proposals, review, story
from inkgate.studio.served_book import ServedBook
from schemas.vocabulary import VOCABULARY

STATIC = Path(__file__).parent / "static"
# Named here, since Windows takes these from a registry in which .js is often text/plain.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def make_app(root: Path, token: str, host: str) -> ASGIApp:
    # A request picks from this table, and so never names a path on disk.
    files = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in _TYPES}

    async def static(request: Request) -> Response:
        if not (file := files.get(request.path_params["name"] or "index.html")):
            return PlainTextResponse("Not Found", 404)
        # Each start has a new token, and so new addresses.
        return Response(file.read_bytes(), 200, {"Cache-Control": "private, max-age=86400"}, _TYPES[file.suffix])

    async def vocabulary(_: Request) -> Response:
        pairs = {key: [words.en, words.zh] for key, words in VOCABULARY.items()}
        return Response(f"export const VOCABULARY = {json.dumps(pairs)};", media_type=_TYPES[".js"])

    routes = [route for part in (book, inbox, proposals, batch, choose, review, story) for route in part.routes.all]
    routes += [Route("/vocabulary.js", vocabulary), Route("/{name:path}", static)]
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)])
    app.state.served = ServedBook(root)
    return Guard(app, token, host)
