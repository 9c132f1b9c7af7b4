"""The command that says what a book has cost."""

from typing import Annotated, Any

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import padded
from inkgate.operations.cost import no_price
from novel_store.calls.spending import OF_QUESTIONS, Spend, spent, spent_by
from novel_store.decisions.batch_report import cost_in_words
from schemas.vocabulary import code_word
from schemas.words import _


def cost(
    context: typer.Context,
    last: Annotated[int, typer.Option(min=1, help="How many chapters to list; --json lists all.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show calls, tokens and money, by chapter and by role."""
    out = console(context, as_json)
    book = out.book()
    total, by_chapter = spent(book), spent_by(book, "chapter")
    planning, reading = by_chapter.pop(None, None), by_chapter.pop(0, None)
    questions = by_chapter.pop(OF_QUESTIONS, None)
    tables = {"chapter": by_chapter, "role": spent_by(book, "role"), "model": spent_by(book, "model")}
    unpriced = [
        name for name, spend in tables["model"].items() if spend.unpriced_calls and name not in ("agent", "replay")
    ]
    if as_json:
        listed = {
            f"{key}s": [{key: name, **_plain(spend)} for name, spend in rows.items()] for key, rows in tables.items()
        }
        sums = {
            "total": _plain(total),
            "planning": planning and _plain(planning),
            "reading": reading and _plain(reading),
            "questions": questions and _plain(questions),
        }
        out.json(sums | listed | {"unpriced": unpriced, "next": "inkgate status"})
        return
    rows = [(_("Chapter {number}", number=n), spend) for n, spend in list(by_chapter.items())[-last:]]
    rows += [(_("Planning"), planning)] if planning else []
    rows += [(_("Reading"), reading)] if reading else []
    rows += [(_("Questions"), questions)] if questions else []
    rows += [(code_word("role", role), spend) for role, spend in tables["role"].items()]
    for name, spend in [*rows, (_("In all"), total)]:
        out.say(f"{padded(out.text(name), 13)}  {out.text(cost_in_words(spend))}")
    if unpriced:
        out.say(no_price(unpriced))
    out.next("inkgate status")


def _plain(spend: Spend) -> dict[str, Any]:
    return vars(spend) | {name: getattr(spend, name) for name in ("tokens", "counted_tokens", "cached_share")}
