"""What a model has read of the notes, and what the author has confirmed."""

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from schemas.notes import Block, NotesInHand, TakenNotes


def in_hand(book: Book) -> NotesInHand:
    return book.shared(NotesInHand, paths.NOTES_IN_HAND) if book.has(paths.NOTES_IN_HAND) else NotesInHand()


def taken(book: Book) -> TakenNotes:
    return book.shared(TakenNotes, paths.NOTES_TAKEN) if book.has(paths.NOTES_TAKEN) else TakenNotes()


def read_blocks(book: Book) -> dict[tuple[str, ...], Block]:
    """By its words, every block that need not be read again."""
    blocks = (*in_hand(book).read, *(block for file in taken(book).files for block in file.blocks))
    return {block.key: block for block in blocks}


def keep_in_hand(writer: Writer, held: NotesInHand) -> None:
    if held.given or held.parts or held.read:
        once = list({block.key: block for block in held.read}.values())
        writer.write(paths.NOTES_IN_HAND, to_json(held.model_copy(update={"read": once}).data()))
    else:
        writer.remove(paths.NOTES_IN_HAND)
