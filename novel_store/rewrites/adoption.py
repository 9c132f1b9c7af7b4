"""Taking in a chapter that the author has brought, or edited in `manuscript/`. Their own text needs no gates."""

from manuscripts.prose import Prose
from manuscripts.wording import TextChange
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.journal import new_run_id
from novel_store.disk.files import to_json
from novel_store.settlement.carrying import change_of, followed, followed_or_unquoted
from novel_store.settlement.projections import project_settlement
from novel_store.settlement.records import commit
from novel_store.settlement.standing import last_approved, standing_record, unread_paragraphs
from novel_store.story.dependents import with_fields
from novel_store.story.passages import settled_text
from schemas.base import now
from schemas.decision import Decision
from schemas.delta import SUMMARIES, Change, Delta, Entity
from schemas.errors import InkgateError
from schemas.extraction import Extracted
from schemas.settlement import Settlement, UnreadEdit
from schemas.words import _


def adopted_record(number: int, prose: Prose, by: str, why: str) -> Settlement:
    """With no state changes: extraction proposes those."""
    return Settlement(
        chapter=number,
        origin="adopted",
        run_id=new_run_id(number),
        settled_at=now(),
        title=prose.title,
        text_sha256=prose.sha256,
        contract_sha256="",
        reviews=[],
        approval=Decision(kind="adopt", by=by, why=why, seen=prose.sha256),
        delta=Delta(),
    )


def edited_chapters(book: Book) -> list[int]:
    return [number for number in book.settled() if awaits_sync(book, number)]


def is_edited(book: Book, number: int) -> bool:
    own = chapter_paths(number)
    return book.has(own.manuscript) and book.prose(own.manuscript).sha256 != book.data(own.settlement)["text_sha256"]


def awaits_sync(book: Book, number: int) -> bool:
    return is_edited(book, number) or is_unreconciled(book, number)


def is_unreconciled(book: Book, number: int) -> bool:
    """Whether its state changes are not those of its text, and nothing is under way that would make them so."""
    own = chapter_paths(number)
    if not book.data(own.settlement).get("replaces") or book.has(own.marker) or not book.has(own.manuscript):
        return False
    record = book.settlement(number)
    return bool(record.unread) or any(i.span and i.span.text_sha256 != record.text_sha256 for i in record.delta.items)


def record_of_edit(book: Book, number: int, by: str = "-", why: str = "") -> Settlement:
    """The chapter's record for the text that is in `manuscript/`, with all that the edit has left standing."""
    old, prose = standing_record(book, number), book.prose(chapter_paths(number).manuscript)
    change = change_of(settled_text(book, number), prose, old.delta)
    items = followed(old.delta.items, change)
    items += _cards_still_named([item for item in old.delta.items if item.id not in {i.id for i in items}], prose)
    withdrawn = [item for item in last_approved(old).items if item.id not in {i.id for i in items}]
    delta = old.delta.holding([*items, *followed(old.delta.uses, change)])
    lost = change.before.sha256 != old.text_sha256
    unread = None
    if lost or withdrawn or old.unread or not change.says_the_same:
        was_unread = unread_paragraphs(old, len(change.before.paragraphs))
        read = {now for now, was in change.kept_paragraphs.items() if was not in was_unread}
        # Where the old text is gone, or never had the old quotes, nothing says which paragraphs are new.
        read = set() if lost or (withdrawn and change.says_the_same and not old.unread) else read
        unread = UnreadEdit(paragraphs=sorted({p.paragraph for p in prose.paragraphs} - read), withdrawn=withdrawn)
        delta = delta.model_copy(update={name: "" for name in SUMMARIES if name not in old.authors_summaries})
    stands = {name: getattr(old, name) for name in ("contract_sha256", "dismissed", "confirmations")}
    stands |= {"skipped": followed_or_unquoted(old.skipped, change), "unconfirmed": followed(old.unconfirmed, change)}
    stands |= {"delta": delta, "unread": unread, "kept_summaries": old.authors_summaries or None}
    return adopted_record(number, prose, by, why).model_copy(update=stands | (old.model_extra or {}))


def _cards_still_named(items: list[Change], prose: Prose) -> list[Change]:
    """Someone whose first sentence was reworded is still in the chapter, and keeps their card."""
    same = TextChange(prose, prose)
    named = ((item, same.follow_quote(item.name)) for item in items if isinstance(item, Entity))
    return [with_fields(item, span=span) for item, span in named if span]


def needs_new_delta(book: Book, number: int) -> bool:
    return record_of_edit(book, number).unread is not None


def adopt_text(book: Book, number: int, by: str, why: str) -> None:
    """The text is the book's at once. What rested on a changed sentence leaves canon with it."""
    with book.lock():
        chapter, old = Chapter(book, number), book.settlement(number)
        prose = book.prose(chapter.paths.manuscript)
        if not prose.paragraphs:
            raise InkgateError(
                _(
                    "{manuscript} is empty. Put its text back, or delete it and let `repair` restore it.",
                    manuscript=chapter.paths.manuscript,
                )
            )
        if chapter.store(prose) != old.text_sha256 or not old.unread:
            commit(book, record := record_of_edit(book, number, by, why))
            project_settlement(chapter, record)
        if book.has(chapter.paths.extracted):
            _follow_extraction(chapter, prose)


def _follow_extraction(chapter: Chapter, prose: Prose) -> None:
    """What is still only proposed must not be confirmed on the strength of a sentence that is gone."""
    book, path = chapter.book, chapter.paths.extracted
    proposed = book.read(Extracted, path)
    change = change_of(settled_text(book, chapter.number, proposed.text_sha256), prose, proposed)
    proposed = proposed.holding([*followed(proposed.items, change), *followed(proposed.uses, change)])
    fields = {"text_sha256": prose.sha256} | dict.fromkeys(() if change.says_the_same else SUMMARIES, "")
    book.writer("S6", chapter.number).write(path, to_json(proposed.model_copy(update=fields).data()))
