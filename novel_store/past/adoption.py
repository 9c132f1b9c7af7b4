"""Taking in a chapter that the author has brought, or edited in `manuscript/`. Their own text needs no gates."""

from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.journal import new_run_id
from novel_store.past.records import commit
from novel_store.past.wording import only_typos, paragraphs
from novel_store.paths import chapter_paths
from novel_store.projections import project_settlement
from novel_store.prose import Prose
from novel_store.story.passages import settled_text
from schemas.base import now
from schemas.decision import Decision
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.settlement import Settlement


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
    return [number for number in book.settled() if is_edited(book, number)]


def is_edited(book: Book, number: int) -> bool:
    own = chapter_paths(number)
    return book.has(own.manuscript) and book.prose(own.manuscript).sha256 != book.data(own.settlement)["text_sha256"]


def needs_new_delta(book: Book, number: int) -> bool:
    digest = book.settlement(number).text_sha256
    before, prose = settled_text(book, number, digest), book.prose(chapter_paths(number).manuscript)
    return before.sha256 != digest or not only_typos(paragraphs(before), paragraphs(prose))


def adopt_text(book: Book, number: int, by: str, why: str) -> None:
    """The text is the book's at once. Its old state changes stand until new ones are approved."""
    with book.lock():
        chapter, old = Chapter(book, number), book.settlement(number)
        prose = book.prose(chapter.paths.manuscript)
        if not prose.paragraphs:
            raise InkgateError(
                f"{chapter.paths.manuscript} is empty. Put its text back, or delete it and let `repair` restore it.",
                f"{chapter.paths.manuscript} 是空的。请放回正文，或删掉它再用 repair 还原。",
            )
        chapter.store(prose)
        stands = {
            name: getattr(old, name) for name in ("contract_sha256", "delta", "skipped", "unconfirmed", "dismissed")
        }
        commit(
            book, record := adopted_record(number, prose, by, why).model_copy(update=stands | (old.model_extra or {}))
        )
        project_settlement(chapter, record)
