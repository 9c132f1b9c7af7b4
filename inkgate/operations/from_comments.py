"""The author's hand: turning comments into a revision, and taking a suggested wording.

This is the only way from a comment to a model, and what goes is the words that the author hands in here.
"""

from inkgate.operations import choices, revisions
from inkgate.operations.driver import Driver
from inkgate.operations.edits import edit_text
from inkgate.operations.feedback import CHANGED, find_thread, find_threads, set_closed
from inkgate.operations.threads import THE_AUTHOR, Thread, open_options, options_hash, present_text
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from schemas.decision import Decision, checked_note
from schemas.errors import InkgateError
from schemas.words import Language, _


def proposed_note(thread: Thread, language: Language, comment_id: str = "") -> str:
    """For the author to begin from: the words of one remark, by default the first, with nobody's name."""
    remark = next((each for each in thread.remarks if each.id == comment_id), thread.remarks[0])
    if thread.suggestion is None or remark != thread.remarks[0]:
        return remark.words
    wording = _("Suggested wording: «{words}»", words=thread.suggestion) if thread.suggestion else _("Cut these words")
    return f"{remark.words}\n{wording.say(language)}".strip()


def seen_of(chapter: Chapter, thread: Thread) -> str | None:
    """The hash of what a comment would change."""
    prose = present_text(chapter)
    return options_hash(chapter) if thread.option else prose.sha256 if prose else None


def revision_from(chapter: Chapter, notes: dict[str, str], seen: str | None) -> Decision:
    """`notes` has the author's words, by the id of a comment. Those on an option go to the planner."""
    chosen = list(zip(find_threads(chapter, THE_AUTHOR, notes), map(str.strip, notes.values()), strict=True))
    if not (chosen and all(words for __, words in chosen)):
        raise InkgateError(_("There are no words to revise from. Write a note first."))
    first = chosen[0][0]
    if any(thread.option != first.option for thread, __ in chosen):
        raise InkgateError(_("Revise from comments on the text, or on one option, at a time."))
    if not seen or seen != seen_of(chapter, first):
        raise chapter.refusal(CHANGED)
    if first.option:
        if first.option not in open_options(chapter) or any(thread.fate == "gone" for thread, __ in chosen):
            raise InkgateError(_("That option is no longer on offer."))
        note = checked_note("\n".join(words for __, words in chosen))
        return choices.decision(chapter, "edit", note, options=[first.option])
    prose = present_text(chapter)
    assert prose, "its hash was seen"
    cited = [revisions.Note(words=t.passage, quote=t.quote, text=words) for t, words in chosen if t.quote]
    return revisions.from_notes(chapter, prose, cited, "\n".join(words for t, words in chosen if not t.quote))


async def revise(driver: Driver, book: Book, number: int, notes: dict[str, str], seen: str | None) -> None:
    """The comments are closed once the decision is on record."""
    chapter = load_chapter(book, number)
    decided, used = revision_from(chapter, notes, seen), find_threads(chapter, THE_AUTHOR, notes)
    await driver.decide(number, decided)
    with book.lock():
        set_closed(book, number, used, "revision")


def with_suggestion(chapter: Chapter, thread: Thread) -> Prose:
    """The text as it would be."""
    prose, passage = present_text(chapter), thread.passage
    if thread.suggestion is None:
        raise InkgateError(_("That comment suggests no wording."))
    if thread.closed == "taken":
        raise InkgateError(_("That wording has been taken already."))
    if not (prose and passage):
        raise InkgateError(_("The words that it was to replace are no longer in the text."))
    before, after = prose.text[: passage.start], prose.text[passage.end :]
    if not thread.suggestion and before[-1:].isspace():  # A cut leaves no doubled space, and no empty paragraph.
        after = after.lstrip("\n" if before.endswith("\n") and after.startswith("\n") else " ")
    if not (changed := Prose(before + thread.suggestion + after)).paragraphs:
        raise InkgateError(_("The text is empty, so it was not saved."))
    return changed


def take_suggestion(book: Book, number: int, comment_id: str, seen: str | None) -> None:
    """As the author's own edit, which the caller then has checked like any other."""
    with book.lock():
        thread = find_thread(chapter := load_chapter(book, number), THE_AUTHOR, comment_id)
        changed = with_suggestion(chapter, thread)
        if seen != seen_of(chapter, thread):
            raise chapter.refusal(CHANGED)
        if chapter.position().runnable and not chapter.stale:
            raise chapter.refusal(_("{work} is being worked on. Try again when it waits for you.", work=chapter.name))
        edit_text(book, number, changed)
        set_closed(book, number, [thread], "taken")
