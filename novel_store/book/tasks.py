"""What a coding agent reads: the `agent` backend's task files, the current task, and CanonLoom's single cursor."""

from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from schemas.base import now
from schemas.calls import Request
from schemas.errors import InkgateError
from schemas.words import Language, _
from schemas.workflow import Target


def task_id(request: Request) -> str:
    return f"{paths.work_id(request.target)}.{request.key}"


def task_path(task: str) -> str:
    return f"{paths.AGENT_TASKS}/{task}.md"


def target_of_task(task: str) -> Target | None:
    return paths.target_of(task.partition(".")[0])


def answer_path(target: Target, run: str, task: str) -> str:
    return f"{paths.work_paths(target).run(run)}/calls/{task.partition('.')[2]}.answer.md"


def open_tasks(book: Book, target: Target | None = None) -> list[str]:
    tasks = [name.removesuffix(".md") for name in book.names(paths.AGENT_TASKS, rf"{paths.CALL_KEY}\.md")]
    return [task for task in tasks if (owner := target_of_task(task)) and target in (None, owner)]


def withdraw_tasks(book: Book, target: Target, keep: list[str]) -> None:
    """Remove the tasks whose answers nothing would use any more."""
    for task in open_tasks(book, target):
        if task not in keep:
            book.writer("call", target).remove(task_path(task))


def write_current_task(book: Book, writer: Writer, command: str) -> None:
    writer.write(paths.CURRENT_TASK, current_task(book.language(), command, open_tasks(book)), may_lag=True)


def current_task(language: Language, command: str, tasks: list[str]) -> str:
    if tasks:
        instruction = _(
            "Answer each task below in a fresh context that has read nothing else, then hand in the "
            "answer as its file describes."
        )
    else:
        instruction = _("No task waits for an agent. Choosing, resolving and approving are the author's.")
    listed = "".join(f"- {task_path(task)}\n" for task in tasks)
    return (
        f"# Inkgate task\n\nCOMMAND: {command}\nLANGUAGE: {'en' if language == 'en' else 'zh-CN'}\n"
        f"CREATED_AT: {now()}\n\n## Agent instruction\n\n{instruction.say(language)}\n\n{listed}"
    )


def move_cursor(book: Book, writer: Writer, fields: dict[str, Any]) -> None:
    try:
        project = book.data(paths.PROJECT)
    except InkgateError:
        return  # Perhaps half-way through an edit. It stays as it is, and `diagnose` reports it.
    if isinstance(project, dict):
        writer.write(paths.PROJECT, to_json(project | fields | {"updated_at": now()}), may_lag=True)
