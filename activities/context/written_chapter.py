"""Context for a chapter that is already written, and has no contract: what its own text brings up."""

from collections.abc import Iterable, Iterator
from itertools import islice

from activities.context.brief import brief
from activities.context.compiler import LEAST_TOKENS_A_ROW, fit, reading_order
from activities.context.free_notes import canon_notes
from activities.context.history import NEAR_CHAPTERS, summaries
from activities.context.lookup import Excerpt, look_up, source_of
from activities.context.memory import Memory
from activities.context.recall import Recalled, recall
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.rows import Row
from schemas.context import Audience, ContextPackage, Source
from schemas.findings import Evidence
from schemas.words import _

_EXCERPTS_A_QUESTION = 3


def state_for(memory: Memory, prose: Prose) -> ContextPackage:
    """The last chapter's summary, and the facts that the text touches."""
    past, facts = list(islice(summaries(memory), NEAR_CHAPTERS)), _facts(memory, prose)
    notes = canon_notes(memory.book, prose.body, with_cards=False)
    return _package(memory.book, [*past[:1], *facts, *notes, *past[1:]])


def evidence_for(memory: Memory, prose: Prose, suspect: list[Row], questions: list[list[str]]) -> ContextPackage:
    """First the facts that seem contradicted, in their own sentences. Then each question's best answers, in turns."""
    book, state = memory.book, memory.state
    shown: list[Excerpt] = []

    def passages(excerpts: Iterable[Excerpt | None]) -> Iterator[Source]:
        for excerpt in excerpts:
            if excerpt and not any(map(excerpt.overlaps, shown)):
                shown.append(excerpt)
                yield _passage(memory, excerpt, shown)

    wanted = [piece for piece in brief(book, memory.language) if piece.section == "policy"]
    for row in suspect:
        wanted += memory.rows([Recalled(row, _("seems to be contradicted"))], "state")
        wanted += passages([source_of(book, state, row.chapter, row.paragraph, row.quote)])
    wanted += memory.rows([Recalled(row, _("the story's time")) for row in state.rows("r.slot = 'time|||'")], "state")
    found = [look_up(book, state, words, _EXCERPTS_A_QUESTION) for words in questions]
    for rank in range(_EXCERPTS_A_QUESTION):
        wanted += passages(excerpts[rank] for excerpts in found if excerpts[rank:])
        wanted += islice(summaries(memory), 1) if rank == 1 else ()
    notes = canon_notes(book, prose.body, with_cards=False)
    return _package(book, [*wanted, *notes, *_facts(memory, prose)])


def _package(book: Book, wanted: list[Source]) -> ContextPackage:
    budgets: dict[Audience, int] = {"others": book.settings().context.others}
    sources, left_out = fit(
        list({piece.label: piece for piece in wanted if piece.text}.values()), budgets, 0, {}, book.language()
    )
    ordered, limits = sorted(sources, key=reading_order), resolve_limits(book, None)
    return ContextPackage(limits=limits, budgets=budgets, sources=ordered, left_out=left_out)


def _facts(memory: Memory, prose: Prose) -> list[Source]:
    state, limit = memory.state, memory.book.settings().context.others // LEAST_TOKENS_A_ROW
    recalled, __ = recall(state, [each.text for each in prose.paragraphs], state.mentioned(prose.body), limit=limit)
    return list(memory.rows(recalled, "state"))


def _passage(memory: Memory, excerpt: Excerpt, shown: list[Excerpt]) -> Source:
    place = (excerpt.chapter, excerpt.paragraph)
    before = sum((other.chapter, other.paragraph) == place for other in shown) - 1
    label = f"{excerpt.chapter}.p{excerpt.paragraph}{f'-{before + 1}' if before else ''}"
    piece = memory.source(label, "recalled", str(excerpt.chapter), excerpt.text, _("looked up"))
    piece.evidence = Evidence(ref=label, chapter=excerpt.chapter, quote=excerpt.text, paragraph=excerpt.paragraph)
    return piece
