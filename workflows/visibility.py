"""What a watcher sees of a chapter in Temporal's web UI, and can filter on."""

from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributeUpdate

from schemas.stages import STAGE_TITLES, WAIT_TITLES
from schemas.workflow import ChapterInput, Position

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
    return f"{STAGE_TITLES[at.stage].en}, attempt {at.attempt}"


def publish(chapter: ChapterInput, at: Position) -> None:
    lines = [f"**{label(at)}**", f"Chapter {chapter.chapter}, stage {at.stage}, attempt {at.attempt}"]
    if at.waiting_for:
        lines += [f"`{name}`: `{value}`" for name, value in (("seen", at.seen), ("seen_delta", at.seen_delta)) if value]
    workflow.set_current_details("\n\n".join(lines))
    if not chapter.searchable:
        return
    waiting = "repair" if at.failed else at.waiting_for
    wanted: dict[SearchAttributeKey[Any], object] = {STAGE: at.stage, ATTEMPT: at.attempt, WAITING_FOR: waiting}
    shown = workflow.info().typed_search_attributes
    updates: list[SearchAttributeUpdate[Any]] = [
        key.value_unset() if value is None else key.value_set(value)
        for key, value in wanted.items()
        if shown.get(key) != value
    ]
    if updates:
        workflow.upsert_search_attributes(updates)
