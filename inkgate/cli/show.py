"""Commands that show where the book, a plan or a chapter stands. They need no engine."""

import json
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Number, Subject, console, target_of
from inkgate.cli.display import show_chapter, show_impacts, show_plan
from inkgate.cli.status import show_status
from inkgate.cli.tallies import tally_in_words
from inkgate.operations import proofs
from inkgate.operations import show as showing
from inkgate.operations.impact import reach_of
from inkgate.operations.plans import view_plan
from inkgate.operations.proofs import offers
from inkgate.operations.threads import tally_to_report
from inkgate.operations.vote_warnings import too_few_guests
from novel_store.decisions.open_work import load_plan
from novel_store.settlement.open_chapters import load_chapter
from schemas.words import _, ngettext
from schemas.workflow import READING
from workers.home import Home

_CHANGES = {
    "proposed": _("If the new version is approved, it breaks:"),
    "edited": _("Your edit takes out sentences that these rely on:"),
    "settled": _("Still to fix or accept since it was rewritten:"),
    "removed": _("Still to fix or accept since a chapter was removed here:"),
    "none": _("Nothing has changed. A rewrite could break:"),
}


def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Say where the book stands, and what to do next."""
    show_status(console(context, as_json))


def _any_work(value: str) -> str:
    return value if value == READING else str(target_of(value))


def show(
    context: typer.Context,
    subject: Subject,
    whole: Annotated[
        bool, typer.Option("--all", help="List every state change, not only those that need a look.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a plan or its options; or a chapter's options, or its text, findings and state changes."""
    out, target = console(context, as_json), target_of(subject)
    view = showing.show(out.book(), target) if isinstance(target, int) else view_plan(load_plan(out.book(), target))
    offered = offers(out.book(), target)
    tally = tally_to_report(load_chapter(out.book(), target)) if isinstance(target, int) else None
    if as_json:
        out.json(vars(view) | {"votes": tally, "signals": {offer.name: offer.signal for offer in offered}})
        return
    show_chapter(out, view, whole=whole) if isinstance(view, showing.ChapterView) else show_plan(out, view)
    if tally and isinstance(target, int):
        out.say(tally_in_words(tally))
        if warning := too_few_guests(Home.current(), out.book(), target):
            out.say(warning)
    if proofs := ", ".join(f"{offer.name} {offer.signal['proof']}" for offer in offered):
        out.say(_("Proofs, to decide in Temporal's UI: {proofs}", proofs=proofs))
    out.next(view.next)


def prove(
    context: typer.Context,
    subject: Annotated[str, typer.Argument(metavar="T", parser=_any_work, help="A chapter, a plan, or `reading`.")],
    decision: Annotated[str, typer.Argument(metavar="DECISION", help='JSON, such as {"kind": "restore"}.')],
    as_json: AsJson = False,
) -> None:
    """Print the `decide` signal that carries a decision, to send from Temporal's UI or a program."""
    out = console(context, as_json)
    signal = proofs.prove(out.book(), READING if subject == READING else target_of(subject), decision)
    out.json(signal) if as_json else out.say(json.dumps(signal))


def impact(context: typer.Context, number: Number, as_json: AsJson = False) -> None:
    """List the later chapters that rely on what a settled chapter's new version changes."""
    out = console(context, as_json)
    reach = reach_of(out.book(), number)
    if as_json:
        out.json(reach)
        return
    if reach.findings:
        out.say(_CHANGES[reach.change])
    show_impacts(out, reach.findings, with_issue=reach.change != "none")
    count = len({finding.chapter for finding in reach.findings})
    out.say(ngettext("{count} later chapter.", "{count} later chapters.", count))
    out.next(reach.next)
