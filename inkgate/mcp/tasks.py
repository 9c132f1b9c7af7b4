"""Tools for the tasks of the `agent` backend. An agent reads their docstrings."""

import asyncio
import json
import sys
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from inkgate.operations.driver import Driver
from inkgate.operations.status import book_status
from inkgate.operations.tasks import hand_in, task_text, waiting_tasks
from novel_store.book.folder import Book
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import Words, _
from schemas.workflow import Target
from workers.home import Home

Task = Annotated[str, Field(description="Its id, from `open_tasks`.")]


def open_tasks(book: Book) -> Json:
    """The tasks that wait for an answer. Each is for a fresh context of its own, and they may be answered at once."""
    return {"tasks": waiting_tasks(book), "next": book_status(book).next}


def read_task(book: Book, task: Task) -> Json:
    """A task's whole text, which has all that its answer needs. Read no other task, and nothing else of the book."""
    return {"task": task, "text": task_text(book, task)}


async def submit_answer(
    book: Book,
    task: Task,
    answer: Annotated[str | dict[str, Any], Field(description="The prose or the JSON that the task asks for, alone.")],
    wait_seconds: Annotated[float, Field(ge=0, le=600, description="How long to wait for what comes next.")] = 30,
) -> Json:
    """Hand in an answer, wake the workflow, and return the tasks that wait then.

    The answer is checked as any model's is. If it cannot be used, the same job comes back as a new task, with a
    higher `number` and the reason at its end. With `running`, the workflow is still at work: ask `open_tasks` later.
    """
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    if not text.strip():
        raise InkgateError(_("The answer is blank. The task still waits."))
    target = hand_in(book, task, text)
    try:
        running = await _go_on(book, target, wait_seconds)
    except InkgateError as error:
        raise InkgateError(
            _(
                "The answer is stored, so do not hand it in again, but the work could not go on. {error}",
                error=error.words,
            ),
            next_command=error.next_command or "inkgate continue",
        ) from None
    return {"stored": task, "running": running, **open_tasks(book)}


async def _go_on(book: Book, target: Target, seconds: float) -> bool:
    """Return whether the work is still running."""

    def tell(words: Words) -> None:
        print(words.say(book.language()), file=sys.stderr)

    driver = Driver(book, Home.current(), tell)
    driver.keep_models()
    await driver.wake(target)
    await driver.tell_batch()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await driver.follow(target)
            await driver.follow_batch(lambda *__: None)
            return False
    return True


TOOLS = (open_tasks, read_task, submit_answer)
