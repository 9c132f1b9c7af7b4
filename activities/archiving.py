"""The archivist's work: a chapter's state changes, each with its quote located."""

from activities.checks.quotes import locate
from activities.desk import Desk
from activities.llm.caller import Misquote
from activities.reviewing import misquote
from novel_store.prose import Prose
from schemas.delta import Delta, Event
from schemas.replies import Extraction


async def extract(desk: Desk, prose: Prose) -> Delta:
    prompt = desk.prompt("archivist", "others", prose)
    answers = await desk.caller.answers(
        "archivist", "archivist", prompt, Extraction, misquotes=lambda answer: unlocated(answer, prose)
    )
    return delta_from(answers[-1], prose)


def delta_from(answer: Extraction, prose: Prose) -> Delta:
    items = []
    for number, seen in enumerate(answer.events, 1):
        span = locate(prose, seen.paragraph, seen.quote)
        said = seen.model_dump(exclude={"paragraph", "quote"})
        items.append(Event(id=f"e{number}", span=span, claimed_quote=None if span else seen.quote, **said))
    return Delta(summary=answer.summary, items=items)


def unlocated(answer: Extraction, prose: Prose) -> list[Misquote]:
    items = delta_from(answer, prose).items
    return [misquote(prose, item.claimed_quote or item.statement) for item in items if not item.verified]
