"""What was sent to models, and what they answered."""

from dataclasses import dataclass

from novel_store.book.folder import Book, runs_of
from novel_store.calls.log import CallLog
from schemas.workflow import Target


@dataclass(frozen=True)
class RecordedCall:
    name: str
    run: str
    at: str
    model: str
    failure: str | None
    prompt: str | None
    """None if it was not asked for, or cannot be put together again."""
    reply: str | None


def recorded_calls(book: Book, target: Target, name: str = "") -> list[RecordedCall]:
    """All of them without their words or, given how their names begin, those with their words."""
    found = []
    for run in runs_of(book, target):
        for call in (log := CallLog(book, target, run)).calls():
            if call.key.startswith(name):
                prompt = log.prompt(call.key) if name else None
                reply = call.reply.text if name and call.reply else None
                found.append(RecordedCall(call.key, run, call.at, call.model, call.failure, prompt, reply))
    return found
