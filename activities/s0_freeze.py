"""S0: validate the contract, and freeze it with the context that every later stage will see."""

from activities.attempt import Attempt
from activities.context.compiler import compile_context
from activities.context.pasted import pasted_context
from activities.options import delegated_choice
from novel_store.book.conditions import pipeline_for
from novel_store.book.folder import Book
from novel_store.plans.outline import asked_of, follows_outline, is_planners_contract, strays_from_outline
from novel_store.story.edits import hand_edits
from novel_store.story.index import story
from novel_store.story.items import unconfirmed
from novel_store.story.narrative import check_narrative_state
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.steps import Decided, Frozen
from schemas.words import _


async def freeze(attempt: Attempt) -> Decided | Frozen:
    chapter, book = attempt.chapter, attempt.chapter.book
    if not attempt.progress.selection:
        offered = attempt.progress.options
        assert offered, "S0 is due only once there are options"
        return delegated_choice(chapter, offered.recommended, offered.why)
    contract = chapter.read_contract()
    if strays_from_outline(chapter) and is_planners_contract(chapter):
        why = _("Your outline for chapter {number} has changed.", number=chapter.number).say(book.language())
        name = f"outline-{len(attempt.progress.entries)}"
        return Decided(decision=Decision(id=name, kind="review", by="inkgate", why=why), replans=True)
    if follows_outline(chapter):
        contract = asked_of(book, chapter.number).held_by(contract, chapter.number)
    if book.state_mode() == "required":
        _require_sound_state(book)
    pipeline = pipeline_for(book)
    if pipeline.context == "pasted":
        package = pasted_context(book, chapter.number, contract, pipeline)
    else:
        package = compile_context(book, chapter.number, contract, pipeline, attempt.caller.windows())
    return Frozen(
        contract=contract,
        package=package,
        pipeline=pipeline,
        repair_limit=book.settings().review.repairs,
    )


def _require_sound_state(book: Book) -> None:
    check_narrative_state(book)
    with story(book) as state:
        waiting = [sheet.path for sheet in hand_edits(book, state)] or list(unconfirmed(book, state))
    if waiting:
        raise InkgateError(
            _(
                "Story state is required, and {first} has not been taken into it. Use `sync`, or `confirm`.",
                first=waiting[0],
            )
        )
