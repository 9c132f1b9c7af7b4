"""The `inkgate` program. It imports the rest only once it has taken charge of Ctrl-C and the garbage collector."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from inkgate.cli.last_status import last_status
from inkgate.cli.printer import Printer
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from inkgate.cli import console, program, status
    from schemas import base, errors
else:
    console = lazy_import("inkgate.cli.console")
    program = lazy_import("inkgate.cli.program")
    status = lazy_import("inkgate.cli.status")
    base = lazy_import("schemas.base")
    errors = lazy_import("schemas.errors")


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

    _run(sys.argv[1:] if arguments is None else arguments)


def _run(words: list[str]) -> None:
    if asked := _bare_status(words):
        with suppress(OSError):
            if "NEO4J_URI" not in os.environ and (last := last_status(asked.root)):
                last.print(asked)
                raise SystemExit(0)
        os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # Looking for them opens every installed package.
    out = console.Console(asked.root, as_json=asked.as_json) if asked else console.Console()
    try:
        if asked:
            status.show_status(out)
            raise SystemExit(0)
        raise SystemExit(program.run(out, base.storable(words)))
    except errors.InkgateError as error:
        _fail(out, error)
    except BrokenPipeError:  # As with `| head`. Typer ends its own commands in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except OSError as error:
        _fail(out, errors.InkgateError.of_system(error))


def _bare_status(arguments: list[str]) -> Printer | None:
    """Scripts and shell prompts call `status` all day, so its usual forms do without Typer."""
    root, words = (arguments[1], arguments[2:]) if arguments[2:] and arguments[0] == "--root" else (None, arguments)
    if words not in (["status"], ["status", "--json"]):
        return None
    return Printer(Path(root) if root else None, as_json="--json" in words)


def _fail(out: "console.Console", error: "errors.InkgateError") -> None:
    out.say(error.words, error=True)
    if error.next_command:
        out.next(error.next_command, error=True)
    if out.as_json:
        out.json({"error": out.text(error.words), "next": error.next_command})
    raise SystemExit(1)
