"""S0: validate the contract, and freeze it with the context that every later stage will see."""

from activities.desk import Desk
from novel_store.context.compiler import compile_context
from schemas.decision import Decision
from schemas.pipeline import pipeline_of
from schemas.steps import Decided, Frozen


async def freeze(desk: Desk) -> Decided | Frozen:
    chapter, book = desk.chapter, desk.chapter.book
    if not desk.progress.selection:
        return _delegated_choice(desk)
    contract = chapter.read_contract()
    pipeline = pipeline_of(book.setup().automation_mode)
    return Frozen(
        contract=contract,
        package=compile_context(book, chapter.number, contract, pipeline),
        pipeline=pipeline,
        repair_limit=book.settings().review.repairs,
    )


def _delegated_choice(desk: Desk) -> Decided:
    """The planner's recommendation, recorded in the name of the author who delegated the choice."""
    offered = desk.progress.options
    assert offered, "S0 is due only once there are options"
    decisions = (entry.step.decision for entry in reversed(desk.progress.entries) if isinstance(entry.step, Decided))
    delegation = next(decision for decision in decisions if decision.delegated)
    decision = Decision(
        id=f"delegated-{len(desk.progress.entries)}",
        kind="select",
        by=delegation.by,
        why=offered.why[:2000],
        seen=desk.chapter.position().seen,
        delegated=True,
        options=[offered.recommended],
    )
    return Decided(decision=decision)
