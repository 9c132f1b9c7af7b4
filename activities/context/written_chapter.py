"""Context for a chapter that is already written, and has no contract: what its own text brings up."""

from collections.abc import Iterator
from itertools import islice

from activities.context.brief import brief
from activities.context.compiler import LEAST_TOKENS_A_ROW, fit, reading_order
from activities.context.history import NEAR_CHAPTERS, summaries
from activities.context.lessons import lessons
from activities.context.lookup import Excerpt, source_of
from activities.context.memory import Memory
from activities.context.recall import Recalled, recall
from activities.context.setting_notes import notes_for
from activities.context.turns import in_turns
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.rows import Row
from schemas.context import Audience, ContextPackage, Source
from schemas.findings import Evidence
from schemas.words import _


def state_for(memory: Memory, prose: Prose) -> ContextPackage:
    """The last chapter's summary, and the facts that the text touches."""
    past, facts = list(islice(summaries(memory), NEAR_CHAPTERS)), _facts(memory, prose)
    bearing, rest = _notes(memory, prose)
    return _package(memory.book, [*lessons(memory.book), *past[:1], *facts, *bearing, *past[1:], *rest])


def facts_for(memory: Memory, prose: Prose) -> ContextPackage:
    return _package(memory.book, _facts(memory, prose))


def grounds_for(memory: Memory, prose: Prose, suspect: list[Row]) -> ContextPackage:
    """First the facts that seem contradicted, with their own sentences. Then the others that the text touches."""
    book, state = memory.book, memory.state
    wanted = [piece for piece in brief(book, memory.language) if piece.section == "policy"]
    wanted += lessons(book)
    for row in suspect:
        wanted += memory.rows([Recalled(row, _("seems to be contradicted"))], "state")
    sentences = [each for row in suspect if (each := source_of(book, state, row.chapter, row.paragraph, row.quote))]
    wanted += _passages(memory, sentences)
    wanted += memory.rows([Recalled(row, _("the story's time")) for row in state.rows("r.slot = 'time|||'")], "state")
    (bearing, rest), facts = _notes(memory, prose), _facts(memory, prose)
    return _package(book, [*wanted, *islice(summaries(memory), 1), *in_turns(bearing, facts), *rest])


def _notes(memory: Memory, prose: Prose) -> tuple[list[Source], list[Source]]:
    notes = notes_for(memory, [each.text for each in prose.paragraphs], memory.book.settings().context.others)
    return notes.bearing, notes.rest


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


def _passages(memory: Memory, excerpts: list[Excerpt]) -> Iterator[Source]:
    """One for each paragraph."""
    for chapter, paragraph in dict.fromkeys((each.chapter, each.paragraph) for each in excerpts):
        own = sorted(
            (each.start, each.text) for each in excerpts if (each.chapter, each.paragraph) == (chapter, paragraph)
        )
        label, texts = f"{chapter}.p{paragraph}", list(dict.fromkeys(text for __, text in own))
        piece = memory.source(label, "recalled", str(chapter), " […] ".join(texts), _("looked up"))
        piece.evidence = Evidence(ref=label, chapter=chapter, quote=texts[0], paragraph=paragraph)
        yield piece
