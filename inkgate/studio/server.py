"""Listening: the socket, the token, and the link that holds both."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn

from inkgate.studio.app import make_app
from inkgate.studio.guard import is_every_address
from schemas.errors import InkgateError, system_fault
from schemas.words import _, verbatim

USUAL_PORT = 8642
"""A browser keeps unsaved edits by port, so the studio comes back to the same one when it can."""


class Studio:
    def __init__(self, root: Path, host: str = "127.0.0.1", port: int | None = None) -> None:
        self.token = secrets.token_urlsafe(24)
        self._socket = _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        name = ("::1" if ":" in host else "127.0.0.1") if is_every_address(host) else host
        self.link = f"http://{f'[{name}]' if ':' in name else name}:{self.port}/{self.token}/"
        # No access log: each line of one would hold the token.
        config = uvicorn.Config(
            make_app(root, self.token, host),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator["Studio"]:
        thread = threading.Thread(target=self.serve)
        thread.start()
        try:
            yield self
        finally:
            self._server.should_exit = True
            thread.join()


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
