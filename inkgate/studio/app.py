"""The routes and the page's own files, behind the guard."""

import json
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from inkgate.studio.exposure import Exposure
from inkgate.studio.guard import Guard
from inkgate.studio.guest_routing import GuestQueue
from inkgate.studio.routes import (
    answers,
    batch,
    book,
    choose,
    comments,
    guest,
    inbox,
    material,
    models,
    plan,
    proposals,
    readers,
    review,
    shelf,
    story,
    tasks,
    transfer,
    upkeep,
)
from inkgate.studio.routing import InBook, upload
from inkgate.studio.served_book import ServedBooks
from schemas.vocabulary import TERMS
from schemas.words import Words, chinese

STATIC = Path(__file__).parent / "static"
# Named here, since Windows takes these from a registry in which .js is often text/plain.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# Each start has a new token, and so new addresses.
_KEPT = {"Cache-Control": "private, max-age=86400"}
# A guest's addresses outlast an upgrade.
_ASKED_AGAIN = {"Cache-Control": "private, no-cache"}


def catalogue_module() -> str:
    """For say.js. Chinese has one plural form, so a counted message goes under its English singular alone."""
    messages = {key if isinstance(key, str) else key[0]: text for key, text in vars(chinese())["_catalog"].items()}
    terms: dict[str, dict[str, Words]] = {}
    for key, words in TERMS.items():
        group, code = key.split(".")
        terms.setdefault(group, {})[code] = words
    return f"export const CHINESE = {json.dumps(messages)};\nexport const TERMS = {json.dumps(terms)};\n"


def _page_files(entry: str, headers: dict[str, str]) -> list[Route]:
    """The program's own files, which hold nothing of any book."""
    # A request picks from this table, and so never names a path on disk.
    parts = (file for file in STATIC.rglob("*") if file.suffix in _TYPES and file.suffix != ".html")
    files = {file.relative_to(STATIC).as_posix(): file for file in parts} | {"": STATIC / entry}

    async def static(request: Request) -> Response:
        if not (file := files.get(request.path_params["name"])):
            return PlainTextResponse("Not Found", 404)
        return Response(file.read_bytes(), 200, headers, _TYPES[file.suffix])

    async def catalogue(request: Request) -> Response:
        return Response(catalogue_module(), headers=headers, media_type=_TYPES[".js"])

    return [Route("/catalogue.js", catalogue), Route("/{name:path}", static)]


async def _add_slash(request: Request) -> Response:
    """Relatively, since a proxy's address is not the one that the request names."""
    return RedirectResponse(f"{request.path_params['secret']}/")


def make_app(root: Path | None, token: str, exposure: Exposure) -> Guard:
    """`root` is the folder that the studio was started in, if it is to open there and not on the shelf."""
    routes = [
        route
        for part in (
            shelf,
            transfer,
            upkeep,
            tasks,
            book,
            inbox,
            plan,
            proposals,
            batch,
            choose,
            review,
            story,
            answers,
            material,
            models,
            readers,
            comments,
        )
        for route in part.routes.all
    ]
    routes += [Route("/api/uploads", upload, methods=["POST"])]
    routes += _page_files("index.html", _KEPT)
    books = ServedBooks(root or Path.cwd())
    mounts: list[BaseRoute] = [
        Route("/guest/{secret}", _add_slash),
        Mount("/guest/{secret}", routes=[*guest.routes.all, *_page_files("guest.html", _ASKED_AGAIN)]),
        Mount(f"/{token}/shelf", routes=routes),
        Mount(f"/{token}/books/{{book_key}}", routes=routes),
        *([] if root else [Route(f"/{token}/", RedirectResponse(f"/{token}/shelf/"))]),
        Mount(f"/{token}", routes=routes, middleware=[Middleware(InBook, books.here.key)]),
    ]
    app = Starlette(routes=mounts)
    app.state.books, app.state.guest_queue = books, GuestQueue()
    return Guard(app, token, exposure)
