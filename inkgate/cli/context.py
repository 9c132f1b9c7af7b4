"""The command that shows what a model is told."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Number, console
from inkgate.operations.context import about_window, context_of
from schemas.context import Audience
from schemas.vocabulary import code_word
from schemas.words import _


def show_context(
    context: typer.Context,
    number: Number,
    role: Annotated[Audience | None, typer.Option(help="Whose; `others` are the editor and reviewers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a model is told for a chapter, why, and what was left out."""
    out = console(context, as_json)
    shown = context_of(out.book(), number, role)
    if as_json:
        out.json(shown)
        return
    for source in shown.sources:
        pinned = out.text(_("pinned; ")) if source.pinned else ""
        out.say(f"[{source.label}] {source.text}\n    ← {pinned}{source.reason}; {source.path} {source.sha256[:8]}")
    for each in shown.window.chapters:
        out.say(f"[{each.label}] ← {each.path} {each.sha256[:8]}")
    for left in shown.left_out:
        out.say(_("Left out: [{label}] {reason}", label=left.label, reason=left.reason))
    if shown.window.chapters:
        out.say(about_window(shown.window), bold=True)
    tokens = f"{shown.tokens:,} / {shown.budget:,}"
    out.say(
        _("{role}: about {tokens} tokens, and the contract.", role=code_word("role", shown.role), tokens=tokens),
        bold=True,
    )
    out.next("inkgate status")
