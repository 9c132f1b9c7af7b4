"""Where a book stands, and the one command that comes next. Needs no engine."""

from dataclasses import dataclass
from typing import Literal

from inkgate.operations.shown import last_shown
from novel_store.book import Book
from novel_store.bookkeeping import next_command
from novel_store.chapter import Chapter
from novel_store.opening import open_chapters
from novel_store.story.index import story
from novel_store.tasks import task_path
from schemas.stages import STAGE_TITLES, WAIT_TITLES, Stage, WaitingFor
from schemas.words import Words

State = Literal["running", "waiting", "stale", "failed"]


@dataclass(frozen=True)
class OpenChapter:
    chapter: int
    stage: Stage
    attempt: int
    state: State
    waiting_for: WaitingFor | None
    cause: str | None
    detail: str
    text: str | None
    tasks: list[str]
    next: str


@dataclass(frozen=True)
class Status:
    title: str
    settled: int
    next: str
    open: list[OpenChapter]
    unconfirmed: list[str]


def book_status(book: Book) -> Status:
    setup = book.setup()
    chapters = [standing(chapter) for chapter in open_chapters(book)]
    with story(book) as state:
        proposals = list(state.unconfirmed())
    idle = "inkgate work" if setup.author_confirmed else "inkgate setup --confirm"
    return Status(setup.project_title, len(book.settled()), chapters[0].next if chapters else idle, chapters, proposals)


def standing(chapter: Chapter) -> OpenChapter:
    at, progress = chapter.position(), chapter.progress
    state, detail = _state(chapter)
    command = next_command(chapter.number, progress, at)
    if state == "running":
        command = "inkgate continue"
    elif at.waiting_for == "approval":
        shown = last_shown(chapter)
        if shown and (shown.text, shown.delta) != (at.seen, at.seen_delta):
            command = f"inkgate show {chapter.number}"
    return OpenChapter(
        chapter=chapter.number,
        stage=at.stage,
        attempt=at.attempt,
        state=state,
        waiting_for=at.waiting_for,
        cause=at.cause or at.outcome or ("deferred" if progress.deferred else None),
        detail=detail.say(chapter.book.language()),
        text=chapter.text_path,
        tasks=[task_path(task) for task in progress.halt.tasks] if progress.halt and at.cause else [],
        next=command,
    )


def _state(chapter: Chapter) -> tuple[State, Words]:
    at, progress = chapter.position(), chapter.progress
    if at.ended:
        return "waiting", Words("Cancelled. Its work is kept.", "已取消，已有的内容都保留着。")
    if progress.halt and at.cause:
        return ("failed" if at.failed else "waiting"), progress.halt.message
    if at.waiting_for:
        what = WAIT_TITLES[at.waiting_for]
        put_off = Words("Deferred. ", "已暂缓。") if progress.deferred else Words("", "")
        return "waiting", Words(f"{put_off.en}Waiting for {what.en}.", f"{put_off.zh}等待{what.zh}。")
    if chapter.stale:
        path = chapter.paths.contract if chapter.contract_edited else chapter.text_path
        return "stale", Words(f"{path} was edited, and must be checked again.", f"{path} 有改动，须重新检查。")
    # Imported here, since a book with nothing running has no use for it.
    from workers.home import Home
    from workers.processes import engine_is_up

    if engine_is_up(Home.current(), chapter.book.root):
        return "running", STAGE_TITLES[at.stage]
    return "stale", Words("The engine stopped. Nothing is lost.", "引擎已停止，没有丢失任何内容。")
