"""The author's notes on a chapter or a plan that a model has yet to be given, and so can still be withdrawn."""

from novel_store.chapters.work import Work
from schemas.decision import Decision
from schemas.notes import checked_note
from schemas.steps import Decided
from schemas.words import _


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
