"""Commands for the author's decisions."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from inkgate.cli.arguments import AsJson, Detach, Number, Subject, Why, chapter_range, console, target_of
from inkgate.cli.console import Console
from inkgate.operations import choices
from novel_store.chapter import Chapter
from novel_store.opening import load_chapter, load_plan, load_work
from schemas.decision import Decision, Resolution
from schemas.errors import InkgateError
from schemas.words import Words
from schemas.workflow import Target

commands = typer.Typer()


def send(out: Console, targets: Target | range, make: Callable[[Any], Decision], *, detach: bool) -> None:
    from inkgate.cli.following import run

    book = out.book()
    listed = list(targets) if isinstance(targets, range) else [targets]
    run(out, book, listed, lambda driver, target: driver.decide(target, make(load_work(book, target))), detach=detach)


@commands.command()
def show(context: typer.Context, subject: Subject, as_json: AsJson = False) -> None:
    """Show a plan or its options; or a chapter's options, or its text, findings and state changes."""
    from inkgate.cli.display import show_chapter, show_plan
    from inkgate.operations import show as showing
    from inkgate.operations.plans import view_plan

    out, target = console(context, as_json), target_of(subject)
    view = showing.show(out.book(), target) if isinstance(target, int) else view_plan(load_plan(out.book(), target))
    if as_json:
        out.json(view)
        return
    show_chapter(out, view) if isinstance(view, showing.ChapterView) else show_plan(out, view)
    out.next(view.next)


@commands.command()
def select(
    context: typer.Context,
    subject: Subject,
    option: Annotated[str, typer.Argument(metavar="OPTION", help="Its letter, or its place in the list.")],
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Choose one of the options for a chapter or a plan."""
    from inkgate.operations.plans import choose

    out, target = console(context, as_json), target_of(subject)
    if isinstance(target, int):
        send(out, target, lambda chapter: choices.select(chapter, option, why), detach=detach)
    else:
        send(out, target, lambda plan: choose(plan, option, why, [], None, edit=False), detach=detach)


@commands.command()
def merge(
    context: typer.Context,
    subject: Subject,
    options: Annotated[list[str] | None, typer.Argument(help="The options to merge; by default, all.")] = None,
    why: Annotated[str, typer.Option(help="What to take from each.", show_default=False)] = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Have the planner merge options into a new one, which you can then select."""
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.merge(chapter, options or [], why),
        detach=detach,
    )


@commands.command()
def edit(
    context: typer.Context,
    subject: Subject,
    option: Annotated[str | None, typer.Argument(metavar="[OPTION]", help="By default, the recommended one.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Change the contract. `|` separates entries."),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Your own plan, contract (.json) or, later on, text.")] = None,
    why: Annotated[
        str, typer.Option(help="Your reason. Alone, it is a note for the planner.", show_default=False)
    ] = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Change an option and choose it; or, later on, change the contract or the text and check it again."""
    from inkgate.cli.following import run
    from inkgate.operations.edits import edit_chapter
    from inkgate.operations.plans import choose

    out, number = console(context, as_json), target_of(subject)
    book = out.book()
    if isinstance(number, str):
        send(out, number, lambda plan: choose(plan, option, why, settings or [], file, edit=True), detach=detach)
        return
    chapter = load_chapter(book, number)
    offered = None if chapter.progress.selection else chapter.progress.options
    if out.interactive and not (settings or file or why or chapter.stale):
        letter = choices.letters(chapter, [option or offered.recommended])[0] if offered else None
        path = chapter.paths.option(letter) if letter else chapter.text_path
        if path and book.holds(path):
            out.open_editor(book.root / path)
    if offered:
        send(out, number, lambda now: choices.edit_option(now, option, settings or [], file, why), detach=detach)
        return
    edit_chapter(book, number, settings or [], file)
    if not load_chapter(book, number).stale and not (settings or file):
        path = chapter.text_path or chapter.paths.contract
        raise InkgateError(
            f"Nothing has changed. Edit {path} in your own editor, or give --file or --set. To have the editor act on "
            "a note, use `revision`.",
            f"没有任何改动。请用自己的编辑器修改 {path}，或给出 --file、--set。想让编辑按意见修改，请用 revision。",
        )
    run(out, book, [number], lambda driver, edited: driver.go_on(edited), detach=detach)


@commands.command()
def reject(
    context: typer.Context, subject: Subject, why: Why = "", detach: Detach = False, as_json: AsJson = False
) -> None:
    """Turn down the options and get new ones, or set the whole chapter aside. The planner is told why."""
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.decision(chapter, "reject", why),
        detach=detach,
    )


@commands.command()
def defer(context: typer.Context, subject: Subject, why: Why = "", as_json: AsJson = False) -> None:
    """Put a decision off. The chapter waits, and spends nothing."""
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.decision(chapter, "defer", why),
        detach=False,
    )


@commands.command()
def resolve(
    context: typer.Context,
    number: Number,
    finding: Annotated[str, typer.Argument(metavar="FINDING", help="Its id, such as F3 or I1.")],
    fix: Annotated[bool, typer.Option("--fix", help="Have the editor repair it.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="It is true, and the text stands anyway.")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="It is wrong.")] = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Decide a finding, a split, or what a rewrite has broken."""
    flags: dict[Resolution, bool] = {"fix": fix, "accept": accept, "dismiss": dismiss}
    chosen = [name for name, given in flags.items() if given]
    if len(chosen) != 1:
        raise typer.BadParameter("give one of --fix, --accept and --dismiss")

    if finding.upper().startswith("I"):
        from inkgate.cli.past import resolve_impact

        resolve_impact(console(context, as_json), number, finding.upper(), chosen[0], why, detach=detach)
        return

    def make(chapter: Chapter) -> Decision:
        return choices.decision(chapter, "resolve", why, finding=finding, resolution=chosen[0])

    send(console(context, as_json), number, make, detach=detach)


@commands.command()
def approve(
    context: typer.Context,
    chapters: Annotated[range, typer.Argument(metavar="N|A-B", parser=chapter_range, help="A chapter, or a range.")],
    skip: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="Leave out a state change.")] = None,
    edits: Annotated[
        list[str] | None, typer.Option("--edit", metavar="ITEM.FIELD=VALUE", help="Change a state change.")
    ] = None,
    text_hash: Annotated[str | None, typer.Option("--hash", help="Refuse unless the text has this SHA-256.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be settled, and change nothing.")] = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Approve a chapter's text and state changes, and settle it."""
    from inkgate.operations.canon import preview

    out = console(context, as_json)
    if len(chapters) > 1 and (skip or edits or text_hash or dry_run):
        raise typer.BadParameter("--skip, --edit, --hash and --dry-run take one chapter, not a range")

    def make(chapter: Chapter) -> Decision:
        approval = choices.approve(chapter, skip=skip or [], edits=edits or [], text_hash=text_hash, why=why)
        if (skip or edits) and not dry_run:
            for warning in preview(chapter, approval).rechecks.values():
                out.say(warning)
        return approval

    if dry_run:
        chapter = load_chapter(out.book(), chapters[0])
        _preview(out, chapter, make(chapter))
    else:
        send(out, chapters, make, detach=detach)


def _preview(out: Console, chapter: Chapter, approval: Decision) -> None:
    from inkgate.cli.display import show_delta, show_impacts
    from inkgate.operations.canon import preview

    effect = preview(chapter, approval)
    if out.as_json:
        out.json(effect)
        return
    out.say(
        Words(
            f"Would write {effect.text}, with these. Nothing has been changed.",
            f"将写入 {effect.text} 及下列内容。现在没有做任何改动。",
        )
    )
    show_delta(out, effect.delta)
    for name, old in effect.replaces.items():
        out.say(Words(f"{name} replaces: {old}", f"{name} 将取代：{old}"))
    for skipped, left in effect.dangling.items():
        names = ", ".join(left)
        out.say(
            Words(
                f"Skipping {skipped} leaves these referring to nothing: {names}",
                f"跳过 {skipped} 后，这些条目将失去所指：{names}",
            )
        )
    if names := ", ".join(item.id for item in effect.unconfirmed):
        out.say(
            Words(
                f"These have no quote, and would stay unconfirmed: {names}", f"这些条目没有引文，将保持未确认：{names}"
            )
        )
    for warning in effect.rechecks.values():
        out.say(warning)
    show_impacts(out, effect.impact)
    out.next(effect.next)


@commands.command()
def confirm(
    context: typer.Context,
    items: Annotated[list[str] | None, typer.Argument(metavar="[ITEM]...", help="Such as 12.f3 or plan.p1.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unconfirmed proposal.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Drop them instead.")] = False,
    why: Why = "",
    as_json: AsJson = False,
) -> None:
    """Take into canon what the plan proposes, or a chapter's unquoted or skipped changes. Alone, list them."""
    from inkgate.cli.display import show_items
    from novel_store.story import authors
    from novel_store.story.index import story
    from novel_store.story.items import unconfirmed

    out = console(context, as_json)
    book = out.book()
    if items or everything:
        chosen = authors.confirm(book, None if everything else items, choices.author(), why, drop=drop)
        name, title = ("dropped", Words("Dropped", "已放弃")) if drop else ("confirmed", Words("Confirmed", "已确认"))
    else:
        with story(book) as state:
            chosen, name, title = unconfirmed(book, state), "unconfirmed", Words("Unconfirmed", "未确认")
    command = "inkgate confirm --all" if name == "unconfirmed" and chosen else "inkgate status"
    if as_json:
        out.json({name: chosen, "next": command})
    else:
        out.say(f"{out.text(title)}: {len(chosen)}")
        show_items(out, chosen)
        out.next(command)
