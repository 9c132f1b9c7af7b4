"""Printing where a book stands."""

from inkgate.cli.console import Console
from inkgate.operations.status import Status
from schemas.words import Words


def print_status(out: Console, status: Status) -> None:
    if out.as_json:
        out.json(status)
        return
    out.say(
        Words(
            f"{status.title}: {status.settled} chapter(s) settled.", f"《{status.title}》：已定稿 {status.settled} 章。"
        )
    )
    for chapter in status.open:
        where = Words(f"Chapter {chapter.chapter}, {chapter.stage}:", f"第 {chapter.chapter} 章，{chapter.stage}：")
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
    out.next(status.next)
