"""One call reads the author's corrections, and proposes lessons. Code verifies their evidence."""

from collections import defaultdict
from contextlib import suppress

import structlog
from rapidfuzz import fuzz, utils

from activities.checks.quotes import locate
from activities.context.turns import in_turns
from activities.llm.caller import Caller
from activities.llm.failures import CallFailed
from activities.prompts.library import prompt_for
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.lessons.learning import (
    CHAPTERS_BETWEEN_CALLS,
    FEWEST_CHAPTERS,
    MOST_WAITING,
    can_teach,
    first_undrafted,
    learning_of,
    next_id,
    recent_corrections,
    save_learning,
    unread,
    waiting,
)
from schemas.context import ContextPackage
from schemas.errors import InkgateError
from schemas.lessons import LONGEST_RULE, MOST_LESSONS, TAUGHT_BY, Case, Correction, Learner, Learning, Lesson
from schemas.replies import CitedCorrection, Learned, ProposedLesson

CORRECTION_TOKENS = 6000
_MOST_PROPOSED = 3
_MOST_EVIDENCE = 4
_MOST_CASES = 200
_REFUSALS_SHOWN = 20
_IDS_REMEMBERED = 4000
_SAME_RULE = 90

log = structlog.get_logger()


async def learn_when_due(book: Book, caller: Caller, chapter: int) -> None:
    """Before a chapter is planned or drafted. Whatever goes wrong with it, the chapter goes on."""
    if not book.names(paths.CORRECTIONS):
        return
    with suppress(InkgateError):  # Such as a spending limit, which the chapter's own call will meet.
        learning = learning_of(book)
        if chapter < learning.chapter + CHAPTERS_BETWEEN_CALLS or len(waiting(learning)) >= MOST_WAITING:
            return
        try:
            await learn(book, caller, chapter)
        except CallFailed as failure:
            if caller.will_retry(failure):
                raise
            log.warning("no lessons were proposed", cause=failure.cause)
            with book.lock():
                save_learning(book, learning_of(book).model_copy(update={"chapter": chapter}))


async def learn(book: Book, caller: Caller, chapter: int | None = None) -> None:
    learning, corrections = learning_of(book), recent_corrections(book)
    if not can_teach(learning, corrections):
        return
    chapter = chapter or first_undrafted(book)
    shown = {f"c{number}": each for number, each in enumerate(_worth_showing(learning, corrections), 1)}
    refused = [lesson for lesson in learning.lessons if lesson.status in ("declined", "retired")]
    known = [lesson for lesson in learning.lessons if lesson.status in ("confirmed", "proposed")]
    prompt = prompt_for(
        "learner",
        ContextPackage(limits=resolve_limits(book, None), budgets={}, sources=[]),
        "others",
        chapter=chapter,
        corrections=shown,
        known=known[: MOST_LESSONS + 2 * MOST_WAITING] + refused[-_REFUSALS_SHOWN:],
        most=_MOST_PROPOSED,
    )
    [answer] = await caller.answers("editor", "learner", prompt, Learned)
    with book.lock():
        learning = learning_of(book)  # The author may have decided something meanwhile.
        take_in(learning, answer, shown)
        learning.read = [*learning.read, *(each.id for each in unread(learning, corrections))][-_IDS_REMEMBERED:]
        learning.chapter = max(chapter, learning.chapter)
        save_learning(book, learning)


def _worth_showing(learning: Learning, corrections: list[Correction]) -> list[Correction]:
    """The new ones, and then older ones that no lesson accounts for. Each chapter has its share of the room."""
    accounted = {case.id for lesson in learning.lessons for case in lesson.cases}
    new, room, chosen = unread(learning, corrections), CORRECTION_TOKENS, set[str]()
    for each in (*_in_turn(new), *_in_turn([each for each in corrections if each.id not in accounted])):
        tokens = 15 + estimate_tokens(each.before + each.after + each.why)
        if each.id not in chosen and tokens <= room:
            room -= tokens
            chosen.add(each.id)
    return [each for each in corrections if each.id in chosen]


def _in_turn(corrections: list[Correction]) -> list[Correction]:
    """One of each chapter, the latest first, and round again. Those for which the author gave a reason lead."""
    by_chapter = defaultdict[int, list[Correction]](list)
    for each in sorted(corrections, key=lambda each: (-each.chapter, not each.why)):
        by_chapter[each.chapter].append(each)
    return list(in_turns(*by_chapter.values()))


def take_in(learning: Learning, answer: Learned, shown: dict[str, Correction]) -> None:
    """A correction that belongs to a known lesson, even a declined one, is evidence for no other."""
    known, free = {lesson.id: lesson for lesson in learning.lessons}, dict(shown)
    for again in answer.again:
        if lesson := known.get(again.lesson.strip("[] ").upper()):
            _add_cases(lesson, cases := _verified(again.evidence, shown))
            free = {label: each for label, each in free.items() if each not in cases}
    room = _MOST_PROPOSED
    for proposed in answer.lessons:
        rule, cases = " ".join(proposed.rule.split()), _verified(proposed.evidence, free)
        if same := next((lesson for lesson in learning.lessons if is_same_rule(rule, lesson.text)), None):
            _add_cases(same, cases)
        elif room and len(rule) <= LONGEST_RULE and "<!--" not in rule and (roles := _roles(proposed, cases)):
            cases = [each for each in cases if set(roles) & set(TAUGHT_BY[each.kind])]
            evidence = sorted(_in_turn(cases)[:_MOST_EVIDENCE], key=lambda each: each.chapter)
            lesson = Lesson(id=next_id(learning), text=rule, roles=roles, status="proposed", evidence=evidence)
            _add_cases(lesson, cases)
            learning.lessons.append(lesson)
            room -= 1


def is_same_rule(rule: str, other: str) -> bool:
    return fuzz.ratio(rule, other, processor=utils.default_process) >= _SAME_RULE


def _add_cases(lesson: Lesson, corrections: list[Correction]) -> None:
    """The first ones are kept for good, since they say how things were before the lesson."""
    had = {case.id for case in lesson.cases}
    cases = [*lesson.cases, *(Case(id=each.id, chapter=each.chapter) for each in corrections if each.id not in had)]
    first, later = cases[: _MOST_CASES // 2], cases[_MOST_CASES // 2 :]
    lesson.cases = first + later[-_MOST_CASES // 2 :]


def _verified(cited: list[CitedCorrection], shown: dict[str, Correction]) -> list[Correction]:
    found = ((shown.get(each.correction.strip("[] ").lower()), each.quote.strip("«» ")) for each in cited)
    return list({each.id: each for each, quote in found if each and _shows(each, quote)}.values())


def _shows(correction: Correction, quote: str) -> bool:
    """The quote is in the correction, and is not merely what an edit left as it was."""
    if not quote or (correction.kind == "edit" and quote in correction.before and quote in correction.after):
        return False
    texts = filter(None, (correction.before, correction.after, correction.why))
    return any(quote in text or locate(Prose(text), 1, quote) for text in texts)


def _roles(proposed: ProposedLesson, cases: list[Correction]) -> list[Learner]:
    """Those for which there is evidence from enough chapters. Dismissed findings teach only the reviewers."""

    def is_taught(role: Learner) -> bool:
        return len({each.chapter for each in cases if role in TAUGHT_BY[each.kind]}) >= FEWEST_CHAPTERS

    taught = list(filter(is_taught, dict.fromkeys(role for each in cases for role in TAUGHT_BY[each.kind])))
    return [role for role in taught if role in proposed.roles] or taught[:1]
