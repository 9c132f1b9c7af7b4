"""The command that shows prompts and replies."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console, target_of
from inkgate.operations.calls import recorded_calls
from schemas.errors import InkgateError
from schemas.words import _
from schemas.workflow import READING, is_question


def _work(value: str) -> str:
    return value if value == READING or is_question(value) else str(target_of(value))


def calls(
    context: typer.Context,
    work: Annotated[
        str,
        typer.Argument(
            metavar="T", parser=_work, help="A chapter's number, a plan such as arc-3, reading, or a question's id."
        ),
    ],
    name: Annotated[str, typer.Argument(metavar="CALL", help="A call's name, or how it begins, such as S1.")] = "",
    as_json: AsJson = False,
) -> None:
    """List the model calls that are on record, or show a call's whole prompt and reply."""
    out = console(context, as_json)
    target = work if work == READING or is_question(work) else target_of(work)
    if not (found := recorded_calls(out.book(), target, name)):
        raise InkgateError(
            _("No such call is on record under runs/."),
            next_command=f"inkgate calls {target}" if name else "inkgate status",
        )
    lost = _("This prompt cannot be shown: a file that holds part of it was changed or deleted.")
    for call in [] if as_json else found:
        out.say(f"{call.name}  {call.at}  {call.model}  {call.failure or ''}".rstrip(), bold=bool(name))
        if name:
            out.say(call.prompt or lost)
        if call.reply is not None:
            out.say(_("The reply:"), bold=True)
            out.say(call.reply)
    out.end("inkgate status" if name else f"inkgate calls {target} {found[-1].name}", calls=found)
