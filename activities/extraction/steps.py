"""One step of a reading: whatever its agenda has next."""

from collections.abc import Awaitable, Callable
from typing import Any

from activities.archiving import Archivist
from activities.context.memory import Memory
from activities.context.written_chapter import state_for
from activities.extraction.auditing import audit_chapter
from activities.extraction.reconciler import reconcile
from activities.extraction.setting import read_part
from activities.extraction.study import study_call
from activities.extraction.voice import describe_chapters, describe_sample
from activities.halts import call_halts, gravest
from activities.learning import learn
from activities.llm.caller import Caller
from activities.prompts.library import prompt_for
from novel_store.book.folder import Book
from novel_store.chapters.work import name_of
from novel_store.extraction.agenda import halved, next_step, wave_afresh
from novel_store.extraction.extracted import is_unread
from novel_store.extraction.notes import notes_of
from novel_store.extraction.proposed_story import proposed_story
from novel_store.extraction.reading import Reading, chapter_of_call
from novel_store.notes.records import in_hand
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import start_of
from schemas.extraction import Agenda, ChapterAudit, Extracted
from schemas.notes import Block
from schemas.steps import Halted, Read
from schemas.study import Dissection, Links
from schemas.words import _

_DECISIONS_REMEMBERED = 20
_ENDING_TOKENS = 400
_FEW_CHAPTERS = 3
_OF_THE_TEXT = ("content_block", "overflow", "unusable")
"""The causes of a failure that may lie in one chapter, and so need not stop the others."""

Answer = Extracted | ChapterAudit | list[Extracted] | list[Block] | Dissection | Links | None


async def call(reading: Reading, caller: Caller, name: str) -> Answer:
    """One of the step's calls, which are made side by side. None if the notes to be reconciled are out of date."""
    book, agenda, number = reading.book, reading.progress.agenda, chapter_of_call(name)
    if agenda.phase == "extract":
        return await _extract(book, number, agenda.wave, caller)
    if agenda.phase == "notes":
        parts = in_hand(book).parts[number - 1 : number]
        return await read_part(book, parts[0], number, caller) if parts else []
    if agenda.phase in ("study", "link"):
        return await study_call(book, agenda, number, caller)
    if agenda.phase == "audit":
        return await audit_chapter(book, number, caller)
    wave = [notes for each in agenda.chapters if is_unread(book, each) and (notes := notes_of(book, each))]
    return await reconcile(book, wave, caller) if len(wave) == len(agenda.chapters) else None


async def step(reading: Reading, caller: Caller, answer: Callable[[str], Awaitable[Any]]) -> Read | Halted:
    """What comes of the calls, once they have all ended."""
    book, agenda, calls = reading.book, reading.progress.agenda, reading.position().calls
    read = Read(agenda=agenda, decisions=reading.progress.decisions()[-_DECISIONS_REMEMBERED:])
    halts = call_halts(reading, calls)
    if halt := gravest([halt for halt in halts.values() if halt.cause not in _OF_THE_TEXT or agenda.phase == "notes"]):
        return halt
    if halts and agenda.phase == "reconcile" and agenda.chapters[1:]:
        return read.model_copy(update={"agenda": halved(agenda)})
    if halts and len(halts) == len(calls) and not _may_be_put_off(agenda, halts[calls[0]]):
        halt = halts[calls[0]]
        name = name_of(agenda.chapters[0])
        told = {"message": halt.message, "plain": halt.plain}
        named = {part: words and _("{name}: {what}", name=name, what=words) for part, words in told.items()}
        return halt if agenda.phase in ("study", "link") else halt.model_copy(update=named)
    answers = [await answer(name) for name in calls if name not in halts]
    if answers == [None]:
        return read.model_copy(update={"agenda": wave_afresh(book, agenda)})
    await _take_in(read, answers, book, caller)
    read.agenda = next_step(book, agenda, list(map(chapter_of_call, halts)))
    return read


async def _take_in(read: Read, answers: list[Any], book: Book, caller: Caller) -> None:
    """A phase that has no calls side by side makes its one call here."""
    match read.agenda.phase:
        case "extract" if read.agenda.wave:
            read.notes = answers
        case "extract":
            read.extracted = answers
        case "reconcile":
            [read.extracted] = answers
        case "lessons":
            await learn(book, caller)
        case "style":
            read.voice = await describe_chapters(book, caller)
        case "voice":
            read.voice = await describe_sample(book, caller)
        case "notes":
            read.setting = [block for blocks in answers for block in blocks]
        case "study":
            read.studied = answers
        case "link":
            [read.linked] = answers
        case "audit":
            read.audits = answers


def _may_be_put_off(agenda: Agenda, halt: Halted) -> bool:
    """When every call of a step fails, the model is at fault, unless it has refused a single chapter's content."""
    if agenda.phase == "study":  # It may be trying again the few that failed before.
        return len(agenda.chapters) <= _FEW_CHAPTERS
    if agenda.phase not in ("extract", "audit") or agenda.chapters[1:]:
        return False
    return halt.cause == "content_block" and agenda.chapters[0] not in agenda.put_off.get(agenda.phase, [])


async def _extract(book: Book, number: int, wave: list[int], caller: Caller) -> Extracted:
    """Against the state at the start of its wave, so that no prompt depends on another's reply."""
    prose, first = settled_text(book, number), min(wave, default=number)
    with proposed_story(book, start_of(first)) as state:
        package = state_for(Memory(book, state, first, book.language(), []), prose)
        archivist = Archivist(prose, {} if wave else recaps_due(state, number), keeps_state=True)
    unrecorded = first if first < number else None
    before = settled_text(book, number - 1).ending(_ENDING_TOKENS) if unrecorded else ""
    values: dict[str, Any] = archivist.prompt_values | {"unrecorded": unrecorded, "before": before}
    prompt = prompt_for("archivist", package, "others", chapter=number, prose=prose, more="", **values)
    delta = await archivist.extract(caller, prompt, f"archivist{number}")
    return Extracted(chapter=number, text_sha256=prose.sha256, **dict(delta))
