"""Commands that change the whole book at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from inkgate.cli.arguments import AsJson, Number, Why, console
from inkgate.cli.console import Console
from inkgate.cli.display import show_impacts
from inkgate.cli.printer import quoted
from inkgate.operations import bookwide
from inkgate.operations.bookwide import MoveReport, RenameReport, UndoReport
from manuscripts.manuscript import listed
from schemas.bookwide import Renaming
from schemas.words import _, ngettext

Report = TypeVar("Report", RenameReport, MoveReport, UndoReport)
Yes = Annotated[bool, typer.Option("--yes", help="Do it, as the preview has it.")]

_MOST_FORMS, _MOST_BREAKS = 40, 20
_LEFT_AS = {
    "name": _("another name"),
    "word": _("an ordinary word"),
    "part": _("only a part of the name"),
    "author": _("as you asked"),
}


def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The name as the book has it.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="What it becomes.")],
    also: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="Change it here too. May be repeated.")
    ] = None,
    but: Annotated[
        list[str] | None, typer.Option("--except", metavar="PHRASE", help="Leave it as it is here. May be repeated.")
    ] = None,
    merge: Annotated[bool, typer.Option("--merge", help="NEW is in the book already, and means the same.")] = False,
    yes: Yes = False,
    why: Why = "",
    as_json: AsJson = False,
) -> None:
    """Change a name in the text, cards, ledgers and plans, leaving out look-alikes. It needs no model."""
    out, asked = console(context, as_json), Renaming(old=old, new=new, also=also or [], but=but or [], merge=merge)
    report = _offer(out, partial(bookwide.rename, out.book(), asked, why), _show_rename, yes=yes)
    flags = [f"--also {quoted(each)}" for each in asked.also] + [f"--except {quoted(each)}" for each in asked.but]
    command = " ".join(["inkgate rename", quoted(old), quoted(new), *flags, *["--merge"] * merge])
    if not (report.places or report.pages):
        command += f" --also {quoted(report.left[0].form)}"
    _end(out, report, command, why, "inkgate status")


def insert(
    context: typer.Context,
    number: Number,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="Its text, if you have written it.")] = None,
    yes: Yes = False,
    why: Why = "",
    as_json: AsJson = False,
) -> None:
    """Put a new chapter in before chapter N. Later ones move, with their state, plans and due dates."""
    out = console(context, as_json)
    book = out.book()
    report = _offer(out, partial(bookwide.insert, book, number, file, why), _show_move, yes=yes)
    then = "inkgate sync" if file else f"inkgate work {number}" if number <= book.next_chapter() else "inkgate status"
    _end(out, report, f"inkgate insert {number} {quoted(file) if file else ''}".strip(), why, then)


def remove(context: typer.Context, number: Number, yes: Yes = False, why: Why = "", as_json: AsJson = False) -> None:
    """Set chapter N aside. Later ones move, with their state, plans and due dates."""
    out = console(context, as_json)
    report = _offer(out, partial(bookwide.remove, out.book(), number, why), _show_move, yes=yes)
    _end(
        out, report, f"inkgate remove {number}", why, f"inkgate impact {number}" if report.breaks else "inkgate status"
    )


def undo(context: typer.Context, yes: Yes = False, as_json: AsJson = False) -> None:
    """Take back the latest `rename`, `insert` or `remove`. What you have written since is kept."""
    out = console(context, as_json)
    report = _offer(out, partial(bookwide.undo, out.book()), _show_undo, yes=yes)
    _end(out, report, "inkgate undo", "", "inkgate status")


def _offer(out: Console, act: Callable[..., Report], show: Callable[[Console, Report], None], *, yes: bool) -> Report:
    report = act(apply=yes)
    if not out.as_json:
        show(out, report)
    return act(apply=True) if not yes and out.interactive and typer.confirm(out.text(_("Go ahead?"))) else report


def _end(out: Console, report: RenameReport | MoveReport | UndoReport, command: str, why: str, then: str) -> None:
    if not report.done:
        out.say(_("Nothing was changed."))
        then = f"{command}{f' --why {quoted(why)}' if why else ''} --yes"
    else:
        out.say(_("Undone.") if isinstance(report, UndoReport) else _("Done. `inkgate undo` takes it back."))
    out.end(then, **vars(report))


def _show_rename(out: Console, report: RenameReport) -> None:
    places = ngettext("{count:,} place", "{count:,} places", report.places)
    files = ngettext("{count:,} file", "{count:,} files", len(report.files))
    said = _("{old} becomes {new}: {places} in {files}.", old=report.old, new=report.new, places=places, files=files)
    out.say(said, bold=True)
    forms = [f"{form.form} ×{form.count}" for form in report.changed]
    if forms:
        out.say("  " + listed(forms, _MOST_FORMS))
    if report.pages:
        pages = listed([f"{old} → {new}" for old, new in report.pages.items()], _MOST_FORMS)
        out.say(_("Cards and ledger entries: {pages}", pages=pages))
    if report.left:
        out.say(_("Left as they are:"), bold=True)
    for form in report.left[:_MOST_FORMS]:
        assert form.left
        out.say(f"  {form.form} ×{form.count}  ({out.text(_LEFT_AS[form.left])})  {form.path}: «{form.example}»")
    if max(len(report.left), len(forms)) > _MOST_FORMS:
        out.say(_("--json lists them all."))
    if report.other_names:
        out.say(_("Its other names stay, unless you rename each: {names}.", names=report.other_names))
    if report.by_hand:
        out.say(
            _("Word and CSV files are not rewritten. Change the name in these: {files}", files=listed(report.by_hand))
        )
    if not report.done:
        out.say(_("`--also PHRASE` changes one that is left, and `--except PHRASE` leaves one that would change."))


def _show_move(out: Console, report: MoveReport) -> None:
    number, title = report.chapter, f" «{report.title}»" if report.title else ""
    if report.kind == "insert":
        out.say(_("A chapter{title} goes in as chapter {number}.", number=number, title=title), bold=True)
    else:
        said = _(
            "Chapter {number}{title} is set aside, in {folder}/.", number=number, title=title, folder=report.set_aside
        )
        out.say(said, bold=True)
    out.say(
        ngettext(
            "{count:,} chapter gets a new number, and the plan follows.",
            "{count:,} chapters get new numbers, and the plan follows.",
            report.moved,
        )
    )
    for warning in report.warnings:
        out.say(_("Warning: {warning}", warning=warning))
    if report.due:
        dates = listed([f"{name} {old} → {new}" for name, (old, new) in report.due.items()])
        out.say(_("Due dates: {dates}", dates=dates))
    if report.cards_kept:
        out.say(_("First seen in it and named later, so their cards stay: {names}.", names=report.cards_kept))
    if report.notes_naming_chapters:
        files = listed(report.notes_naming_chapters)
        out.say(_("Chapter numbers in your own words stay as they are. Check these: {files}", files=files))
    if report.breaks:
        out.say(_("It breaks these, by their numbers before the move:"), bold=True)
        show_impacts(out, report.breaks[:_MOST_BREAKS])
    if (more := len(report.breaks) - _MOST_BREAKS) > 0:
        out.say(_("And {more:,} more, which `impact` lists.", more=more))


def _show_undo(out: Console, report: UndoReport) -> None:
    what = report.change.what
    words = f"{quoted(what.old)} {quoted(what.new)}" if isinstance(what, Renaming) else what.chapter
    command = f"{what.kind} {words}"
    out.say(_("To undo: `{command}`, of {at}.", command=command, at=report.change.at), bold=True)
    if report.exact:
        out.say(_("Nothing has changed since, so every file goes back to what it was."))
        return
    out.say(_("The book has changed since. That work is kept, and the opposite change is made:"))
    if isinstance(report.opposite, RenameReport):
        _show_rename(out, replace(report.opposite, done=True))
    elif report.opposite:
        _show_move(out, report.opposite)
