"""Putting the author's own text or contract in place, for a chapter that is past its choice of direction."""

from pathlib import Path

from inkgate.operations.choices import contract_from, with_settings
from novel_store.book import Book
from novel_store.files import to_json
from novel_store.opening import load_chapter
from novel_store.prose import Prose
from novel_store.reading import read_text
from schemas.errors import InkgateError


def edit_chapter(book: Book, number: int, settings: list[str], file: Path | None) -> None:
    """A `.json` file is a contract, and any other is the chapter's text. What they replace stays under `runs/`."""
    with book.lock():
        chapter = load_chapter(book, number)
        if chapter.progress.outcome not in (None, "cancelled") or not chapter.progress.selection:
            raise InkgateError(
                f"Chapter {number} has nothing that can be edited now.",
                f"第 {number} 章现在没有可以修改的内容。",
                next_command="inkgate status",
            )
        contract = before = chapter.read_contract()
        prose = None
        if file and file.suffix == ".json":
            contract = contract_from(chapter, contract, file)
        elif file:
            prose = Prose(read_text(file, str(file)))
        contract = with_settings(chapter, contract, settings)
        writer = book.writer("decision", number)
        if contract != before:
            writer.write(chapter.paths.contract, to_json(contract.data()))
        if prose:
            for unrecorded in chapter.edited_texts.values():
                chapter.store(unrecorded)
            writer.write(chapter.text_path or chapter.paths.draft, prose.text)
