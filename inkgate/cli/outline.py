"""The command that makes the author's outline the plan."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.operations.outlines import (
    OutlineReport,
    OutlineRequest,
    StretchView,
    command_after_outline,
    give_outline,
    heading_of,
    view_outline,
)
from manuscripts.manuscript import listed
from novel_store.book import paths
from schemas.words import NOTHING, _

_SHOWN_AT_EACH_END, _MOST_WARNINGS = 20, 20
_CHANGES = {"new": NOTHING, "changed": _(" (changed)"), "removed": _(" (removed)")}

_STATES = {
    "to come": NOTHING,
    "told earlier": _("  (the planner found it told already)"),
    "passed": _("  (its chapters were written without it)"),
}


def outline(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A text, Markdown or Word file.")] = None,
    start: Annotated[
        int | None,
        typer.Option("--from", metavar="N", min=1, max=100_000, help="The file's first chapter is the book's Nth."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop what other outline files have said.")] = False,
    as_story: Annotated[
        bool, typer.Option("--as-story", help="Its headings and lists are not chapters: the planner divides it.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as gbk, big5 or utf-16.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it, as the preview has it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make your outline the plan, in your words. With no FILE, show which chapter holds each of its points."""
    out = console(context, as_json)
    book = out.book()
    if not file:
        if not (stretches := view_outline(book)):
            out.say(_("This book has no outline of yours yet."))
        for stretch in [] if as_json else stretches:
            _show_progress(out, stretch)
        out.end(command_after_outline(book) if stretches else "inkgate outline FILE", stretches=stretches)
        return
    asked = OutlineRequest(file, start, replace, as_story, encoding)
    report = give_outline(book, asked, apply=yes)
    if not as_json:
        _show(out, report)
    if report.changes and not yes and out.interactive and typer.confirm(out.text(_("Go ahead?"))):
        report = give_outline(book, asked, apply=True)
    if report.changes and not report.done:
        out.say(_("Nothing was changed."))
        out.end(_approving_command(asked), **vars(report))
    else:
        out.say(_("Your outline is the plan.") if report.changes else _("The book has this outline already."))
        out.end(command_after_outline(book), **vars(report))


def _approving_command(asked: OutlineRequest) -> str:
    values = {"--from": asked.start, "--encoding": asked.encoding}
    switches = {"--replace": asked.replace, "--as-story": asked.as_story, "--yes": True}
    flags = [f"{flag} {quoted(str(value))}" for flag, value in values.items() if value]
    return " ".join(["inkgate outline", quoted(asked.path), *flags, *(flag for flag, on in switches.items() if on)])


def _show(out: Console, report: OutlineReport) -> None:
    changes = report.changes
    for place, change in enumerate(changes):
        if min(place, len(changes) - 1 - place) >= _SHOWN_AT_EACH_END:
            if place == _SHOWN_AT_EACH_END:
                out.say(_("… and {count:,} more, which --json lists", count=len(changes) - 2 * _SHOWN_AT_EACH_END))
            continue
        written = out.text(_(" (written: it stays as it is)")) if change.written else ""
        out.say(out.text(heading_of(change.stretch)).strip() + out.text(_CHANGES[change.change]) + written, bold=True)
        for mark, texts in (("-", change.removed), ("+", change.added)):
            for text in texts:
                out.say(f"  {mark} {text}")
    if changes:
        added, removed = (sum(len(getattr(each, name)) for each in changes) for name in ("added", "removed"))
        said = _(
            "Points added: {added:,}; removed: {removed:,}. Entries unchanged: {unchanged:,}.",
            added=added,
            removed=removed,
            unchanged=report.unchanged,
        )
        out.say(said, bold=True)
    if report.open_chapters:
        out.say(
            _(
                "Open, and to be planned and checked again with any draft kept: chapter {chapters}.",
                chapters=listed(report.open_chapters),
            )
        )
    if report.set_aside:
        out.say(
            _(
                "The plan that was made before goes to {folder}/: {files}.",
                folder=paths.EARLIER_PLANS,
                files=listed(report.set_aside),
            )
        )
    for warning in report.warnings[:_MOST_WARNINGS]:
        out.say(warning)
    if (more := len(report.warnings) - _MOST_WARNINGS) > 0:
        out.say(_("… and {count:,} more, which --json lists", count=more))


def _show_progress(out: Console, stretch: StretchView) -> None:
    summary = out.text(_(" (a summary, for the planner alone)")) if stretch.guides_only else ""
    out.say(out.text(heading_of(stretch)).strip() + summary, bold=True)
    for point in stretch.points:
        said = _("  (in chapter {number})", number=point.chapter) if point.chapter else _STATES[point.state]
        held = "" if stretch.guides_only else out.text(said)
        out.say(f"  {'✓' if point.chapter else '·'} {point.text}{held}")
