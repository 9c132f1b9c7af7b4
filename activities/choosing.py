"""What the planner's options for a chapter and for a plan have in common."""

from string import ascii_lowercase
from typing import TypeVar

from activities.checks.plans import gaps
from novel_store.chapters.work import Work
from schemas.decision import Decision
from schemas.steps import Decided

T = TypeVar("T")


def letter(place: int) -> str:
    return ascii_lowercase[place % 26] * (1 + place // 26)


def check_offer(offered: int, asked: int, recommended: int, lines: list[str]) -> None:
    if offered < min(2, asked):
        raise ValueError(f"options: {asked} were asked for")
    if not 1 <= recommended <= offered:
        raise ValueError(f"recommended: must be from 1 to {offered}")
    if vague := gaps(lines):
        raise ValueError(f"«{vague[0]}» leaves a gap; say what happens")


def shortlist(options: list[T], recommended: int, count: int) -> tuple[list[T], int]:
    """No more than were asked for, with the recommended one among them, and its place."""
    if recommended <= count:
        return options[:count], recommended - 1
    return [*options[: count - 1], options[recommended - 1]], count - 1


def delegated_choice(work: Work, recommended: str, why: str) -> Decided:
    """The planner's recommendation, recorded in the name of the author who delegated the choice."""
    entries = work.progress.entries
    decisions = (entry.step.decision for entry in reversed(entries) if isinstance(entry.step, Decided))
    decision = Decision(
        id=f"delegated-{len(entries)}",
        kind="select",
        by=next(decision for decision in decisions if decision.delegated).by,
        why=why[:2000],
        seen=work.position().seen,
        delegated=True,
        options=[recommended],
    )
    return Decided(decision=decision)
