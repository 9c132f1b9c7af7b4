"""The command that takes proposals into canon."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Why, console
from inkgate.cli.console import Console
from inkgate.cli.display import how_to_decide, show_items, show_looks
from inkgate.cli.usage import BadUsage
from inkgate.operations.proposals import Proposed, decide_proposals, preview_proposals, proposed
from inkgate.operations.status import book_status
from novel_store.chapters.work import name_of
from novel_store.extraction.consequences import Consequences
from novel_store.extraction.undoing import undo_latest
from novel_store.story.dependents import by_cause
from schemas.delta import Change
from schemas.vocabulary import term
from schemas.words import _

_FEW_CHAPTERS = 3
"""Of more chapters than this, only the gravest changes are listed, a line each."""
_MOST = 50
"""The items that are listed of what has been done."""


def confirm(
    context: typer.Context,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Such as 12.f3 or plan.p1; of an extraction, also 12, 1-50 or style."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unconfirmed proposal.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Drop them instead.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest confirmation or drop.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List them, with their quotes, and change nothing.")
    ] = False,
    why: Why = "",
    as_json: AsJson = False,
) -> None:
    """Take into canon what was extracted or planned, or a chapter's unquoted or skipped changes. Alone, list them."""
    out = console(context, as_json)
    book, names = out.book(), None if everything or not items else items
    if undo:
        if items or everything or drop or dry_run:
            raise BadUsage(_("--undo takes back the latest decision, so give it alone"))
        undone = undo_latest(book)
        out.say(_("Undone. These wait for you again: {names}", names=undone.names))
        out.end("inkgate confirm", undone=undone.names, dropped=undone.dropped)
        return
    if dry_run or not (items or everything):
        outcome = preview_proposals(book, names, drop=drop) if items or everything else None
        _list(out, proposed(book, names), outcome, names, whole=dry_run)
        return
    outcome = decide_proposals(book, names, why, drop=drop)
    chosen, status = outcome.decided, book_status(book)
    if as_json:
        done = {"dropped" if drop else "confirmed": chosen, "left": status.unconfirmed}
        out.json(done | _reach(outcome) | {"next": status.next})
        return
    count = len(chosen)
    out.say(_("Dropped: {count}", count=count) if drop else _("Confirmed: {count}", count=count))
    show_items(out, {ref: chosen[ref] for ref in chosen if ref not in outcome.along} if len(chosen) <= _MOST else {})
    _show_consequences(out, outcome, _MOST)
    if chosen:
        out.say(_("`inkgate confirm --undo` takes that back."))
    out.next("inkgate confirm" if outcome.held else status.next)


def _reach(outcome: Consequences | None) -> dict[str, object]:
    if not outcome:
        return {}
    return {"along": by_cause(outcome.along), "renamed": by_cause(outcome.renamed), "held": list(outcome.held)}


def _show_consequences(out: Console, outcome: Consequences, most: int | None) -> None:
    for cause, refs in by_cause(outcome.along).items():
        dropped = _("These depend on {cause}, and go with it ({count}):", cause=cause, count=len(refs))
        taken = _("These come in with {cause} ({count}):", cause=cause, count=len(refs))
        out.say(dropped if outcome.drop else taken)
        show_items(out, {ref: outcome.decided[ref].model_copy(update={"follows": None}) for ref in refs[:most]})
    for cause, refs in by_cause(outcome.renamed).items():
        out.say(_("These stop using a name that {cause} gives: {refs}", cause=cause, refs=refs))
    if count := len(outcome.held):
        out.say(_("These stay out of canon until you decide each ({count}):", count=count))
        show_items(out, dict(list(outcome.held.items())[:most]))
        _how_to_decide(out, outcome.held)


def _how_to_decide(out: Console, items: dict[str, Change]) -> None:
    if flagged := next((ref for ref, item in items.items() if item.flagged), None):
        out.say(how_to_decide(flagged))


def _list(
    out: Console, waiting: Proposed, outcome: Consequences | None, names: list[str] | None, *, whole: bool
) -> None:
    listed = " ".join([*(names or ["--all"]), *(["--drop"] if outcome and outcome.drop else [])])
    command = f"inkgate confirm {listed}"
    if not (names or waiting.summaries or waiting.style or (outcome and outcome.drop)):
        undecidable = [ref for ref, item in waiting.unconfirmed.items() if item.flagged or item.follows]
        if len(undecidable) == len(waiting.unconfirmed):
            command = f"inkgate confirm {undecidable[0]} --drop --dry-run" if undecidable else "inkgate status"
    if out.as_json:
        out.json(vars(waiting) | _reach(outcome) | {"next": command})
        return
    brief, folded = not whole and len(waiting.summaries) > _FEW_CHAPTERS, False
    looks = {look.id: look for look in waiting.needs_a_look if look.is_grave or not brief}
    ranks = {ref: rank for rank, ref in enumerate(looks)}
    left = dict(waiting.unconfirmed)
    if outcome:
        left = {ref: item for ref, item in outcome.decided.items() if ref not in outcome.along}
    by_chapter: dict[str, list[str]] = {}
    for ref in left:
        by_chapter.setdefault(ref.partition(".")[0], []).append(ref)
    for number, summary in waiting.summaries.items():
        own = {ref: left.pop(ref) for ref in by_chapter.get(str(number), [])}
        out.say(f"{out.text(name_of(number))} ({len(own)})", bold=True)
        out.say(f"    {number}.summary  {summary}")
        first = [looks[ref] for ref in sorted(own.keys() & looks.keys(), key=ranks.__getitem__)]
        show_looks(out, own, first, quotes=not brief)
        if rest := {ref: item for ref, item in own.items() if ref not in looks}:
            show_items(out, rest) if whole else out.say(_("    Other changes: {count}", count=len(rest)))
            folded = not whole
    show_items(out, left)
    if voice := waiting.style:
        out.say(_("style"), bold=True)
        for manner in voice.manners:
            out.say(_("    {aspect}: {value}", aspect=term("voice", manner.aspect), value=manner.value))
            out.say(f"        [{manner.evidence.ref}] «{manner.evidence.quote}»")
        for aspect, value in voice.unverified.items():
            out.say(_("    {aspect}: {value} (unverified)", aspect=term("voice", aspect), value=value))
        span = f"{voice.chapter_length.min_cjk}–{voice.chapter_length.max_cjk}"
        out.say(_("    Chapter length: {span}", span=span))
    _show_consequences(out, outcome, None) if outcome else _how_to_decide(out, waiting.unconfirmed)
    out.say(_("Unconfirmed: {count}", count=len(waiting.unconfirmed)))
    if folded:
        out.say(_("`inkgate confirm 1-5 --dry-run` lists the items of those chapters, with their quotes."))
    out.next(command)
