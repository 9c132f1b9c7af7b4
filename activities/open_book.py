"""All that a worker keeps for one book. An activity asks for that of its own workflow's book."""

import asyncio
from collections.abc import Callable

from activities.llm.models import Models
from activities.running import BookThread
from activities.stage_locks import StageLocks
from activities.stage_runner import StageRunner
from novel_store.book.folder import Book
from schemas.workflow import Target


class OpenBook:
    def __init__(self, book: Book, models: Models, thread: BookThread, workflow_id: Callable[[Target], str]) -> None:
        self.book = book
        self.models = models
        self.thread = thread
        self.workflow_id = workflow_id
        self.stages = StageRunner(book, models)
        self.locks = StageLocks(book)
        self.graph_turn = asyncio.Lock()

    async def close(self) -> None:
        await self.thread.stop(self.models.close())


CurrentBook = Callable[[], OpenBook]
