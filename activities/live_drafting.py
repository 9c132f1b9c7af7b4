"""Showing a draft as it comes, a few times a second. A reply that is quicker than that is never written here."""

import asyncio
from collections.abc import Callable
from types import TracebackType
from typing import Self

from activities.llm.parsing import unfinished_without_reasoning
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.live_draft import LiveDraft, leave_live_draft

_SECONDS_APART = 0.3


class LiveDrafting:
    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self._written: list[str] = []
        self._reply: Callable[[], str] = str
        self._due: asyncio.TimerHandle | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        """After a failure, what the next attempt will go on from stays in sight."""
        if self._due:
            self._due.cancel()
        was_streaming, self._reply = self._reply is not str, str
        if failure and (was_streaming or self._written):
            self._write()
        else:
            leave_live_draft(self._chapter.book, self._chapter.number, None)

    def show(self, written: list[str], reply: Callable[[], str]) -> None:
        """This is called for each piece of a stream, so the reply is put together only when it is due."""
        self._written, self._reply = written, reply
        self._due = self._due or asyncio.get_running_loop().call_later(_SECONDS_APART, self._write)

    def _write(self) -> None:
        self._due, chapter = None, self._chapter
        step, reply = chapter.progress.entries[-1].seal, unfinished_without_reasoning(self._reply())
        leave_live_draft(chapter.book, chapter.number, LiveDraft(step=step, written=self._written, reply=reply))
