"""The checks that decisions about a chapter, a plan and a reading have in common.

A decision's note stands until a model has been given it, and can be withdrawn until then.
"""

from novel_store.chapters.work import Work
from schemas.decision import Decision, checked_note
from schemas.steps import Decided
from schemas.words import _


def resumes_anything(work: Work, *, delegated: bool) -> bool:
    progress = work.progress
    newly_delegated = delegated and not (progress.delegated or progress.selection)
    return bool(progress.outcome or work.position().cause or newly_delegated)


def check_under_way(work: Work, decision: Decision) -> None:
    # Recording it would cancel a call that is being paid for.
    if not resumes_anything(work, delegated=decision.delegated):
        raise work.refusal(_("{work} is already under way.", work=work.name))


def check_seen(work: Work, decision: Decision) -> None:
    at = work.position()
    if at.seen is None or at.runnable:
        raise work.refusal(_("{work} is not waiting for a decision.", work=work.name))
    if decision.seen != at.seen:
        raise work.refusal(_("{work} has changed since you saw it. Look at it again.", work=work.name))


def check_choice(work: Work, decision: Decision, letters: list[str]) -> None:
    if work.progress.selection or not letters:
        raise work.refusal(_("{work} is not waiting for a choice of direction.", work=work.name))
    check_seen(work, decision)
    enough = len(set(decision.options)) >= 2 if decision.kind == "merge" else len(decision.options) == 1
    if not enough or not set(decision.options) <= set(letters):
        several = _("{work} needs two or more of its options: {letters}.", work=work.name, letters=letters)
        one = _("{work} needs one of its options: {letters}.", work=work.name, letters=letters)
        raise work.refusal(several if decision.kind == "merge" else one)
    if decision.kind == "edit" and not (decision.contract or decision.why.strip()):
        raise work.refusal(
            _(
                "{work} has no edit to apply. Give --set FIELD=VALUE, --file FILE, or a note for the planner in --why.",
                work=work.name,
            )
        )


def standing_notes(work: Work) -> dict[int, Decision]:
    """The decisions that gave them, by their number in the journal. The same words given twice are one note."""
    texts = work.progress.standing_notes()
    latest = {
        step.decision.why: (entry.number, step.decision)
        for entry in work.progress.entries
        if isinstance(step := entry.step, Decided) and step.decision.why in texts and step.decision.kind != "withdraw"
    }
    return dict(latest.values())


def check_room_for_note(work: Work, decision: Decision) -> None:
    for_the_planner = decision.kind in ("reject", "merge", "edit") and not decision.contract
    if for_the_planner or decision.kind == "revision" or decision.resolution == "fix":
        checked_note(decision.why, (given.why for given in standing_notes(work).values()))


def check_withdrawal(work: Work, decision: Decision) -> Decided:
    if decision.note not in standing_notes(work):
        raise work.refusal(_("{work} has no such note that still stands.", work=work.name), "inkgate notes")
    return Decided(decision=decision)
