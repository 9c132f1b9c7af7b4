"""The archivist's work: a chapter's state changes, each with its quote located."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from activities.checks.quotes import locate
from activities.llm.caller import Caller, Misquote
from activities.reviewing import misquote
from manuscripts.prose import Prose
from novel_store.story.recaps import RecapDue
from schemas.calls import Prompt
from schemas.delta import SUMMARIES, Change, Delta, Entity, Event, Fact, Grounded, Knowledge, Ledger, Move, Use
from schemas.errors import Wrong, faults
from schemas.replies import Answer, Changes, Extraction, Seen, SeenMove, Summaries
from schemas.words import _

MAX_TOKENS = 8000

_LISTS: dict[str, tuple[str, type[Grounded]]] = {
    "entities": ("n", Entity),
    "facts": ("f", Fact),
    "ledger": ("l", Move),
    "knowledge": ("k", Knowledge),
    "events": ("e", Event),
    "uses": ("u", Use),
}
_SAME_STEP: list[dict[Ledger, str]] = [
    {"desire": "opened", "cost": "incurred", "secret": "hidden", "thread": "planted"},
    {"desire": "advanced", "thread": "reinforced"},
    {"desire": "fulfilled", "cost": "settled", "thread": "paid"},
]


class Archivist:
    def __init__(self, prose: Prose, recaps: dict[str, RecapDue], *, keeps_state: bool) -> None:
        self._prose = prose
        self._recaps = recaps
        self.keeps_state = keeps_state

    @property
    def prompt_values(self) -> dict[str, Any]:
        return {"keeps_state": self.keeps_state, "recaps": self._recaps}

    async def extract(self, caller: Caller, prompt: Prompt, job: str = "archivist") -> Delta:
        shape = Extraction if self.keeps_state else Summaries
        answers = await caller.answers(
            "archivist", job, prompt, shape, max_tokens=MAX_TOKENS, check=self.check, misquotes=self.misquotes
        )
        return self.delta(answers[-1])

    def check(self, answer: Summaries) -> None:
        for name in self._recaps:
            if not getattr(answer, name).strip():
                raise Wrong(_("{name}: this chapter needs one", name=name))
        self.delta(answer)

    def misquotes(self, answer: Summaries) -> list[Misquote]:
        delta = self.delta(answer)
        return [
            misquote(self._prose, item.claimed_quote or "") for item in (*delta.items, *delta.uses) if not item.verified
        ]

    def delta(self, answer: Summaries) -> Delta:
        unasked = {name: "" for name in ("arc", "volume") if name not in self._recaps}
        bases = {name: due.basis for name, due in self._recaps.items()} or None
        return delta_of(answer, self._prose).model_copy(update={**unasked, "recap_bases": bases})


def delta_of(answer: Summaries, prose: Prose) -> Delta:
    """Raise ValueError, in words that the archivist can act on, if an item is ill-formed."""
    found = list(_grounded(answer, prose)) if isinstance(answer, Changes) else []
    uses = [item for item in found if isinstance(item, Use)]
    items = [item for item in found if not isinstance(item, Use)]
    return Delta.model_validate({"items": items, "uses": uses, **answer.model_dump(include=set(SUMMARIES))})


def items_of(answer: Answer, prose: Prose) -> list[Change]:
    return [item for item in _grounded(answer, prose) if isinstance(item, Change)]


def _own_word(ledger: Ledger, status: str) -> str:
    """A model that calls a thread "advanced" has borrowed the desire ledger's word. That is not worth a second call."""
    return next((step.get(ledger, status) for step in _SAME_STEP if status in step.values()), status)


def _grounded(answer: Answer, prose: Prose) -> Iterator[Grounded]:
    for name, (letter, shape) in _LISTS.items():
        listed: list[Seen] = getattr(answer, name, [])
        for number, seen in enumerate(listed, 1):
            span = locate(prose, seen.paragraph, seen.quote)
            # A blank is the archivist's way of leaving a thing as it was.
            said: dict[str, Any] = {k: v for k, v in seen.model_dump(exclude={"paragraph", "quote"}).items() if v}
            if isinstance(seen, SeenMove):
                said["status"] = _own_word(seen.ledger, seen.status)
            try:
                yield shape(id=f"{letter}{number}", span=span, claimed_quote=None if span else seen.quote, **said)
            except ValidationError as error:
                field = f"{name}.{number - 1}"
                raise Wrong(_("{name}: {what}", name=field, what=faults(error))) from None
