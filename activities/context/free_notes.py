"""The author's own canon and plan files, as context."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from activities.context.sources import source
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from novel_store.notes.blocks import blocks_of
from novel_store.notes.passages import lines_in
from schemas.context import Source
from schemas.contract import Contract
from schemas.words import _

_LONG = 1000
"""In tokens."""


def evidence(book: Book, contract: Contract) -> Iterator[Source]:
    """Less the notes in `canon/`, which are given by the passage."""
    notes = note_paths(book, "canon", with_word=True)
    for number, path in enumerate(dict.fromkeys(contract.evidence_refs), 1):
        if path not in notes:
            yield source(book, f"evidence-{number}", "canon", path, book.text(path).strip(), _("named by the contract"))


def cards_as_notes(book: Book, about: str) -> list[Source]:
    """For when story state is disabled."""
    notes = note_paths(book, "canon")
    return [piece for piece in canon_notes(book, about, with_cards=True) if piece.path not in notes]


def canon_notes(book: Book, about: str, *, with_cards: bool) -> list[Source]:
    """Whole files: world rules, then those whose subject is mentioned in `about`, then the rest."""
    ranked = []
    for path in note_paths(book, "canon", with_cards=with_cards):
        text, stem = book.text(path).strip(), PurePosixPath(path).stem
        names = {stem.replace("-", " "), text.partition("\n")[0].lstrip("# ")} - {""}
        if path.startswith("canon/rules"):
            rank, reason = 0, _("a rule of the world")
        elif any(name.casefold() in about.casefold() for name in names):
            rank, reason = 1, _("mentioned in this chapter's contract or the last ending")
        else:
            rank, reason = 2, _("canon")
        ranked.append((rank, source(book, path.rpartition(".")[0], "canon", path, text, reason)))
    return [piece for __, piece in sorted(ranked, key=lambda pair: pair[0])]


def plans(book: Book) -> Iterator[Source]:
    """The author's free notes, a long one in pieces. The levels of the plan itself are in `outlook`."""
    for path in note_paths(book, "plan/volumes", "plan/arcs"):
        label, text = path.rpartition(".")[0], book.text(path).strip()
        pieces = {label: text}
        if estimate_tokens(text) > _LONG:
            blocks = enumerate(blocks_of(lines_in(text, path)), 1)
            pieces = {f"{label}#{number}": "\n".join(line.text for line in block.lines) for number, block in blocks}
        for name, words in pieces.items():
            piece = source(book, name, "plan", path, words, _("the author's plan"))
            piece.audiences = ["planner"]
            yield piece
