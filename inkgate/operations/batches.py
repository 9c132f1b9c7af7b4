"""Starting, steering, pausing and cancelling a batch. Each changes its file; the driver then wakes its workflow."""

from dataclasses import dataclass
from typing import Any

from inkgate.operations.choices import author
from inkgate.operations.cost import Estimate, estimate
from inkgate.operations.limits import require_room
from inkgate.operations.models import require_batch_prices
from inkgate.operations.notes import steering_id
from novel_store.book.folder import Book
from novel_store.book.limits import check_ready_to_write
from novel_store.decisions.batch_route import last_of, waits_behind
from novel_store.plans.batch_file import changing_batch, new_batch
from novel_store.plans.tree import last_chapter
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.ahead import first_unwritten
from schemas.base import now
from schemas.batch import Batch, Note
from schemas.decision import checked_note
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.user_config import UserConfig
from schemas.words import Words, _


def draft_batch(book: Book, chapters: int, **fields: Any) -> Batch:
    """The batch that would be started. Nothing is written."""
    check_ready_to_write(book)
    first, ending = first_unwritten(book), last_chapter(book)
    batch = new_batch(book, by=author(), first=first, last=first + chapters - 1, **fields)
    if ending and first > ending:
        raise InkgateError(
            _("The book is planned to end at chapter {ending}. To go on, plan a later ending.", ending=ending),
            next_command="inkgate planning --end-at N",
        )
    require_batch_prices(book, batch)
    return batch


@dataclass(frozen=True)
class Outlook:
    first: int
    last: int
    estimate: Estimate
    warnings: list[Words]


def outlook(book: Book, config: UserConfig, batch: Batch) -> Outlook:
    """What a batch that has been drafted would really write, and what would hold it up."""
    last = last_of(book, batch)
    ending = _("The book is planned to end at chapter {last}.", last=last) if last < batch.last else None
    warnings = [words for words in (ending, waits_behind(book, batch)) if words]
    return Outlook(batch.first, last, estimate(book, config, last - batch.first + 1), warnings)


def steerable(book: Book, batch: Batch) -> range:
    """The chapters of a batch that a note can still reach."""
    first = first_unwritten(book)
    # A chapter whose options are under way has been given its context already.
    first += load_chapter(book, first).progress.outcome is None
    return range(first, last_of(book, batch) + 1)


def steer(book: Book, text: str, chapters: int) -> tuple[str, Note]:
    """Return the id by which the note can be withdrawn, and the note."""
    if not text.strip():
        raise Invalid.field("note", _("The note is blank. Say what you want."))
    with changing_batch(book) as batch:
        if not (span := steerable(book, batch)[:chapters]):
            raise InkgateError(
                _("The batch has begun its last chapter, so a note would reach none. Revise that one instead."),
                next_command="inkgate status",
            )
        checked_note(text, (note.text for note in batch.notes_from(span[0]).values()))
        batch.notes.append(Note(at=now(), by=author(), text=text, first=span[0], last=span[-1]))
    return steering_id(len(batch.notes)), batch.notes[-1]


def pause(book: Book) -> None:
    with changing_batch(book) as batch:
        batch.state = "paused"


def resume(book: Book, max_tokens: int | None, max_cost: float | None) -> None:
    with changing_batch(book) as batch:
        batch.state, batch.max_tokens, batch.max_cost = (
            "running",
            max_tokens or batch.max_tokens,
            max_cost or batch.max_cost,
        )
        require_batch_prices(book, batch)
        if max_tokens or max_cost:
            require_room(book, batch)


def cancel(book: Book) -> Batch:
    with changing_batch(book) as batch:
        batch.state = "cancelled"
    return batch
