"""One chapter from a file of any format. Unlike an import, it needs no heading, and keeps every paragraph."""

from pathlib import Path

from manuscripts.headings import CHAPTER_WORDS, Trust, label_of
from manuscripts.lines import Document
from manuscripts.manuscript import Section
from manuscripts.opening import with_heading
from manuscripts.prose import Prose
from manuscripts.readers.archives import MOST_BYTES
from manuscripts.readers.file import read_file
from manuscripts.splitting.splitter import split
from manuscripts.splitting.unwrapping import layout_of, paragraphs_of
from schemas.errors import InkgateError
from schemas.words import Words, _

LONGEST_CHAPTER = 200_000
"""In characters."""


def read_chapter(path: Path, chapter: int, encoding: str | None = None) -> tuple[Prose, list[Words]]:
    """The text, and what the author should hear about the reading of it."""
    importing = f'inkgate import "{path}"' if " " in str(path) else f"inkgate import {path}"
    if path.is_dir():
        raise InkgateError(_("{path} is a folder. Name one chapter's file.", path=path), next_command=importing)
    if not path.is_file():
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    document = read_file(path.read_bytes(), path.name, encoding) if path.stat().st_size <= MOST_BYTES else None
    if not document or sum(len(line.text) for line in document.lines) > LONGEST_CHAPTER:
        too_long = _(
            "{path} is too long for one chapter, whose limit is {most:,} characters.", path=path, most=LONGEST_CHAPTER
        )
        raise InkgateError(too_long, next_command=importing)
    if (count := _count_chapters(document)) > 1:
        several = _(
            "{path} holds {count} chapters, which are for `import`. If they are the scenes of one chapter, put a "
            "heading such as “Chapter {chapter}” on its first line.",
            path=path,
            count=count,
            chapter=chapter,
        )
        raise InkgateError(several, next_command=importing)
    lines = document.lines
    heading = lines[0].text if lines and lines[0].level else ""
    body = lines[bool(heading) :]
    paragraphs = paragraphs_of(body, layout_of(body, plain=document.format == "txt"))
    if not any(char.isalnum() for paragraph in paragraphs for char in paragraph) or _is_only_a_heading(paragraphs):
        raise InkgateError(_("{path} has no text in it. Check the path.", path=path))
    blocks = Section("chapter", heading, paragraphs).blocks()
    prose = Prose.of(heading, blocks) if heading else Prose("\n\n".join(blocks))
    left_out = [_("Left out: {what}.", what=what) for what, hidden in document.hidden.items() if hidden]
    return with_heading(prose, chapter), [*document.warnings, *left_out]


def _count_chapters(document: Document) -> int:
    """Under one heading that says "chapter", whatever else is numbered is a scene."""
    labels = (label_of(line.text) for line in document.lines)
    numbers = {each.number for each in labels if each and each.family in CHAPTER_WORDS and each.trust == Trust.FIRM}
    found = sum(section.kind == "chapter" for section in split(document, keep_notices=True).sections)
    return 1 if len(numbers) == 1 else max(found, 1)


def _is_only_a_heading(paragraphs: list[str]) -> bool:
    return len(paragraphs) == 1 and bool((label := label_of(paragraphs[0])) and label.trust == Trust.FIRM)
