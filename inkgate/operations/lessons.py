"""The author's lessons: what is proposed, what holds, whether it helps, and deciding each."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Literal

from inkgate.operations.readings import assign
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.lessons import faults_in, in_force, rewritten, roles_named
from novel_store.chapters.chapter import Chapter
from novel_store.lessons.corrections import corrections_of, keep_corrections
from novel_store.lessons.learning import (
    LATEST_CHAPTERS,
    can_teach,
    first_undrafted,
    learning_and_lines,
    learning_of,
    next_id,
    recent_corrections,
    save_learning,
    unread,
)
from novel_store.lessons.trends import FEWEST_SINCE, Comparison, Rate, compared
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.lessons import (
    KINDS,
    LEARNERS,
    LONGEST_RULE,
    MOST_LESSONS,
    TRENDS,
    Correction,
    Kind,
    Learner,
    Learning,
    Lesson,
)
from schemas.vocabulary import code_word
from schemas.words import Words, _, ngettext

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver

Action = Literal["confirm", "edit", "decline", "retire", "add"]

_COMPARED = 10
"""The most chapters on either side of a comparison."""


@dataclass(frozen=True)
class LessonView:
    id: str
    text: str
    roles: list[Learner]
    since: int | None
    evidence: list[Correction]
    corrected: Comparison | None
    """How often the author made this correction before it held, and since."""


@dataclass(frozen=True)
class Lessons:
    proposed: list[LessonView]
    in_force: list[LessonView]
    set_aside: list[LessonView]
    """The latest that were declined or retired."""
    kinds: dict[Kind, Comparison]
    """The latest chapters, against those before them."""
    unread: int
    """The corrections that no call has read."""
    can_learn: bool
    notices: list[str]


def view_lessons(book: Book) -> Lessons:
    learning, lines = learning_and_lines(book)
    last, live, used = book.next_chapter() - 1, _with_journals(book), in_force(book)

    @cache
    def made_in(number: int) -> list[Correction]:
        return corrections_of(book, number, with_journal=number in live)

    def written(first: int, end: int, most: int) -> list[int]:
        """The last settled chapters of a range that Inkgate wrote. In an imported one there is nothing to correct."""
        numbers = range(min(end - 1, last), max(first, end - 5 * most, 1) - 1, -1)
        return sorted(islice((n for n in numbers if book.is_settled(n) and book.settlement(n).contract_sha256), most))

    recent = [each for each in recent_corrections(book) if each.chapter not in live]
    recent += [each for number in live for each in made_in(number)]
    new = unread(learning, recent)

    def viewed(lesson: Lesson) -> LessonView:
        corrected = None
        if lesson.status == "confirmed" and (start := lesson.chapter):
            # Until a correction has been read, nothing says whether it is a case of this lesson.
            teaching = (each.chapter for each in new if each.chapter >= start)
            before, since = written(1, start, _COMPARED), written(start, min(teaching, default=last + 1), _COMPARED)
            cases = Counter(case.chapter for case in lesson.cases)
            # Of the author's own lesson, it may not be known how often it was needed.
            before = before if any(cases[n] for n in before) else []
            corrected = compared([cases[n] for n in before], [cases[n] for n in since])
        return LessonView(lesson.id, lesson.text, lesson.roles, lesson.chapter, lesson.evidence, corrected)

    latest = written(1, last + 1, 2 * _COMPARED)
    half = len(latest) // 2 if len(latest) >= 2 * FEWEST_SINCE else 0
    counts = [Counter(each.kind for each in made_in(number)) for number in latest]
    return Lessons(
        proposed=[viewed(each) for each in learning.lessons if each.status == "proposed"],
        in_force=[viewed(each) for each in learning.lessons if each.id in lines and lines[each.id] in used],
        set_aside=[viewed(each) for each in learning.lessons if each.status in ("declined", "retired")][-MOST_LESSONS:],
        kinds={kind: compared([c[kind] for c in counts[:half]], [c[kind] for c in counts[half:]]) for kind in KINDS},
        unread=len(new),
        can_learn=can_teach(learning, recent),
        notices=[fault.say(book.language()) for fault in faults_in(book)],
    )


def _with_journals(book: Book) -> set[int]:
    """The chapters whose corrections may be in their journals alone: open ones, and those of an earlier release."""
    latest = range(max(1, book.next_chapter() - LATEST_CHAPTERS), book.next_chapter())
    return {*book.open_chapters(), *(n for n in latest if not book.has(paths.chapter_paths(n).corrections))}


def gather(book: Book) -> bool:
    """Take in the corrections made so far, and say whether there is anything to learn from."""
    with book.lock():
        for number in _with_journals(book):
            keep_corrections(Chapter(book, number))
    return can_teach(learning_of(book), recent_corrections(book))


async def learn_now(driver: "Driver", book: Book) -> None:
    await assign(driver, book, Assignment(task="lessons", last=0))


def decide_lessons(
    book: Book, action: Action, names: list[str], *, rule: str = "", roles: str = "", apply: bool = False
) -> list[Lesson]:
    """The lessons as they would be or, with `apply`, as they now are. Editing a proposal confirms it."""
    with book.lock():
        learning, lines = learning_and_lines(book)
        if action == "add":
            learning.lessons.append(Lesson(id=next_id(learning), text="", roles=["writer"]))
        chosen = learning.lessons[-1:] if action == "add" else _named(learning, names)
        for lesson in chosen:
            if action in ("decline", "retire"):
                lesson.status = "retired" if lesson.id in lines or lesson.status == "retired" else "declined"
                continue
            lesson.chapter = lesson.chapter if lesson.id in lines else first_undrafted(book)
            lesson.text, lesson.status = _checked(rule or lesson.text), "confirmed"
            lesson.roles = _roles(roles) if roles else lesson.roles
        _check_room(learning, [lesson for lesson in chosen if lesson.id not in lines and lesson.status == "confirmed"])
        if apply:
            changes = [(lines[each.id].rows if each.id in lines else None, each) for each in chosen]
            if any(rows or lesson.status == "confirmed" for rows, lesson in changes):
                Writer(book.root, "lessons", [paths.LESSONS]).write(paths.LESSONS, rewritten(book, changes))
            save_learning(book, learning)
        return chosen


def _named(learning: Learning, names: list[str]) -> list[Lesson]:
    known = {lesson.id: lesson for lesson in learning.lessons}
    typed = unicodedata.normalize("NFKC", " ".join(names)).upper().replace(",", " ").replace("、", " ").split()
    ids = dict.fromkeys(f"L{name.removeprefix('L')}" for name in typed)
    if unknown := [name for name in ids if name not in known]:
        raise InkgateError(_("There is no lesson {name}.", name=unknown[0][:20]), next_command="inkgate lessons")
    return [known[name] for name in ids]


def _checked(rule: str) -> str:
    rule = " ".join(rule.replace("<!--", " ").split())
    if not any(map(str.isalnum, rule)) or len(rule) > LONGEST_RULE:
        raise InkgateError(
            _("A lesson is a sentence or two, of at most {longest} characters.", longest=LONGEST_RULE),
            next_command="inkgate lessons --help",
        )
    return rule


def _roles(typed: str) -> list[Learner]:
    if not (roles := roles_named(typed)):
        raise InkgateError(
            _("A lesson is for one or more of these: {roles}.", roles=[code_word("role", role) for role in LEARNERS]),
            next_command="inkgate lessons --help",
        )
    return roles


def _check_room(learning: Learning, new: list[Lesson]) -> None:
    holding = [lesson for lesson in learning.lessons if lesson.status == "confirmed"]
    for lesson in new:
        if twin := next((each for each in holding if each is not lesson and each.text == lesson.text), None):
            raise InkgateError(_("Lesson {name} says that already.", name=twin.id), next_command="inkgate lessons")
    if new and len(holding) > MOST_LESSONS:
        raise InkgateError(
            _("At most {most} lessons hold at once, so that each is heeded. Retire one first.", most=MOST_LESSONS),
            next_command="inkgate lessons",
        )


def rates_in_words(rates: Comparison) -> Words:
    trend = TRENDS[rates.trend]
    if rates.before.chapters and rates.since.chapters:
        return _("{before}, then {since}: {trend}.", before=_rate(rates.before), since=_rate(rates.since), trend=trend)
    if rates.since.chapters:
        return _("{rate}, with too little before to compare.", rate=_rate(rates.since))
    return _("No chapter has been counted since.")


def _rate(rate: Rate) -> Words:
    return ngettext(
        "{each:.1f} a chapter ({total} in {count} chapter)",
        "{each:.1f} a chapter ({total} in {count} chapters)",
        rate.chapters,
        each=rate.per_chapter or 0,
        total=rate.corrections,
    )
