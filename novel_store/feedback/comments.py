"""A chapter's comments, and the texts that they were made on. Whoever changes one holds the book's lock."""

from contextlib import suppress

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.feedback.files import mark_read, mark_unread, readable, save, writer_of
from schemas.base import now
from schemas.errors import InkgateError
from schemas.feedback import (
    ID,
    LONGEST_COMMENT,
    LONGEST_PASSAGE,
    MOST_OF_A_CHAPTER,
    MOST_OF_ONE_GUEST,
    MOST_REPLIES,
    Comment,
    Refused,
    Unread,
)
from schemas.words import _


def _path(chapter: int, comment_id: str) -> str:
    return f"{paths.chapter_paths(chapter).feedback}/comment-{comment_id}.json"


def comment_files(book: Book, chapter: int) -> dict[str, Comment | None]:
    """By path, with None for a damaged one."""
    folder = paths.chapter_paths(chapter).feedback
    listed = (f"{folder}/{name}" for name in book.names(folder, rf"comment-{ID}\.json"))
    found = ((path, readable(book, Comment, path)) for path in listed)
    return {path: comment if comment and path == _path(chapter, comment.id) else None for path, comment in found}


def comments_on(book: Book, chapter: int) -> list[Comment]:
    """With their replies, oldest first."""
    return sorted(filter(None, comment_files(book, chapter).values()), key=lambda comment: comment.at)


def add(book: Book, chapter: int, comment: Comment, seen: Prose | None = None) -> None:
    _check_size(comment)
    if comment.by.role != "author":
        _check_room(comment, comments_on(book, chapter))
    if seen and not text_seen(book, chapter, seen.sha256):
        # Not in the archive, where it would pass for a text that Inkgate has taken in.
        writer_of(book).write(paths.chapter_paths(chapter).commented_text(seen.sha256), seen.text)
    replace(book, chapter, comment)
    if comment.by.role != "author":
        mark_unread(book, chapter, Unread(comments=[comment.id]))


def replace(book: Book, chapter: int, comment: Comment) -> None:
    save(book, _path(chapter, comment.id), comment)


def withdraw(book: Book, chapter: int, comment: Comment) -> None:
    """A comment that has replies keeps its place, without its words, for as long as they last."""
    others = [other for other in comments_on(book, chapter) if other.id != comment.id]
    answered = {other.reply_to for other in others}
    if comment.id in answered:
        replace(book, chapter, comment.model_copy(update={"words": "", "suggestion": None, "withdrawn_at": now()}))
    else:
        emptied = [o for o in others if o.id == comment.reply_to and o.withdrawn_at and o.id not in answered]
        for each in (comment, *emptied):
            writer_of(book).remove(_path(chapter, each.id))
    mark_read(book, chapter, [comment.id])


def text_seen(book: Book, chapter: int, sha256: str) -> Prose | None:
    own = paths.chapter_paths(chapter)
    for path in (own.text(sha256), own.commented_text(sha256)):
        with suppress(InkgateError):
            if (prose := book.prose(path)).sha256 == sha256:
                return prose
    return None


def _check_size(comment: Comment) -> None:
    if not comment.words and comment.suggestion is None:
        raise Refused(_("The comment is empty. Write something first."))
    if len(comment.words) > LONGEST_COMMENT:
        raise Refused(
            _(
                "The comment has {count:,} characters, and the limit is {most:,}. Shorten it.",
                count=len(comment.words),
                most=LONGEST_COMMENT,
            )
        )
    if max(len(comment.quote or ""), len(comment.suggestion or "")) > LONGEST_PASSAGE:
        raise Refused(
            _(
                "A passage, or the wording suggested for it, can have {most:,} characters. Take less at once.",
                most=LONGEST_PASSAGE,
            )
        )


def _check_room(comment: Comment, others: list[Comment]) -> None:
    if comment.reply_to and sum(other.reply_to == comment.reply_to for other in others) >= MOST_REPLIES:
        raise Refused(_("A comment can have {most} replies. Begin a new one.", most=MOST_REPLIES))
    if sum(other.by.name == comment.by.name for other in others) >= MOST_OF_ONE_GUEST:
        raise Refused(
            _("You can leave {most} comments on a chapter. Withdraw one to make room.", most=MOST_OF_ONE_GUEST)
        )
    if len(others) >= MOST_OF_A_CHAPTER:
        raise Refused(_("A chapter can have {most:,} comments. Ask the author to make room.", most=MOST_OF_A_CHAPTER))
