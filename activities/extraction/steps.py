"""One step of a reading: whatever its agenda has next."""

from typing import Any

from activities.archiving import Archivist
from activities.context.memory import Memory
from activities.context.written_chapter import state_for
from activities.extraction.auditing import audit_chapter
from activities.extraction.voice import describe_voice
from activities.llm.caller import Caller
from activities.prompts.library import prompt_for
from novel_store.book.folder import Book
from novel_store.extraction.agenda import next_step
from novel_store.extraction.proposed_story import proposed_story
from novel_store.extraction.reading import Reading
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import start_of
from schemas.extraction import ChapterAudit, Extracted
from schemas.steps import Read

_DECISIONS_REMEMBERED = 20


async def call(book: Book, caller: Caller, name: str) -> ChapterAudit:
    """Several chapters are audited side by side. `name` is like `chapter 7`."""
    return await audit_chapter(book, int(name.split()[1]), caller)


async def step(reading: Reading, caller: Caller, audits: dict[str, Any]) -> Read:
    book, agenda = reading.book, reading.progress.agenda
    decisions = reading.progress.decisions()[-_DECISIONS_REMEMBERED:]
    read = Read(agenda=agenda, audits=list(audits.values()), decisions=decisions)
    if agenda.phase == "extract":
        read.extracted = await _extract(book, agenda.chapters[0], caller)
    elif agenda.phase == "style":
        read.voice = await describe_voice(book, caller)
    read.agenda = next_step(book, agenda)
    return read


async def _extract(book: Book, number: int, caller: Caller) -> Extracted:
    prose = settled_text(book, number)
    with proposed_story(book, start_of(number)) as state:
        package = state_for(Memory(book, state, number, book.language(), []), prose)
        archivist = Archivist(prose, recaps_due(state, number), keeps_state=True)
    prompt = prompt_for("archivist", package, "others", chapter=number, prose=prose, more="", **archivist.prompt_values)
    delta = await archivist.extract(caller, prompt, f"archivist{number}")
    return Extracted(chapter=number, text_sha256=prose.sha256, **dict(delta))
