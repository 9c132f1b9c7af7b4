"""The `inkgate` program."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli import ask, care, daily, decide, engine, start
from inkgate.cli.console import Console
from schemas.base import storable
from schemas.errors import InkgateError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for group in (start, daily, decide, ask, care, engine):
    app.add_typer(group.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"inkgate {version('inkgate')}")
        raise typer.Exit


@app.callback()
def inkgate(
    context: typer.Context,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="The book; by default, the one you are in.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Write a long novel with a model, without letting the story drift."""
    context.obj.root = root


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    out = Console()
    try:
        app(storable(sys.argv[1:] if arguments is None else arguments), prog_name="inkgate", obj=out)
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


def _fail(out: Console, error: InkgateError) -> None:
    out.say(error.words, error=True)
    if error.next_command:
        out.next(error.next_command, error=True)
    if out.as_json:
        out.json({"error": out.text(error.words), "next": error.next_command})
    raise SystemExit(1)
