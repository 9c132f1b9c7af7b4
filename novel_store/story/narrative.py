"""Events, knowledge and reveals, projected into CanonLoom's `memory/narrative-state/`. Other records there are kept."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from manuscripts.decoding import decode
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.disk.grouping import flush
from novel_store.disk.validation import parse
from novel_store.story.names import normalise
from novel_store.story.rows import Row
from novel_store.story.state import State
from schemas.base import Json
from schemas.delta import TAKEN_FROM
from schemas.errors import InkgateError
from schemas.words import _

_FILES = {"event": (paths.EVENTS, "event_id"), "knowledge": (paths.KNOWLEDGE, "knowledge_id")}
_REQUIRED = {
    paths.EVENTS: ("event_id", "chapter_id", "subject", "action", "object", "status"),
    paths.KNOWLEDGE: ("knowledge_id", "holder", "proposition", "status"),
    paths.REVEALS: ("setup_id", "status", "reader_knows", "protagonist_knows"),
}
ID_FIELDS = {path: fields[0] for path, fields in _REQUIRED.items()}
_ADVANCING = ("status", "reader_knows", "protagonist_knows")
_REVEAL_STATUS = {
    "hinted": "PARTIAL",
    "partly_known": "PARTIAL",
    "revealed": "PAID_OFF",
    "paid": "PAID_OFF",
    "dropped": "ABANDONED",
}


def write_narrative_state(book: Book, writer: Writer, state: State, rows: list[Row]) -> None:
    origins = _origins(book, rows)
    for kind, (path, key) in _FILES.items():
        _confirm_originals(book, writer, path, {origins[r.ref] for r in rows if r.kind == kind and r.ref in origins})
        records = {row.ref: _record(state, row) for row in rows if row.kind == kind and row.ref not in origins}
        if records:
            _add(book, writer, path, key, records)
    touched = [state.get("ledger", row.subject, row.key) for row in rows if row.kind == "ledger"]
    touched += [state.get("ledger", row.key, "secret") for row in rows if row.kind == "knowledge"]
    if reveals := list(_reveals_of(book, state, [row for row in touched if row])):
        with suppress(InkgateError):  # A file that its owner has broken is left alone, and `diagnose` reports it.
            _update_reveals(book, writer, reveals)


def _add(book: Book, writer: Writer, path: str, key: str, records: dict[str, Json]) -> None:
    """The file grows with the book, so it is searched as bytes, and added to where it stands."""
    raw = book.file(path).read_bytes() if book.has(path) else b""
    whole = raw.removesuffix(torn := _torn_line(raw))
    present, ours = _in_utf8(whole, path), f'{{"{key}": "'.encode()
    if any(ours + f"{prefix}.".encode() in present for prefix in {ref.partition(".")[0] for ref in records}):
        records = {ref: record for ref, record in records.items() if ours + f'{ref}"'.encode() not in present}
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records.values())
    added = (b"\n" if present[-1:] not in (b"", b"\n") else b"") + lines.encode()
    if added and whole.endswith(b"\n") and present == whole and len(torn) <= len(added):
        writer.replace_end(path, torn, added)
    elif added:
        writer.write(path, present + added)


def _torn_line(raw: bytes) -> bytes:
    """What a death left of the last record that Inkgate added. After a power cut that may end in zeros."""
    last = raw[raw.rfind(b"\n") + 1 :]
    begun = last.rstrip(b"\0")
    openings = (f'{{"{key}": "'.encode() for __, key in _FILES.values())
    ours = any(opening.startswith(begun) or re.match(opening + rb"a?\d*(\.|$)", begun) for opening in openings)
    with suppress(ValueError):
        if json.loads(last.decode(errors="replace")):
            return b""  # An editor has saved the file without its last line break.
    return last if ours and last != raw and b"\0" not in raw[:4] else b""


def _text(book: Book, path: str) -> str:
    raw = book.file(path).read_bytes() if book.file(path).is_file() else b""
    return decode(raw.removesuffix(torn), path) if (torn := _torn_line(raw)) else book.text(path)


def _in_utf8(raw: bytes, path: str) -> bytes:
    """One whose encoding cannot be told is added to as it is: a settlement must not stop half-way."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in raw[:100] and not raw.decode().startswith("\ufeff"):
            return raw
    with suppress(InkgateError):
        return decode(raw, path).encode()
    return raw


def _origins(book: Book, rows: Iterable[Row]) -> dict[str, str]:
    """By ref, the record that a row was made from. Such a row is not projected back beside it."""
    authors = {row.ref.partition(".")[0]: row.source for row in rows if row.ref.startswith("a")}
    items = ((prefix, item) for prefix, path in authors.items() for item in book.data(path)["items"])
    return {f"{prefix}.{item['id']}": item[TAKEN_FROM] for prefix, item in items if TAKEN_FROM in item}


def _confirm_originals(book: Book, writer: Writer, path: str, origins: set[str]) -> None:
    """A proposed record that the author has now confirmed changes its status where it stands."""

    def confirmed(line: str) -> str:
        with suppress(InkgateError):
            record = parse(line, path) if "PROPOSED" in line else None
            if isinstance(record, dict) and f"{path}#{record.get(ID_FIELDS[path])}" in origins:
                fields = {"status": "CONFIRMED", "source_ref": record.get("source_ref") or paths.SETTLEMENTS}
                return json.dumps(record | fields, ensure_ascii=False)
        return line

    lines = _text(book, path).split("\n") if origins and book.has(path) else []
    if (changed := [confirmed(line) for line in lines]) != lines:
        writer.write(path, "\n".join(changed))
        flush()


def withdraw_narrative_state(book: Book, writer: Writer, *sources: int | str) -> None:
    """Take out these chapters' or changes' records, and all of Inkgate's reveals, to be written again."""
    for path, key in _FILES.values():
        if book.has(path):
            lines = _text(book, path).splitlines(keepends=True)
            own = tuple(f'{{"{key}": "{source}.' for source in sources)
            writer.write(path, "".join(line for line in lines if not line.startswith(own)))
    with suppress(InkgateError):
        document, listed = _reveals(book)
        others = [reveal for reveal in listed if not str(reveal.get("setup_id")).startswith(("secret:", "thread:"))]
        writer.write(paths.REVEALS, to_json(document | {"reveals": others}))
    flush()


def _record(state: State, row: Row) -> Json:
    own = paths.chapter_paths(row.chapter)
    common = {
        "status": "CONFIRMED",
        "source_ref": f"{own.manuscript}#p{row.paragraph}" if row.paragraph else row.source,
    }
    if row.kind == "event":
        event = {"event_id": row.ref, "chapter_id": own.work_id, "subject": row.subject}
        return event | {"action": row.key, "object": row.value} | common
    secret = state.get("ledger", row.key, "secret")
    proposition = row.details["belief"] or (secret.details.get("text") if secret else None) or row.key
    # CanonLoom's record means "knows", so not knowing is a rejected one.
    status = {"status": "REJECTED"} if row.value == "unaware" else {}
    held = {"knowledge_id": row.ref, "holder": row.subject, "proposition": proposition}
    return held | {"stance": row.value, "acquired_in": own.work_id} | common | status


def _reveals_of(book: Book, state: State, rows: list[Row]) -> Iterator[Json]:
    """For an entry that was made from a reveal, only how far the story has since taken it."""
    firsts = {row: state.history("ledger", row.subject, row.key)[0] for row in rows if row.key in ("secret", "thread")}
    origins = _origins(book, [*firsts, *firsts.values()])
    for row, first in firsts.items():
        if row.ref not in origins:
            path, __, name = origins.get(first.ref, "").partition("#")
            reveal = _reveal(state, row, first)
            advanced = {key: value for key in _ADVANCING if (value := reveal[key]) not in (False, "OPEN")}
            yield {"setup_id": name, **advanced} if path == paths.REVEALS else reveal


def _reveal(state: State, row: Row, first: Row) -> Json:
    knowers = [knower.subject for knower in state.knowers(row.subject) if knower.value == "knows"]
    return {
        "setup_id": f"{row.key}:{normalise(row.subject)}",
        "status": _REVEAL_STATUS.get(row.value, "OPEN"),
        "reader_knows": row.key == "thread" or row.value == "revealed" or bool(row.details.get("reader_knows")),
        # Inkgate has no one protagonist; `known_by` says who.
        "protagonist_knows": row.value in ("revealed", "paid"),
        "known_by": knowers,
        "introduced_in": paths.work_id(first.chapter),
        "author_note": row.details.get("text", ""),
    }


def _reveals(book: Book) -> tuple[Json, list[Json]]:
    data = book.data(paths.REVEALS) if book.has(paths.REVEALS) else []
    document = data if isinstance(data, dict) else {"reveals": data}
    listed = document.get("reveals")
    if not isinstance(listed, list) or not all(isinstance(reveal, dict) for reveal in listed):
        raise InkgateError(
            _("{reveals}: reveals: should be a list of objects. Mend it and try again.", reveals=paths.REVEALS)
        )
    return document, listed


def _update_reveals(book: Book, writer: Writer, changed: list[Json]) -> None:
    document, listed = _reveals(book)
    new = {reveal["setup_id"]: reveal for reveal in changed}
    updated = [reveal | new.pop(str(reveal.get("setup_id")), {}) for reveal in listed]
    # What is left without all its fields is news of a reveal that its author has deleted.
    added = [reveal for reveal in new.values() if "introduced_in" in reveal]
    if added or updated != listed:  # CanonLoom wants one document, in which entries change, so it is written whole.
        writer.write(paths.REVEALS, to_json(document | {"reveals": [*updated, *added]}))


def records_in(book: Book, path: str) -> list[tuple[str, Any]]:
    if path == paths.REVEALS:
        return [(f"{path}, entry {number}", reveal) for number, reveal in enumerate(_reveals(book)[1], 1)]
    lines = [(f"{path}, line {number}", line) for number, line in enumerate(_text(book, path).split("\n"), 1)]
    return [(where, parse(line, where)) for where, line in lines if line.strip()]


def check_narrative_state(book: Book, files: Iterable[str] = tuple(_REQUIRED)) -> None:
    """Raise unless each record has CanonLoom's required fields, and an id of its own."""
    for path in files:
        fields, seen = _REQUIRED[path], set()
        for where, record in records_in(book, path):
            if missing := [name for name in fields if not isinstance(record, dict) or name not in record]:
                raise InkgateError(_("{where}: {first} is missing. Mend it.", where=where, first=missing[0]))
            if (name := str(record[fields[0]])) in seen:
                raise InkgateError(_("{where}: {first} is used twice. Mend it.", where=where, first=fields[0]))
            seen.add(name)


def unprojected(book: Book, state: State) -> dict[str, list[Row]]:
    """By file, the rows whose records it lacks."""
    missing = {}
    for path, fields in _REQUIRED.items():
        present = {
            str(r.get(fields[0])) for __, r in (records_in(book, path) if book.has(path) else []) if isinstance(r, dict)
        }
        if path == paths.REVEALS:
            entries = [row for row in state.entries() if row.key in ("secret", "thread")]
            wanted = {f"{row.key}:{normalise(row.subject)}": row for row in entries}
        else:
            wanted = {
                row.ref: row for row in state.ever("r.kind = ?", "event" if path == paths.EVENTS else "knowledge")
            }
        rows = [row for name, row in wanted.items() if name not in present]
        if path == paths.REVEALS:
            rows = [row for row in rows if any("introduced_in" in each for each in _reveals_of(book, state, [row]))]
        origins = _origins(book, rows)
        if rows := [row for row in rows if row.ref not in origins]:
            missing[path] = rows
    return missing
