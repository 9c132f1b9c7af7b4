"""The command that takes a reference novel apart."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, EstimateOnly, chapter_range, console
from inkgate.cli.console import Console
from inkgate.cli.estimates import tell_estimate
from inkgate.cli.following import drive
from inkgate.cli.printer import quoted
from inkgate.cli.usage import BadUsage
from inkgate.operations import studies
from inkgate.operations.cost import estimate_study
from inkgate.operations.driver import Driver
from inkgate.operations.models import require_models
from inkgate.operations.outputs import Output
from inkgate.operations.status import book_status
from inkgate.operations.study_report import headline, limits_of, spans_of, write_report
from manuscripts.readers.path import read_manuscript
from novel_store.book.folder import Book, is_book
from novel_store.book.paths import PATTERNS
from novel_store.study.analysis import analyse
from novel_store.study.guidance import in_words
from novel_store.study.records import latest_study
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.study import Study, Studying
from schemas.words import _
from schemas.workflow import READING
from workers.config import load_config
from workers.home import Home


def study(
    context: typer.Context,
    path: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Whatever `import` reads. By default, the latest study.")
    ] = None,
    first: Annotated[int | None, typer.Option(metavar="N", min=1, help="Read only the first N chapters.")] = None,
    chapters: Annotated[
        range | None, typer.Option(metavar="A-B", parser=chapter_range, help="Read only these chapters.")
    ] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", min=1, help="Read N chapters, spread evenly.")] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Give the planner its patterns. Calls no model.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Take the adopted patterns away.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead, as the estimate or the preview has it.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The report; by default, in studies/.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as gbk, big5 or utf-16.")] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="What the line of a chapter's heading begins with.")
    ] = None,
    dry_run: EstimateOnly = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Take a reference novel apart: its hooks, pay-offs, pace, arcs and threads, in a report with plots."""
    out = console(context, as_json)
    if sum(map(bool, (first, chapters, sample, adopt, drop))) > 1:
        raise BadUsage(_("give only one of --first, --chapters, --sample, --adopt and --drop"))
    if (first or chapters or sample) and not path:
        raise BadUsage(_("name the file to read"))
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BadUsage(_("the page's name must end in .html"))
    book = out.book()
    if named := Output.of(book, "study", output) if output else None:
        named.check()  # Before the study is paid for.
    span = chapters and f"{chapters[0]}-{chapters[-1]}"
    flags = {"--first": first, "--chapters": span, "--sample": sample, "--encoding": encoding, "--pattern": pattern}
    given = (f"{flag} {quoted(str(value))}" for flag, value in (flags | {"-o": output}).items() if value)
    again = " ".join(["inkgate study", *([quoted(path)] if path else []), *given])

    def agrees() -> bool:
        return not dry_run and (yes or (out.interactive and typer.confirm(out.text(_("Go ahead?")))))

    if drop:
        _change_guidance(out, book, None, agrees, "inkgate study --drop --yes")
        return
    manuscript = path and read_manuscript(path, encoding=encoding, pattern=pattern, passes_over=is_book)
    reference = studies.reference_of(manuscript) if manuscript else None
    if not (chosen := reference.study if reference else latest_study(book)):
        raise InkgateError(_("No novel has been studied yet."), next_command="inkgate study FILE --first 10")
    if adopt:
        _change_guidance(out, book, studies.proposed_guidance(book, chosen), agrees, f"{again} --adopt --yes")
        return
    also: Json = {"name": chosen.name, "chapters": len(chosen.chapters), "estimate": None}
    if manuscript and reference:
        also["warnings"] = [out.text(warning) for warning in manuscript.warnings]
        left = studies.left_to_study(book, chosen, range(1, first + 1) if first else chapters, sample)
        if left.unlinked or left.unread:
            also |= _estimate(out, book, chosen, left, also["warnings"], is_whole=not (first or chapters or sample))
            if not agrees():
                out.end(f"{again} --yes", **also, done=False)
                return
            require_models(book, Home.current())
        studies.hand_in(book, reference, left.unread)
        if left.unlinked or left.unread:
            drive(out, book, lambda driver: _read(driver, book, left, detach=detach))
    _report(out, book, chosen, named, also)


def _estimate(out: Console, book: Book, chosen: Study, left: Studying, warnings: list[str], *, is_whole: bool) -> Json:
    for warning in warnings:
        out.say(_("Warning: {warning}", warning=warning))
    calls = len(left.unread) + len(left.unlinked)
    out.say(
        _(
            "{name}: chapters in all, {total:,}; to read now, {unread}. Calls to a model: {calls:,}.",
            name=chosen.name,
            total=len(chosen.chapters),
            unread=spans_of(left.unread),
            calls=calls,
        )
    )
    expected = estimate_study(book, load_config(Home.current()), chosen, left)
    tell_estimate(out, expected, _("if no reply is asked for twice"))
    if is_whole:
        out.say(_("`--first 10`, `--chapters 20-40` or `--sample 10` reads less, and can be widened later."))
    return {"estimate": vars(expected) | {"calls": calls}, "to_read": left.unread}


async def _read(driver: Driver, book: Book, left: Studying, *, detach: bool) -> None:
    await studies.start(driver, book, left)
    if not detach:
        await driver.follow(READING)


def _report(out: Console, book: Book, chosen: Study, output: Output | None, also: Json) -> None:
    going, status, found = studies.under_way(book), book_status(book), analyse(book, chosen)
    reading = status.reading if going else None
    page, limits = write_report(book, chosen, found, output) if found.read else None, limits_of(chosen, found)
    if page:
        out.say(headline(chosen, found), bold=True)
        for line in in_words(found.patterns):
            out.say(f"- {out.text(line)}")
        for line in limits:
            out.say(line)
        out.say(_("The report is in {path}.", path=page))
    if reading:
        out.say("\n  ".join([reading.detail, *reading.tasks]))
        out.say(_("Once it has ended, `inkgate study` writes the report."))
    elif missed := [number for number in also.get("to_read", []) if number not in found.read]:
        out.say(_("The model could not read chapter {spans}. The same command tries again.", spans=spans_of(missed)))
    can_adopt = found.patterns.chapters >= studies.FEWEST_TO_ADOPT and not studies.adopted_guidance(book)
    command = reading.next if reading else "inkgate study --adopt" if can_adopt else status.next
    told = {"limits": [out.text(line) for line in limits], "page": page, "reading": reading, "done": not reading}
    out.end(command, **also, **vars(found), **told)
    if reading and reading.state == "failed":
        raise SystemExit(1)


def _change_guidance(out: Console, book: Book, text: str | None, agrees: Callable[[], bool], command: str) -> None:
    old, done = studies.adopted_guidance(book), True
    if old == text:
        out.say(_("The planner has these patterns already.") if text else _("No patterns have been adopted."))
    else:
        if old is not None:
            out.say(_("This would be taken out of {path}:\n\n{text}", path=PATTERNS, text=old))
        if text:
            out.say(_("The planner, and no other role, would be given this:\n\n{text}", text=text))
        if done := agrees():
            studies.set_guidance(book, text)
        kept = _("It is in {path}, which you may edit. `inkgate study --drop` takes it away.", path=PATTERNS)
        out.say(_("Nothing was changed.") if not done else kept if text else _("The planner no longer has them."))
    out.end(book_status(book).next if done else command, guidance=text, replaces=old, path=PATTERNS, done=done)
