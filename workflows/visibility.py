"""What a watcher sees in Temporal's web UI, and can filter on."""

from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributePair, SearchAttributeUpdate, TypedSearchAttributes

from schemas.stages import STAGE_TITLES, WAIT_TITLES
from schemas.workflow import BatchStep, BookInput, Position, Target, WorkInput, label_of

BOOK = SearchAttributeKey.for_keyword("Book")
CHAPTER = SearchAttributeKey.for_int("Chapter")
STAGE = SearchAttributeKey.for_keyword("Stage")
ATTEMPT = SearchAttributeKey.for_int("StageAttempt")
WAITING_FOR = SearchAttributeKey.for_keyword("WaitingFor")
KEYS: tuple[SearchAttributeKey[Any], ...] = (BOOK, CHAPTER, STAGE, ATTEMPT, WAITING_FOR)


def label(at: Position) -> str:
    if at.ended:
        return at.outcome or "ended"
    if at.failed:
        return f"{STAGE_TITLES[at.stage].en} failed: see inkgate status"
    if at.waiting_for:
        cause = f" ({at.cause})" if at.cause and at.cause != at.waiting_for else ""
        return f"Waiting for {WAIT_TITLES[at.waiting_for].en}{cause}"
    return at.about or f"{STAGE_TITLES[at.stage].en}, attempt {at.attempt}"


def batch_label(step: BatchStep) -> str:
    about = f": {label_of(step.target)}" if step.target else ""
    return {"drive": "Working", "wait": f"Waiting ({step.reason})", "end": f"Ended ({step.reason})"}[step.do] + about


def identity(book: BookInput, target: Target | None) -> TypedSearchAttributes | None:
    pairs: list[SearchAttributePair[Any]] = [SearchAttributePair(BOOK, book.book)]
    pairs += [SearchAttributePair(CHAPTER, target)] if isinstance(target, int) else []
    return TypedSearchAttributes(pairs) if book.searchable else None


def publish(work: WorkInput, at: Position) -> None:
    lines = [f"**{label(at)}**", f"{label_of(work.target).capitalize()}, stage {at.stage}, attempt {at.attempt}"]
    if at.waiting_for:
        lines += [f"`{name}`: `{value}`" for name, value in (("seen", at.seen), ("seen_delta", at.seen_delta)) if value]
    workflow.set_current_details("\n\n".join(lines))
    # A brief stage ends within the same workflow task, so nobody could ever filter on it.
    if work.searchable and not (at.runnable and at.brief and workflow.patched("no-attributes-for-brief-stages")):
        _upsert({STAGE: at.stage, ATTEMPT: at.attempt, WAITING_FOR: "repair" if at.failed else at.waiting_for})


def publish_batch(book: BookInput, step: BatchStep) -> None:
    workflow.set_current_details(batch_label(step))
    if book.searchable:
        _upsert({WAITING_FOR: step.reason if step.do == "wait" else None})


def _upsert(wanted: dict[SearchAttributeKey[Any], object]) -> None:
    shown = workflow.info().typed_search_attributes
    updates: list[SearchAttributeUpdate[Any]] = [
        key.value_unset() if value is None else key.value_set(value)
        for key, value in wanted.items()
        if shown.get(key) != value
    ]
    if updates:
        workflow.upsert_search_attributes(updates)
