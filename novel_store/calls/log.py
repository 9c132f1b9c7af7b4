"""The record of model calls. A reply that is here is never paid for again."""

from contextlib import suppress

from novel_store.book.folder import Book, runs_of
from novel_store.book.paths import CALL_KEY, work_paths
from novel_store.book.served_shelf import has_lost_the_stage, in_stage, shelf_lock
from novel_store.calls.prompts import read_prompt, store_prompt
from novel_store.calls.spending import add_charges, charges_name
from novel_store.disk.files import to_json
from novel_store.disk.grouping import together
from novel_store.disk.leases import Fenced
from schemas.calls import Call, Request
from schemas.errors import InkgateError
from schemas.workflow import Target


class CallLog:
    def __init__(self, book: Book, target: Target, run: str) -> None:
        self._book = book
        self._target = target
        self._run = run
        self._writer = book.writer("call", target)
        self._folder = f"{work_paths(target).run(run)}/calls"

    def recorded(self, request: Request) -> Call | None:
        path = f"{self._folder}/{request.key}.json"
        return self._book.read(Call, path) if self._book.has(path) else None

    def has_reply(self, name: str) -> bool:
        """Whether a request of this name has been answered, whatever its prompt."""
        return any(each.startswith(f"{name}-") and ".failed-" not in each for each in self._names())

    def record(self, request: Request, call: Call) -> None:
        """On a shelf, a reply that comes after another worker has taken its stage over is counted, and not used."""
        while True:
            try:
                with shelf_lock(self._book.root) as lease:
                    is_answered = lease and call.reply and self.recorded(request)
                    return self._charge(request, call) if is_answered else self._record(request, call)
            except Fenced:  # If only the book's lock was lost, the reply is still this worker's to record.
                if has_lost_the_stage():
                    with in_stage(None), shelf_lock(self._book.root):
                        self._charge(request, call)
                    raise

    def _charge(self, request: Request, call: Call) -> None:
        add_charges(self._book, self._target, self._run, {request.key: call})

    def _record(self, request: Request, call: Call) -> None:
        if call.reply:
            name = request.key
        else:
            earlier = sum(name.startswith(f"{request.key}.failed") for name in self._names())
            name = f"{request.key}.failed-{earlier + 1}"
        with self._book.charges.writing(charges_name(self._target, self._run)), together():
            # The reply takes its place last, so that none is ever on record uncounted, or without its prompt.
            if not self._book.has(prompt := self._prompt_path(request.key)):
                store_prompt(self._book, self._writer, prompt, request)
            add_charges(self._book, self._target, self._run, {name: call})
            self._writer.write(f"{self._folder}/{name}.json", to_json(call.data()))

    def prompt(self, key: str) -> str | None:
        """None if a file that holds part of it has been changed or deleted."""
        return read_prompt(self._book.root, self._prompt_path(key))

    def calls(self) -> list[Call]:
        calls = (self._book.shared(Call, f"{self._folder}/{name}") for name in self._names())
        return sorted(calls, key=lambda call: call.at)

    def charge_all(self) -> None:
        """For calls that were recorded without their charges. The manifest stands in for any that have been deleted."""
        calls: dict[str, Call] = {}
        with suppress(InkgateError, KeyError, TypeError, ValueError):
            for listed in self._book.data(f"{work_paths(self._target).run(self._run)}/manifest.json")["calls"]:
                if "reply" in listed:
                    calls[listed["key"]] = Call.model_validate(listed | {"reply": listed["reply"] | {"text": ""}})
        for name in self._names():
            with suppress(InkgateError):
                calls[name.removesuffix(".json")] = self._book.read(Call, f"{self._folder}/{name}")
        add_charges(self._book, self._target, self._run, calls)

    def _prompt_path(self, key: str) -> str:
        return f"{self._folder}/{key}.prompt.md"

    def _names(self) -> list[str]:
        return self._book.names(self._folder, rf"{CALL_KEY}(?:\.failed-\d+)?\.json")


def calls_of(book: Book, target: Target, runs: list[str] | None = None) -> list[Call]:
    runs = runs_of(book, target) if runs is None else runs
    return [call for run in runs for call in CallLog(book, target, run).calls()]


def tokens_spent(calls: list[Call]) -> int:
    return sum(call.usage.input_tokens + call.usage.output_tokens for call in calls if call.usage)


def totals(calls: list[Call]) -> dict[str, float]:
    paid = [call.usage for call in calls if call.usage]
    costs = [usage.cost for usage in paid if usage.cost is not None]
    return {
        "calls": len(paid),
        "input_tokens": sum(usage.input_tokens for usage in paid),
        "output_tokens": sum(usage.output_tokens for usage in paid),
        "cached_tokens": sum(usage.cached_tokens for usage in paid),
        "latency_ms": sum(call.latency_ms for call in calls),
        "retries": sum(call.reply is None or call.number > 1 for call in calls),
        "tool_calls": 0,
        **({"cost": round(sum(costs), 6)} if costs else {}),
    }
