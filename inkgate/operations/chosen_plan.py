"""The plan as it has been chosen, a volume at a time, and the author's own changes to it."""

from dataclasses import dataclass
from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.chapters.work import name_of
from novel_store.disk.validation import validate
from novel_store.plans.tree import Node, arcs, node_named, outline_of, render_outline, volumes
from novel_store.story.ahead import first_unwritten
from schemas.base import sha256
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.plans import Outline, Part
from schemas.words import Words, _


@dataclass(frozen=True)
class Level:
    target: str
    outline: Outline | None
    seen: str | None
    """The hash of its file."""
    part: Part | None
    """A volume or an arc as the level above describes it, and then its first and last chapters."""
    span: tuple[int, int] | None
    trouble: Words | None


@dataclass(frozen=True)
class ChosenPlan:
    idea: Level
    project: Level
    volume: Level | None
    arcs: list[Level]
    page: int
    volumes: int
    unwritten: int


def chosen_plan(book: Book, page: int | None, chapter: int | None) -> ChosenPlan:
    """With no page, the volume that holds the chapter, or else the next to be written."""
    unwritten, project = first_unwritten(book), _level(book, "project")
    listed = volumes(book) if project.outline else []
    if page is None:
        page = sum(node.span.stop <= (chapter or unwritten) for node in listed)
    page = max(0, min(page, len(listed) - 1))
    volume = _level(book, listed[page].name, listed[page]) if listed else None
    own = [node for node in arcs(book) if node.parent == volume.target] if volume and volume.outline else []
    levels = [_level(book, node.name, node) for node in own]
    return ChosenPlan(_level(book, "idea"), project, volume, levels, page, len(listed), unwritten)


def _level(book: Book, name: str, node: Node | None = None) -> Level:
    part, span = (node.part, (node.span.start, node.span[-1])) if node else (None, None)
    try:
        outline = outline_of(book, name)
    except InkgateError as error:
        return Level(name, None, None, part, span, error.words)
    misfit = _misfit(outline, node) if outline and node else None
    return Level(name, outline, seen_of(book, name), part, span, misfit)


def seen_of(book: Book, name: str) -> str | None:
    return sha256(book.text(path)) if book.has(path := paths.plan_path(name)) else None


def _misfit(outline: Outline, node: Node) -> Words | None:
    if not outline.parts or (outline.first_chapter, outline.last_chapter) == (node.span.start, node.span[-1]):
        return None
    own, given = f"{outline.first_chapter}–{outline.last_chapter}", f"{node.span.start}–{node.span[-1]}"
    return _(
        "Its parts cover chapters {own}, but “{above}” gives it chapters {given}. Change one to fit the other.",
        own=own,
        above=name_of(node.parent),
        given=given,
    )


def reworded(book: Book, name: str, outline: Outline, fields: dict[str, Any]) -> Outline:
    """A volume or an arc must still cover just the chapters that it is given."""
    node = node_named(book, name) if "-" in name else None
    start = {"first_chapter": node.span.start} if node else {}
    changed = validate(Outline, outline.data() | fields | start, name)
    if node and (misfit := _misfit(changed, node)):
        raise Invalid.field(f"parts.{len(changed.parts) - 1}.chapters", misfit)
    return changed


def change_plan(book: Book, name: str, fields: dict[str, Any]) -> None:
    """As if the author had edited its file. The file as it was is kept among the earlier plans."""
    with book.lock():
        changed, path = reworded(book, name, outline_of(book, name) or Outline(), fields), paths.plan_path(name)
        writer = Writer(book.root, "plan", [path, f"{paths.EARLIER_PLANS}/*"])
        if seen := seen_of(book, name):
            writer.write(f"{paths.EARLIER_PLANS}/{seen[:8]}-{name}.md", book.file(path).read_bytes())
        writer.write(path, render_outline(changed))
