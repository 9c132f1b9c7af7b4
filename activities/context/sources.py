"""Making a piece of context that can be traced to a file."""

from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_text
from schemas.base import sha256
from schemas.context import Audience, ContextPackage, Section, Source
from schemas.errors import InkgateError
from schemas.words import Words

EVERYONE: list[Audience] = ["planner", "writer", "others"]


def source(book: Book, label: str, section: Section, path: str, text: str, why: Words) -> Source:
    digest, reason = sha256(book.text(path)) if text else "", why.say(book.language())
    return Source(label=label, section=section, path=path, sha256=digest, reason=reason, text=text, audiences=EVERYONE)


def cost(piece: Source) -> int:
    return estimate_tokens(f"[{piece.label}] {piece.text}\n")


def changed_sources(book: Book, package: ContextPackage) -> list[str]:
    """The files that no longer read as they did when the package was frozen."""
    changed = []
    texts = {each.path: each.sha256 for each in package.window.chapters}
    for path, digest in ({piece.path: piece.sha256 for piece in package.sources} | texts).items():
        try:
            if (book.prose(path).sha256 if path in texts else sha256(note_text(book, path))) != digest:
                changed.append(path)
        except InkgateError:
            changed.append(path)
    return changed
