"""The author's own canon and plan files, as context."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from novel_store import paths
from novel_store.book import Book
from novel_store.context.sources import source
from novel_store.story.sheets import Sheet
from schemas.context import Source
from schemas.contract import Contract
from schemas.plans import PLAN_NAME


def evidence(book: Book, contract: Contract) -> Iterator[Source]:
    for number, path in enumerate(contract.evidence_refs, 1):
        yield source(book, f"evidence-{number}", "canon", path, book.text(path).strip(), "named by the contract")


def canon_notes(book: Book, about: str, *, with_cards: bool) -> list[Source]:
    """World rules, then the notes whose subject is mentioned in `about`, then the rest.

    Cards are plain notes only when story state is disabled.
    """
    ranked = []
    for path in note_paths(book, "canon", with_cards=with_cards):
        text, stem = book.text(path).strip(), PurePosixPath(path).stem
        names = {stem.replace("-", " "), text.partition("\n")[0].lstrip("# ")} - {""}
        if path.startswith("canon/rules"):
            rank, reason = 0, "a rule of the world"
        elif any(name.casefold() in about.casefold() for name in names):
            rank, reason = 1, "mentioned in this chapter's contract or the last ending"
        else:
            rank, reason = 2, "canon"
        ranked.append((rank, source(book, path.rpartition(".")[0], "canon", path, text, reason)))
    return [piece for _, piece in sorted(ranked, key=lambda pair: pair[0])]


def plans(book: Book) -> Iterator[Source]:
    """The author's free notes. The levels of the plan itself are in `outlook`."""
    for path in note_paths(book, "plan/volumes", "plan/arcs"):
        piece = source(book, path.rpartition(".")[0], "plan", path, book.text(path).strip(), "the author's plan")
        piece.audiences = ["planner"]
        yield piece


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
    return bool(Sheet(path, book.text(path), then="continue").front)
