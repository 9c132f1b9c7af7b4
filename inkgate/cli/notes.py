"""The command for the author's notes: setting notes from files and, with none, the notes that steer later work."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, EstimateOnly, Why, console
from inkgate.cli.console import Console
from inkgate.cli.status import print_status
from inkgate.cli.usage import BadUsage
from inkgate.operations import setting_notes
from inkgate.operations.cost import Estimate, estimate_notes, no_price
from inkgate.operations.notes import StandingNote, list_notes
from inkgate.operations.setting_notes import Change, FileReport, NotesReport
from inkgate.operations.status import book_status
from novel_store.book.folder import Book
from novel_store.decisions.open_work import open_reading
from novel_store.story.items import DOMAINS
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.notes import Block
from schemas.vocabulary import code_word
from schemas.words import Words, _, ngettext
from schemas.workflow import READING
from workers.config import load_config
from workers.home import Home

if TYPE_CHECKING:
    from inkgate.cli import following
    from inkgate.operations import models
    from inkgate.operations.driver import Driver
else:
    following = lazy_import("inkgate.cli.following")
    models = lazy_import("inkgate.operations.models")

_SHOWN, _MOST_SENTENCES = 400, 30
_HEADINGS = {
    "changed": _("Changed since you last gave them"),
    "removed": _("No longer in your notes, and to be removed"),
    "clash": _("Clashes, which are not applied unless you take them"),
    "unverified": _("Not found in your notes, and not applied unless you take them"),
    "skipped": _("Skipped before, and not applied unless you take them"),
}


def notes(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Setting notes: text, Markdown, Word or CSV.")
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="N,N-M", help="Leave these out, by their numbers.")] = None,
    take: Annotated[list[str] | None, typer.Option(metavar="N,N-M", help="Apply these too, such as a clash.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Take them in, as the preview has it.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Discard the setting notes that wait.")] = False,
    encoding: Annotated[str | None, typer.Option(help="Of a text file, if it is misread.")] = None,
    why: Why = "",
    dry_run: EstimateOnly = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Turn setting notes into cards, rules and ledger entries. With no file, list your notes that are waiting."""
    out, skipped, taken = console(context, as_json), _numbers(skip), _numbers(take)
    book = out.book()
    if drop and (files or yes):
        raise BadUsage(_("--drop goes with neither a file nor --yes"))
    if drop:
        setting_notes.discard(book)
    given, warnings = setting_notes.files_given(book, files, encoding) if files else (setting_notes.waiting(book), [])
    standing = [] if files else list_notes(book)
    _list(out, standing)
    if not given:
        if yes or skipped or taken:
            raise InkgateError(_("No setting notes are waiting."), next_command="inkgate notes FILE")
        out.say("" if standing else _("No note stands."))
        out.end("inkgate status", notes=standing)
        return
    for warning in warnings:
        out.say(warning)
    parts = setting_notes.parts_to_read(book, given)
    if parts and not files and not open_reading(book):
        out.say(_("Setting notes wait, and have not been read. Give the files again, or discard them."))
        out.end("inkgate notes --drop", notes=standing)
        return
    expected = estimate_notes(book, load_config(Home.current()), parts) if parts else None
    also = {"notes": standing, "warnings": [out.text(each) for each in warnings], "estimate": expected}
    if expected:
        _tell_estimate(out, expected, len(parts))
    if dry_run:
        out.end("inkgate notes FILE" if files else "inkgate notes", **also)
        return
    if parts:
        models.require_models(book, Home.current())
    setting_notes.hand_in(book, given)
    if parts and not _read(out, book, parts, also, detach=detach):
        return
    report = _offer(out, book, skipped, taken, why, yes=yes)
    flags = (f" --{name} {','.join(map(str, ids))}" for name, ids in (("skip", skipped), ("take", taken)) if ids)
    again = f"inkgate notes{''.join(flags)} --yes"
    out.end(book_status(book).next if report.done else again, **vars(report), **also)


def _numbers(typed: list[str] | None) -> list[int]:
    spans = [
        re.fullmatch(r"(\d{1,5})(?:[-–~](\d{1,5}))?", each)
        for each in re.findall(r"[^\s,，、]+", " ".join(typed or []))
    ]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise BadUsage(_("give numbers from the preview, such as 3,7-9"))
    return sorted({number for numbers in ranges for number in numbers})


def _list(out: Console, standing: list[StandingNote]) -> None:
    for note in [] if out.as_json else standing:
        out.say(f"{note.id}  {note.about}  {out.text(code_word('note', note.kind))}", bold=True)
        out.say(textwrap.indent(note.text[:_SHOWN] + "…" * (len(note.text) > _SHOWN), "    "))
    if standing:
        out.say(_("`inkgate withdraw ID` takes one back."))


def _tell_estimate(out: Console, expected: Estimate, parts: int) -> None:
    sums = [_("{tokens:,} tokens", tokens=expected.tokens)]
    sums += [_("cost {cost:,.2f}", cost=expected.cost)] if expected.cost is not None else []
    out.say(
        ngettext(
            "Estimate for {count} part to read: {sums}.",
            "Estimate for {count} parts to read: {sums}.",
            parts,
            sums=sums,
        )
    )
    if expected.unpriced:
        out.say(no_price(expected.unpriced))


def _read(out: Console, book: Book, parts: list[list[Block]], also: dict[str, object], *, detach: bool) -> bool:
    """Whether all of it has been read. If not, say where the reading stands."""

    async def read(driver: "Driver") -> None:
        await setting_notes.read(driver, book, parts)
        if not detach:
            await driver.follow(READING)

    following.drive(out, book, read)
    if not setting_notes.parts_to_read(book, setting_notes.waiting(book)):
        return True
    status = book_status(book)
    if out.as_json:
        out.json(vars(status) | also | {"done": False})
    else:
        out.say(_("Once they have been read, `inkgate notes` shows what they would change."))
        print_status(out, status)
    if status.reading and status.reading.state == "failed":
        raise SystemExit(1)
    return False


def _offer(out: Console, book: Book, skip: list[int], take: list[int], why: str, *, yes: bool) -> NotesReport:
    report = setting_notes.confirm(book, skip, take, why, apply=yes)
    if not out.as_json:
        _show(out, report)
    if not report.is_news and not any(change.standing == "new" for change in report.changes):
        out.say(_("The book has these notes already."))
        return report if yes or report.changes else setting_notes.confirm(book, [], [], apply=True)
    if not yes:
        out.say(_("`--skip 3,7` leaves some out, and `--take 5` applies one that is marked ✗."))
        if out.interactive and typer.confirm(out.text(_("Go ahead?"))):
            report = setting_notes.confirm(book, skip, take, why, apply=True)
    out.say(_("The notes are in the book.") if report.done else _("Nothing was changed."))
    return report


def _show(out: Console, report: NotesReport) -> None:
    for name, heading in DOMAINS.items():
        _show_changes(out, heading, [c for c in report.changes if (c.standing, c.domain) == ("new", name)], report)
    for standing, heading in _HEADINGS.items():
        _show_changes(out, heading, [change for change in report.changes if change.standing == standing], report)
    for file in report.files:
        _show_file(out, file)


def _show_changes(out: Console, heading: Words, changes: list[Change], report: NotesReport) -> None:
    if changes:
        out.say(heading, bold=True)
    for change in changes:
        out.say(f"{' ' if change.taken else '✗'}{change.id:>4}  {change.statement or change.quote}")
        name = f"{change.file.rpartition('/')[2]}:" if report.files[1:] else ""
        out.say(f"         [{name}{change.line or '?'}] «{change.quote}»")
        if change.was:
            out.say(_("         The book has: {was}", was=change.was))
        if (against := change.against) and against.quote != change.was:
            where = _(
                "against chapter {chapter}, paragraph {paragraph}", chapter=against.chapter, paragraph=against.paragraph
            )
            where = (
                where
                if against.paragraph
                else _("against your own canon")
                if against.ref
                else _("against another note")
            )
            out.say(f"         {out.text(where)}: «{against.quote}»")


def _show_file(out: Console, file: FileReport) -> None:
    said = _(
        "\n{path}. Sentences: {count:,}. With a card, a rule or an entry: {recorded:,}. Secret: {secret:,}. "
        "Kept as notes that look-up finds: {note:,}.",
        path=file.path,
        count=len(file.sentences),
        recorded=file.count("recorded"),
        secret=file.count("secret"),
        note=file.count("note"),
    )
    out.say(said, bold=True)
    if file.replaces:
        out.say(_("It takes the place of {path}.", path=file.replaces))
    if count := file.count("set_aside"):
        out.say(
            ngettext(
                "{count} more clashes with canon, and no role is shown it.",
                "{count} more clash with canon, and no role is shown them.",
                count,
            )
        )
    secrets = (each for each in file.sentences if each.fate == "secret" and each.text in (file.added or [each.text]))
    shown = [] if file.added == [] else [f"[{each.line}] {each.text}" for each in secrets]
    _show_sentences(out, _("Kept from the writer until a scene needs them:"), shown)
    changed = [*(f"+ {text}" for text in file.added or []), *(f"- {text}" for text in file.cut or [])]
    _show_sentences(out, _("Sentences added and cut:"), changed)


def _show_sentences(out: Console, heading: Words, sentences: Iterable[str]) -> None:
    if listed := list(sentences):
        out.say(heading)
        out.say("\n".join(f"  {text}" for text in listed[:_MOST_SENTENCES]))
    if listed[_MOST_SENTENCES:]:
        out.say(_("--json lists them all."))
