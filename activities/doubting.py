"""Asking what is to be looked up in the earlier chapters, for a new chapter's S4 and for the audit of an old one."""

from collections.abc import Callable, Sequence

from activities.llm.caller import Caller
from manuscripts.prose import Prose, estimate_tokens
from schemas.calls import Prompt
from schemas.findings import Query
from schemas.replies import BookDoubt, BookDoubts, Doubt, Doubts

_MOST_SECOND_QUERIES = 6
_MOST_WORDS = 12
_FEWEST, _USUAL, _MOST = 8, 30, 60
_TOKENS_A_QUERY = 120
"""Of the chapter's text, in one that is longer than usual."""


async def ask_for_doubts(
    caller: Caller, job: str, prompt: Callable[..., Prompt], prose: Prose, only: list[int] | None = None
) -> list[Doubt]:
    """`only` names the paragraphs to ask about, where the others have their queries already."""
    most = min(_most_doubts(prose), max(_FEWEST, 3 * len(only))) if only else _most_doubts(prose)
    asked = prompt(most=most, only=only)
    [answer] = await caller.answers("auditor", job, asked, Doubts, max_tokens=_room_for(most))
    return [doubt for doubt in answer.doubts if not only or doubt.paragraph in only][:most]


async def ask_for_book_doubts(caller: Caller, job: str, prompt: Callable[..., Prompt], prose: Prose) -> list[BookDoubt]:
    most = _most_doubts(prose)
    [answer] = await caller.answers(
        "auditor", job, prompt(most=most, only=None), BookDoubts, max_tokens=_room_for(most)
    )
    return answer.doubts[:most]


def _most_doubts(prose: Prose) -> int:
    return min(_MOST, max(_USUAL, estimate_tokens(prose.body) // _TOKENS_A_QUERY))


def _room_for(doubts: int) -> int:
    return 100 * doubts + 1000


def queries_of(doubts: Sequence[Doubt], *, second_look: bool = False) -> list[Query]:
    return [
        Query(
            paragraph=doubt.paragraph,
            question=" ".join(doubt.question.split()),
            words=doubt.words[:_MOST_WORDS],
            second_look=second_look,
        )
        for doubt in doubts[: _MOST_SECOND_QUERIES if second_look else None]
        if doubt.words
    ]
