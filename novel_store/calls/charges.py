"""What each call was charged: a line for it in its run's file in `memory/spending/`, which outlasts `runs/`."""

import re
from contextlib import suppress

from pydantic import ValidationError

from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.calls import Call
from schemas.workflow import Target

CHARGES_FILE = rf"([a-z]+(?:-\d+)?)\.(\d{{6}}|{paths.INSTANT}-\1)\.jsonl"
"""The name of a run's file, which holds the id of its work and its own."""


def charges_name(target: Target, run: str) -> str:
    return f"{paths.work_id(target)}.{run}.jsonl"


def charged_run(name: str) -> tuple[Target, str] | None:
    match = re.fullmatch(CHARGES_FILE, name)
    return (target, match[2]) if match and (target := paths.target_of(match[1])) else None


def read_charges(book: Book, name: str) -> list[Call]:
    """Each is a call without its words. A line that is not one, such as a marker that git has left, is passed over."""
    calls = []
    for line in dict.fromkeys(_lines(book, name)):
        with suppress(ValidationError):
            calls.append(Call.model_validate_json(line))
    return calls


def add_charges(book: Book, target: Target, run: str, calls: dict[str, Call]) -> None:
    """`calls` is by the names of their records. One that is there already is not added twice."""
    name = charges_name(target, run)
    known = {_identity(charge) for charge in read_charges(book, name)}
    charges = (_without_words(key, call) for key, call in calls.items())
    if new := [each.model_dump_json(exclude_none=True).encode() for each in charges if _identity(each) not in known]:
        book.writer("call", target).write(f"{paths.SPENDING}/{name}", b"\n".join([*_lines(book, name), *new, b""]))


def _identity(charge: Call) -> tuple[str, str, int]:
    return charge.key, charge.at, charge.latency_ms


def _without_words(key: str, call: Call) -> Call:
    reply = call.reply and call.reply.model_copy(update={"text": ""})
    cause = call.failure and call.failure.partition(":")[0]
    return call.model_copy(update={"key": key, "reply": reply, "failure": cause})


def _lines(book: Book, name: str) -> list[bytes]:
    with suppress(FileNotFoundError):
        return book.file(f"{paths.SPENDING}/{name}").read_bytes().splitlines()
    return []
