"""Work that a model or a spending limit has stopped, as a page tells of it."""

from dataclasses import dataclass

from novel_store.chapters.work import Work
from schemas.limits import ReachedLimit
from schemas.vocabulary import code_word
from schemas.words import NOTHING, Words


@dataclass(frozen=True)
class Stoppage:
    plain: Words
    details: Words | None = None
    limit: ReachedLimit | None = None


def stoppage_of(work: Work) -> Stoppage | None:
    halt, at = work.progress.halt, work.position()
    if not halt or not at.cause or at.ended:
        return None
    if halt.plain:
        return Stoppage(halt.plain, None if halt.details == NOTHING else halt.details, halt.limit)
    if halt.waiting_for in ("model", "budget"):  # An earlier version kept only the whole message.
        return Stoppage(code_word("cause", halt.cause), halt.message)
    return Stoppage(halt.message) if (halt.next_command or "").startswith("inkgate models") else None
