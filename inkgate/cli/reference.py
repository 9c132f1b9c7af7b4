"""Prints `docs/commands.md`, from the commands' own help."""

from collections.abc import Iterator
from typing import Any

import typer

from inkgate.cli.program import program

_OPENING = """# Commands

Made from `--help` by `make docs`. Exit 0 means done or waiting for you, 1 refused or failed, and 2 bad usage.
A command that starts work follows it until it ends or needs someone; Ctrl-C leaves it running.
With `--json`, such a command prints what `status --json` would, and an error prints `{"error", "next"}`.
"""


def reference() -> str:
    return "\n".join([_OPENING, *_sections(typer.main.get_command(program()), "inkgate")])


def _sections(command: Any, name: str) -> Iterator[str]:
    context = typer.Context(command, info_name=name)
    usage = " ".join([name, *(piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]")])
    records = [record for parameter in command.params if (record := parameter.get_help_record(context))]
    flags = "".join(f"- `{flag}`: {' '.join(text.split())}\n" for flag, text in records)
    yield f"## `{usage}`\n\n{command.help}\n" + (f"\n{flags}" if flags else "")
    for child, subcommand in getattr(command, "commands", {}).items():
        yield from _sections(subcommand, f"{name} {child}")


if __name__ == "__main__":
    print(reference(), end="")
