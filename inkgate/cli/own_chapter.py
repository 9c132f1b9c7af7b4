"""The command for a chapter that the author wrote."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, console
from inkgate.cli.printer import quoted
from inkgate.cli.sending import send
from inkgate.operations.own_chapter import handing_in, preview
from manuscripts.prose import UNITS
from novel_store.book.limits import resolve_limits
from schemas.words import _
from schemas.workflow import LAST_CHAPTER


def check(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One chapter, as text, Markdown or Word.")],
    chapter: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=LAST_CHAPTER, help="An open chapter that it is to replace.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gbk or big5; by default, it is detected.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead, even if an open chapter is set aside.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the preview, and start nothing.")] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Check a chapter that you wrote against the book, as its next one. Nothing is rewritten unless you ask."""
    out = console(context, as_json)
    book = out.book()
    own = preview(book, file, chapter, encoding)
    title, count, unit = own.prose.title, len(own.prose.paragraphs), UNITS[resolve_limits(book, None).rule]
    out.say(_("{file} as chapter {number}: {title}", file=file.name, number=own.number, title=title or "-"), bold=True)
    out.say(_("Paragraphs: {count}. Length: {size:,} {unit}.", count=count, size=own.length, unit=unit))
    for words in (*own.notes, *own.doubts):
        out.say(words)
    agreed = yes or not own.doubts
    if not dry_run and (agreed or (out.interactive and typer.confirm(out.text(_("Go ahead?"))))):
        send(out, own.number, lambda now: handing_in(now, own), detach=detach)
        return
    out.say(_("Nothing was changed."))
    flags = f"--chapter {own.number}{f' --encoding {encoding}' if encoding else ''} --yes"
    notes = [out.text(words) for words in (*own.notes, *own.doubts)]
    out.end(
        f"inkgate check {quoted(str(file))} {flags}", chapter=own.number, title=title, length=own.length, notes=notes
    )
