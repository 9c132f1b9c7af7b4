"""The plan, with a chapter more or less. Every level is changed alike, so that each still fits the one above."""

import re

from novel_store.book.folder import Book
from novel_store.book.paths import plan_path
from novel_store.disk.markdown_files import MarkdownFile
from novel_store.plans.tree import arcs, parse_outline, render_outline, volumes
from schemas.authors_outline import AuthorsOutline
from schemas.plans import Outline, Part

_OUR_COMMENT = re.compile(r"# \d+(?:–\d+)?")


def moved_plan(path: str, text: str, chapter: int, step: int) -> str:
    """`step` is 1 for a chapter that goes in before `chapter`, and -1 if that one is taken out."""
    markdown = MarkdownFile(path, text)
    if not markdown.front or not (outline := parse_outline(text, path)).parts or chapter > outline.last_chapter:
        return text
    if chapter < outline.first_chapter:
        outline.first_chapter += step
    else:
        outline.parts = _parts(outline, chapter, step, of_chapters="/arcs/" in path)
    comments = (line.comment.strip() for line in markdown.lines if line.comment)
    own = "".join(f"{comment}\n" for comment in comments if not _OUR_COMMENT.fullmatch(comment))
    return render_outline(outline).replace("---\n", f"---\n{own}", 1)


def _parts(outline: Outline, chapter: int, step: int, *, of_chapters: bool) -> list[Part]:
    """In an arc, each chapter keeps its own goal, and a new one has none."""
    parts = []
    for span, part in outline.spans():
        if step > 0 and of_chapters and chapter == span.start:
            parts += [Part(), part]
        elif length := part.chapters + step * (chapter in span):
            parts.append(part.model_copy(update={"chapters": length}))
    return parts


def emptied_plans(book: Book, chapter: int) -> dict[str, str | None]:
    """Where a volume or an arc had only the chapter that is taken out, its file goes, and the later ones move up."""
    moved: dict[str, str | None] = {}
    for nodes in (volumes(book), list(arcs(book))):
        for place, node in enumerate(nodes):
            if node.span == range(chapter, chapter + 1):
                files = [plan_path(each.name) for each in nodes[place:]]
                moved |= dict(zip(files, [None, *files], strict=False))
    return moved


def moved_outline(outline: AuthorsOutline, chapter: int, step: int) -> AuthorsOutline:
    """What the author has said of a chapter stays with it. A range grows or shrinks around one."""

    def first(number: int | None, *, stays: bool = False) -> int | None:
        return number and (number + step * (number > chapter or (number == chapter and step > 0 and not stays)))

    stretches = [
        each.model_copy(
            update={
                "first": first(each.first, stays=each.kind == "volume"),
                "last": each.last and each.last + step * (each.last >= chapter),
            }
        )
        for each in outline.stretches
        if step > 0 or each.span != range(chapter, chapter + 1)
    ]
    starts = [each.model_copy(update={"chapter": first(each.chapter)}) for each in outline.starts]
    return outline.model_copy(update={"stretches": stretches, "starts": starts})
