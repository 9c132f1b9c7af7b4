"""Listening: the socket, the token, and the link that holds both."""

import secrets
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import uvicorn

from inkgate.operations.guest_list import USUAL_PORT, serving_guests
from inkgate.studio.app import make_app
from inkgate.studio.exposure import Exposure
from schemas.errors import InkgateError, system_fault
from schemas.words import _, verbatim
from workers.home import Home

_ON_LOOPBACK = Exposure()


class Studio:
    def __init__(self, root: Path | None, exposure: Exposure = _ON_LOOPBACK, port: int | None = None) -> None:
        self.token = secrets.token_urlsafe(24)
        if exposure.cert:
            _check_certificate(exposure.cert, exposure.key)
        self._exposure, self._home = exposure, Home.current()
        self._socket = _listen(exposure.host, port)
        self.port: int = self._socket.getsockname()[1]
        self.link = f"{exposure.authors_url(self.port)}/{self.token}/"
        self.guests_url = exposure.guests_url(self.port)
        # No access log: each line of one would hold the token.
        config = uvicorn.Config(
            make_app(root, self.token, exposure),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
            ssl_certfile=exposure.cert,
            ssl_keyfile=exposure.key,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        with self._announced():
            self._run()

    @contextmanager
    def in_background(self) -> Iterator["Studio"]:
        thread = threading.Thread(target=self._run)
        with self._announced():
            thread.start()
            try:
                yield self
            finally:
                self._server.should_exit = True
                thread.join()

    def _run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def _announced(self) -> AbstractContextManager[None]:
        """So that `invite` can print a link that works."""
        public = bool(self._exposure.public_url) or not self._exposure.is_local
        flags = self._exposure.flags(self.port)
        return serving_guests(self._home, self.guests_url, flags, public=public) if self.guests_url else nullcontext()


def _check_certificate(cert: Path, key: Path | None) -> None:
    try:  # With no password given, OpenSSL would prompt for one.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError:
        raise InkgateError(
            _(
                "{cert} and {key} are not a certificate and its key. Give both as PEM files that you can read, the "
                "key with no password.",
                cert=cert,
                key=key or cert,
            )
        ) from None


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + 10):
            with suppress(InkgateError):
                return _listen(host, usual)
    try:
        listener = socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, ValueError) as error:
        reason = verbatim((getattr(error, "strerror", None) or str(error)).partition(" (")[0])
        if isinstance(error, OSError):
            reason = system_fault(error)._replace(en=reason.en)
        raise InkgateError(
            _(
                "The studio cannot listen on {host}:{port} ({reason}). Give another --port or --host.",
                host=host,
                port=port or 0,
                reason=reason,
            ),
            next_command="inkgate studio",
        ) from None
    # Connections inherit it. Without it, a reply's body waits for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
