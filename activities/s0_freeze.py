"""S0: validate the contract, and freeze it with the context that every later stage will see."""

from activities.choosing import delegated_choice
from activities.desk import Desk
from novel_store.book import Book
from novel_store.conditions import pipeline_for
from novel_store.context.compiler import compile_context
from novel_store.context.pasted import pasted_context
from novel_store.story.edits import hand_edits
from novel_store.story.index import story
from novel_store.story.items import unconfirmed
from novel_store.story.narrative import check_narrative_state
from schemas.errors import InkgateError
from schemas.steps import Decided, Frozen


async def freeze(desk: Desk) -> Decided | Frozen:
    chapter, book = desk.chapter, desk.chapter.book
    if not desk.progress.selection:
        offered = desk.progress.options
        assert offered, "S0 is due only once there are options"
        return delegated_choice(chapter, offered.recommended, offered.why)
    contract = chapter.read_contract()
    if book.state_mode() == "required":
        _require_sound_state(book)
    pipeline = pipeline_for(book)
    return Frozen(
        contract=contract,
        package=(pasted_context if pipeline.one_prompt else compile_context)(book, chapter.number, contract, pipeline),
        pipeline=pipeline,
        repair_limit=book.settings().review.repairs,
    )


def _require_sound_state(book: Book) -> None:
    check_narrative_state(book)
    with story(book) as state:
        waiting = [sheet.path for sheet in hand_edits(book, state)] or list(unconfirmed(book, state))
    if waiting:
        raise InkgateError(
            f"Story state is required, and {waiting[0]} has not been taken into it. Use `sync`, or `confirm`.",
            f"本书要求故事状态完整，而 {waiting[0]} 尚未收入。请用 sync 或 confirm。",
        )
