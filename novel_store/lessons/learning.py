"""Each lesson's history, and the corrections that have yet to be learned from."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.lessons import Line, faults_in, lines_of
from novel_store.disk.files import to_json
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.lessons import Correction, Learning, Lesson
from schemas.words import Words, _, ngettext

if TYPE_CHECKING:
    from novel_store.lessons import corrections as gathered
else:
    gathered = lazy_import("novel_store.lessons.corrections")

CHAPTERS_BETWEEN_CALLS = 10
FEWEST_CHAPTERS = 2
"""In which a correction must have been made, to be a lesson."""
MOST_WAITING = 6
LATEST_CHAPTERS = 30
_OLDER_CHAPTERS = 10


def learning_of(book: Book) -> Learning:
    """With whatever the author has reworded, added or deleted in their own file."""
    return learning_and_lines(book)[0]


def learning_and_lines(book: Book) -> tuple[Learning, dict[str, Line]]:
    """Also, by id, where each lesson that holds is in the author's file."""
    learning = book.read(Learning, paths.LEARNING) if book.has(paths.LEARNING) else Learning()
    known, typed = {lesson.id: lesson for lesson in learning.lessons}, lines_of(book)
    taken = {*known, *(line.id for line in typed)}
    free = (name for number in count(1) if (name := f"L{number}") not in taken)
    by_rule, lines = {lesson.text: lesson.id for lesson in learning.lessons}, dict[str, Line]()
    for line in sorted(typed, key=lambda line: not line.id):
        name = line.id or by_rule.get(line.rule, "")
        name = name if name and name not in lines else next(free)
        if name not in known:
            known[name] = Lesson(id=name, text=line.rule, roles=line.roles)
        lesson, lines[name] = known[name], line
        lesson.text, lesson.roles, lesson.status = line.rule, line.roles, "confirmed"
        lesson.chapter = lesson.chapter or first_undrafted(book)
    for lesson in known.values():
        if lesson.status == "confirmed" and lesson.id not in lines:
            lesson.status = "retired"
    learning.lessons = list(known.values())
    return learning, lines


def save_learning(book: Book, learning: Learning) -> None:
    """The caller has held the book's lock since reading it."""
    Writer(book.root, "lessons", [paths.LEARNING]).write(paths.LEARNING, to_json(learning.data()))


def next_id(learning: Learning) -> str:
    return f"L{max((int(lesson.id[1:]) for lesson in learning.lessons), default=0) + 1}"


def first_undrafted(book: Book) -> int:
    return next(n for n in count(book.next_chapter()) if not book.has(paths.chapter_paths(n).draft))


def waiting(learning: Learning) -> list[Lesson]:
    return [lesson for lesson in learning.lessons if lesson.status == "proposed"]


def what_waits(book: Book) -> Iterator[Words]:
    """For `status`. It reads no corrections."""
    try:
        yield from faults_in(book)
        proposed = len(waiting(learning_of(book)))
    except InkgateError as error:
        yield error.words
        return
    if proposed:
        yield ngettext(
            "{count} lesson is proposed from your corrections: see `inkgate lessons`.",
            "{count} lessons are proposed from your corrections: see `inkgate lessons`.",
            proposed,
        )
    elif not book.has(paths.LEARNING) and len(book.chapters_in(paths.CORRECTIONS, ".json")) >= FEWEST_CHAPTERS:
        yield _("You have corrected several chapters. `inkgate lessons learn` looks for what you keep correcting.")


def recent_corrections(book: Book) -> list[Correction]:
    """Those of the latest chapters that have any, and of the older ones that were corrected last."""
    numbers = book.chapters_in(paths.CORRECTIONS, ".json")
    older = sorted(
        numbers[:-LATEST_CHAPTERS], key=lambda n: book.file(paths.chapter_paths(n).corrections).stat().st_mtime
    )
    chosen = sorted([*older[-_OLDER_CHAPTERS:], *numbers[-LATEST_CHAPTERS:]])
    return [each for number in chosen for each in gathered.corrections_of(book, number)]


def unread(learning: Learning, corrections: list[Correction]) -> list[Correction]:
    read = set(learning.read)
    return [each for each in corrections if each.id not in read]


def can_teach(learning: Learning, corrections: list[Correction]) -> bool:
    """Whether a call might come to anything."""
    return bool(unread(learning, corrections)) and len({each.chapter for each in corrections}) >= FEWEST_CHAPTERS
