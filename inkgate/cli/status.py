"""Printing where a book stands."""

from collections.abc import Iterator

from inkgate.cli.console import Console, json_text
from inkgate.cli.last_status import LAST_STATUS, PrintedStatus
from inkgate.cli.tallies import news_in_words, tally_in_words
from inkgate.operations.status import Status, book_status
from novel_store.book.folder import Book
from novel_store.book.observed import ObservedBook
from novel_store.chapters.work import name_of
from novel_store.upkeep.opening import catch_up
from schemas.stages import STAGE_TITLES
from schemas.words import Language, Words, _, ngettext
from workers.home import Home

_NOTICES = 5


def show_status(out: Console) -> None:
    leave_status(out.book(), ask_neo4j=True).print(out)


def print_status(out: Console, status: Status) -> None:
    _printed(status, out.language).print(out)


def leave_status(book: Book, *, ask_neo4j: bool = False) -> PrintedStatus:
    """Work it out afresh and, unless it depends on whether the engine is alive, keep it for the next `status`."""
    catch_up(observed := ObservedBook(book.root))
    if observed.sources:  # It may come to name a Neo4j.
        observed.sources.note(str(Home.current().config))
    status = book_status(observed, ask_neo4j=ask_neo4j)
    printed = _printed(status, observed.language())
    if status.is_at_rest:
        observed.remember(LAST_STATUS, printed)
    return printed


def _printed(status: Status, language: Language) -> PrintedStatus:
    lines = [line if isinstance(line, str) else line.say(language) for line in _lines(status, language)]
    return PrintedStatus(language, lines, status.next, json_text(status))


def _lines(status: Status, language: Language) -> Iterator[Words | str]:
    yield ngettext(
        "{title}: {count} chapter settled.", "{title}: {count} chapters settled.", status.settled, title=status.title
    )
    if batch := status.batch:
        listed = batch.at in [*(plan.target for plan in status.planning), *(c.chapter for c in status.open)]
        yield "\n".join(batch.lines(language)[: 1 if listed and batch.waiting_for else 2])
        yield from filter(None, [batch.warning])
        yield from batch.unseen
        if batch.state == "paused" and (listed or batch.waiting_for != "paused"):
            yield _("It is paused, until `inkgate resume`.")
    for plan in filter(None, [*status.planning, status.reading]):
        yield _("{name}: {what}", name=name_of(plan.target), what=plan.detail)
        for task in plan.tasks:
            yield f"  {task}"
    for chapter in status.open:
        stage = STAGE_TITLES["options"] if chapter.stage == "options" else chapter.stage
        detail = _("running {stage}", stage=chapter.detail) if chapter.state == "running" else chapter.detail
        yield _("Chapter {number}, {stage}: {detail}", number=chapter.chapter, stage=stage, detail=detail)
        votes = [tally_in_words(chapter.votes).say(language)] if chapter.votes else []
        yield from (f"  {line}" for line in (*votes, *chapter.tasks))
    if count := len(status.unconfirmed):
        yield ngettext(
            "{count} state change is unconfirmed: see `inkgate confirm`.",
            "{count} state changes are unconfirmed: see `inkgate confirm`.",
            count,
        )
    if count := len(status.extracted):
        yield ngettext(
            "What was extracted from {count} chapter is not canon until you confirm it.",
            "What was extracted from {count} chapters is not canon until you confirm it.",
            count,
        )
    if status.notes_waiting and not status.reading:
        yield _("Your setting notes are not in the book until you confirm them: see `inkgate notes`.")
    if chapters := dict.fromkeys(finding.chapter for finding in status.affected):
        yield ngettext(
            "A rewrite has broken something in chapter {chapters}: see `inkgate show {chapters}`.",
            "A rewrite has broken something in chapters {chapters}: `inkgate show` each.",
            len(chapters),
            chapters=chapters,
        )
    if edited := status.edited:
        yield ngettext(
            "Your edits of chapter {chapters} are not part of the story until `inkgate sync`.",
            "Your edits of chapters {chapters} are not part of the story until `inkgate sync`.",
            len(edited),
            chapters=[*edited[:10], "…"] if edited[10:] else edited,
        )
    if first := status.unread:
        yield _(
            "From chapter {first}, there is text whose story state has not been read: `inkgate extract` does so.",
            first=first,
        )
    yield from map(news_in_words, status.new_feedback)
    if status.graph:
        yield status.graph.detail
    yield from status.lessons
    yield from status.notices[:_NOTICES]
    if more := len(status.notices[_NOTICES:]):
        yield _("`inkgate diagnose` lists {more} more.", more=more)
