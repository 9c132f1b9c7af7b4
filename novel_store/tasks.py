"""Tasks for the `agent` backend: a file that holds the question, and the answer that is handed in for it."""

from novel_store import paths
from novel_store.book import Book
from schemas.calls import Request


def task_id(request: Request) -> str:
    return f"{paths.work_id(request.chapter)}.{request.key}"


def task_path(task: str) -> str:
    return f"{paths.AGENT_TASKS}/{task}.md"


def chapter_of_task(task: str) -> int | None:
    return paths.chapter_of(task.partition(".")[0])


def answer_path(chapter: int, run: str, task: str) -> str:
    return f"{paths.chapter_paths(chapter).run(run)}/calls/{task.partition('.')[2]}.answer.md"


def open_tasks(book: Book, chapter: int | None = None) -> list[str]:
    tasks = [name.removesuffix(".md") for name in book.names(paths.AGENT_TASKS) if name.endswith(".md")]
    return [task for task in tasks if (number := chapter_of_task(task)) and chapter in (None, number)]


def withdraw_tasks(book: Book, chapter: int, keep: list[str]) -> None:
    """Remove the tasks whose answers nothing would use any more."""
    for task in open_tasks(book, chapter):
        if task not in keep:
            book.writer("call", chapter).remove(task_path(task))
