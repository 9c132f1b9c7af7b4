"""Who may ask anything of the studio, and what a browser may do with its answers."""

import logging
import secrets
import time
from collections import Counter

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkgate.operations.guest_list import holder_of
from inkgate.studio.exposure import Exposure
from schemas.errors import InkgateError
from schemas.words import Words, _
from workers.home import Home

MOST_A_MINUTE = 600
"""Of one guest's requests, with those for the page's own files."""
_log = logging.getLogger(__name__)

_HEADERS = {
    # With Trusted Types required and no policy allowed, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    # The token is in the address, so no link may pass the address on.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guard:
    """Every path begins with the author's token or with `/guest/SECRET`, and each opens only the routes under it.

    A cookie would be sent to every other port of this machine too.
    """

    def __init__(self, app: ASGIApp, token: str, exposure: Exposure) -> None:
        self.app = app
        self._token = token.encode()
        self._exposure = exposure
        self._minute, self._asked = 0.0, Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, exposure = Headers(scope=scope), self._exposure
        host, proxied = headers.get("host", ""), exposure.came_through_proxy(headers)
        if not exposure.answers_to(host):
            return _in_text(_("The studio does not answer to this Host. Use the link that `inkgate studio` printed."))
        if headers.get("origin") not in (None, exposure.public_url if proxied else f"{exposure.scheme}://{host}"):
            return _in_text(_("The studio takes no request from another Origin."))
        first, __, rest = scope["path"].removeprefix("/").partition("/")
        if first == "guest":
            secret, __, page = rest.partition("/")
            if not (refused := self._admit_guest(scope, secret)):
                return None
            words, status = refused
            return JSONResponse({"error": words}, status) if page.startswith("api/") else _in_text(words, status)
        if proxied:
            return _in_text(_("This address is for guests. Open the whole link that the author sent you."))
        if not secrets.compare_digest(first.encode("utf-8", "replace"), self._token):
            return _in_text(_("This link has no token, or an old one. Use the link that `inkgate studio` printed."))
        return None

    def _admit_guest(self, scope: Scope, secret: str) -> tuple[Words, int] | None:
        """Put their invitation in the scope, or say why not."""
        if not self._exposure.is_private(Headers(scope=scope)):
            return _(
                "Guests are served only over HTTPS, and the studio is not set up for it here. Tell the author."
            ), 403
        try:
            guest = holder_of(Home.current(), secret)
        except (InkgateError, OSError) as error:
            _log.error("No guest can be let in: %s", error)
            guest = None
        if not guest or guest.state == "revoked":
            return _("This link is incomplete, or works no longer. Ask the author for a new one."), 403
        if guest.state == "expired":
            return _("This link has expired. Ask the author for a new one."), 403
        if time.monotonic() - self._minute >= 60:
            self._minute, self._asked = time.monotonic(), Counter()
        self._asked[guest.link_sha256] += 1
        if self._asked[guest.link_sha256] > MOST_A_MINUTE:
            return _("That is too much at once. Wait a little, and try again."), 429
        scope["guest"] = guest
        return None


def _in_text(words: Words, status: int = 403) -> Response:
    return PlainTextResponse("\n".join(words) + "\n", status)
