"""Commands for looking after a book."""

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from novel_store.book.folder import Book
from novel_store.upkeep import health
from novel_store.upkeep.health import Problem
from novel_store.upkeep.opening import finish_rewriting, take_over_if_foreign
from schemas.vocabulary import code_word
from schemas.words import _


def diagnose(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the book's structure and settings."""
    out = console(context, as_json)
    _report(out, [], health.diagnose(_unopened(out)))


def repair(context: typer.Context, as_json: AsJson = False) -> None:
    """Restore missing folders, and files that follow from the records. It never changes the story."""
    out = console(context, as_json)
    _report(out, *health.repair(_unopened(out)))


def _unopened(out: Console) -> Book:
    """These two commands are for books that do not open."""
    book = Book.find(out.root)
    out.language = book.language()
    for note in take_over_if_foreign(book):
        out.say(note, error=True)
    finish_rewriting(book)
    return book


def _report(out: Console, mended: list[Problem], remaining: list[Problem]) -> None:
    faults = [problem for problem in remaining if not problem.notice]
    mendable = any(problem.mend for problem in remaining)
    result = "OK" if not faults else "NEEDS_REPAIR" if all(problem.mend for problem in faults) else "BLOCKED"
    command = "inkgate repair" if mendable else "inkgate diagnose" if faults else "inkgate status"

    def described(problem: Problem) -> str:
        what = out.text(problem.what)
        return what if problem.path in what else f"{problem.path} {what}"

    if out.as_json:
        problems = [{"path": p.path, "problem": described(p), "repairable": bool(p.mend)} for p in remaining]
        out.json({"status": result, "problems": problems, "repaired": [p.path for p in mended], "next": command})
    else:
        for problem in mended:
            out.say(_("Mended: {described}", described=described(problem)))
        for problem in remaining:
            out.say(described(problem))
        out.say(code_word("health", result))
        out.next(command)
    if faults:
        raise SystemExit(1)
