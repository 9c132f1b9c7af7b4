"""What a guest or the author does with comments and votes.

Each function checks what the person's role allows. Whether a chapter is shared with them is for the caller to check.
After `vote` and `revoke_guest`, `voting.tell_workflows` lets a waiting chapter know.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from inkgate.operations.threads import Tally, Thread, open_options, options_hash, present_text, tally, threads
from manuscripts.prose import Prose
from manuscripts.selection import select
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.feedback import comments, guests, votes
from novel_store.feedback.files import new_id, unread
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Json, storable
from schemas.errors import InkgateError
from schemas.feedback import Comment, NewComment, NewVote, Person, Refused
from schemas.words import _

CHANGED = _("This has changed since you opened it. Look at it as it is now, and try again.")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2060\u2066-\u2069]")
"""They would drive the author's terminal, turn the words around them about, or stand for a masked aside."""


@dataclass(frozen=True)
class Feedback:
    chapter: int
    threads: list[Thread]
    """On the text and on the options alike: each says what it is `on`."""
    votes: Tally | None
    option_votes: Tally | None
    unread: list[str]
    """The ids of the comments and votes that are new. Only the author is told, as of the next."""
    damaged: list[str]
    """Files that were passed over."""


def feedback_on(book: Book, number: int, person: Person) -> Feedback:
    chapter = load_chapter(book, number)
    tallies = tally(chapter, "text", person), tally(chapter, "options", person)
    if person.role != "author":
        return Feedback(number, threads(chapter, person), *tallies, [], [])
    new = unread(book, number)
    return Feedback(number, threads(chapter, person), *tallies, new.comments + new.votes, damaged(book, number))


def damaged(book: Book, number: int) -> list[str]:
    files = {**comments.comment_files(book, number), **votes.vote_files(book, number, "text")}
    return [path for path, record in {**files, **votes.vote_files(book, number, "options")}.items() if not record]


def comment(book: Book, number: int, person: Person, new: NewComment) -> str:
    """Return its id. One made on a text that has changed meanwhile is kept, and follows its passage like any other."""
    if person.role == "reader" and new.suggestion is not None:
        raise Refused(_("Only an editor can suggest wording."))
    if new.option:
        _check_sees_options(person)
    if (new.suggestion is not None and not new.passage) or (new.option and new.passage):
        raise Refused(_("Select the words that your wording is to replace."))
    with book.lock():
        guests.admit(book, person)
        chapter = load_chapter(book, number)
        seen, place = (None, _on_option(chapter, new)) if new.option else _on_text(chapter, new)
        comments.add(book, number, made := _written(person, new.words, place), seen)
    return made.id


def _on_option(chapter: Chapter, new: NewComment) -> Json:
    if new.seen != options_hash(chapter) or new.option not in open_options(chapter):
        raise Refused(CHANGED)
    return {"options_sha256": new.seen, "option": new.option}


def _on_text(chapter: Chapter, new: NewComment) -> tuple[Prose | None, Json]:
    now = present_text(chapter)
    seen = now if not now or now.sha256 == new.seen else comments.text_seen(chapter.book, chapter.number, new.seen)
    if not seen:
        raise Refused(CHANGED)
    if not new.passage:
        return None, {"text_sha256": seen.sha256}
    try:
        passage = select(seen, new.passage)
    except InkgateError as error:
        raise Refused(error.words) from None
    suggestion = None if new.suggestion is None else _printable(new.suggestion)
    if suggestion == passage.quote:
        raise Refused(_("The wording that you suggest is the same as the text's. Change it first."))
    place = passage.model_dump(include={"start", "end", "quote"})
    return seen, place | {"text_sha256": seen.sha256, "suggestion": suggestion}


def reply(book: Book, number: int, person: Person, thread_id: str, words: str) -> str:
    """Return its id. A guest's reply opens a closed thread again, or the author would not come upon it."""
    with book.lock():
        guests.admit(book, person)
        chapter = load_chapter(book, number)
        thread, seen = find_thread(chapter, person, thread_id), present_text(chapter)
        made = _written(person, words, {"reply_to": thread.id, "text_sha256": seen and seen.sha256})
        comments.add(book, number, made)
        if thread.closed and person.role != "author":
            set_closed(book, number, [thread], None)
    return made.id


def withdraw(book: Book, number: int, person: Person, comment_id: str) -> None:
    """One's own comment or reply. The author can remove anyone's."""
    with book.lock():
        guests.admit(book, person)
        remarks = find_thread(load_chapter(book, number), person, comment_id).remarks
        if person.role != "author" and not any(remark.id == comment_id and remark.mine for remark in remarks):
            raise Refused(_("You can withdraw only your own comments."))
        for found in (each for each in comments.comments_on(book, number) if each.id == comment_id):
            comments.withdraw(book, number, found)


def close(book: Book, number: int, person: Person, thread_id: str, *, closed: bool = True) -> None:
    """Or open it again. Either is for whoever began the thread, and for the author."""
    with book.lock():
        guests.admit(book, person)
        thread = find_thread(load_chapter(book, number), person, thread_id)
        if person.role != "author" and not thread.remarks[0].mine:
            raise Refused(_("Only the author, or whoever made a comment, can close it."))
        set_closed(book, number, [thread], (thread.closed or "closed") if closed else None)


def set_closed(book: Book, number: int, closing: list[Thread], how: str | None) -> None:
    ids = {thread.remarks[0].id for thread in closing}
    for first in (each for each in comments.comments_on(book, number) if each.id in ids):
        comments.replace(book, number, first.model_copy(update={"closed": how}))


def vote(book: Book, number: int, person: Person, new: NewVote) -> None:
    """It replaces the person's last vote on the chapter's text, or between its options."""
    if person.role == "author":
        raise Refused(_("The author decides, and has no vote."))
    if new.on == "options":
        _check_sees_options(person)
    with book.lock():
        guests.admit(book, person)
        now = tally(load_chapter(book, number), new.on, person)
        if new.choice is not None and not (now and now.seen == new.seen):
            raise Refused(CHANGED)
        if now and new.choice not in (None, *now.counts):
            raise Refused(_("A vote is one of: {choices}.", choices=list(now.counts)))
        votes.cast(book, number, new.on, person, new.seen, new.choice)


def revoke_guest(book: Book, name: str) -> None:
    """For when an invitation is revoked. The guest's votes count no longer, and their comments stay."""
    with book.lock():
        guests.set_revoked(book, name, revoked=True)


def readmit_guest(book: Book, name: str) -> None:
    """For whenever a guest is given a link. What was voted under one that was revoked does not come back."""
    with book.lock():
        if guests.is_revoked(book, name):
            votes.discard_votes(book, name)
            guests.set_revoked(book, name, revoked=False)


def find_thread(chapter: Chapter, person: Person, comment_id: str) -> Thread:
    return find_threads(chapter, person, [comment_id])[0]


def find_threads(chapter: Chapter, person: Person, ids: Collection[str]) -> list[Thread]:
    """Each by the id of any comment in it. One that the person may not see is refused like one that is not there."""
    found = threads(chapter, person, having=set(ids))
    by_id = {name: thread for thread in found for name in (thread.id, *(remark.id for remark in thread.remarks))}
    if not by_id.keys() >= set(ids):
        raise Refused(_("{work} has no such comment. It may have been withdrawn.", work=chapter.name))
    return [by_id[name] for name in ids]


def _check_sees_options(person: Person) -> None:
    if not person.sees_options:
        raise Refused(_("The options of this chapter are not shared with you."))


def _written(person: Person, words: str, place: Json) -> Comment:
    at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")  # Finely, since it puts replies in order.
    return Comment(id=new_id(), at=at, by=person, words=_printable(words), **place)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("", storable(text)).strip()
