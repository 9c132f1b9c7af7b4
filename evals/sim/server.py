"""The simulated model's HTTP server, on loopback."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from typing import Any

from evals.sim.asked import Asked
from evals.sim.model import SimulatedModel
from evals.sim.prefix_cache import PrefixCache
from manuscripts.prose import estimate_tokens


@dataclass(frozen=True)
class Response:
    body: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})


@dataclass
class Exchange:
    """One request, as it was on the wire."""

    asked: Asked
    body: dict[str, Any]
    headers: dict[str, str]
    began: float
    ended: float | None = None
    reply: str = ""
    cached: int = 0
    """The tokens of its prompt that were in the prefix cache."""

    @property
    def prompt(self) -> str:
        return self.asked.system + self.asked.user


def error(status: int, message: str, code: str = "simulated", **headers: str) -> Response:
    body = json.dumps({"error": {"message": message, "code": code}})
    return Response(body, status, {"Content-Type": "application/json", **headers})


def events(*chunks: object) -> Response:
    body = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return Response(body, headers={"Content-Type": "text/event-stream"})


def completion(exchange: Exchange, text: str, finish: str | None = "stop") -> Response:
    exchange.reply = text
    usage = {
        "prompt_tokens": estimate_tokens(exchange.prompt),
        "prompt_tokens_details": {"cached_tokens": exchange.cached},
        "completion_tokens": estimate_tokens(text),
    }
    common = {"id": "simulated", "model": "simulated", "created": int(time.time())}
    if not exchange.body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
        return Response(json.dumps(common | {"object": "chat.completion", "choices": [choice], "usage": usage}))
    common["object"] = "chat.completion.chunk"
    pieces = [{"index": 0, "delta": {"content": text[at : at + 400]}} for at in range(0, len(text), 400)]
    return events(
        *(common | {"choices": [piece]} for piece in pieces),
        common | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        common | {"choices": [], "usage": usage},
    )


class SimServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128
    models: tuple[str, ...] = ("simulated",)

    def __init__(self, model: SimulatedModel, *, port: int = 0, latency: float = 0, faults: float = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.model = model
        self.latency = latency
        self.cache = PrefixCache()
        self.exchanges: list[Exchange] | None = None
        """Set it to a list, to keep what passes."""
        self._faults = faults
        self._random = Random(model.seed)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/v1"

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield
        finally:
            self.shutdown()
            thread.join()
            self.server_close()

    def respond(self, exchange: Exchange) -> Response:
        time.sleep(self.latency)
        text = self.model.answer(exchange.asked)
        if self._random.random() >= self._faults:
            return completion(exchange, text)
        match self._random.randrange(5):
            case 0:
                return error(429, "Simulated rate limit.", **{"Retry-After": "1"})
            case 1:
                return completion(exchange, "")
            case 2:
                return completion(exchange, text[: len(text) // 2], finish=None)
        return error(self._random.choice([500, 502, 504]), "Simulated outage.")


class _Handler(BaseHTTPRequestHandler):
    server: SimServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        models = [{"id": name, "object": "model"} for name in self.server.models]
        self._send(Response(json.dumps({"object": "list", "data": models})))

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            exchange = Exchange(
                Asked.from_body(body),
                body,
                {name.lower(): value for name, value in self.headers.items()},
                time.monotonic(),
            )
        except (ValueError, LookupError, TypeError):
            self._send(error(400, "The body must be JSON, with `messages`."))
            return
        if self.server.exchanges is not None:
            self.server.exchanges.append(exchange)
        model = str(body.get("model"))
        exchange.cached = estimate_tokens(self.server.cache.held(model, exchange.prompt))
        response = self.server.respond(exchange)
        if response.status == 200:
            self.server.cache.add(model, exchange.prompt)
        exchange.ended = time.monotonic()
        self._send(response)

    def _send(self, response: Response) -> None:
        payload = response.body.encode("utf-8", "replace")
        self.send_response(response.status)
        for name, value in (response.headers | {"Content-Length": str(len(payload))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client that is killed in mid-call is part of the rehearsal.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass
