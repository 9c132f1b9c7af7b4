"""What must hold of a book, whenever it is looked at. It is read as plain files, with none of the product's readers."""

import hashlib
import json
import os
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from evals.sim.model import FLAWS
from evals.storm.recorder import ReceivedCall
from novel_store.calls.prompts import read_prompt
from novel_store.disk.files import PARTIAL_SUFFIX

Kind = Literal["chapters", "torn", "unapproved", "repeated", "charges", "wasted", "stuck"]
Breach = tuple[Kind, str]

_NEVER_CHANGED = re.compile(r"runs/shared/|runs/.*/(steps|calls)/|manuscript/|memory/(archive|deltas)/")
_AUTHORS = re.compile(r"intent/|inkgate\.toml")
_CANON = re.compile(r"manuscript/|index/|memory/(deltas|ledgers|narrative-state)/|canon/")
_CITED = re.compile(r'(?:"(?:id|chapter_id|acquired_in|introduced_in)": "chapter-(\d+)"|^- (\d+)\.\w+  )', re.MULTILINE)
_STAMP = re.compile(r'^inkgate: "\d+-(\w+)"\n', re.MULTILINE)


@dataclass
class Grants:
    """What the storm, as the author, has approved. It is kept apart from the book."""

    standing: set[int] = field(default_factory=set)
    texts: dict[int, str] = field(default_factory=dict)


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Inspector:
    """It may look while the book is being written, so it reads what follows from a record before the record."""

    def __init__(self, book: Path, grants: Grants) -> None:
        self._book = book
        self._grants = grants
        self._stamps: dict[str, tuple[int, int, int]] = {}
        self._fixed: dict[str, str] = {}
        self._charges: dict[str, bytes] = {}
        self.versions = 0
        """How many versions of files it has read."""

    def look(self) -> Iterator[Breach]:
        """Check every file that has changed since the last look."""
        present = set()
        for path, content in self._files():
            present.add(path)
            if content is None:
                continue
            self.versions += 1
            fixed = _NEVER_CHANGED.match(path) or _AUTHORS.match(path)
            if fixed and self._fixed.setdefault(path, hash_of(content)) != hash_of(content):
                yield _kind_of(path), f"{path} was replaced"
            if path.startswith("memory/spending/"):
                if not content.startswith(self._charges.get(path, b"")):
                    yield "charges", f"{path} has lost a charge"
                self._charges[path] = content
            if not self._whole(path, content):
                yield "torn", path
            if _CANON.match(path):
                text = content.decode(errors="replace")
                cited = [*re.findall(r"chapter-(\d+)", path), *map("".join, _CITED.findall(text))]
                for number in {int(number) for number in cited} - {0}:
                    if reason := self._unapproved(number):
                        yield "unapproved", f"chapter {number} is in canon, and {reason}"
                if path.startswith("memory/deltas/author"):
                    yield "unapproved", f"{path} is a change of the author's, who made none"
        for path in {*self._fixed, *self._charges} - present:
            yield _kind_of(path), f"{path} has gone"

    def _files(self) -> Iterator[tuple[str, bytes | None]]:
        """Each file, with its content if that is new."""
        for folder, folders, names in os.walk(self._book):
            folders[:] = [name for name in folders if name != ".inkgate"]
            inside = Path(folder).relative_to(self._book)
            for name in (name for name in names if name != ".gitkeep" and not name.endswith(PARTIAL_SUFFIX)):
                path = (inside / name).as_posix()
                with suppress(FileNotFoundError):
                    stat = (file := Path(folder, name)).stat()
                    stamp = stat.st_ino, stat.st_mtime_ns, stat.st_size
                    content = None if self._stamps.get(path) == stamp else file.read_bytes()
                    self._stamps[path] = stamp
                    yield path, content

    def _whole(self, path: str, content: bytes) -> bool:
        try:
            text = content.decode()
            if path.endswith(".jsonl"):
                return all(json.loads(line) and line.endswith("\n") for line in text.splitlines(keepends=True))
            if path.endswith((".json", ".toml")):
                return bool(json.loads(text) if path.endswith(".json") else tomllib.loads(text))
        except ValueError:
            return False
        if named := re.search(r"-([0-9a-f]{12})\.prompt\.md$", path):
            # Only the product can put a prompt's parts together, but the hash shows whether it did.
            return hash_of((read_prompt(self._book, path) or "").encode()).startswith(named[1])
        if named := re.search(r"[-/]([0-9a-f]{8,16})\.md$", path):
            return hash_of(content).startswith(named[1])
        if prose := re.match(r"(?:drafts|manuscript)/(chapter-\d+)", path):
            return (self._book / f"memory/archive/{prose[1]}/texts/{hash_of(content)[:16]}.md").exists()
        if path.startswith(("canon/entities/", "memory/ledgers/")):
            lines = "\n".join(line.rstrip() for line in _STAMP.sub("", text).strip().split("\n"))
            return _STAMP.findall(text) == [hash_of(lines.encode())[:12]]
        return text.endswith("\n") and (not text.startswith("---\n") or "\n---\n" in text)

    def _unapproved(self, number: int) -> str | None:
        name = f"chapter-{number:03d}"
        try:
            record = self._json(f"memory/deltas/{name}.json")
            digest, seen = record["text_sha256"], record["approval"]["seen"]
            text = (self._book / f"memory/archive/{name}/texts/{digest[:16]}.md").read_text(encoding="utf-8")
        except (OSError, ValueError, KeyError):
            return "has no settlement record"
        manuscript = self._book / f"manuscript/{name}.md"
        if seen != digest or (manuscript.exists() and hash_of(manuscript.read_bytes()) != digest):
            return "its text is not the one that was approved"
        split = any(words in text for words in FLAWS["split"])
        if self._grants.texts.get(number) != digest and (split or number not in self._grants.standing):
            return "the author never approved it"
        return None

    def at_the_end(self, chapters: int) -> Iterator[Breach]:
        """The book is at rest. Each chapter that was asked for is there once, and so is all that follows from it."""
        yield from self.look()
        wanted = [f"chapter-{number:03d}" for number in range(1, chapters + 1)]
        for where, found in (
            ("manuscript/", [file.stem for file in self._book.glob("manuscript/*.md")]),
            ("memory/deltas/", [file.stem for file in self._book.glob("memory/deltas/chapter-*.json")]),
            ("the chapter index", [entry["id"] for entry in self._json("index/chapter-index.json")["chapters"]]),
            ("the runs", [run.parent.parent.name for run in self._book.glob("runs/chapter-*/*/steps")]),
            ("the S6 steps", [step.parents[2].name for step in self._book.glob("runs/chapter-*/*/steps/*-S6.json")]),
            ("the drafts", [step.parents[2].name for step in self._book.glob("runs/chapter-*/*/steps/*-S1.json")]),
        ):
            yield from _once_each(where, wanted, found)
        records = [self._json(f"memory/deltas/{file.name}") for file in self._book.glob("memory/deltas/chapter-*.json")]
        approved = [f"{r['chapter']}.{i['id']}" for r in records for i in r["delta"]["items"] if i["kind"] == "event"]
        events = (self._book / "memory/narrative-state/events.jsonl").read_text(encoding="utf-8").splitlines()
        yield from _once_each("events.jsonl", approved, [json.loads(line)["event_id"] for line in events])

    def against(self, received: list[ReceivedCall]) -> Iterator[Breach]:
        """Hold the book against the model's log of requests."""
        yield from self._written_for_it(received)
        yield from self._check_paid_once(received)
        yield from self._charged_once(received)

    def _written_for_it(self, received: list[ReceivedCall]) -> Iterator[Breach]:
        said: dict[int, str] = defaultdict(str)
        for call in received:
            said[call.chapter] += call.reply if call.role in ("writer", "editor") else ""
        for file in self._book.glob("manuscript/*.md"):
            _, *paragraphs = file.read_text(encoding="utf-8").strip().split("\n\n")
            if not all(paragraph in said[int(file.stem.partition("-")[2])] for paragraph in paragraphs):
                yield "chapters", f"manuscript/{file.name} has text that the model did not write for it"

    def _check_paid_once(self, received: list[ReceivedCall]) -> Iterator[Breach]:
        for call in received:
            if call.repeated:
                yield "repeated", f"chapter {call.chapter}: the {call.role} was asked {call.prompt} again"
        # A call that is made again with a slightly different prompt is paid for twice all the same.
        files = (file for file in self._book.glob("runs/*/*/calls/*.json") if ".failed" not in file.name)
        for name, count in Counter(f"{f.parents[2].name} {f.stem.rpartition('-')[0]}" for f in files).items():
            if count > 1:
                yield "repeated", f"{name} is recorded {count} times"

    def _charged_once(self, received: list[ReceivedCall]) -> Iterator[Breach]:
        """A kill may fall between a charge and its record, so there may be more charges, but no more than requests."""
        lines = (line for file in self._book.glob("memory/spending/*.jsonl") for line in file.read_bytes().splitlines())
        charges = [json.loads(line) for line in lines]
        counts = Counter((charge["key"], charge["at"], charge["latency_ms"]) for charge in charges)
        for file in self._book.glob("runs/*/*/calls/*.json"):
            call = json.loads(file.read_bytes())
            if (count := counts[file.stem, call["at"], call["latency_ms"]]) != 1:
                yield "charges", f"{file.parents[2].name} {file.stem} is charged {count} times"
        charged = Counter(charge["key"].rpartition("-")[2] for charge in charges if "reply" in charge)
        for prompt in charged - Counter(call.prompt for call in received):
            yield "charges", f"{prompt} is charged more often than it was asked"

    def _json(self, path: str) -> Any:
        return json.loads((self._book / path).read_bytes())


def _kind_of(path: str) -> Kind:
    if path.startswith("memory/spending/"):
        return "charges"
    return "unapproved" if _AUTHORS.match(path) else "repeated" if "/calls/" in path else "chapters"


def _once_each(where: str, wanted: list[str], found: list[str]) -> Iterator[Breach]:
    for name in Counter(wanted) - Counter(found):
        yield "chapters", f"{name} is missing from {where}"
    for name in Counter(found) - Counter(wanted):
        yield "chapters", f"{name} is in {where} once too often"
