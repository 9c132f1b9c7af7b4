"""Commands that ask about the story."""

from typing import Annotated, Any

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.operations.questions import asking
from schemas.base import Json
from schemas.delta import Ledger
from schemas.words import _

At = Annotated[int | None, typer.Option(metavar="N", min=0, help="As chapter N leaves the story; by default, now.")]


def _answer(out: Console, name: str, found: list[Json], lines: list[str], **more: Any) -> None:
    command = (
        f"inkgate why {found[0]['ref']}"
        if found and "ref" in found[0] and "record" not in found[0]
        else "inkgate status"
    )
    if out.as_json:
        out.json({name: found, **more, "next": command})
    else:
        out.say("\n".join(lines) if found or more.get("nearest") else _("Nothing."))
        out.next(command)


def _line(fact: Json, note: str = "") -> str:
    return f"{fact['ref']:<9} {fact['statement']}{note}"


def ledger(
    context: typer.Context,
    which: Annotated[Ledger | None, typer.Argument(metavar="[LEDGER]", help="desire, cost, secret or thread.")] = None,
    closed_too: Annotated[bool, typer.Option("--all", help="Closed entries too.")] = False,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """List the open desires, costs, secrets and threads."""
    out = console(context, as_json)
    with asking(out.book(), at) as ask:
        entries = ask.ledger(which, closed_too=closed_too)
    late = out.text(_("  OVERDUE"))
    _answer(
        out,
        "entries",
        entries,
        [_line(entry, late if entry["overdue"] else "") for entry in entries],
        at=ask.chapter,
    )


def who_knows(
    context: typer.Context,
    about: Annotated[list[str] | None, typer.Argument(metavar="[SECRET|NAME]", help="A secret, or a person.")] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Say who knows, suspects or wrongly believes each secret, since when and from whom."""
    out = console(context, as_json)
    with asking(out.book(), at) as ask:
        secrets = ask.who_knows(" ".join(about) if about else None)
    lines = [line for secret in secrets for line in (_line(secret), *(f"    {_line(who)}" for who in secret["who"]))]
    _answer(out, "secrets", secrets, lines, at=ask.chapter)


def state(
    context: typer.Context,
    name: Annotated[list[str] | None, typer.Argument(metavar="[NAME]", help="A person, thing or place.")] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Show who and what there is, and where; or everything about one of them."""
    out = console(context, as_json)
    with asking(out.book(), at) as ask:
        facts = ask.facts(" ".join(name or []))
    _answer(out, "facts", facts, [_line(fact) for fact in facts], at=ask.chapter)


def why(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="FACT", help="Its ref, such as 12.f3, or words from it.")],
    as_json: AsJson = False,
) -> None:
    """Show the sentence that a fact rests on, and who approved it."""
    out = console(context, as_json)
    with asking(out.book(), None) as ask:
        facts = ask.why(words)
    lines = []
    for fact in facts:
        approval, chapter, until = fact["approval"], fact["chapter"], fact["until"]
        lines.append(_line(fact, out.text(_("  (until chapter {until})", until=until)) if until else ""))
        if fact["passage"]:
            where = _("Chapter {chapter}, paragraph {paragraph}", chapter=chapter, paragraph=fact["paragraph"])
            passage = fact["passage"].replace(fact["quote"], f"«{fact['quote']}»", 1)
            lines.append("    " + out.text(_("{name}: {what}", name=where, what=passage)))
        verb = {"sync": _("Written by"), "confirm": _("Confirmed by")}.get(approval["origin"], _("Approved by"))
        lines.append(
            f"    {out.text(verb)} {approval['by']}, {approval['at']} ({fact['record']}) {approval['why']}".rstrip()
        )
    _answer(out, "facts", facts, lines)


def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Words, phrases or a sentence.")],
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many paragraphs, the latest first.")] = 20,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Find the paragraphs that have all the words or, if none does, the nearest. A name also finds its aliases."""
    out = console(context, as_json)
    with asking(out.book(), at) as ask:
        found = ask.search(words, limit)
        nearest = [] if found else ask.nearest(words, limit)
    lines = [f"{hit.get('extra', hit['chapter'])} [{hit['paragraph']}] {hit['text']}" for hit in found or nearest]
    if nearest:
        lines.insert(0, out.text(_("No paragraph has all of these words. These passages are the nearest:")))
    _answer(out, "passages", found, lines, **{"nearest": nearest} if nearest else {})
