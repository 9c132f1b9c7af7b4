"""The story so far, as context: the window, and summaries of what lies before it, which coarsen with distance."""

import math
from collections.abc import Iterator, Sequence

from activities.context.memory import Memory
from activities.context.sources import EVERYONE, cost
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.calls.spending import CACHED_WEIGHT, spent_by
from novel_store.story.ahead import story_before
from novel_store.story.recaps import summary_of
from novel_store.story.rows import end_of
from novel_store.story.window import ENDING_TOKENS, narrower, window_before
from schemas.context import ContextPackage, LeftOut, Source, Window
from schemas.delta import ARC_CHAPTERS, VOLUME_CHAPTERS
from schemas.pipeline import Pipeline
from schemas.words import _, ngettext

NEAR_CHAPTERS = 3
_NEAR_ARCS = 3
_MOST_VOLUMES = 30
_SUMMARIES_SHARE = 0.2
"""Of the window's size or, if that is more, of the smallest budget."""
_SHORTEST_SUMMARY = 40
_OTHER_CALLS_A_ROUND = 3
"""A look-up, an arbiter and the editor."""
_ROUND_LIMIT = 100_000


def window_for(book: Book, chapter: int, pipeline: Pipeline, rooms: Sequence[int]) -> Window:
    """As large as the mode, the book and the largest model allow. `rooms` is what each role's model can take."""
    wanted = _wanted(book, pipeline)
    bounds = [
        (wanted, _("set by the mode and context.window")),
        (max(rooms, default=wanted), _("limited by the model's context_size")),
        (_affordable(book, chapter, pipeline, wanted), _("limited by spending.chapter_tokens")),
    ]
    size, reason = min(bounds, key=lambda bound: bound[0])
    window = window_before(book, chapter, size)
    window.reason = reason.say(book.language())
    if smaller := [narrower(book, window, room).first for room in set(rooms) if room < window.size]:
        window.first = None if None in smaller else max(filter(None, smaller))
    return window


def cut_by_spending(book: Book, pipeline: Pipeline, rooms: Sequence[int], window: Window) -> list[LeftOut]:
    """For the author, if their token limit has kept any text out of the window."""
    wanted = min(full := _wanted(book, pipeline), max(rooms, default=full))
    has_all = all(each.number == 1 and not each.start for each in window.chapters[:1])
    if has_all or (size := max(window.size, ENDING_TOKENS)) >= wanted:
        return []
    __, calls, own = _costliest_chapter(book, pipeline)
    enough = math.ceil((own + calls * wanted * (1 + _SUMMARIES_SHARE)) / _ROUND_LIMIT) * _ROUND_LIMIT
    reason = _(
        "Your spending limit lets models read at most {size:,} tokens of the latest chapters word for word. "
        "For the usual {wanted:,}, raise spending.chapter_tokens in inkgate.toml to {enough}.",
        size=size,
        wanted=wanted,
        enough=enough,
    ).say(book.language())
    return [LeftOut(path="manuscript", label="window", audiences=EVERYONE, reason=reason, missed="spending")]


def _wanted(book: Book, pipeline: Pipeline) -> int:
    return int(book.settings().context.window * pipeline.window_share)


def _costliest_chapter(book: Book, pipeline: Pipeline) -> tuple[int, int, int]:
    """The rounds, calls and tokens besides the window of a chapter that is written in parts and needs every repair."""
    settings, limits = book.settings(), resolve_limits(book, None)
    parts = math.ceil(limits.target / settings.length.for_one_call(limits.rule))
    a_round = len(pipeline.s4_calls) + len(pipeline.s5_calls) + pipeline.self_review + _OTHER_CALLS_A_ROUND
    calls = 1 + parts + (rounds := 1 + settings.review.repairs) * a_round
    return rounds, calls, calls * (max(settings.context.of_roles) + 2 * limits.target)


def _affordable(book: Book, chapter: int, pipeline: Pipeline, wanted: int) -> int:
    """The window with which the costliest chapter keeps to its token limit."""
    rounds, calls, own = _costliest_chapter(book, pipeline)
    room = max(0, book.settings().spending.chapter_tokens - own) / (1 + _SUMMARIES_SHARE)
    if room / calls < wanted and _is_being_cached(book, chapter):
        # A cache may be lost between rounds.
        return int(room / (rounds + (calls - rounds) * CACHED_WEIGHT))
    return int(room / calls)


def _is_being_cached(book: Book, chapter: int) -> bool:
    """Whether every model reported cached input in the last few chapters."""
    by_model = spent_by(book, "model", chapters=range(max(1, chapter - NEAR_CHAPTERS), chapter))
    return bool(by_model) and all(spend.cached_tokens for spend in by_model.values())


def least_for_summaries(book: Book) -> int:
    return int(min(book.settings().context.of_roles) * _SUMMARIES_SHARE)


def before_the_window(memory: Memory, window: Window) -> tuple[list[Source], list[LeftOut]]:
    """Oldest first. They depend on nothing but where the window starts, so they change only when it jumps."""
    whole = (each.number for each in window.chapters if not each.start)
    told = list(summaries(memory, next(whole, memory.chapter)))
    room = max(int(window.size * _SUMMARIES_SHARE), least_for_summaries(memory.book))
    left_out, reason = [], _("the summaries have no room for it").say(memory.language)
    # Each gets an equal share of the room, and what a short one leaves goes to the others. The nearest is never cut.
    room -= sum(map(cost, told[:1]))
    while len(told) > 1 and sum(min(cost(piece), _SHORTEST_SUMMARY) for piece in told[1:]) > room:
        oldest = told.pop()
        left_out.append(LeftOut(path=oldest.path, label=oldest.label, audiences=EVERYONE, reason=reason))
    for done, piece in enumerate(sorted(told[1:], key=cost), 1):
        if cost(piece) > (share := room // (len(told) - done)):
            piece.text = Prose(piece.text).ending(share)
        room -= cost(piece)
    return told[::-1], left_out


def narrowed(book: Book, package: ContextPackage, size: int) -> ContextPackage:
    """For a smaller model: less of the window, and summaries in place of the rest."""
    window, chapter = narrower(book, package.window, size), package.window.chapters[-1].number + 1
    with story_before(book, chapter) as state:
        told, left_out = before_the_window(Memory(book, state, chapter, package.limits.language, []), window)
    sources = [*told, *(piece for piece in package.sources if piece.section != "story")]
    return package.model_copy(update={"window": window, "sources": sources, "left_out": package.left_out + left_out})


def summaries(memory: Memory, before: int | None = None) -> Iterator[Source]:
    """Nearest first: chapters back to an arc's end, arcs back to a volume's end, then volumes."""
    last = (before or memory.chapter) - 1
    arcs_end = max(0, last - NEAR_CHAPTERS) // ARC_CHAPTERS * ARC_CHAPTERS
    volumes_end = max(0, arcs_end - _NEAR_ARCS * ARC_CHAPTERS) // VOLUME_CHAPTERS * VOLUME_CHAPTERS
    spans = [(end, 1) for end in range(last, arcs_end, -1)]
    spans += [(end, ARC_CHAPTERS) for end in range(arcs_end, volumes_end, -ARC_CHAPTERS)]
    spans += [(end, VOLUME_CHAPTERS) for end in range(volumes_end, 0, -VOLUME_CHAPTERS)][:_MOST_VOLUMES]
    # What the author has confirmed since a chapter was settled is in no summary.
    moments = ", ".join(str(end_of(end)) for end, __ in spans)
    confirmed = memory.state.ever(f"r.since IN ({moments}) AND +r.kind = 'event' AND r.ref LIKE 'a%'")
    memory.look_up([str(end) for end, __ in spans])
    told = memory.state.cache.get(tuple(spans), lambda: [summary_of(memory.state, *span) for span in spans])
    for (end, size), summary in zip(spans, told, strict=True):
        events = "; ".join(row.line(memory.language) for row in confirmed if row.chapter == end)
        if text := "\n".join(filter(None, [summary, events])):
            label = f"chapter-{end}" if size == 1 else f"chapters-{end - size + 1}-{end}"
            yield memory.source(
                label,
                "story",
                str(end),
                text,
                ngettext("{count} chapter back", "{count} chapters back", memory.chapter - end),
            )
