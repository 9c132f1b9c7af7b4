"""One sitting of a reading: whatever its agenda has next."""

from activities.archiving import Archivist
from activities.llm.caller import Caller, side_by_side
from activities.prompts.library import prompt_for
from activities.readthrough.auditing import audit_chapter
from activities.readthrough.listening import hear_voice
from novel_store.book import Book
from novel_store.context.hindsight import state_for
from novel_store.context.memory import Memory
from novel_store.readthrough.agenda import next_sitting
from novel_store.readthrough.reading import Reading
from novel_store.readthrough.supposing import supposed_story
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import start_of
from schemas.readthrough import Extracted
from schemas.steps import Read

_DECISIONS_REMEMBERED = 20


async def sit(reading: Reading, caller: Caller) -> Read:
    book, agenda = reading.book, reading.progress.agenda
    step = Read(agenda=agenda, decisions=reading.progress.decisions()[-_DECISIONS_REMEMBERED:])
    if agenda.phase == "extract":
        step.extracted = await _extract(book, agenda.chapters[0], caller)
    elif agenda.phase == "style":
        step.voice = await hear_voice(book, caller)
    else:
        step.audits = await side_by_side(*(audit_chapter(book, number, caller) for number in agenda.chapters))
    step.agenda = next_sitting(book, agenda)
    return step


async def _extract(book: Book, number: int, caller: Caller) -> Extracted:
    prose = settled_text(book, number)
    with supposed_story(book, start_of(number)) as state:
        package = state_for(Memory(book, state, number, book.language(), []), prose)
        archivist = Archivist(prose, recaps_due(state, number), keeps_state=True)
    prompt = prompt_for("archivist", package, "others", chapter=number, prose=prose, more="", **archivist.prompt_values)
    delta = await archivist.extract(caller, prompt, f"archivist{number}")
    return Extracted(chapter=number, text_sha256=prose.sha256, **dict(delta))
