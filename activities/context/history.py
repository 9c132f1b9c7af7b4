"""The story so far, as context: the last ending, and summaries that coarsen with distance."""

from collections.abc import Iterator

from activities.context.memory import Memory
from activities.context.sources import source
from novel_store.book.folder import Book
from novel_store.story.ahead import standing_path
from novel_store.story.recaps import summary_of
from novel_store.story.rows import end_of
from schemas.context import Source
from schemas.delta import ARC_CHAPTERS, VOLUME_CHAPTERS
from schemas.words import _, ngettext

ENDING_TOKENS = 450
NEAR_CHAPTERS = 3
_NEAR_ARCS = 3
_MOST_VOLUMES = 30


def previous_ending(book: Book, chapter: int) -> Iterator[Source]:
    if chapter > 1:
        path = standing_path(book, chapter - 1)
        piece = source(book, "ending", "ending", path, book.prose(path).ending(ENDING_TOKENS), _("the last ending"))
        piece.pinned = True
        yield piece


def summaries(memory: Memory) -> Iterator[Source]:
    """Nearest first: chapters back to an arc's end, arcs back to a volume's end, then volumes."""
    last = memory.chapter - 1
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
