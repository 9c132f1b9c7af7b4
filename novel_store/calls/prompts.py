"""Keeping prompts without repeating what they share with one another or with the book's stored texts.

A call's `.prompt.md` holds its short lines. In place of the others stand lines that begin with `@@` and say where they
are: in a text of the archive, or in a file of `runs/shared/`, where a line is kept once for twenty chapters. Both kinds
of file are named by their hash and never change. The hash in the call's name proves that the parts are all there.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_at
from schemas.base import sha256
from schemas.calls import Request

_CHAPTERS_A_FOLDER = 20
_SHORTEST_SHARED = 16
_MARK = "@@ "
_NUMBERED = "#"
"""After a text's path, for its paragraphs with their numbers, as reviewers see them."""
_HEADING = re.compile(rf"{_MARK}inkgate calls .* \(({paths.SHARED_LINES}/\d+)\)")
_SHARED_FILE, _TEXT_FILE = r"[0-9a-f]{8}\.md", r"[0-9a-f]{16}\.md"
_REFERENCE = re.compile(rf"([0-9a-f]{{8}}|{paths.ARCHIVE}/[\w-]+/texts/{_TEXT_FILE}{_NUMBERED}?):(\d+)(?:-(\d+))?")


@dataclass(frozen=True)
class _Source:
    name: str
    lines: list[str]
    places: dict[str, tuple[str, int]]
    """For each line that is worth a reference, the source's name and the line's number."""


@dataclass
class _Stretch:
    source: _Source
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.first}" + (f"-{self.last}" if self.last > self.first else "")


def store_prompt(book: Book, writer: Writer, path: str, request: Request) -> None:
    text = request.prompt.text.encode("utf-8", "replace").decode()
    lines, chapter = text.split("\n"), _chapter_of(book, request)
    folder = f"{paths.SHARED_LINES}/{chapter - chapter % _CHAPTERS_A_FOLDER:04d}"
    taken = [name.removesuffix(".md") for name in book.names(folder, _SHARED_FILE)]
    sources = [*(_source(book.root, folder, name) for name in taken), *_texts_in(book, chapter, set(lines))]
    places = {}
    for source in sources:
        places.update(source.places)
    if new := [line for line in dict.fromkeys(lines) if line not in places and _is_shareable(line)]:
        content = "".join(f"{line}\n" for line in new)
        if (name := sha256(content)[:8]) not in taken:  # If it is, that file is damaged, and the lines stay here.
            writer.write(f"{folder}/{name}.md", content)
            sources.append(added := _indexed(name, new))
            places.update(added.places)
    heading = f"{_MARK}inkgate calls {request.target} {request.key} ({folder})"
    writer.write(path, heading + _written(_parts(lines, {source.name: source for source in sources}, places)))


def read_prompt(root: Path, path: str) -> str | None:
    """Just as it was sent, or None if its file, or one that it refers to, has been changed or deleted."""
    with suppress(OSError, ValueError):
        stored = (root / path).read_bytes().decode()
        plain = stored.replace("\r\n", "\n")  # As git may have checked it out.
        first, *rest = plain.split("\n")
        # Inkgate 0.1 kept each prompt whole.
        heading = _HEADING.fullmatch(first)
        for text in ["\n".join(_expanded(root, heading[1], rest))] if heading else [stored, plain]:
            if path.endswith(f"-{sha256(text)[:12]}.prompt.md"):
                return text
    return None


def _chapter_of(book: Book, request: Request) -> int:
    """Only for knowing where to look: a reading names its chapter in the task, and a plan is made for the next."""
    if isinstance(request.target, int):
        return request.target
    named = re.search(r'<task [^>]*chapter="(\d{1,9})"', request.prompt.user)
    return int(named[1]) if named else book.next_chapter()


def _texts_in(book: Book, chapter: int, lines: set[str]) -> Iterator[_Source]:
    """The chapter's own texts, and those before it for as far back as the prompt goes on quoting them."""
    for number in range(chapter, 0, -1):
        folder = f"{paths.work_paths(number).archive}/texts"
        forms = ("", _NUMBERED) if number == chapter else ("",)
        names = (f"{folder}/{name}{form}" for name in book.names(folder, _TEXT_FILE) for form in forms)
        quoted = [text for name in names if not lines.isdisjoint((text := _source(book.root, "", name)).places)]
        if not quoted and number < chapter:
            return
        yield from quoted


def _parts(lines: list[str], sources: dict[str, _Source], places: dict[str, tuple[str, int]]) -> list[str | _Stretch]:
    parts: list[str | _Stretch] = []
    for line in lines:
        last = parts[-1] if parts else ""
        if isinstance(last, _Stretch) and last.source.lines[last.last : last.last + 1] == [line]:
            last.last += 1
        elif place := places.get(line):
            parts.append(_Stretch(sources[place[0]], place[1], place[1]))
        else:
            parts.append(line)
    return parts


def _written(parts: list[str | _Stretch]) -> str:
    """Each part after a line break, but stretches that follow one another share a line."""
    written = []
    for before, part in zip(["", *parts], parts, strict=False):
        if isinstance(part, _Stretch):
            written.append(f" {part}" if isinstance(before, _Stretch) else f"\n{_MARK}{part}")
        elif part.startswith(_MARK) or "\r" in part:
            written.append(f"\n{_MARK}{json.dumps(part, ensure_ascii=False)}")
        else:
            written.append(f"\n{part}")
    return "".join(written)


def _expanded(root: Path, folder: str, stored: list[str]) -> Iterator[str]:
    for line in stored:
        if not line.startswith(_MARK):
            yield line
        elif line.startswith(f'{_MARK}"'):
            yield json.loads(line.removeprefix(_MARK))
        else:
            for name, first, last in _REFERENCE.findall(line):
                yield from _source(root, folder, name).lines[int(first) - 1 : int(last or first)]


def _source(root: Path, folder: str, name: str) -> _Source:
    file = root / (name.removesuffix(_NUMBERED) if "/" in name else f"{folder}/{name}.md")
    return _read_source(file, name, stamp_at(file))


@lru_cache(maxsize=256)
def _read_source(file: Path, name: str, _stamp: str) -> _Source:
    """One that no longer has the hash in its name has no lines."""
    with suppress(OSError, ValueError):
        text = file.read_bytes().decode().replace("\r\n", "\n")
        if sha256(text).startswith(file.stem):
            return _indexed(name, (Prose(text).numbered() if name.endswith(_NUMBERED) else text).split("\n"))
    return _indexed(name, [])


def _indexed(name: str, lines: list[str]) -> _Source:
    return _Source(name, lines, {line: (name, number) for number, line in enumerate(lines, 1) if _is_shareable(line)})


def _is_shareable(line: str) -> bool:
    return len(line) >= _SHORTEST_SHARED and "\r" not in line
