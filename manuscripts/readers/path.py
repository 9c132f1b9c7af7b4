"""From a path to a manuscript. Nothing here needs a book, or writes anything."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from manuscripts.lines import Document
from manuscripts.manuscript import Manuscript, language_in
from manuscripts.readers.archives import MOST_BYTES
from manuscripts.readers.file import read_file
from manuscripts.readers.folder import files_in, joined
from manuscripts.splitting.splitter import split
from schemas.errors import InkgateError
from schemas.words import _


def read_manuscript(
    path: Path,
    *,
    encoding: str | None = None,
    pattern: str | None = None,
    keep_notices: bool = False,
    passes_over: Callable[[Path], bool] = lambda __: False,
) -> Manuscript:
    """`passes_over` names the folders inside a folder that are no part of it."""
    headings = _compiled(pattern) if pattern else None
    files, passed_over = _files(path, passes_over)
    digest, parts = hashlib.sha256(), dict[Path, Document]()
    for file in files:
        digest.update(raw := file.read_bytes())
        parts[file] = read_file(raw, file.name, encoding)
        del raw
    document = joined(path, parts, passed_over) if path.is_dir() else parts[path]
    result = split(document, headings, keep_notices=keep_notices)
    if not any(section.kind == "chapter" for section in result.sections):
        raise _no_chapters(path, pattern, empty=not document.lines)
    return Manuscript(
        path=path,
        files=files,
        sha256=digest.hexdigest(),
        format=document.format,
        encoding=document.encoding,
        language=language_in(result.sections),
        sections=result.sections,
        asides=document.asides + result.asides,
        warnings=document.warnings + result.warnings,
    )


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InkgateError(
            _("--pattern is not a valid regular expression: {error}. Mend it and try again.", error=error)
        ) from None


def _files(path: Path, passes_over: Callable[[Path], bool]) -> tuple[list[Path], list[Path]]:
    files, passed_over = files_in(path, passes_over) if path.is_dir() else ([path] if path.is_file() else [], [])
    if not files and path.is_dir():
        raise InkgateError(
            _(
                "{path} holds no .txt, .md or .docx files. Name the manuscript, or the folder of its chapters.",
                path=path,
            )
        )
    if not files:
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    if (size := sum(file.stat().st_size for file in files)) > MOST_BYTES:
        raise InkgateError(
            _(
                "{path} is {size:,.1f} MB, over the limit of {most_bytes} MB. Import it in parts.",
                path=path,
                size=size / 2**20,
                most_bytes=MOST_BYTES >> 20,
            )
        )
    return files, passed_over


def _no_chapters(path: Path, pattern: str | None, *, empty: bool) -> InkgateError:
    if empty:
        return InkgateError(_("{path} has no text in it. Check the path.", path=path))
    if pattern:
        return InkgateError(
            _(
                "No heading in {path}, with text below it, begins with {pattern}. Mend --pattern, or leave it out.",
                path=path,
                pattern=pattern,
            )
        )
    return InkgateError(
        _(
            "No chapter headings were found in {path}. Put a line such as “Chapter 1” above each chapter, or "
            "say how its headings begin, as in --pattern 'Day \\d+'.",
            path=path,
        )
    )
