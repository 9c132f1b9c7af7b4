"""The `inkgate` program."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkgate.cli.console import Console
    from schemas.errors import InkgateError


def main(arguments: list[str] | None = None) -> None:
    try:
        _main(arguments)
    except KeyboardInterrupt:  # Typer takes it only once the commands have been loaded.
        raise SystemExit(130) from None


def _main(arguments: list[str] | None) -> None:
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
        _run(out, arguments)
    except InkgateError as error:
        _fail(out, error)
    except OSError as error:
        _fail(out, InkgateError.of_system(error))


def _run(out: "Console", arguments: list[str]) -> None:
    root, words = (arguments[1], arguments[2:]) if arguments[2:] and arguments[0] == "--root" else (None, arguments)
    if words in (["status"], ["status", "--json"]):
        # Scripts and shell prompts call it all day, and loading the other commands would take a fifth of its time.
        from inkgate.cli.status import show_status

        out.root, out.as_json = Path(root) if root else None, "--json" in words
        show_status(out)
        raise SystemExit(0)
    from inkgate.cli.program import program

    program()(arguments, prog_name="inkgate", obj=out)


def _fail(out: "Console", error: "InkgateError") -> None:
    out.say(error.words, error=True)
    if error.next_command:
        out.next(error.next_command, error=True)
    if out.as_json:
        out.json({"error": out.text(error.words), "next": error.next_command})
    raise SystemExit(1)
