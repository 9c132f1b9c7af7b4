"""For the planner: the shape of the latest chapters, so that the next can be unlike them."""

from collections.abc import Iterator
from contextlib import suppress

from activities.context.sources import source
from manuscripts.speech import spoken_share
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.ahead import standing_path
from novel_store.story.state import State
from schemas.context import Source
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.words import _

_CHAPTERS = 6
_MOST_NAMES = 5


def shapes(book: Book, state: State, chapter: int) -> Iterator[Source]:
    language = book.language()
    for number in range(max(1, chapter - _CHAPTERS), chapter):
        if not book.has(path := standing_path(book, number)):
            continue
        prose = book.prose(path)
        parts = _as_planned(book, number) or [", ".join(state.mentioned(prose.body)[:_MOST_NAMES])]
        talk = _("{share:.0%} dialogue", share=spoken_share(prose.body, "characters")).say(language)
        text = " · ".join(filter(None, [*parts, talk]))
        piece = source(book, f"shape-{number}", "shapes", path, text, _("the shape of a recent chapter"))
        piece.audiences = ["planner"]
        yield piece


def _as_planned(book: Book, number: int) -> list[str | None]:
    """Nothing, for a chapter that the author wrote with no contract."""
    with suppress(InkgateError):
        contract = book.shared(Contract, chapter_paths(number).contract)
        return [contract.location, ", ".join(contract.cast[:_MOST_NAMES]), contract.scene_shape or contract.objective]
    return []
