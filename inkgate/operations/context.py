"""What the models see of the book when they work on a chapter, and why."""

from dataclasses import dataclass

from activities.context.compiler import about_the_text, budget_used, compile_context
from novel_store.book.folder import Book
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.ahead import first_unwritten
from schemas.context import Audience, LeftOut, Source, Window
from schemas.errors import InkgateError
from schemas.pipeline import pipeline_of
from schemas.words import _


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
        package = compile_context(book, number, None if role == "planner" else contract, pipeline)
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
