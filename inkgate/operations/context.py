"""What the models see of the book when they work on a chapter, and why."""

from dataclasses import dataclass

from activities.context.compiler import about_the_text, budget_used, compile_context
from activities.llm.context_size import window_rooms
from novel_store.book.folder import Book
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.ahead import first_unwritten
from schemas.context import Audience, LeftOut, Source, Window
from schemas.errors import InkgateError
from schemas.pipeline import pipeline_of
from schemas.words import Words, _
from workers.config import load_config
from workers.home import Home


@dataclass(frozen=True)
class RoleContext:
    chapter: int
    role: Audience
    frozen: bool
    budget: int
    tokens: int
    sources: list[Source]
    left_out: list[LeftOut]
    window: Window


def about_window(window: Window) -> Words:
    """For a window that has a chapter."""
    first, last = window.chapters[0], window.chapters[-1]
    if first.start:
        held = _("the ending of chapter {number}", number=last.number)
    elif first is last:
        held = _("chapter {number}", number=last.number)
    else:
        held = _("chapters {first}–{last}", first=first.number, last=last.number)
    tokens, size = f"{sum(each.tokens for each in window.chapters):,}", f"{window.size:,}"
    return _(
        "Read word for word: {held}, about {tokens} tokens. The window's size is {size} ({reason}).",
        held=held,
        tokens=tokens,
        size=size,
        reason=window.reason,
    )


def context_of(book: Book, number: int, role: Audience | None) -> RoleContext:
    """The package that S0 froze or, before that, the one that it would."""
    if number > (unwritten := first_unwritten(book)):
        raise InkgateError(
            _(
                "Chapter {number} has no context yet: the next chapter is {unwritten}.",
                number=number,
                unwritten=unwritten,
            )
        )
    chapter = load_chapter(book, number)
    frozen, version = chapter.progress.frozen, chapter.progress.version
    contract = frozen.contract if frozen else chapter.read_contract() if book.has(chapter.paths.contract) else None
    role = role or ("writer" if contract else "planner")
    if role != "planner" and not contract:
        raise InkgateError(
            _("Chapter {number} has no contract yet, so only the planner has a context.", number=number),
            next_command=f"inkgate context {number} --role planner",
        )
    if role == "planner" or not frozen:
        frozen, pipeline = None, pipeline_of(book.setup().automation_mode)
        rooms = [*window_rooms(book.settings(), load_config(Home.current())).values()]
        package = compile_context(book, number, None if role == "planner" else contract, pipeline, rooms)
    else:
        package = frozen.package
    sources = package.shown_to(role)
    if role == "others" and frozen and version:
        sources += about_the_text(book, number, frozen.contract, package, chapter.stored(version.text))
    shown = {source.label for source in sources}
    left_out = [left for left in package.left_out if role in left.audiences and left.label not in shown]
    return RoleContext(
        number,
        role,
        bool(frozen),
        package.budgets[role],
        budget_used(book, package.window, sources),
        sources,
        left_out,
        package.window,
    )
