"""A provider that wants a key, and keyrings that are not the machine's."""

import json
import os
import threading
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from evals.sim.server import Response
from tests.support.endpoint import Endpoint

KEY = "sk-right-0123456789"


def refusal(status, message, **more):
    return Response(json.dumps({"error": {"message": message, "type": "invalid_request_error", **more}}), status)


class KeyedEndpoint(Endpoint):
    def __init__(self):
        super().__init__()
        self.key, self.models, self.keys_seen = KEY, ["sim", "sim-large", "text-embedding-3"], []
        self.refuses = None
        """A response to every request."""
        self.lists = True

        class Handler(self.RequestHandlerClass):
            def parse_request(self):
                if not super().parse_request():
                    return False
                if not (response := self.server.refusal_of(self)):
                    return True
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self._send(response)
                return False

        self.RequestHandlerClass = Handler

    def refusal_of(self, request):
        self.keys_seen.append(given := request.headers["Authorization"].removeprefix("Bearer "))
        if not request.path.startswith("/v1/") or (request.command == "GET" and not self.lists):
            return Response("404 page not found", 404)
        if given != self.key:
            return refusal(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
        return self.refuses


class FileKeyring(KeyringBackend):
    """In the test's home, so that a worker finds it too. A file beside it locks it, or makes it hang."""

    priority = 0

    def _file(self):
        home = Path(os.environ["INKGATE_HOME"])
        if (home / "locked").exists():
            raise KeyringLocked
        if (home / "hangs").exists():
            threading.Event().wait(5)
            raise KeyringLocked
        return home / "keyring"

    def entries(self):
        return json.loads(self._file().read_text()) if self._file().exists() else {}

    def get_password(self, service, username):
        return self.entries().get(username)

    def set_password(self, service, username, password):
        self._file().write_text(json.dumps(self.entries() | {username: password}))

    def delete_password(self, service, username):
        self._file().write_text(json.dumps({name: key for name, key in self.entries().items() if name != username}))
