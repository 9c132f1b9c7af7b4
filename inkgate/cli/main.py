"""The `inkgate` program."""

import atexit
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from inkgate.cli.console import Console
    from schemas.errors import InkgateError

_GROUPS = ("start", "daily", "plan", "batch", "past", "decide", "ask", "care", "engine")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"inkgate {version('inkgate')}")
        raise typer.Exit


def inkgate(
    context: typer.Context,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="The book; by default, the one you are in.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Write a long novel with a model, without letting the story drift."""
    context.obj.root = root


def program(arguments: list[str]) -> typer.Typer:
    """Typer prepares every command that it is given, so it is given only the one that is called, if that is plain."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(inkgate)
    called = arguments[2:3] if arguments[:1] == ["--root"] else arguments[:1]
    for group in ("daily", "ask") if called else ():
        for command in import_module(f"inkgate.cli.{group}").commands.registered_commands:
            if [command.name or command.callback.__name__] == called:
                app.registered_commands.append(command)
                return app
    for group in _GROUPS:
        app.add_typer(import_module(f"inkgate.cli.{group}").commands)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        atexit.register(gc.freeze)  # Nothing needs collecting on the way out.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(100_000)  # Starting up makes many objects and no garbage.
    from inkgate.cli.console import Console
    from schemas.base import storable
    from schemas.errors import InkgateError

    out, arguments = Console(), storable(sys.argv[1:] if arguments is None else arguments)
    try:
        program(arguments)(arguments, prog_name="inkgate", obj=out)
    except InkgateError as error:
        _fail(out, error)
    except OSError as error:
        what = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        _fail(
            out,
            InkgateError(
                f"{what}. Mend that and try again; nothing is lost.", f"{what}。请处理后重试，没有丢失任何内容。"
            ),
        )


def _fail(out: "Console", error: "InkgateError") -> None:
    out.say(error.words, error=True)
    if error.next_command:
        out.next(error.next_command, error=True)
    if out.as_json:
        out.json({"error": out.text(error.words), "next": error.next_command})
    raise SystemExit(1)
