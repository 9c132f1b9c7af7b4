"""Handing in the answer to a task of the `agent` backend."""

from pathlib import PurePath

from novel_store.book import Book
from novel_store.opening import load_chapter
from novel_store.tasks import answer_path, chapter_of_task, open_tasks, task_path
from schemas.errors import InkgateError


def find_task(book: Book, name: str) -> tuple[int, str]:
    """By its id, or by the path of its file."""
    task, waiting = PurePath(name.replace("\\", "/")).name.removesuffix(".md"), open_tasks(book)
    chapter = chapter_of_task(task)
    if task not in waiting or chapter is None:
        raise InkgateError(
            f"No task called {name} is waiting: it was answered, or is no longer needed. "
            f"Waiting: {', '.join(waiting) or 'none'}.",
            f"没有名为 {name} 的待办任务：它已答复，或不再需要。待办：{'、'.join(waiting) or '无'}。",
            next_command="inkgate status",
        )
    return chapter, task


def hand_in(book: Book, name: str, answer: str) -> int:
    """Store the answer and return its chapter. The stage validates it, as it would any model's."""
    with book.lock():
        number, task = find_task(book, name)
        writer = book.writer("call", number)
        writer.write(answer_path(number, load_chapter(book, number).progress.run, task), answer)
        writer.remove(task_path(task))
    return number
