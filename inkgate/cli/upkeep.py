"""Commands for looking after a book."""

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.operations import upkeep
from novel_store.book.folder import Book
from novel_store.upkeep.opening import take_over_if_foreign
from schemas.vocabulary import code_word
from schemas.words import _


def diagnose(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the book's structure and settings."""
    out = console(context, as_json)
    _report(out, upkeep.diagnose(_unopened(out)))


def repair(context: typer.Context, as_json: AsJson = False) -> None:
    """Restore missing folders, and files that follow from the records. It never changes the story."""
    out = console(context, as_json)
    _report(out, upkeep.repair(_unopened(out)))


def _unopened(out: Console) -> Book:
    """These two commands are for books that do not open."""
    book = Book.find(out.root)
    out.language = book.language()
    for note in take_over_if_foreign(book):
        out.say(note, error=True)
    return book


def _report(out: Console, found: upkeep.Health) -> None:
    otherwise = "inkgate status" if found.status == "OK" else "inkgate diagnose"
    command = "inkgate repair" if found.is_mendable else otherwise
    if out.as_json:
        problems = [
            {"path": problem.path, "problem": out.text(upkeep.described(problem)), "repairable": bool(problem.mend)}
            for problem in found.remaining
        ]
        out.end(command, status=found.status, problems=problems, repaired=[problem.path for problem in found.mended])
    else:
        for problem in found.mended:
            out.say(_("Mended: {described}", described=upkeep.described(problem)))
        for problem in found.remaining:
            out.say(upkeep.described(problem))
        out.say(code_word("health", found.status))
        out.next(command)
    if found.status != "OK":
        raise SystemExit(1)
