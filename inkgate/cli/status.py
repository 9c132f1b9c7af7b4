"""Printing where a book stands."""

from inkgate.cli.console import Console
from inkgate.operations.status import Status, book_status
from novel_store.chapters.work import name_of
from schemas.stages import STAGE_TITLES
from schemas.words import Words

_NOTICES = 5


def show_status(out: Console) -> None:
    print_status(out, book_status(out.book()))


def print_status(out: Console, status: Status) -> None:
    if out.as_json:
        out.json(status)
        return
    out.say(
        Words(
            f"{status.title}: {status.settled} chapter(s) settled.", f"《{status.title}》：已定稿 {status.settled} 章。"
        )
    )
    if batch := status.batch:
        listed = batch.at in [*(plan.target for plan in status.planning), *(c.chapter for c in status.open)]
        out.say("\n".join(batch.lines(out.language)[: 1 if listed and batch.waiting_for else 2]))
        if batch.state == "paused" and (listed or batch.waiting_for != "paused"):
            out.say(Words("It is paused, until `inkgate resume`.", "批次已暂停，可用 inkgate resume 继续。"))
    for plan in filter(None, [*status.planning, status.reading]):
        out.say("\n  ".join([f"{out.text(name_of(plan.target))}: {plan.detail}", *plan.tasks]))
    for chapter in status.open:
        stage = out.text(STAGE_TITLES["options"]) if chapter.stage == "options" else chapter.stage
        where = Words(f"Chapter {chapter.chapter}, {stage}:", f"第 {chapter.chapter} 章，{stage}：")
        running = Words("running ", "正在进行 ") if chapter.state == "running" else ""
        out.say(f"{out.text(where)} {out.text(running)}{chapter.detail}".replace("： ", "："))
        for task in chapter.tasks:
            out.say(f"  {task}")
    if count := len(status.unconfirmed):
        out.say(
            Words(
                f"{count} state change(s) are unconfirmed: see `inkgate confirm`.",
                f"有 {count} 条状态变更未确认，见 inkgate confirm。",
            )
        )
    if count := len(status.extracted):
        out.say(
            Words(
                f"What was extracted from {count} chapter(s) is not canon until you confirm it.",
                f"从 {count} 章中提取的内容，确认之后才算设定。",
            )
        )
    if chapters := ", ".join(dict.fromkeys(str(finding.chapter) for finding in status.affected)):
        out.say(
            Words(
                f"A rewrite has broken something in chapter(s) {chapters}: `inkgate show` each.",
                f"重写影响到第 {chapters} 章，可用 inkgate show 逐章查看。",
            )
        )
    if chapters := ", ".join(map(str, status.edited[:10])) + ("…" if status.edited[10:] else ""):
        out.say(
            Words(
                f"Your edits of chapter(s) {chapters} are not part of the story until `inkgate sync`.",
                f"你对第 {chapters} 章的改动，用 inkgate sync 收入之后才算数。",
            )
        )
    if first := status.unread:
        out.say(
            Words(
                f"From chapter {first}, there is text whose story state has not been read: `inkgate extract` does so.",
                f"从第 {first} 章起，还有正文没有提取故事状态，可用 inkgate extract 提取。",
            )
        )
    for notice in status.notices[:_NOTICES]:
        out.say(notice)
    if more := len(status.notices[_NOTICES:]):
        out.say(Words(f"`inkgate diagnose` lists {more} more.", f"另有 {more} 条，见 inkgate diagnose。"))
    out.next(status.next)
