"""The command that lists the models, and tries them."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console, padded
from inkgate.operations.model_check import RoleModel, list_models
from schemas.lazy import lazy_import
from schemas.vocabulary import code_word
from schemas.words import NOTHING, _
from workers.home import Home

if TYPE_CHECKING:
    from inkgate.cli import model_setup
else:
    model_setup = lazy_import("inkgate.cli.model_setup")


def models(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Try each with one call of a chapter's size.")] = False,
    setup: Annotated[bool, typer.Option("--setup", help="Connect a provider, paste its key, choose a model.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the model of each role, its fallback, and their prices. Or connect one."""
    out, home = console(context, as_json), Home.current()
    book = out.book_if_any()
    if setup:
        model_setup.set_up_model(out, home, book)
        return
    firsts, fallbacks = asyncio.run(list_models(book, home, out.language, check=check))
    rows = firsts + fallbacks
    ready = all(row.ok is not False for row in rows)
    command = "inkgate models --check" if not (ready and check) else "inkgate status" if book else "inkgate init DIR"
    if any(row.cause == "configuration" and not row.program for row in rows):
        command = "inkgate models --setup"
    if as_json:
        out.json({"config": str(home.config), "roles": firsts, "fallbacks": fallbacks, "next": command})
    else:
        for row in firsts:
            out.say(_model_line(out, row))
        if fallbacks:
            out.say(_("Fallbacks:"))
        for row in fallbacks:
            out.say(_model_line(out, row))
        for detail in {row.model: row.detail for row in reversed(rows) if row.ok is False}.values():
            out.say(detail)
        out.say(_("Your configuration: {config}", config=home.config))
        if not ready:
            out.say(_("Mend that first. To rehearse with no model of your own, run `inkgate sim` in another terminal."))
        out.next(command)
    if check and not ready:
        raise SystemExit(1)


def _model_line(out: Console, row: RoleModel) -> str:
    price = _("no price") if row.base_url or row.program else NOTHING
    if row.prices:
        sent, received = (f"{'$' * row.list_prices}{row.prices[side]:g}" for side in ("input", "output"))
        price = _("{sent} in, {received} out per million", sent=sent, received=received)
    verdict = _("ok, {detail}", detail=row.detail) if row.ok else code_word("cause", row.cause or "")
    role = padded(out.text(code_word("role", row.role)), 10)
    head = f"{role} {row.model or '-'}  {row.base_url or row.program or ''}"
    return "  ".join(filter(None, [head, out.text(price), out.text(verdict)])).rstrip()
