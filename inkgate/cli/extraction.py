"""Commands that read a book which is already written."""

from pathlib import Path
from typing import Annotated, Any

import typer

from inkgate.cli.arguments import AsJson, Detach, EstimateOnly, chapter_range, console
from inkgate.cli.console import Console
from inkgate.cli.display import how_to_decide
from inkgate.cli.estimates import tell_estimate
from inkgate.cli.following import drive, session
from inkgate.cli.usage import BadUsage
from inkgate.operations.audit import PAGE, AuditReport, audit_page, audit_report, audit_to_do, place_of
from inkgate.operations.cost import Estimate, estimate_reading
from inkgate.operations.driver import Driver
from inkgate.operations.models import require_models
from inkgate.operations.outputs import Output
from inkgate.operations.readings import agenda_of, assign, settled_range
from inkgate.operations.status import book_status
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.rewrites.adoption import edited_chapters
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.vocabulary import code_word
from schemas.words import _, ngettext
from schemas.workflow import READING
from workers.config import load_config
from workers.home import Home


def extract(
    context: typer.Context, dry_run: EstimateOnly = False, detach: Detach = False, as_json: AsJson = False
) -> None:
    """Propose story state and a style profile from imported chapters, for you to confirm."""
    out = console(context, as_json)
    _extract(out, out.book(), dry_run=dry_run, detach=detach)


def extract_after_import(out: Console, book: Book, imported: dict[str, Any], *, detach: bool) -> None:
    """The text is in already, so having no model yet is no failure."""
    try:
        require_models(book, Home.current())
    except InkgateError as error:
        out.say(_("Nothing is extracted yet. {error}", error=error.words))
        out.end("inkgate extract", **imported)
    else:
        _extract(out, book, detach=detach, also={name: value for name, value in imported.items() if name != "next"})


def _extract(
    out: Console, book: Book, *, detach: bool, dry_run: bool = False, also: dict[str, Any] | None = None
) -> None:
    assignment = Assignment(task="extract", last=settled_range(book)[-1])
    expected = _estimate(out, book, assignment)
    if dry_run:
        out.end("inkgate extract" if expected else "inkgate status", estimate=expected)
        return
    if not expected:
        out.say(_("Every chapter has been read already."))

    async def read(driver: Driver) -> None:
        if expected:
            await _read(driver, book, assignment, detach=detach)

    session(out, book, read, also={"estimate": expected, **(also or {})})


def audit(
    context: typer.Context,
    chapters: Annotated[
        range | None, typer.Argument(metavar="[N|A-B]", parser=chapter_range, help="By default, the whole book.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "--html", "-o", help="Where the page goes; by default, in reviews/.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Even chapters that are unchanged since their audit.")] = False,
    dry_run: EstimateOnly = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Find where settled chapters contradict earlier ones, and report each with both quotes."""
    out = console(context, as_json)
    book = out.book()
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BadUsage(_("the page's name must end in .html"))
    named = Output.of(book, "audit", output, may_be_in="reviews") if output else None
    if named:
        named.check()  # Before the audit is paid for.
    wanted = settled_range(book, chapters)
    _warn_of_edits(out, book)
    assignment = audit_to_do(book, wanted, again=again)
    expected = _estimate(out, book, assignment) if assignment else None
    if dry_run:
        out.end("inkgate audit", estimate=expected)
        return
    if assignment and expected:
        drive(out, book, lambda driver: _read(driver, book, assignment, detach=detach))
    report, status = audit_report(book, wanted), book_status(book)
    page = str(output or PAGE)
    _write_page(book, report, named)
    if not as_json:
        _print_report(out, report, page)
        out.say("\n  ".join([status.reading.detail, *status.reading.tasks]) if status.reading else "")
    command = status.reading.next if status.reading else status.next
    out.end(command, **vars(report), page=page, estimate=expected, reading=status.reading)
    if status.reading and status.reading.state == "failed":
        raise SystemExit(1)


async def _read(driver: Driver, book: Book, assignment: Assignment, *, detach: bool) -> None:
    await assign(driver, book, assignment)
    if not detach:
        await driver.follow(READING)


def _estimate(out: Console, book: Book, assignment: Assignment) -> Estimate | None:
    """None if there is nothing to read."""
    if not (agenda := agenda_of(book, assignment)).phase:
        return None
    expected = estimate_reading(book, load_config(Home.current()), agenda)
    tell_estimate(out, expected, _("with full context"))
    return expected


def _warn_of_edits(out: Console, book: Book) -> None:
    if edited := edited_chapters(book):
        out.say(
            ngettext(
                "Your edits to chapter {chapters} are not audited until `inkgate sync` has taken them in.",
                "Your edits to chapters {chapters} are not audited until `inkgate sync` has taken them in.",
                len(edited),
                chapters=edited,
            )
        )


def _write_page(book: Book, report: AuditReport, output: Output | None) -> None:
    if output:
        output.write(audit_page(book, report))
    else:
        Writer(book.root, "audit", [PAGE]).write(PAGE, audit_page(book, report))


def _print_report(out: Console, report: AuditReport, page: str) -> None:
    for finding in (*report.findings, *report.unverified):
        note = out.text(_(" (unverified)")) if finding in report.unverified else ""
        out.say(f"\n{finding.id} {out.text(code_word('severity', finding.severity))}{note}", bold=True)
        out.say(f"  {finding.issue}")
        here = out.text(place_of(finding.chapter, finding.paragraph)) if finding.paragraph else "?"
        out.say(f"    {here}: «{finding.quote}»")
        if against := finding.against:
            out.say(f"    {out.text(place_of(against.chapter, against.paragraph))}: «{against.quote}»")
        if finding.holds:
            out.say(f"  {out.text(how_to_decide(' '.join(finding.holds)))}")
        elif refs := " ".join(finding.confirmed):
            out.say(
                _(
                    "  You have confirmed this. If it is a slip, `inkgate confirm {refs} --drop` takes it back.",
                    refs=refs,
                )
            )
    out.say(f"\n{out.text(report.headline)} {page}")
    if count := len(report.echoes):
        out.say(_("The page also has {count} that disagree only with a sentence which is itself flagged.", count=count))
    if count := len(report.cleared):
        out.say(_("The page also has {count} that a rule raised and the auditor cleared.", count=count))
