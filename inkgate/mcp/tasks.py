"""Tools that need the engine: the `agent` backend's tasks, and questions. An agent reads their docstrings."""

import asyncio
import json
import sys
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from inkgate.mcp.questions import At
from inkgate.operations import answers
from inkgate.operations.driver import Driver
from inkgate.operations.status import book_status
from inkgate.operations.tasks import hand_in, task_text, waiting_tasks
from novel_store.book.folder import Book
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.questions import LONGEST_QUESTION
from schemas.words import _
from schemas.workflow import Target, is_question
from workers.home import Home
from workers.processes import live_workers

Task = Annotated[str, Field(description="Its id, from `open_tasks`.")]
Wait = Annotated[float, Field(ge=0, le=600, description="How long to wait for what comes next.")]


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
    wait_seconds: Wait = 30,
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
        if is_question(target):
            name = await answers.go_on(driver := _driver(book), str(target))
            return {"stored": task, **await _answer_to(book, driver, name, wait_seconds)}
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


async def ask(
    book: Book,
    question: Annotated[str, Field(description=f"In plain words, up to {LONGEST_QUESTION} characters.")],
    at: At = None,
    seen_by: Annotated[str, Field(description="A character, to answer as they see it.")] = "",
    wait_seconds: Wait = 50,
) -> Json:
    """Have the book's model answer a question from the graph and the text, with located quotes. It makes two calls.

    With the agent backend you are that model: this returns a task at once, with its text. `submit_answer` then returns
    the second task, and after that the answer. With `running`, ask the same again later; nothing is paid for twice.
    """
    driver = _driver(book)
    if live_workers(Home.current(), book.root):  # This server's settings must not take the book from the author's.
        driver.keep_models()
    return await _answer_to(book, driver, await answers.ask(driver, book, question, at, seen_by), wait_seconds)


async def _answer_to(book: Book, driver: Driver, name: str, seconds: float) -> Json:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            answers.raise_if_failed(await driver.follow_question(name))
    view = answers.view_answer(book, name)
    tasks = [vars(task) | read_task(book, task.task) for task in waiting_tasks(book) if task.target == name]
    return vars(view) | {"running": view.state == "running", "tasks": tasks}


def _driver(book: Book) -> Driver:
    return Driver(book, Home.current(), lambda words: print(words.say(book.language()), file=sys.stderr))


async def _go_on(book: Book, target: Target, seconds: float) -> bool:
    """Return whether the work is still running."""
    driver = _driver(book)
    driver.keep_models()
    await driver.wake(target)
    await driver.tell_batch()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await driver.follow(target)
            await driver.follow_batch(lambda *__: None)
            return False
    return True


TOOLS = (open_tasks, read_task, submit_answer, ask)
