"""An agent's tasks, for an author who answers them from a chat or by hand."""

import asyncio
from contextlib import suppress
from dataclasses import asdict

from inkgate.operations.answers import raise_if_failed
from inkgate.operations.driver import Driver
from inkgate.operations.overview import page_of
from inkgate.operations.tasks import Waiting, find_task, hand_in, task_prompt, waiting_tasks, why_asked_again
from inkgate.studio.bodies import Download
from inkgate.studio.routing import MOST_BYTES, Paged, Routes
from inkgate.studio.uploads import Upload
from novel_store.book.folder import Book
from novel_store.disk.validation import read_text
from schemas.base import Closed, Json
from schemas.errors import InkgateError
from schemas.words import Words, _, sentences
from schemas.workflow import Target, is_question

routes = Routes()

_LISTED = 12
_JUDGED_SECONDS = 20


@routes.reads("/tasks")
def listed(book: Book, asked: Paged) -> Json:
    page = page_of(waiting_tasks(book), asked.page, _LISTED)
    return page | {"rows": [asdict(task) | {"refused": why_asked_again(book, task)} for task in page["rows"]]}


class Task(Closed):
    task: str


@routes.reads("/tasks/text")
def text(book: Book, asked: Task) -> Json:
    return {"text": task_prompt(book, asked.task)}


@routes.reads("/tasks/file")
def file(book: Book, asked: Task) -> Download:
    return Download(f"{find_task(book, asked.task)[1]}.md", task_prompt(book, asked.task).encode())


class Answer(Task):
    answer: str = ""
    upload: Upload | None = None

    def text(self) -> str:
        if bool(self.answer.strip()) == bool(self.upload):
            raise InkgateError(_("Paste the answer or choose its file: one of the two."))
        if self.upload and self.upload.stat().st_size > MOST_BYTES:
            raise InkgateError(_("The request is over {most_bytes:,} bytes. Send less at once.", most_bytes=MOST_BYTES))
        return read_text(self.upload, self.upload.name) if self.upload else self.answer


@routes.drives("/tasks/answer")
async def answer(driver: Driver, book: Book, asked: Answer) -> Words:
    """An answer that the stage cannot use is a refusal, so that the page keeps it."""
    before = {task.task: task for task in waiting_tasks(book)}
    target = hand_in(book, asked.task, asked.text())
    if not await _is_judged(driver, target):
        return _("The answer is stored, and the work goes on.")
    for task in waiting_tasks(book):
        if _follows(task, before.get(asked.task)) and (why := why_asked_again(book, task)):
            raise InkgateError(sentences(_("The task is asked again."), why))
    return _("The answer was taken.")


async def _is_judged(driver: Driver, target: Target) -> bool:
    """Wake the work, and follow it for a while. Raise if it fails."""
    driver.keep_models()
    await (driver.wake_question(str(target)) if is_question(target) else driver.wake(target))
    with suppress(TimeoutError):
        async with asyncio.timeout(_JUDGED_SECONDS):
            if is_question(target):
                raise_if_failed(await driver.follow_question(str(target)))
            elif (halt := (work := await driver.follow(target)).progress.halt) and work.position().failed:
                raise InkgateError(halt.message, next_command="inkgate status")
            return True
    return False


def _follows(task: Waiting, answered: Waiting | None) -> bool:
    return bool(
        answered and (task.target, task.job, task.number - 1) == (answered.target, answered.job, answered.number)
    )
