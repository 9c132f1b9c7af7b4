"""Finding the author's free notes, in `canon/` and `plan/`."""

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.markdown_files import MarkdownFile
from schemas.plans import PLAN_NAME


def note_paths(book: Book, *folders: str, with_cards: bool = False) -> list[str]:
    found = []
    for folder in folders:
        skips_cards = folder == paths.CARDS and not with_cards
        others = {name for name in book.names(folder) if not (skips_cards and name.lower().endswith(".md"))}
        for name in (name for name in book.originals(folder) if name in others) if others else ():
            path, (stem, _, suffix) = f"{folder}/{name}", name.lower().rpartition(".")
            if path == paths.SOURCES:
                continue
            if suffix in ("md", "txt", "json", "jsonl"):
                named_as_level = suffix == "md" and PLAN_NAME.fullmatch(stem)
                found += [path] if book.holds(path) and not (named_as_level and _has_front_matter(book, path)) else []
            elif not (book.root / path).is_symlink():
                found += note_paths(book, path, with_cards=with_cards)
    return found


def _has_front_matter(book: Book, path: str) -> bool:
    """A level of the plan has. Without, a file of its name is a note like any other."""
    return bool(MarkdownFile(path, book.text(path), then="continue").front)
