"""The simulated model, with replies that a test can script."""

import json
import threading
from collections import defaultdict

from evals.sim.model import FLAWS, SimulatedModel
from evals.sim.server import Response, SimServer, completion
from tests.support.command import eventually


class Endpoint(SimServer):
    def __init__(self):
        super().__init__(SimulatedModel())
        self.exchanges = []
        self._flaws = ()
        self._script = defaultdict(list)

    def script(self, role, *replies):
        """Each reply is a text, JSON data, a Response, or a function of the exchange that returns one (or None)."""
        self._script[role].extend(replies)

    def script_chapters(self, role, replies):
        """By chapter, since chapters that are read side by side are asked for in any order."""
        for chapter, reply in replies.items():
            self._script[role, chapter].append(reply)

    def plant(self, *flaws):
        """Put contradictions into every draft, from its second paragraph on."""
        self._flaws = flaws

    def usual(self, exchange):
        first, *rest = self.model.answer(exchange.asked).split("\n\n")
        flaws = self._flaws if exchange.asked.role == "writer" else ()
        return "\n\n".join([first, *(FLAWS[flaw].say(exchange.asked.language) for flaw in flaws), *rest])

    def respond(self, exchange):
        waiting = self._script[exchange.asked.role, exchange.asked.chapter] or self._script[exchange.asked.role]
        reply = waiting.pop(0) if waiting else None
        reply = reply(exchange) if callable(reply) else reply
        reply = self.usual(exchange) if reply is None else reply
        if isinstance(reply, Response):
            return reply
        return completion(exchange, reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))

    def roles(self):
        return [exchange.asked.role for exchange in self.exchanges]

    def prompts(self, role):
        return [exchange.asked.user for exchange in self.exchanges if exchange.asked.role == role]


class Held:
    """A reply that is kept back until the test lets it go."""

    def __init__(self):
        self.exchange, self.released = None, threading.Event()

    def __call__(self, exchange):
        self.exchange = exchange
        self.released.wait(120)

    def key(self):
        return eventually(lambda: self.exchange, 90).headers["authorization"].removeprefix("Bearer ")


def claim(number=1, **fields):
    """A reply that complains of one paragraph, quoting it truly unless told otherwise."""

    def reply(exchange):
        usual = {
            "paragraph": number,
            "quote": exchange.asked.paragraphs[number][:30],
            "cites": "",
            "issue": "It contradicts the book.",
            "breach": "canon",
            "category": "continuity",
            "severity": "MAJOR",
            "fix": "Mend it.",
        }
        return {"findings": [usual | fields]}

    return reply


def extraction(**fields):
    """An archivist's reply, with only these parts filled in."""
    lists = {name: [] for name in ("entities", "facts", "ledger", "knowledge", "events", "uses")}
    return lists | {"summary": "Things happen."} | fields
