"""The calls that a batch would make to plan what its chapters lack."""

from contextlib import suppress

from novel_store.book.folder import Book
from novel_store.book.paths import OUTLINE, plan_path
from novel_store.plans.tree import authors_outline, descend, needing_no_plan, outline_of
from novel_store.story.ahead import first_unwritten
from schemas.errors import InkgateError

_USUAL_VOLUME, _USUAL_ARC = 100, 10
"""In chapters, for those that have yet to be planned."""


def planning_calls(book: Book, chapters: int) -> int:
    first, project, free = first_unwritten(book), outline_of(book, "project"), needing_no_plan(book)
    volumes = [each.span for each in authors_outline(book).stretches if each.kind == "volume"]
    planned_to = project.last_chapter if project and project.parts else 0
    last = min(first + chapters - 1, planned_to) if project and project.final else first + chapters - 1
    calls = volume_end = arc_end = 0
    for number in range(first, last + 1):
        if number <= arc_end or number in free:
            continue
        if number > planned_to:
            calls += number == 1 and not (book.has(plan_path("idea")) or book.has(OUTLINE))
            is_given = all(volumes) and any(number <= span[-1] for span in volumes)
            calls, planned_to = calls + (not is_given), volumes[-1][-1] if is_given else number + 3 * _USUAL_VOLUME
        levels = []
        with suppress(InkgateError):  # The batch will say what is wrong with the plan.
            levels = descend(book, number)
        if number > volume_end:
            given = next((span[-1] for span in volumes if number in span), number + _USUAL_VOLUME - 1)
            calls, volume_end = calls + (len(levels) < 2), levels[0][0].span[-1] if levels else given
        arc, detail = levels[1] if levels[1:] else (None, None)
        calls, arc_end = calls + (not detail), arc.span[-1] if arc else min(volume_end, number + _USUAL_ARC - 1)
    return calls
