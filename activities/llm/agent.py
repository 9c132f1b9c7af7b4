"""The `agent` backend: a call becomes a task file, and someone answers it with `inkgate submit`."""

from activities.llm.backend import Unmetered
from activities.llm.failures import AwaitingAgent
from activities.prompts.library import render
from novel_store.book.folder import Book
from novel_store.book.tasks import answer_path, task_id, task_path
from schemas.calls import Reply, Request


class AgentBackend(Unmetered):
    kind = "agent"
    model = "agent"

    def __init__(self, book: Book) -> None:
        self._book = book

    async def complete(self, request: Request, run: str) -> Reply:
        book, task = self._book, task_id(request)
        answer = answer_path(request.target, run, task)
        with book.lock():
            if book.has(answer):
                return self.reply(request, book.text(answer))
            text = render(book.language(), "task", task=task, prompt=request.prompt.text, is_json=bool(request.schema))
            book.writer("call", request.target).write(task_path(task), text + "\n")
        raise AwaitingAgent([task])
