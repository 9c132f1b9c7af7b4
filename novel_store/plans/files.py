"""A plan as a Markdown file with YAML front matter, which the author may edit."""

from novel_store.book.folder import Book
from novel_store.book.paths import plan_path
from novel_store.disk.front_matter import yaml_lines
from novel_store.disk.markdown_files import MarkdownFile
from schemas.errors import InkgateError
from schemas.plans import Outline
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
    return book.memo.get((Outline, text), lambda: parse_outline(text, path))


def outline_of(book: Book, name: str) -> Outline | None:
    return outline_at(book, plan_path(name))
