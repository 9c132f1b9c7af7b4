"""Who may ask anything of the studio, and what a browser may do with its answers."""

import ipaddress
import platform
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from schemas.words import Words, _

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


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def is_every_address(host: str) -> bool:
    return bool((address := _address(host)) and address.is_unspecified)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    """The token is the first part of every path. A cookie would be sent to every other port of this machine too."""

    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app = app
        self._token = token.encode()
        self._host = host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        answer = PlainTextResponse("\n".join(refusal) + "\n", 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Words | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return _("The studio does not answer to this Host. Use the link that `inkgate studio` printed.")
        if headers.get("origin") not in (None, f"http://{host}"):
            return _("The studio takes no request from another Origin.")
        given = path.removeprefix("/").partition("/")[0].encode("utf-8", "replace")
        if not secrets.compare_digest(given, self._token):
            return _("This link has no token, or an old one. Use the link that `inkgate studio` printed.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Anyone can point a name of theirs at this machine, so only our own names will do. An address is no name."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if "@" in host or not name:
            return False
        if is_every_address(self._host):
            own = platform.node().lower()
            return bool(_address(name)) or name in ("localhost", own, f"{own}.local")
        return is_loopback(name) or name == self._host
