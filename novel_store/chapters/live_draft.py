"""A draft while it is being written, for the author to watch. It is disposable, and no stage ever reads it."""

from contextlib import suppress

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import put_in_place, write_beside
from schemas.base import Closed
from schemas.errors import InkgateError


class LiveDraft(Closed):
    step: str
    """The seal of the journal's last step. Once there is another, this is of no draft that is under way."""
    written: list[str]
    """The paragraphs of the replies that are complete."""
    reply: str
    """What has come of the next one."""


def _path(chapter: int) -> str:
    return f"{paths.SCRATCH}/live/{paths.work_id(chapter)}.json"


def leave_live_draft(book: Book, chapter: int, draft: LiveDraft | None) -> None:
    """It does not wait for the disk, and no fault of the disk's is worth stopping a paid call for."""
    with suppress(InkgateError, OSError, ValueError):
        file = Writer(book.root, "live draft", [_path(chapter)]).check(_path(chapter))
        if draft:
            put_in_place(write_beside(file, draft.model_dump_json(), book.root, durable=False), file)
        else:
            file.unlink(missing_ok=True)


def live_draft(book: Book, chapter: int, step: str) -> LiveDraft | None:
    with suppress(InkgateError, OSError):
        if (draft := book.read(LiveDraft, _path(chapter))).step == step:
            return draft
    return None
