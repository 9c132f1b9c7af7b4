"""The command that takes proposals into canon."""

from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, Why, console
from inkgate.cli.console import Console
from schemas.words import Words

if TYPE_CHECKING:
    from inkgate.operations.proposals import Proposed

commands = typer.Typer()

_LISTED_WHOLE = 3
"""Of more chapters than this, only the summaries are listed."""


@commands.command()
def confirm(
    context: typer.Context,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Such as 12.f3 or plan.p1; of an extraction, also 12, 1-50 or style."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unconfirmed proposal.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Drop them instead.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List them, with their quotes, and change nothing.")
    ] = False,
    why: Why = "",
    as_json: AsJson = False,
) -> None:
    """Take into canon what was extracted or planned, or a chapter's unquoted or skipped changes. Alone, list them."""
    from inkgate.cli.display import show_items
    from inkgate.operations.proposals import decide_proposals, proposed
    from inkgate.operations.status import book_status

    out = console(context, as_json)
    book, names = out.book(), None if everything or not items else items
    if dry_run or not (items or everything):
        _list(out, proposed(book, names), names, whole=dry_run, drop=drop)
        return
    chosen, status = decide_proposals(book, names, why, drop=drop), book_status(book)
    left, command = len(status.unconfirmed), status.next
    if as_json:
        out.json({"dropped" if drop else "confirmed": chosen, "left": status.unconfirmed, "next": command})
    else:
        out.say(f"{out.text(Words('Dropped', '已放弃') if drop else Words('Confirmed', '已确认'))}: {len(chosen)}")
        show_items(out, chosen if len(chosen) <= 50 else {})
        if left and not names:
            out.say(
                Words(
                    f"{left} were left, with no quote or one that the audit flagged: see `inkgate confirm`.",
                    f"另有 {left} 条没有引文、或引文被审校标出，仍未确认，见 inkgate confirm。",
                )
            )
        out.next(command)


def _list(out: Console, waiting: "Proposed", names: list[str] | None, *, whole: bool, drop: bool) -> None:
    from inkgate.cli.display import show_items
    from novel_store.work import name_of

    listed = " ".join([*(names or ["--all"]), *(["--drop"] if drop and whole else [])])
    command = (
        f"inkgate confirm {listed}" if waiting.unconfirmed or waiting.summaries or waiting.style else "inkgate status"
    )
    if out.as_json:
        out.json(vars(waiting) | {"next": command})
        return
    whole, left = whole or len(waiting.summaries) <= _LISTED_WHOLE, dict(waiting.unconfirmed)
    by_chapter: dict[str, list[str]] = {}
    for ref in left:
        by_chapter.setdefault(ref.partition(".")[0], []).append(ref)
    for number, summary in waiting.summaries.items():
        own = {ref: left.pop(ref) for ref in by_chapter.get(str(number), [])}
        out.say(f"{out.text(name_of(number))} ({len(own)})", bold=True)
        out.say(f"    {number}.summary  {summary}")
        show_items(out, own if whole else {})
    show_items(out, left)
    if voice := waiting.style:
        out.say(Words("style", "文风（style）"), bold=True)
        for manner in voice.manners:
            out.say(f"    {manner.aspect}: {manner.value}\n        [{manner.evidence.ref}] «{manner.evidence.quote}»")
        for aspect, value in voice.unverified.items():
            out.say(Words(f"    {aspect}: {value} (unverified)", f"    {aspect}: {value}（未核实）"))
        span = f"{voice.chapter_length.min_cjk}–{voice.chapter_length.max_cjk}"
        out.say(Words(f"    Chapter length: {span}", f"    每章篇幅：{span}"))
    out.say(f"{out.text(Words('Unconfirmed', '未确认'))}: {len(waiting.unconfirmed)}")
    if not whole:
        out.say(
            Words(
                "`inkgate confirm 1-5 --dry-run` lists the items of those chapters, with their quotes.",
                "inkgate confirm 1-5 --dry-run 可列出这几章的各条内容及其引文。",
            )
        )
    out.next(command)
