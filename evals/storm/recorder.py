"""The simulated model, recording what it was asked, and whether the book already held the answer."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evals.sim.asked import Asked
from evals.sim.model import SimulatedModel
from evals.sim.server import Exchange, Response, SimServer
from schemas.base import sha256


@dataclass
class ReceivedCall:
    prompt: str
    """The start of the prompt's hash, with which the name of its record ends."""
    role: str
    chapter: int
    at: float
    repeated: bool
    """The whole answer was in the book when this was asked."""
    book: Path
    sender: str
    """The key that came with it."""
    reply: str = ""
    faulty: bool = False


class RecordingServer(SimServer):
    def __init__(self, model: SimulatedModel, *, latency: float = 0, faults: float = 0) -> None:
        super().__init__(model, latency=latency, faults=faults)
        self.book = Path()
        self.received: list[ReceivedCall] = []

    def book_of(self, asked: Asked) -> Path:
        return self.book

    def respond(self, exchange: Exchange) -> Response:
        asked, sender = exchange.asked, exchange.headers.get("authorization", "").removeprefix("Bearer ")
        prompt, whole = sha256(f"{asked.system}\n\n{asked.user}\n")[:12], self.model.answer(asked)
        work = "[!c]*" if asked.role == "outliner" else f"chapter-{asked.chapter:03d}"
        book = self.book_of(asked)
        repeated = any(text == whole for _, text in _recorded(book, work, prompt))
        received = ReceivedCall(prompt, asked.role, asked.chapter, time.monotonic(), repeated, book, sender)
        self.received.append(received)
        response = super().respond(exchange)
        received.reply, received.faulty = exchange.reply, exchange.reply != whole
        return response

    def lost(self) -> Iterator[tuple[ReceivedCall, float]]:
        """Each reply that was sent and is not in the book, and when its prompt was next asked."""
        books, asked_again = {received.book for received in self.received}, dict[str, float]()
        kept = Counter(call for book in books for call in _recorded(book, "*", "*"))
        for received in reversed(self.received):
            if kept[received.prompt, received.reply]:
                kept[received.prompt, received.reply] -= 1
            elif received.reply:
                yield received, asked_again.get(received.prompt, time.monotonic())
            asked_again[received.prompt] = received.at


def _recorded(book: Path, work: str, prompt: str) -> Iterator[tuple[str, str]]:
    for file in book.glob(f"runs/{work}/*/calls/*-{prompt}.json"):
        if reply := json.loads(file.read_bytes()).get("reply"):
            yield file.stem.rpartition("-")[2], reply["text"]
