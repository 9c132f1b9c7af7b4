"""The context of an eval's one-prompt condition: what an author would paste into a chat."""

from activities.context.brief import brief
from activities.context.free_notes import canon_notes, evidence
from activities.context.sources import source
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.ahead import is_ahead, standing_path
from schemas.context import ContextPackage, Source
from schemas.contract import Contract
from schemas.pipeline import Pipeline
from schemas.words import _


def pasted_context(book: Book, chapter: int, contract: Contract, pipeline: Pipeline) -> ContextPackage:
    """The set-up and the author's own notes, then the whole story so far."""
    limits, demands = resolve_limits(book, contract), "\n".join(contract.demands())
    notes = [*brief(book, limits.language), *evidence(book, contract), *canon_notes(book, demands, with_cards=True)]
    sources = [piece for piece in notes if piece.text] + [_chapter(book, number) for number in range(1, chapter)]
    return ContextPackage(
        limits=limits,
        budgets={"writer": estimate_tokens(demands) + sum(estimate_tokens(piece.text) for piece in sources)},
        sources=sources,
        state_mode="disabled",
        ahead=is_ahead(book, chapter),
    )


def _chapter(book: Book, number: int) -> Source:
    path = standing_path(book, number)
    return source(book, f"chapter-{number}", "story", path, book.prose(path).text.strip(), _("the text so far"))
