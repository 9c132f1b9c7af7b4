"""What a watcher can filter on in Temporal's web UI, and sees on a workflow's User Metadata tab."""

from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributePair, SearchAttributeUpdate, TypedSearchAttributes

from schemas.workflow import BatchStep, BookInput, Position, Target, WorkInput, label_of
from workflows import timeline

BOOK = SearchAttributeKey.for_keyword("Book")
CHAPTER = SearchAttributeKey.for_int("Chapter")
STAGE = SearchAttributeKey.for_keyword("Stage")
ATTEMPT = SearchAttributeKey.for_int("StageAttempt")
WAITING_FOR = SearchAttributeKey.for_keyword("WaitingFor")
KEYS: tuple[SearchAttributeKey[Any], ...] = (BOOK, CHAPTER, STAGE, ATTEMPT, WAITING_FOR)


def identity(book: BookInput, target: Target | None) -> TypedSearchAttributes | None:
    pairs: list[SearchAttributePair[Any]] = [SearchAttributePair(BOOK, book.book)]
    pairs += [SearchAttributePair(CHAPTER, target)] if isinstance(target, int) else []
    return TypedSearchAttributes(pairs) if book.searchable else None


def publish(work: WorkInput, at: Position) -> None:
    lines = [
        f"**{timeline.position(at)}**",
        f"{label_of(work.target).capitalize()}, stage {at.stage}, attempt {at.attempt}",
    ]
    if at.waiting_for:
        lines += [f"`{name}`: `{value}`" for name, value in (("seen", at.seen), ("seen_delta", at.seen_delta)) if value]
    workflow.set_current_details("\n\n".join(lines))
    # A local activity ends within the same workflow task, so nobody could ever filter on it.
    if work.searchable and not (at.runnable and at.local):
        _upsert({STAGE: at.stage, ATTEMPT: at.attempt, WAITING_FOR: "failure" if at.failed else at.waiting_for})


def publish_batch(book: BookInput, step: BatchStep) -> None:
    workflow.set_current_details(timeline.batch(step))
    if book.searchable:
        _upsert({WAITING_FOR: timeline.waiting_for(step.reason) if step.do == "wait" else None})


def _upsert(wanted: dict[SearchAttributeKey[Any], object]) -> None:
    shown = workflow.info().typed_search_attributes
    updates: list[SearchAttributeUpdate[Any]] = [
        key.value_unset() if value is None else key.value_set(value)
        for key, value in wanted.items()
        if shown.get(key) != value
    ]
    if updates:
        workflow.upsert_search_attributes(updates)
