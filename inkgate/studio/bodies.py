"""The bodies of requests and answers: JSON, a download, or a refusal in both languages."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from inkgate.operations.plain import plain
from inkgate.studio.jobs import for_the_page, refusal_of
from inkgate.studio.uploads import without_upload_folders
from manuscripts.decoding import decode
from novel_store.disk.validation import parse
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import _


@dataclass(frozen=True)
class Download:
    """Any route may return one. The page asks for it with `download` in api.js."""

    name: str
    content: bytes


async def answer_of(work: Callable[[], object]) -> Response:
    try:
        result = await run_in_threadpool(work)
        return _attachment(result) if isinstance(result, Download) else json_response(result, 200)
    except Exception as error:
        return refused(refusal_of(error), 409 if isinstance(error, InkgateError | OSError) else 500)


async def json_body(request: Request, most_bytes: int) -> Json:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise InkgateError(_("Send the request as application/json."))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise InkgateError(_("The request is over {most_bytes:,} bytes. Send less at once.", most_bytes=most_bytes))
    data = parse(decode(bytes(body), "request"), "request")
    if not isinstance(data, dict):
        raise InkgateError(_("The request must be a JSON object."))
    return data


def _attachment(download: Download) -> Response:
    name = quote(download.name, safe="", errors="replace")
    headers = {"Cache-Control": "no-store", "Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(download.content, 200, headers, "application/octet-stream")


def refused(error: InkgateError, status: int) -> Response:
    return json_response(for_the_page(error), status)


def json_response(data: object, status: int) -> Response:
    text = without_upload_folders(json.dumps(data, default=plain, ensure_ascii=False)).encode("utf-8", "replace")
    return Response(text, status, {"Cache-Control": "no-store"}, "application/json")
