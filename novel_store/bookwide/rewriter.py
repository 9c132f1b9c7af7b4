"""Rewriting every file of a book alike, in memory, so that its hashes, quotes and stamps agree as they did before.

What changes is for a subclass to say. A text that changes is archived beside the old one, which its runs still name.
"""

import json
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from manuscripts.decoding import decode
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import Files
from novel_store.bookwide.feedback import carried, is_feedback
from novel_store.disk.files import json_bytes
from novel_store.disk.tables import record_a_line
from novel_store.disk.validation import parse
from schemas.base import Json

_ARCHIVED = re.compile(rf"(?:{paths.ARCHIVE}|{paths.FEEDBACK})/([^/]+)/texts/([0-9a-f]{{16}})\.md")
_RECORD_A_LINE = re.compile(rb'\n +\{"|": \[["\d]')
_NOT_REWRITTEN = (paths.SPENDING, paths.AGENT_TASKS, paths.CURRENT_TASK, paths.CHAPTER_INDEX)
_HASHES = {"text_sha256", "source_sha256"}


class Edit(NamedTuple):
    start: int
    end: int
    new: str


class Rewritten(NamedTuple):
    before: Prose
    after: Prose
    edits: Sequence[Edit]

    def offset(self, at: int, *, is_end: bool = False) -> int:
        """One that falls inside an edit moves out to its edge."""
        grown = 0
        for start, end, new in self.edits:
            if at <= start:
                break
            if at < end:
                return start + grown + len(new) * is_end
            grown += len(new) - (end - start)
        return at + grown


class Rewriter(ABC):
    def __init__(self, book: Book, before: Files) -> None:
        self.book, self.before = book, before
        self.after: Files = {}
        self._changed = False
        self._owner: int | None = None
        """The chapter whose record is being rewritten."""
        self._rewritten: dict[tuple[str, int | None], Rewritten | None] = {}
        self._edited: dict[tuple[int | None, str], Sequence[Edit]] = {}

    @abstractmethod
    def path(self, old: str) -> str | None:
        """Where a file goes, or None if it leaves the book."""

    @abstractmethod
    def edits(self, text: str, chapter: int | None) -> Sequence[Edit]:
        """Of a chapter's text, or of a note."""

    @abstractmethod
    def string(self, key: str, value: str) -> str:
        """A value in a record."""

    @abstractmethod
    def fields(self, old: Json, new: Json) -> None:
        """Finish one object of a record, whose strings and hashes have been seen to."""

    @abstractmethod
    def sheet(self, text: str) -> str:
        """A card or a ledger entry."""

    def rewrite_files(self) -> None:
        for old, raw in self.before.items():
            # What a collision leaves is the file that was there already.
            if (new := self.path(old)) and (new == old or new not in self.after):
                self.after[new] = self.content(old, raw)

    def content(self, path: str, raw: bytes) -> bytes:
        if _ARCHIVED.fullmatch(path) or path.startswith(_NOT_REWRITTEN):
            return raw
        if is_feedback(path):
            return carried(path, raw, lambda place: self.data(place, paths.chapter_in(path)), self.text)
        text = decode(raw, path)
        if path.lower().endswith(".json"):
            return self._record(path, text, raw)
        if path.lower().endswith(".jsonl"):
            new = "\n".join(self._line(line) for line in text.split("\n"))
        elif path.startswith((paths.CARDS, paths.LEDGERS)):
            new = self.sheet(text)
        else:
            new = self.text(text, paths.chapter_in(path))
        return raw if new == text else in_style_of(raw, new)

    def text(self, text: str, chapter: int | None = None) -> str:
        return applied(text, self._edits_of(text, chapter))

    def data(self, data: Any, owner: int | None) -> Any:
        self._owner = owner
        return json.loads(json.dumps(data), object_hook=self._object)

    def _record(self, path: str, text: str, raw: bytes) -> bytes:
        self._changed, self._owner = False, paths.chapter_in(path)
        try:
            data = json.loads(text, object_hook=self._object)
        except ValueError:
            data = self.data(parse(text, path, typed=path.startswith(paths.TYPED)), self._owner)
        return laid_out_as(raw, data) if self._changed else raw

    def _line(self, line: str) -> str:
        with suppress(ValueError):  # `diagnose` names a line that is no record.
            self._changed = False
            data = json.loads(line, object_hook=self._object)
            return json.dumps(data, ensure_ascii=False) if self._changed else line
        return line

    def _object(self, old: Json) -> Json:
        new = {key: self._value(key, value) if isinstance(value, str | list) else value for key, value in old.items()}
        for key in _HASHES & old.keys():
            if text := self.rewritten(str(old[key])):
                self._follow(text, old, new)
            elif "quote" in old and str(old[key])[:16] in self._texts:
                new["quote"] = old["quote"]  # Cut off from the rest of its sentence, a look-alike passes for the name.
        if "shelf" in old and isinstance(old.get("text"), str):
            new["text"] = self.sheet(old["text"])
        if isinstance(files := old.get("files"), dict):
            new["files"] = {self.path(path) or path: taken for path, taken in files.items()}
        self.fields(old, new)
        self._changed = self._changed or new != old
        return new

    def _follow(self, text: Rewritten, old: Json, new: Json) -> None:
        if old.get("title") == text.before.title:
            new["title"] = text.after.title
        if "start" in old and "end" in old:
            new["start"], new["end"] = text.offset(old["start"]), text.offset(old["end"], is_end=True)
            if text.before.text[old["start"] : old["end"]] == old.get("quote"):
                new["quote"] = text.after.text[new["start"] : new["end"]]

    def _value(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(key, each) for each in value]
        if not isinstance(value, str):
            return value
        if len(value) == 64 and (text := self.rewritten(value)):
            return text.after.sha256
        return self.string(key, value)

    def rewritten(self, sha256: str) -> Rewritten | None:
        """The text with this hash, if there is one and it changes. Two chapters may have had the same one."""
        if not (holders := self._texts.get(sha256[:16])):
            return None
        number = self._owner if self._owner in holders else next(reversed(holders))
        if (sha256, number) not in self._rewritten:
            self._rewritten[sha256, number] = self._rewrite(holders[number], number)
        return self._rewritten[sha256, number]

    def _rewrite(self, path: str, number: int | None) -> Rewritten | None:
        before = self.prose(path)
        if not ((moved := self.path(path)) and (edits := self._edits_of(before.text, number))):
            return None
        after = Prose(applied(before.text, edits))
        if archived := _ARCHIVED.fullmatch(path):
            self.after[moved.replace(archived[2], after.sha256[:16])] = after.text.encode()
        return Rewritten(before, after, edits)

    def _edits_of(self, text: str, chapter: int | None) -> Sequence[Edit]:
        """The manuscript, the drafts and the archive mostly hold one text."""
        if (chapter, text) not in self._edited:
            self._edited[chapter, text] = self.edits(text, chapter)
        return self._edited[chapter, text]

    def prose(self, path: str) -> Prose:
        return Prose(decode(self.before[path], path))

    @cached_property
    def _texts(self) -> dict[str, dict[int | None, str]]:
        """By the start of its hash and then by chapter, where each text is. The chapter that has it now comes last."""
        texts: dict[str, dict[int | None, str]] = defaultdict(dict)
        for path in self.before:
            if archived := _ARCHIVED.fullmatch(path):
                texts[archived[2]][paths.chapter_of(archived[1])] = path
        for path in self.before:
            if path.startswith("manuscript/") and (number := paths.chapter_in(path)):
                holders = texts[self.prose(path).sha256[:16]]
                holders[number] = holders.pop(number, path)
        return texts


def applied(text: str, edits: Sequence[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def in_style_of(raw: bytes, text: str) -> bytes:
    """In UTF-8, with the line ends that the file had."""
    return (text.replace("\n", "\r\n") if re.search(rb"\r\0?\n", raw) else text).encode("utf-8", "replace")


def laid_out_as(raw: bytes, data: object) -> bytes:
    return (record_a_line if _RECORD_A_LINE.search(raw) else json_bytes)(data)
