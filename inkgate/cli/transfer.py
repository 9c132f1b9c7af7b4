"""Commands for bringing a manuscript in, and taking the book out."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from inkgate.cli.arguments import AsJson, Detach, Why, chapter_range, console
from manuscripts.prose import UNITS
from schemas.words import Words

commands = typer.Typer()

Format = Literal["txt", "md", "epub", "docx"]


@commands.command("import")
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
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Bring in a manuscript as settled chapters. Chapters that the book has already are left as they are."""
    from inkgate.cli.extraction import extract_after_import
    from inkgate.cli.import_preview import ImportRequest, offer

    out = console(context, as_json)
    book = out.book_if_any() if dry_run else out.book()
    asked = ImportRequest(path, encoding, pattern, keep_notices, append, why, no_extract)
    report = offer(out, book, asked, dry_run=dry_run, yes=yes)
    if book and not (dry_run or no_extract) and report.next != asked.approving_command():
        extract_after_import(out, book, vars(report), detach=detach)
    else:
        out.json(report) if as_json else out.next(report.next)


@commands.command()
def export(
    context: typer.Context,
    format: Annotated[Format | None, typer.Option(help="By default, what FILE ends with, or else txt.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, a file in the book's exports/.")
    ] = None,
    volume: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this volume.")] = None,
    chapters: Annotated[
        range | None, typer.Option(metavar="A-B", parser=chapter_range, help="Only these chapters.")
    ] = None,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Add what is not settled: open chapters, and edits not yet taken in.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the settled chapters, with their extras and volumes, as txt, Markdown, EPUB or DOCX."""
    from inkgate.operations.exports import export_book

    if volume and chapters:
        raise typer.BadParameter("give --volume or --chapters, not both")
    out = console(context, as_json)
    report = export_book(out.book(), format, output, volume=volume, chapters=chapters, drafts=drafts)
    if as_json:
        out.json(report)
        return
    for warning in report.warnings:
        out.say(Words(f"Warning: {warning}", f"注意：{warning}"))
    count, unit = len(report.chapters), UNITS[report.length_rule]
    out.say(
        Words(
            f"Wrote {count} chapter(s) and {report.extras} extra(s), {report.length:,} {unit.en}, to {report.path}.",
            f"已导出 {count} 章、序跋番外 {report.extras} 篇，共 {report.length:,} {unit.zh}：{report.path}",
        )
    )
    out.next(report.next)
