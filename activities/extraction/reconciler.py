"""One call reads the notes of a wave in order. It says what code cannot tell, and sums up the arcs that end there."""

from activities.context.memory import Memory
from activities.context.written_chapter import state_for
from activities.llm.caller import Caller
from activities.prompts.library import prompt_for
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.extraction.proposed_story import proposed_story
from novel_store.extraction.reconciling import reconciled
from novel_store.story.items import statement
from novel_store.story.recaps import recaps_due_among
from novel_store.story.rows import start_of
from schemas.delta import Change, Fact, Knowledge, Use
from schemas.errors import Wrong
from schemas.extraction import Extracted
from schemas.replies import Corrections
from schemas.words import Language, _

_MAX_TOKENS = 8000


async def reconcile(book: Book, wave: list[Extracted], caller: Caller) -> list[Extracted]:
    language, first, last = book.language(), wave[0].chapter, wave[-1].chapter
    lines = {notes.chapter: _lines(notes, language) for notes in wave}
    summaries = {notes.chapter: notes.summary for notes in wave}
    with proposed_story(book, start_of(last)) as state:
        touched = Prose.of("-", [line for chapter in lines.values() for line in chapter.values()])
        package = state_for(Memory(book, state, first, language, []), touched)
        due = recaps_due_among(state, summaries)

    def check(answer: Corrections) -> None:
        if lacking := due.keys() - {(recap.name, recap.chapter) for recap in answer.recaps}:
            name, chapter = min(lacking)
            raise Wrong(_("recaps: the {name} that ends in chapter {chapter} needs one", name=name, chapter=chapter))

    prompt = prompt_for("reconciler", package, "others", chapter=first, notes=lines, summaries=summaries, recaps=due)
    job = f"reconciler{first}"
    [answer] = await caller.answers("archivist", job, prompt, Corrections, max_tokens=_MAX_TOKENS, check=check)
    with proposed_story(book, start_of(last)) as state:
        chapters = reconciled(wave, answer, state)
    recaps: dict[tuple[str, int], str] = {(recap.name, recap.chapter): recap.text for recap in answer.recaps}

    def with_recaps(chapter: Extracted) -> Extracted:
        bases = {name: recap.basis for (name, end), recap in due.items() if end == chapter.chapter}
        texts = {name: recaps[name, chapter.chapter] for name in bases}
        return chapter.model_copy(update={**texts, "recap_bases": bases or None})

    return list(map(with_recaps, chapters))


def _lines(notes: Extracted, language: Language) -> dict[str, str]:
    """By ref. Who acts is listed on one line, since only the names matter."""
    pieces = [*notes.items, *(use for use in notes.uses if use.how != "acts")]
    lines = {f"{notes.chapter}.{piece.id}": _line(piece, language) for piece in pieces}
    acting = ", ".join(dict.fromkeys(use.who for use in notes.uses if use.how == "acts"))
    return lines | ({f"{notes.chapter}.acts": acting} if acting else {})


def _line(piece: Change | Use, language: Language) -> str:
    said = f"{piece.who} {piece.how} «{piece.what}»" if isinstance(piece, Use) else statement(piece, language)
    needs_its_words = isinstance(piece, Knowledge | Use) or (isinstance(piece, Fact) and piece.aspect == "time")
    return " ".join((f"{said} “{piece.span.quote}”" if needs_its_words and piece.span else said).split())
