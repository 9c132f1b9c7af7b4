"""The command that shows a folder of books."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console, padded
from inkgate.cli.printer import quoted
from inkgate.operations.my_books import books_in
from inkgate.operations.shelf import ShelvedBook, shelf_of
from novel_store.book.folder import check_is_shelf
from novel_store.book.served_shelf import shelf_at
from novel_store.decisions.batch_report import cost_in_words
from schemas.words import _, ngettext
from workers.shelf_roll import shelf_workers

_SECONDS = 10
"""For all the books, with a second more for each. One that has not been read by then is shown as such."""


def shelf(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that the books' folders are in.")] = Path(),
    as_json: AsJson = False,
) -> None:
    """Show every book in a folder: its state, what it has cost, and what waits."""
    out = console(context, as_json)
    check_is_shelf(folder)
    roots, served = books_in(folder), shelf_at(folder.resolve())
    books, workers = shelf_of(roots, _SECONDS + len(roots)), shelf_workers(served) if served else {}
    command = f"inkgate worker --shelf {quoted(folder)}" if served and not workers else _next_command(folder, books)
    out.root = None
    if as_json:
        listed = [{"name": name, "address": worker.address} for name, worker in workers.items()]
        out.json({"shelf": str(folder.resolve()), "books": books, "workers": listed, "next": command})
        return
    for book in books:
        _show(out, book)
    out.say(ngettext("{count} book in {folder}.", "{count} books in {folder}.", len(books), folder=folder))
    if served:
        out.say(_("Workers: {names}", names=list(workers)) if workers else _("None of the shelf's workers is running."))
    out.next(command)


def _show(out: Console, book: ShelvedBook) -> None:
    name = Path(book.root).name
    heading = name if book.title == name else f"{name} ({book.title})"
    out.say(f"{padded(heading, 38)}  {out.text(book.state_in_words)}", bold=True)
    if book.language:
        chapters = _("{settled} settled, {open} open", settled=book.settled, open=book.open)
        out.say(f"  {out.text(chapters)} · {out.text(cost_in_words(book.spent))}")
    for line in (*(wait.words for wait in book.waits), *filter(None, [book.problem])):
        out.say(f"  {out.text(line)}")


def _next_command(folder: Path, books: list[ShelvedBook]) -> str:
    """For the book that most needs its author."""
    needy = (book for state in ("damaged", "stopped", "waiting") for book in books if book.state == state)
    if (book := next(needy, None)) and book.next:
        root = Path(book.root)
        inside = folder / root.name if root.parent == folder.resolve() else root
        return book.next.replace("inkgate ", f"inkgate --root {quoted(inside)} ", 1)
    return f"inkgate shelf {quoted(folder)}" if books else f"inkgate init {quoted(folder / 'my-book')}"
