"""Printing where a book stands."""

from inkgate.cli.console import Console
from inkgate.operations.status import Status, book_status
from novel_store.chapters.work import name_of
from schemas.stages import STAGE_TITLES
from schemas.words import _, ngettext

_NOTICES = 5


def show_status(out: Console) -> None:
    print_status(out, book_status(out.book()))


def print_status(out: Console, status: Status) -> None:
    if out.as_json:
        out.json(status)
        return
    out.say(
        ngettext(
            "{title}: {count} chapter settled.",
            "{title}: {count} chapters settled.",
            status.settled,
            title=status.title,
        )
    )
    if batch := status.batch:
        listed = batch.at in [*(plan.target for plan in status.planning), *(c.chapter for c in status.open)]
        out.say("\n".join(batch.lines(out.language)[: 1 if listed and batch.waiting_for else 2]))
        if batch.state == "paused" and (listed or batch.waiting_for != "paused"):
            out.say(_("It is paused, until `inkgate resume`."))
    for plan in filter(None, [*status.planning, status.reading]):
        out.say(_("{name}: {what}", name=name_of(plan.target), what=plan.detail))
        for task in plan.tasks:
            out.say(f"  {task}")
    for chapter in status.open:
        stage = out.text(STAGE_TITLES["options"]) if chapter.stage == "options" else chapter.stage
        detail = _("running {stage}", stage=chapter.detail) if chapter.state == "running" else chapter.detail
        out.say(_("Chapter {number}, {stage}: {detail}", number=chapter.chapter, stage=stage, detail=detail))
        for task in chapter.tasks:
            out.say(f"  {task}")
    if count := len(status.unconfirmed):
        out.say(
            ngettext(
                "{count} state change is unconfirmed: see `inkgate confirm`.",
                "{count} state changes are unconfirmed: see `inkgate confirm`.",
                count,
            )
        )
    if count := len(status.extracted):
        out.say(
            ngettext(
                "What was extracted from {count} chapter is not canon until you confirm it.",
                "What was extracted from {count} chapters is not canon until you confirm it.",
                count,
            )
        )
    if chapters := dict.fromkeys(finding.chapter for finding in status.affected):
        out.say(
            ngettext(
                "A rewrite has broken something in chapter {chapters}: see `inkgate show {chapters}`.",
                "A rewrite has broken something in chapters {chapters}: `inkgate show` each.",
                len(chapters),
                chapters=chapters,
            )
        )
    if edited := status.edited:
        out.say(
            ngettext(
                "Your edits of chapter {chapters} are not part of the story until `inkgate sync`.",
                "Your edits of chapters {chapters} are not part of the story until `inkgate sync`.",
                len(edited),
                chapters=[*edited[:10], "…"] if edited[10:] else edited,
            )
        )
    if first := status.unread:
        out.say(
            _(
                "From chapter {first}, there is text whose story state has not been read: `inkgate extract` does so.",
                first=first,
            )
        )
    for notice in status.notices[:_NOTICES]:
        out.say(notice)
    if more := len(status.notices[_NOTICES:]):
        out.say(_("`inkgate diagnose` lists {more} more.", more=more))
    out.next(status.next)
