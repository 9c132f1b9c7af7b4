"""The context of an eval's one-prompt condition: what an author would paste into a chat."""

from collections.abc import Iterator

from activities.context.brief import brief
from activities.context.compiler import cost, fit
from activities.context.free_notes import canon_notes, evidence
from activities.context.sources import source
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.ahead import is_ahead, standing_path
from schemas.context import Audience, ContextPackage, Source
from schemas.contract import Contract
from schemas.pipeline import Pipeline
from schemas.words import _

_LABEL_TOKENS = 10


def pasted_context(book: Book, chapter: int, contract: Contract, pipeline: Pipeline) -> ContextPackage:
    """The set-up and the author's own notes, then as much of the latest text as the writer's budget holds."""
    limits, demands = resolve_limits(book, contract), "\n".join(contract.demands())
    budgets: dict[Audience, int] = {"writer": int(book.settings().context.writer * pipeline.context_share)}
    wanted = [*brief(book, limits.language), *evidence(book, contract), *canon_notes(book, demands, with_cards=True)]
    notes, left_out = fit(
        [piece for piece in wanted if piece.text], budgets, estimate_tokens(demands), {}, limits.language
    )
    room = budgets["writer"] - estimate_tokens(demands) - sum(map(cost, notes))
    return ContextPackage(
        limits=limits,
        budgets=budgets,
        sources=[*notes, *reversed(list(_latest_text(book, chapter, room)))],
        left_out=left_out,
        state_mode="disabled",
        ahead=is_ahead(book, chapter),
    )


def _latest_text(book: Book, chapter: int, room: int) -> Iterator[Source]:
    for number in range(chapter - 1, 0, -1):
        prose = book.prose(path := standing_path(book, number))
        whole = estimate_tokens(prose.text) <= room - _LABEL_TOKENS
        text = prose.text.strip() if whole else prose.ending(room - _LABEL_TOKENS)
        if cost(piece := source(book, f"chapter-{number}", "story", path, text, _("the text so far"))) <= room:
            room -= cost(piece)
            yield piece
        if not whole:
            return
