"""The command that brings a manuscript in."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, Why, console
from inkgate.cli.extraction import extract_after_import
from inkgate.cli.import_preview import ImportRequest, offer


def import_(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A text, Markdown, EPUB or DOCX file, or a folder.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only preview it. Needs no book.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Approve the text, as the preview has it.")] = False,
    no_extract: Annotated[bool, typer.Option("--no-extract", help="Take in the text alone; call no model.")] = False,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as gbk, big5 or utf-16.")] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="What the line of a chapter's heading begins with.")
    ] = None,
    keep_notices: Annotated[
        bool, typer.Option("--keep-notices", help="Leave adverts, page markers and authors' notes in the text.")
    ] = False,
    append: Annotated[
        bool, typer.Option("--append", help="Put it after the book's chapters, however numbered.")
    ] = False,
    as_chapters: Annotated[
        bool, typer.Option("--as-chapters", help="These are finished chapters, though they read like an outline.")
    ] = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Bring in a manuscript as settled chapters. Chapters that the book has already are left as they are."""
    out = console(context, as_json)
    book = out.book_if_any() if dry_run else out.book()
    asked = ImportRequest(path, encoding, pattern, keep_notices, append, why, no_extract, as_chapters)
    report = offer(out, book, asked, dry_run=dry_run, yes=yes)
    is_preview = report.next == asked.approving_command() or report.next.startswith("inkgate outline")
    if book and not (dry_run or no_extract or is_preview):
        extract_after_import(out, book, vars(report), detach=detach)
    else:
        out.json(report) if as_json else out.next(report.next)
