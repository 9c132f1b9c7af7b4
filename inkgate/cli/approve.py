"""The command that settles a chapter."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, Why, chapter_range, console
from inkgate.cli.console import Console
from inkgate.cli.display import show_briefly, show_delta, show_impacts, show_items
from inkgate.cli.sending import send
from inkgate.cli.usage import BadUsage
from inkgate.operations import choices
from inkgate.operations.canon import Effect, preview
from inkgate.operations.show import view
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from schemas.decision import Decision
from schemas.words import _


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
    out = console(context, as_json)
    if len(chapters) > 1 and (skip or edits or text_hash):
        raise BadUsage(_("--skip, --edit and --hash take one chapter, not a range"))

    def make(chapter: Chapter) -> Decision:
        approval = choices.approve(chapter, skip=skip or [], edits=edits or [], text_hash=text_hash, why=why)
        if (skip or edits or chapter.progress.reopened == "adopt") and not dry_run:
            _consequences(out, preview(chapter, approval))
        return approval

    if dry_run and len(chapters) > 1:
        _preview_range(out, chapters)
    elif dry_run:
        chapter = load_chapter(out.book(), chapters[0])
        _preview(out, chapter, make(chapter))
    else:
        send(out, chapters, make, detach=detach)


def _preview_range(out: Console, chapters: range) -> None:
    book = out.book()
    views = [view(load_chapter(book, number)) for number in chapters]
    for shown in views:
        show_briefly(out, shown)
    fields = ("chapter", "waiting_for", "delta", "needs_a_look")
    listed = [{name: getattr(shown, name) for name in fields} for shown in views]
    held = next((shown for shown in views if shown.state != "settled" and shown.waiting_for != "approval"), None)
    out.end(held.next if held else f"inkgate approve {chapters[0]}-{chapters[-1]}", chapters=listed)


def _preview(out: Console, chapter: Chapter, approval: Decision) -> None:
    effect = preview(chapter, approval)
    if out.as_json:
        out.json(effect)
        return
    out.say(_("Would write {text}, with these. Nothing has been changed.", text=effect.text))
    show_delta(out, effect.delta, effect.needs_a_look, whole=True)
    for name, old in effect.replaces.items():
        if not any(look.id == name and look.replaces for look in effect.needs_a_look):
            out.say(_("{name} replaces: {old}", name=name, old=old))
    _consequences(out, effect)
    show_impacts(out, effect.impact)
    out.next(effect.next)


def _consequences(out: Console, effect: Effect) -> None:
    skipped = {item.id: item for item in effect.skipped}
    for cause, names in effect.dangling.items():
        out.say(_("These depend on {cause}, and are left out with it:", cause=cause))
        show_items(out, {name: skipped[name] for name in names})
    for cause, names in effect.renamed.items():
        out.say(_("A name changes with {cause} in: {names}", cause=cause, names=names))
    if effect.unconfirmed:
        out.say(_("These stay out of canon, for `inkgate confirm`:"))
        show_items(out, {item.id: item for item in effect.unconfirmed})
    for warning in effect.rechecks.values():
        out.say(warning)
