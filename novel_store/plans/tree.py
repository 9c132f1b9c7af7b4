"""The plan's files, which the author may edit: where a chapter falls in them, and which level it still lacks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from novel_store.book.folder import Book
from novel_store.book.paths import OUTLINE, plan_path, target_of
from novel_store.disk.front_matter import yaml_lines
from novel_store.disk.markdown_files import MarkdownFile
from schemas.authors_outline import SHORT_RANGE, AuthorsOutline
from schemas.errors import InkgateError
from schemas.plans import Outline, Part
from schemas.words import _


def render_outline(outline: Outline) -> str:
    fields = outline.model_dump(exclude={"parts", "notes"}, exclude_defaults=True)
    lines = yaml_lines(fields) + (["parts:\n"] if outline.parts else [])
    for span, part in outline.spans():
        first, *rest = yaml_lines(part.model_dump(exclude_defaults=True) or {"chapters": 1})
        lines += [f"  # {span.start}{f'–{span[-1]}' if len(span) > 1 else ''}\n", f"  - {first}"]
        lines += [f"    {line}" for line in rest]
    return f"---\n{''.join(lines)}---\n\n{outline.notes}".rstrip() + "\n"


def parse_outline(text: str, name: str) -> Outline:
    markdown = MarkdownFile(name, text, then="continue")
    outline = markdown.read(Outline)
    return outline.model_copy(update={"notes": "\n\n".join(filter(None, [outline.notes, markdown.notes]))})


def outline_at(book: Book, path: str) -> Outline | None:
    if not book.has(path):
        return None
    if not book.holds(path):
        raise InkgateError(_("{path} is not a file in this book. Replace it.", path=path))
    text = book.text(path)
    return book.cache.get((Outline, text), lambda: parse_outline(text, path))


def outline_of(book: Book, name: str) -> Outline | None:
    return outline_at(book, plan_path(name))


@dataclass(frozen=True)
class Node:
    """A volume or an arc, as the level above it has it."""

    name: str
    parent: str
    span: range
    part: Part


def volumes(book: Book) -> list[Node]:
    project = outline_of(book, "project") or Outline()
    return [Node(f"volume-{n}", "project", span, part) for n, (span, part) in enumerate(project.spans(), 1)]


def arcs(book: Book) -> Iterator[Node]:
    """Numbered through the whole book, as far as its volumes have been detailed."""
    number = 0
    for volume in volumes(book):
        for span, part in (outline_of(book, volume.name) or Outline()).spans():
            number += 1
            yield Node(f"arc-{number}", volume.name, span, part)


def node_named(book: Book, name: str) -> Node:
    for node in volumes(book) if name.startswith("volume") else arcs(book):
        if node.name == name:
            return node
    raise InkgateError(
        _("The plan has no {name}: the level above it must be planned first.", name=name),
        next_command="inkgate planning",
    )


def detail_of(book: Book, node: Node) -> Outline | None:
    """A lower level that no longer fits the one above is never bent to fit, nor the other way about."""
    outline = outline_of(book, node.name)
    if not outline or not outline.parts:
        return None
    if (outline.first_chapter, outline.last_chapter) != (node.span.start, node.span[-1]):
        own, above = f"{outline.first_chapter}–{outline.last_chapter}", f"{node.span.start}–{node.span[-1]}"
        raise InkgateError(
            _(
                "{plan_path} covers chapters {own}, and {other_plan_path} gives it {above}. Mend either, or "
                "plan it again.",
                plan_path=plan_path(node.name),
                own=own,
                other_plan_path=plan_path(node.parent),
                above=above,
            ),
            next_command=f"inkgate planning {node.name}",
        )
    return outline


def descend(book: Book, chapter: int) -> list[tuple[Node, Outline | None]]:
    """The volume and the arc that hold a chapter, as far down as the plan goes."""
    found = []
    for volume in (node for node in volumes(book) if chapter in node.span):
        found.append((volume, detail := detail_of(book, volume)))
        own = (node for node in arcs(book) if node.parent == volume.name and chapter in node.span)
        if detail and (arc := next(own, None)):
            found.append((arc, detail_of(book, arc)))
    return found


def planned_below(book: Book, name: str, from_chapter: int) -> list[str]:
    """The volumes and arcs whose own plans are set aside when this level is planned anew from a chapter."""
    found = []
    for level in {"project": ["volume", "arc"], "volume": ["arc"]}.get(name.partition("-")[0], []):
        for below in (file.removesuffix(".md") for file in book.names(f"plan/{level}s")):
            outline = outline_of(book, below) if below.startswith(level) and target_of(below) else None
            if outline and outline.parts and outline.first_chapter >= from_chapter:
                found.append(below)
    return found


def last_chapter(book: Book) -> int | None:
    """Where the book ends, if it has been planned to its ending."""
    project = outline_of(book, "project")
    return project.last_chapter if project and project.final else None


def authors_outline(book: Book) -> AuthorsOutline:
    return book.shared(AuthorsOutline, OUTLINE) if book.has(OUTLINE) else AuthorsOutline()


def needing_no_plan(book: Book) -> set[int]:
    """The chapters that the author has described, and those in a short gap before one."""
    spans = (each.span for each in authors_outline(book).stretches if each.is_detailed)
    described = sorted({number for span in spans for number in span})
    gaps = (range(before + 1, after) for before, after in pairwise([0, *described]))
    near = range(described[0] - SHORT_RANGE, described[0]) if described else ()
    return {*described, *near, *(number for gap in gaps if len(gap) <= SHORT_RANGE for number in gap)}


def lacking(book: Book, chapter: int) -> str | None:
    """The highest level that has yet to be planned for a chapter."""
    if book.has(OUTLINE) and chapter in book.cache.get((lacking, book.text(OUTLINE)), lambda: needing_no_plan(book)):
        return None
    project = outline_of(book, "project")
    if not project or not project.parts:
        return "project" if chapter > 1 or book.has(plan_path("idea")) or book.has(OUTLINE) else "idea"
    if chapter > project.last_chapter:
        return None if project.final else "project"
    return next((node.name for node, detail in descend(book, chapter) if not detail), None)
