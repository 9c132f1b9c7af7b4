"""The commands, gathered into one program."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

_GROUPS = (
    "start",
    "writing",
    "plan",
    "batch",
    "notes",
    "cost",
    "rewrites",
    "decide",
    "approve",
    "confirm",
    "extraction",
    "ask",
    "transfer",
    "upkeep",
    "studio",
    "engine",
    "evaluate",
)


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


def program() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(inkgate)
    for group in _GROUPS:
        app.add_typer(import_module(f"inkgate.cli.{group}").commands)
    return app
