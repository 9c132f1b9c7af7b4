"""Tools that ask about the book. An agent reads their docstrings."""

from typing import Annotated, Literal

from pydantic import Field

from inkgate.operations import bookwide, setting_notes
from inkgate.operations.context import RoleContext, context_of
from inkgate.operations.impact import Reach, reach_of
from inkgate.operations.lessons import Lessons, view_lessons
from inkgate.operations.live_graph import connections
from inkgate.operations.outlines import view_outline
from inkgate.operations.questions import asking
from inkgate.operations.show import ChapterView, view
from inkgate.operations.status import Status, book_status
from inkgate.operations.voice import VoiceView, view_voice
from novel_store.book.folder import Book
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Json
from schemas.bookwide import Renaming
from schemas.context import Audience
from schemas.delta import Ledger
from schemas.workflow import LAST_CHAPTER

Number = Annotated[int, Field(ge=1, le=LAST_CHAPTER, description="The chapter's number.")]
At = Annotated[int | None, Field(ge=0, description="As this chapter leaves the story; by default, now.")]
Limit = Annotated[int, Field(ge=1, le=1000, description="The most to return. `more` says whether any were left out.")]
Skip = Annotated[int, Field(ge=0, le=1_000_000, description="How many to pass over first.")]
Terms = Annotated[list[str], Field(min_length=1, max_length=20)]


def status(book: Book) -> Status:
    """Where the book stands, what each open chapter waits for, and the one command that comes next."""
    return book_status(book, ask_neo4j=True)


def read_chapter(book: Book, chapter: Number) -> ChapterView:
    """A chapter's options, or its contract, text, findings and state changes. Tell the author of `needs_a_look`."""
    # Unlike `inkgate show`, this is not remembered as what the author has seen.
    return view(load_chapter(book, chapter))


def ledger(
    book: Book, which: Ledger | None = None, closed_too: bool = False, at: At = None, limit: Limit = 100, skip: Skip = 0
) -> Json:
    """The open desires, costs, secrets and threads: what the book owes its reader, and what is overdue."""
    with asking(book, at) as ask:
        return _page("entries", ask.ledger(which, closed_too=closed_too), limit, skip)


def who_knows(book: Book, about: str | None = None, at: At = None, limit: Limit = 100, skip: Skip = 0) -> Json:
    """Who knows, suspects or wrongly believes each secret. `about` is a secret or a person."""
    with asking(book, at) as ask:
        return _page("secrets", ask.who_knows(about), limit, skip)


def state(book: Book, name: str | None = None, at: At = None, limit: Limit = 100, skip: Skip = 0) -> Json:
    """Who and what there is, and where; or, given a name, everything about that person, thing or place."""
    with asking(book, at) as ask:
        return _page("facts", ask.facts(name), limit, skip)


def why(book: Book, words: Terms) -> Json:
    """The sentence that a fact rests on, and who approved it. Give its ref, such as 12.f3, or words from it."""
    with asking(book, None) as ask:
        return {"facts": ask.why(words)}


def search(book: Book, words: Terms, at: At = None, limit: Limit = 20, skip: Skip = 0) -> Json:
    """Settled paragraphs that have all these words or phrases, the latest first. A name also finds its aliases.

    If none has them all, `nearest` holds the passages that have the most of them, the best first.
    """
    with asking(book, at) as ask:
        found = ask.search(words, limit + 1, skip)
        return _page("passages", found, limit, 0) | ({} if found or skip else {"nearest": ask.nearest(words, limit)})


def graph(
    book: Book,
    name: str,
    to: str | None = None,
    hops: Annotated[int, Field(ge=1, le=10)] = 1,
    seen_by: str = "",
    at: At = None,
    limit: Limit = 100,
    skip: Skip = 0,
) -> Json:
    """An entity's neighbours or, given `to`, the shortest path between the two. `seen_by` names whose beliefs count."""
    return _page("edges", connections(book, name, to, hops, seen_by, at).edges, limit, skip)


def context(book: Book, chapter: Number, role: Audience | None = None) -> RoleContext:
    """What a role is told for a chapter, why, and what was left out. `others` are the editor and the reviewers."""
    return context_of(book, chapter, role)


def impact(book: Book, chapter: Number) -> Reach:
    """The later chapters that rely on a settled chapter, or that a change to it has broken."""
    return reach_of(book, chapter)


def outline(book: Book, limit: Limit = 100, skip: Skip = 0) -> Json:
    """The author's outline, and the chapter that holds each point. It tells later events: keep it from a writer."""
    return _page("stretches", [vars(each) for each in view_outline(book)], limit, skip)


def voice(book: Book) -> VoiceView:
    """The author's voice, or the one that is proposed: its description and its measured habits."""
    return view_voice(book)


def lessons(book: Book) -> Lessons:
    """The standing rules learned from the author's corrections, and those proposed. Deciding one is the author's."""
    return view_lessons(book)


def preview_rename(book: Book, old: str, new: str) -> bookwide.RenameReport:
    """What `inkgate rename` would change, and the look-alikes that it would leave. Never rename by editing files."""
    return bookwide.rename(book, Renaming(old=old, new=new))


def preview_move(book: Book, kind: Literal["insert", "remove"], chapter: Number) -> bookwide.MoveReport:
    """What `inkgate insert` or `inkgate remove` would move and break. Running either is the author's decision."""
    return bookwide.insert(book, chapter) if kind == "insert" else bookwide.remove(book, chapter)


def preview_notes(book: Book, limit: Limit = 100, skip: Skip = 0) -> Json:
    """What the setting notes that `inkgate notes FILE` has read would change. Confirming is the author's decision."""
    return _page(
        "changes", [vars(change) for change in setting_notes.confirm(book, [], [], apply=False).changes], limit, skip
    )


def _page(name: str, found: list[Json], limit: int, skip: int) -> Json:
    """All of a long book's state would fill an agent's context."""
    return {name: found[skip : skip + limit], "more": len(found) > skip + limit}


TOOLS = (
    status,
    read_chapter,
    ledger,
    who_knows,
    state,
    why,
    search,
    graph,
    context,
    impact,
    outline,
    lessons,
    voice,
    preview_rename,
    preview_move,
    preview_notes,
)
