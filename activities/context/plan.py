"""Where the book is going, as context: the plan around a chapter, and the author's steering notes."""

from collections.abc import Iterator

from activities.context.outline import outline_sources
from activities.context.sources import source
from novel_store.book.folder import Book
from novel_store.book.paths import PATTERNS, chapter_paths, plan_path
from novel_store.plans.batch_file import active_batch, batch_path
from novel_store.plans.tree import authors_outline, descend, last_chapter, outline_of
from novel_store.story.passages import is_blank, settled_text
from schemas.context import Source
from schemas.errors import InkgateError
from schemas.plans import Outline, Part
from schemas.words import Language, Words, _, ngettext

_NEAR_PARTS = 8
_OPENING = 400
"""In characters."""


def plan_sources(book: Book, chapter: int, *, for_writer: bool, replanning: bool = False) -> Iterator[Source]:
    """Only the planner sees the plan, which knows the ending. The writer has the contract."""
    language = book.language()
    if batch := active_batch(book):
        for number, note in batch.notes_from(chapter).items():
            if note.first <= chapter:
                piece = source(
                    book, f"steer-{number}", "steer", batch_path(batch.id), note.text, _("the author's note")
                )
                piece.pinned, piece.audiences = True, ["planner", "writer"]
                yield piece
    if (idea := outline_of(book, "idea")) and not book.setup().premise:
        piece = source(book, "premise", "book", plan_path("idea"), idea.goal, _("the book's idea"))
        piece.pinned = True
        yield piece
    if is_blank(book, chapter) and book.is_settled(chapter + 1):
        yield _what_follows(book, chapter + 1)
    if for_writer:
        return
    yield from outline_sources(book, chapter)
    if not replanning and any(each.is_detailed and chapter in each.span for each in authors_outline(book).stretches):
        return  # No plan of a model's competes with the author's.
    try:
        below = [(node.name, detail) for node, detail in descend(book, chapter)]
    except InkgateError:
        if not replanning:
            raise
        below = []
    levels = [("idea", idea), ("project", outline_of(book, "project"))]
    levels += [(name, detail or outline_of(book, name)) for name, detail in below]
    for name, outline in levels:
        if outline:
            yield _for_planner(book, name, name, describe(outline, chapter, language), _("the plan"))
    if book.has(PATTERNS):
        piece = source(
            book, "patterns", "plan", PATTERNS, book.text(PATTERNS).strip(), _("patterns adopted from a study")
        )
        piece.audiences = ["planner"]
        yield piece
    if len(below) == 2 and (arc := below[1][1]):
        own = next(part_line(span, part, language) for span, part in arc.spans() if chapter in span)
        piece = _for_planner(
            book, "this-chapter", below[1][0], own + _countdown(book, chapter, language), _("its outline")
        )
        piece.pinned = True
        yield piece


def _what_follows(book: Book, number: int) -> Source:
    """For a chapter that has been put in before one that is written."""
    opening = "\n".join(paragraph.text for paragraph in settled_text(book, number).paragraphs)[:_OPENING]
    said = _(
        "The next chapter is already written. This one must lead up to it, and neither tell nor undo what happens "
        "there. In short: {summary}\nIt opens: {opening}…",
        summary=book.settlement(number).delta.summary or "-",
        opening=opening,
    ).say(book.language())
    piece = source(book, "next-chapter", "steer", chapter_paths(number).settlement, said, _("the chapter that follows"))
    piece.pinned, piece.audiences = True, ["planner", "writer"]
    return piece


def _for_planner(book: Book, label: str, name: str, text: str, reason: Words) -> Source:
    piece = source(book, label, "plan", plan_path(name), text, reason)
    piece.audiences = ["planner"]
    return piece


def describe(outline: Outline, chapter: int, language: Language, *, whole: bool = False) -> str:
    """Its parts from the one that holds a chapter: what came before is in the story's summaries."""
    ahead = [part_line(span, part, language) for span, part in outline.spans() if span[-1] >= chapter]
    shown = ahead if whole or len(ahead) <= _NEAR_PARTS + 4 else [*ahead[:_NEAR_PARTS], "…", ahead[-1]]
    ending = _("It ends: ").say(language) + outline.ending if outline.ending else ""
    return "\n".join(filter(None, [outline.title, outline.goal, ending, outline.notes, *shown]))


def part_line(span: range, part: Part, language: Language) -> str:
    chapters = f"{span.start}–{span[-1]}" if len(span) > 1 else str(span.start)
    closes = _(" Closes: ").say(language) + " ".join(f"«{name}»" for name in part.closes)
    points = "".join(f" «{text}»" for text in part.points or () if text not in part.goal)
    return f"({chapters}) {part.title}: {part.goal}{points}{closes if part.closes else ''}"


def _countdown(book: Book, chapter: int, language: Language) -> str:
    left = (last_chapter(book) or chapter + 100) - chapter
    if left == 0:
        return _(" This is the book's last chapter: end it.").say(language)
    near = ngettext(
        " The book ends in {count} more chapter: open nothing new.",
        " The book ends in {count} more chapters: open nothing new.",
        left,
    )
    return near.say(language) if left <= 10 else ""
