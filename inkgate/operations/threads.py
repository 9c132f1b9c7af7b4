"""A chapter's comments and votes as one person may see them. Needs no engine."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from manuscripts.following import follow
from manuscripts.prose import Prose, mask_asides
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
    return chapter.book.prose(path) if (path := chapter.shown_path) and chapter.book.has(path) else None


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


def threads(chapter: Chapter, person: Person, having: Collection[str] | None = None) -> list[Thread]:
    """Those on no passage come first, then the others in the text's order. `having` picks some, by comments' ids."""
    by_thread = defaultdict[str, list[Comment]](list)
    for comment in comments_on(chapter.book, chapter.number):
        by_thread[comment.reply_to or comment.id].append(comment)
    new = set(unread(chapter.book, chapter.number).comments if person.role == "author" else ())
    places, found = _Places(chapter, person), []
    for name, comments in by_thread.items():
        first, *replies = sorted(comments, key=lambda comment: comment.id != name)
        if having is not None and not any(each in having for each in (name, *(comment.id for comment in comments))):
            continue
        # Replies whose comment is damaged may have been the editors' own.
        if person.role == "reader" and (first.by.role != "reader" or first.id != name):
            continue
        if first.option and not person.sees_options:
            continue
        fate, quote, passage = places.of(first)
        if person.role == "reader":  # What the author has cut or changed is shown only to those who saw it.
            own = [comment for comment in comments if is_by(comment, person)]
            if fate == "gone" and not own:
                continue
            if not any(comment.text_sha256 == first.text_sha256 for comment in own):
                quote = passage.quote if passage else None
        found.append(
            Thread(
                id=name,
                on="option" if first.option else "passage" if first.quote else "chapter",
                option=first.option,
                fate=fate,
                quote=quote,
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


class _Places:
    """Where comments stand now. Each text is read once, however many were made on it."""

    def __init__(self, chapter: Chapter, person: Person) -> None:
        self._prose, self._options = present_text(chapter), options_hash(chapter)
        self._text_seen = cache(partial(text_seen, chapter.book, chapter.number))
        self._shown: Callable[[Prose], Prose] = lambda prose: prose if person.role == "author" else prose.masked

    def of(self, comment: Comment) -> tuple[Fate, str | None, Selection | None]:
        """Its fate, its words as they were, and where they are."""
        prose, seen, start = self._prose, comment.text_sha256, comment.start or 0
        if comment.option:
            return "same" if comment.options_sha256 == self._options else "gone", None, None
        if not (seen and comment.quote):
            return "gone" if not (prose and seen) else "same" if seen == prose.sha256 else "edited", None, None
        before = prose if prose and seen == prose.sha256 else self._text_seen(seen)
        if not before or start < 0 or not before.text.startswith(comment.quote, start):
            return "gone", mask_asides(comment.quote), None
        extent = Extent(start=start, end=start + len(comment.quote))
        quote = self._shown(before).text[extent.start : extent.end]
        if not (prose and (now := follow(before, extent, prose))):
            return "gone", quote, None
        passage = select(self._shown(prose), now)
        return "same" if passage.quote == quote else "edited", quote, passage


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
