"""A chapter's comments and votes as one person may see them. Needs no engine."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from manuscripts.following import follow
from manuscripts.prose import Prose
from manuscripts.selection import select
from novel_store.chapters.chapter import Chapter
from novel_store.feedback import votes
from novel_store.feedback.comments import comments_on, text_seen
from novel_store.feedback.files import key_of, unread
from schemas.base import digest
from schemas.feedback import AGAINST, IN_FAVOUR, Comment, Person, Role, Subject, Vote
from schemas.selection import Extent, Selection

Fate = Literal["same", "edited", "gone"]
THE_AUTHOR = Person(name="author", role="author")
"""Their account's name is not for guests to see, so pages call them "the author"."""


@dataclass(frozen=True)
class Remark:
    """A comment or a reply."""

    id: str
    name: str
    role: Role
    at: str
    words: str
    mine: bool
    withdrawn: bool
    new: bool
    """The author has yet to see it. Only they are told."""


@dataclass(frozen=True)
class Thread:
    id: str
    on: Literal["passage", "chapter", "option"]
    option: str | None
    fate: Fate
    """What has become of the words, the text or the options that were commented on."""
    quote: str | None
    """The words as they were then."""
    passage: Selection | None
    """Where they are now."""
    suggestion: str | None
    closed: str | None
    remarks: list[Remark]
    """The comment, and then its replies."""


@dataclass(frozen=True)
class Tally:
    on: Subject
    seen: str
    """The hash that a vote must name."""
    counts: dict[str, int]
    voters: dict[str, list[str]]
    """By choice. A reader is not told who they are."""
    earlier: int
    """Votes on another version, which do not count."""
    mine: str | None
    required: int
    """The votes in favour that this text needs before it can be approved."""


def present_text(chapter: Chapter) -> Prose | None:
    book = chapter.book
    at_rest = book.is_settled(chapter.number) and not chapter.progress.reopened
    path = chapter.paths.manuscript if at_rest else chapter.text_path
    return book.prose(path) if path and book.has(path) else None


def options_hash(chapter: Chapter) -> str | None:
    return digest(chapter.progress.options.data()) if chapter.progress.options else None


def open_options(chapter: Chapter) -> list[str]:
    """Their letters, for as long as the author has yet to choose."""
    progress = chapter.progress
    is_open = progress.options and not (progress.selection or progress.outcome)
    return [option.option_id for option in progress.options.options] if progress.options and is_open else []


def is_by(comment: Comment | Vote, person: Person) -> bool:
    """A guest who is invited again is the same person, but no guest is the author, whatever their name."""
    if "author" in (comment.by.role, person.role):
        return comment.by.role == person.role
    return key_of(comment.by.name) == key_of(person.name)


def threads(chapter: Chapter, person: Person) -> list[Thread]:
    """Those on no passage come first, and the others in the order of the text."""
    book, number, prose = chapter.book, chapter.number, present_text(chapter)
    by_thread = defaultdict[str, list[Comment]](list)
    for comment in comments_on(book, number):
        by_thread[comment.reply_to or comment.id].append(comment)
    new = set(unread(book, number).comments if person.role == "author" else ())
    found = []
    for name, comments in by_thread.items():
        first, *replies = sorted(comments, key=lambda comment: comment.id != name)
        # Replies whose comment is damaged may have been the editors' own.
        if person.role == "reader" and (first.by.role != "reader" or first.id != name):
            continue
        if first.option and not person.sees_options:
            continue
        fate, passage = _fate(chapter, first, prose)
        # What the author has cut or changed is not shown to a reader who may never have seen it.
        hides_past = person.role == "reader" and not any(is_by(comment, person) for comment in comments)
        if not (hides_past and fate == "gone"):
            found.append(
                Thread(
                    id=name,
                    on="option" if first.option else "passage" if first.quote else "chapter",
                    option=first.option,
                    fate=fate,
                    quote=passage.quote if hides_past and passage else first.quote,
                    passage=passage,
                    suggestion=first.suggestion,
                    closed=first.closed,
                    remarks=[_remark(comment, person, new) for comment in (first, *replies)],
                )
            )
    return sorted(found, key=lambda thread: thread.passage.start if thread.passage else -1)


def _remark(comment: Comment, person: Person, new: set[str]) -> Remark:
    by, withdrawn = comment.by, bool(comment.withdrawn_at)
    return Remark(
        comment.id, by.name, by.role, comment.at, comment.words, is_by(comment, person), withdrawn, comment.id in new
    )


def _fate(chapter: Chapter, comment: Comment, prose: Prose | None) -> tuple[Fate, Selection | None]:
    if comment.option:
        return "same" if comment.options_sha256 == options_hash(chapter) else "gone", None
    if not (prose and comment.text_sha256):
        return "gone", None
    if not comment.quote:
        return "same" if comment.text_sha256 == prose.sha256 else "edited", None
    book, seen, start = chapter.book, comment.text_sha256, comment.start or 0
    before = prose if seen == prose.sha256 else text_seen(book, chapter.number, seen)
    if not before or start < 0 or not before.text.startswith(comment.quote, start):
        return "gone", None
    if not (now := follow(before, Extent(start=start, end=start + len(comment.quote)), prose)):
        return "gone", None
    passage = select(prose, now)
    return "same" if passage.quote == comment.quote else "edited", passage


def tally(chapter: Chapter, on: Subject, person: Person) -> Tally | None:
    """None if there is nothing of the kind to vote on, or nothing that this person may see."""
    book, number = chapter.book, chapter.number
    if on == "text":
        seen, choices = (prose := present_text(chapter)) and prose.sha256, [IN_FAVOUR, AGAINST]
    else:
        seen, choices = options_hash(chapter), open_options(chapter) if person.sees_options else []
    if not (seen and choices):
        return None
    standing = votes.standing_votes(book, number, on)
    counted = [vote for vote in standing if vote.seen == seen and vote.choice in choices]
    voters = {choice: [vote.by.name for vote in counted if vote.choice == choice] for choice in choices}
    own = (vote.choice for vote in counted if is_by(vote, person))
    return Tally(
        on=on,
        seen=seen,
        counts={choice: len(names) for choice, names in voters.items()},
        voters={} if person.role == "reader" else voters,
        earlier=len(standing) - len(counted),
        mine=next(own, None),
        required=chapter.votes_required() if on == "text" else 0,
    )


def tally_to_report(chapter: Chapter) -> Tally | None:
    """The author's, on the options or else the text. None if nobody has voted, and nobody needs to."""
    found = tally(chapter, "options", THE_AUTHOR) or tally(chapter, "text", THE_AUTHOR)
    return found if found and (found.required or found.earlier or any(found.counts.values())) else None
