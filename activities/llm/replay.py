"""The `replay` backend: replies from an earlier run, found by chapter, stage, attempt and job."""

from pathlib import Path

from activities.llm.backend import Unmetered
from activities.llm.failures import CallFailed
from novel_store.book.paths import work_id
from novel_store.disk.validation import read_text
from schemas.calls import Reply, Request
from schemas.words import _


class ReplayBackend(Unmetered):
    kind = "replay"
    model = "replay"

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def complete(self, request: Request, run: str) -> Reply:
        name = f"{work_id(request.target)}/{request.name}.txt"
        if not (self._folder / name).is_file():
            raise CallFailed("configuration", _("the recording has no reply {name}", name=name))
        return self.reply(request, read_text(self._folder / name, name))
