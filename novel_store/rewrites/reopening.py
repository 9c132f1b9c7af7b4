"""Whether a settled chapter may be taken up again. Its old version stays in the book until a new one is approved."""

from novel_store.book.limits import check_ready_to_write
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.gates import check_manuscript
from novel_store.settlement.records import earlier_version
from novel_store.settlement.standing import standing_record, unread_paragraphs
from novel_store.story.passages import is_blank, settled_text
from schemas.contract import Contract
from schemas.decision import Decision
from schemas.steps import Accepted, Decided
from schemas.words import _


def check_reopening(chapter: Chapter, decision: Decision) -> Decided:
    book, number = chapter.book, chapter.number
    if not book.is_settled(number):
        raise chapter.refusal(_("{work} is not settled.", work=chapter.name))
    if decision.kind == "work" and is_blank(book, number):
        decision = decision.model_copy(update={"stage": "S0" if book.has(chapter.paths.contract) else "options"})
    elif decision.kind not in ("retry", "review", "revision", "restore", "adopt") or decision.stage == "S6":
        raise chapter.refusal(
            _("{work} is already settled. `retry S0` rewrites it.", work=chapter.name), "inkgate work"
        )
    if decision.kind == "retry" and not decision.stage:
        raise chapter.refusal(_("{work} needs the stage to retry.", work=chapter.name))
    if decision.kind == "restore" and not earlier_version(book, number):
        raise chapter.refusal(_("{work} has no earlier version to bring back.", work=chapter.name))
    check_ready_to_write(book)
    check_manuscript(chapter)
    record, prose = standing_record(book, number), settled_text(book, number)
    unread = unread_paragraphs(record, len(prose.paragraphs))
    reopens = Accepted(text=chapter.store(prose), delta=record.delta, unread=unread)
    if decision.kind == "restore" or decision.stage == "options":
        return Decided(decision=decision, reopens=reopens)
    contract = chapter.read_contract() if book.has(chapter.paths.contract) else None
    if not contract and decision.stage not in ("S0", "S1"):
        contract = as_it_stands(chapter)
    return Decided(decision=decision, contract=contract, reopens=reopens)


def as_it_stands(chapter: Chapter) -> Contract:
    """For a chapter that was never written to a contract."""
    same = _("As the author has it").say(chapter.book.language())
    fields = dict.fromkeys(("objective", "viewpoint", "time", "location", "exit_state"), same)
    return Contract.model_validate({"id": chapter.paths.work_id, "required_changes": [], **fields})
