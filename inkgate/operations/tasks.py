"""The tasks of the `agent` backend: which wait, what each asks, and handing in an answer."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from novel_store.book.folder import Book
from novel_store.book.questions import RUN
from novel_store.book.tasks import answer_path, open_tasks, target_of_task, task_path
from novel_store.decisions.open_work import load_work
from schemas.errors import InkgateError
from schemas.words import Words, _, verbatim
from schemas.workflow import Target, is_question

_KEY = re.compile(r"(?P<stage>\w+)-\d+-(?P<job>.+)-(?P<number>\d{1,6})-\w+")


@dataclass(frozen=True)
class Waiting:
    task: str
    path: str
    target: Target | None
    stage: str
    job: str
    number: int
    """Which try at the job this is."""


def waiting_tasks(book: Book) -> list[Waiting]:
    named = ((task, _KEY.fullmatch(task.partition(".")[2])) for task in open_tasks(book))
    return [
        Waiting(task, task_path(task), target_of_task(task), key["stage"], key["job"], int(key["number"]))
        for task, key in named
        if key
    ]


def task_text(book: Book, name: str) -> str:
    if not book.holds(path := task_path(find_task(book, name)[1])):
        raise InkgateError(_("{path} is not a file in this book. Delete it.", path=path))
    return book.text(path)


def task_prompt(book: Book, name: str) -> str:
    """The task without its instructions for handing in, which are for whoever has a terminal."""
    return task_text(book, name).partition("\n---\n")[2].lstrip()


def why_asked_again(book: Book, task: Waiting) -> Words | None:
    """A task that is asked again ends by saying why, to whoever answers it."""
    if task.number == 1:
        return None
    __, found, note = task_text(book, task.task).rpartition("<again>\n")
    if not found:
        return _("The last answer was empty, or stopped in the middle of a sentence. The task says where to go on.")
    if quotes := re.findall(r"^- («.*?»)", note, re.MULTILINE):
        return _("These quotes are not in the text: {quotes}", quotes=quotes)
    return verbatim(note.partition("</again>")[0].strip())


def find_task(book: Book, name: str) -> tuple[Target, str]:
    """By its id, or by the path of its file."""
    task, waiting = PurePath(name.replace("\\", "/")).name.removesuffix(".md"), open_tasks(book)
    target = target_of_task(task)
    if task not in waiting or target is None:
        waiting_tasks = waiting or _("none")
        raise InkgateError(
            _(
                "No task called {name} is waiting: it was answered, or is no longer needed. Waiting: {waiting_tasks}.",
                name=name,
                waiting_tasks=waiting_tasks,
            ),
            next_command="inkgate status",
        )
    return target, task


def hand_in(book: Book, name: str, answer: str) -> Target:
    """Store the answer and return whose it is. The stage validates it, as it would any model's."""
    with book.lock():
        target, task = find_task(book, name)
        writer = book.writer("call", target)
        run = RUN if is_question(target) else load_work(book, target).progress.run
        writer.write(answer_path(target, run, task), answer.replace("\0", ""))
        writer.remove(task_path(task))
    return target
