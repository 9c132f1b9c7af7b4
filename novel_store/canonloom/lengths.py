"""The limits that a project had in CanonLoom, which counts Han characters only and reads a null as no limit."""

from manuscripts.prose import Prose, length
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from schemas.intent import AuthorSetup
from schemas.settings import BOOK_FORMAT, BookSettings, Length
from schemas.words import Words, _


def settings_for(book: Book) -> BookSettings:
    """An English text measures 0 in Han characters, so there the author's numbers are taken for words."""
    setup, english = book.typed(AuthorSetup, paths.SETUP), book.language() == "en"
    # CanonLoom never looked past a key of the set-up, even a null one, and its defaults are for long Chinese chapters.
    shadowed = any(setup.get(name) for name in ("chapter_length", "dialogue_ratio"))
    rule = Length(rule="words" if english else "han", project_defaults=not (english or shadowed))
    return BookSettings(format=BOOK_FORMAT, length=rule)


def misfit(book: Book, settings: BookSettings, number: int, prose: Prose) -> Words | None:
    """For a text that breaks a limit only now that the limit is in words."""
    limits, size = resolve_limits(book, None, settings), length(prose.body, "words")
    if limits.rule != "words" or (limits.min_length or 0) <= size <= (limits.max_length or size):
        return None
    span = f"{limits.min_length or 0}–{limits.max_length or '∞'}"
    return _(
        "The chapter length, {span}, is now counted in words, and chapter {number} has {size}. Change it "
        "with `inkgate setup --chapter-min N --chapter-max N`.",
        span=span,
        number=number,
        size=size,
    )
