"""Options: the planner offers directions for a chapter. Outlines for a plan are checked and chosen in the same way."""

import re
from string import ascii_lowercase
from typing import TypeVar

from activities.attempt import Attempt
from activities.context.compiler import compile_context
from activities.context.outline import coming
from activities.outlined import with_points
from activities.prompting import book_prompt
from novel_store.chapters.work import Work
from novel_store.plans.outline import asked_of, points_of
from schemas.contract import Contract, Option, Options
from schemas.decision import Decision
from schemas.errors import Wrong
from schemas.pipeline import pipeline_of
from schemas.replies import Direction, Directions, RangeDirections
from schemas.steps import Decided, Proposed
from schemas.words import _

T = TypeVar("T")

_GAP = re.compile(
    r"\b(?:and so on|etc|go(?:es)? on likewise|continues? (?:likewise|similarly|in (?:the same|this) (?:way|vein))"
    r"|same as (?:above|before|option \w)|tbd|to be (?:decided|determined))\W*$"
    r"|(?:以此类推|依此类推|余下类似|后续类似|其余同理|同上|待定|待补充)\W*$|^\W*略?\W*$",
    re.IGNORECASE,
)


async def propose(attempt: Attempt) -> Proposed:
    book, number, progress = attempt.chapter.book, attempt.chapter.number, attempt.progress
    pipeline = pipeline_of(book.setup().automation_mode)
    package = compile_context(book, number, None, pipeline, attempt.caller.windows())
    request = progress.request
    kept = progress.options.options if request and progress.options else []
    asked = asked_of(book, number)
    count = 1 if request or progress.delegated or asked.described else pipeline.options
    per_beat = 300 if package.limits.rule == "words" else 500
    prompt = book_prompt(
        book,
        "planner",
        package,
        "planner",
        chapter=number,
        count=count,
        weigh=pipeline.options if progress.delegated and not (request or asked.described) else 0,
        asked=asked,
        beats=min(12, max(3, round(package.limits.target / per_beat))),
        chosen=[option for option in kept if request and option.option_id in request.options],
        note=request.why if request else "",
        rejections=progress.latest_rejections(),
    )

    def check(answer: Directions) -> None:
        lines = [line for option in answer.options for line in (*option.beats, option.exit_state)]
        check_offer(len(answer.options), count, answer.recommended, lines)

    shape = RangeDirections if asked.shared else Directions
    [answer] = await attempt.caller.answers(
        "planner", "planner", prompt, shape, max_tokens=1400 * count + 700, check=check
    )
    directions, best = shortlist(answer.options, answer.recommended, count)
    new = [_option(letter(len(kept) + n), attempt.chapter.paths.work_id, d) for n, d in enumerate(directions)]
    later = [text for stretch in coming(book, number) for text in points_of(stretch)]
    for option, direction in zip(new, directions, strict=True):
        option.contract = with_points(option.contract, direction, asked, number, later)
    options = Options(options=kept + new, recommended=new[best].option_id, why=answer.why)
    missed = [left for left in package.left_out if left.missed == "budget"]
    return Proposed(options=options, outlined=asked.described or None, missed=missed or None)


def _option(name: str, work_id: str, direction: Direction) -> Option:
    fields = direction.model_dump(exclude={"summary", "risk", "holds", "told"}, exclude_defaults=True)
    contract = Contract(id=work_id, **fields)
    return Option(
        option_id=name, summary=direction.summary, risks=[direction.risk] if direction.risk else [], contract=contract
    )


def letter(place: int) -> str:
    return ascii_lowercase[place % 26] * (1 + place // 26)


def check_offer(offered: int, asked: int, recommended: int, lines: list[str]) -> None:
    if offered < min(2, asked):
        raise Wrong(_("options: {asked} were asked for", asked=asked))
    if not 1 <= recommended <= offered:
        raise Wrong(_("recommended: must be from 1 to {offered}", offered=offered))
    if vague := gaps(lines):
        raise Wrong(_("«{line}» leaves a gap; say what happens", line=vague[0]))


def shortlist(options: list[T], recommended: int, count: int) -> tuple[list[T], int]:
    """No more than were asked for, with the recommended one among them, and its place."""
    if recommended <= count:
        return options[:count], recommended - 1
    return [*options[: count - 1], options[recommended - 1]], count - 1


def delegated_choice(work: Work, recommended: str, why: str) -> Decided:
    """The planner's recommendation, recorded in the name of the author who delegated the choice, or outlined it."""
    entries = work.progress.entries
    decisions = [entry.step.decision for entry in reversed(entries) if isinstance(entry.step, Decided)]
    decision = Decision(
        id=f"delegated-{len(entries)}",
        kind="select",
        by=next((decision for decision in decisions if decision.delegated), decisions[-1]).by,
        why=why[:2000],
        seen=work.position().seen,
        delegated=True,
        options=[recommended],
    )
    return Decided(decision=decision)


def gaps(lines: list[str]) -> list[str]:
    """The lines that stand in for planning which was not done."""
    return [line for line in lines if _GAP.search(line)]
