"""The window: the latest chapters, which every role reads word for word.

It grows by appending and moves in jumps, so that providers' caches keep it. Where it starts follows from the lengths of
the chapters that it could hold and from nothing else: no cursor is kept, and no earlier chapter can shift it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate

from manuscripts.prose import Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.ahead import standing_path
from schemas.context import Window, WindowChapter
from schemas.errors import InkgateError

ENDING_TOKENS = 450
"""However small the window, it has this much of the last chapter."""
_LABEL_TOKENS = 5
_LEAST_JUMP = 1 / 3


def window_before(book: Book, chapter: int, size: int) -> Window:
    """Of about `size` tokens at most."""
    return _chosen(book, _latest_first(book, chapter), size)


def narrower(book: Book, window: Window, size: int) -> Window:
    """For a smaller model, out of the same texts."""
    return _chosen(book, reversed(window.chapters), size)


def _latest_first(book: Book, chapter: int) -> Iterator[WindowChapter]:
    """A chapter cannot do without the one before it. An earlier one that cannot be read is left to its summary."""
    if chapter > 1:
        yield _standing(book, chapter - 1)
    with suppress(InkgateError):
        yield from (_standing(book, number) for number in range(chapter - 2, 0, -1))


def _standing(book: Book, number: int) -> WindowChapter:
    prose = book.prose(path := standing_path(book, number))
    return WindowChapter(number=number, path=path, sha256=prose.sha256, tokens=_tokens(prose.text))


def _tokens(text: str) -> int:
    return estimate_tokens(text) + _LABEL_TOKENS


def _chosen(book: Book, latest_first: Iterable[WindowChapter], size: int) -> Window:
    fitting: list[WindowChapter] = []
    room = size
    for each in latest_first:
        if (room := room - each.tokens) < 0:
            fitting = fitting or [_ending(book, each, max(size, ENDING_TOKENS))]
            break
        fitting.insert(0, each)
    chapters = fitting[start_among({each.number: each.tokens for each in fitting}, size) :]
    return Window(size=size, chapters=chapters, first=next((each.number for each in chapters if not each.start), None))


def start_among(tokens: dict[int, int], size: int) -> int:
    """How many to pass over, of the latest chapters that fit in `size`. They are given in order, with their lengths.

    Think of the marks on a ruler. Chapter 17 heads a stretch of 16 chapters, 25 one of 8, 29 one of 4, and chapter 1
    the whole book. The window starts at the first chapter whose stretch fills a third of it, and stays there until
    it is full. Then it jumps to the next such chapter, which leaves between one and two thirds.
    """
    sums = [0, *accumulate(tokens.values())]
    filled = []
    for place, number in enumerate(tokens):
        stretch = (number - 1) & -(number - 1) or len(tokens)
        filled.append(min(sums[min(place + stretch, len(tokens))] - sums[place], size * _LEAST_JUMP))
    return filled.index(max(filled)) if filled else 0


def _ending(book: Book, chapter: WindowChapter, size: int) -> WindowChapter:
    prose = prose_of(book, chapter)
    ending = prose.ending(size - _LABEL_TOKENS)
    start = len(prose.text.rstrip()) - len(ending) if ending != prose.body.strip() else 0
    return chapter.model_copy(update={"start": start, "tokens": _tokens(ending)})


def prose_of(book: Book, chapter: WindowChapter) -> Prose:
    """The whole chapter as it was when the window was made. Only an edit that `sync` has yet to see is not archived."""
    with suppress(InkgateError):
        return book.prose(chapter_paths(chapter.number).text(chapter.sha256))
    return book.prose(chapter.path)


def text_of(book: Book, chapter: WindowChapter) -> str:
    """As a prompt has it, after its label."""
    prose = prose_of(book, chapter)
    shown = f"…\n{prose.text[chapter.start :]}" if chapter.start else prose.body
    return f"{prose.title}\n{shown.strip()}"
