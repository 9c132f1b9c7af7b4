"""Printing words in the book's language."""

import os
import re
import shlex
import sys
from pathlib import Path

from schemas.words import Language, Words, next_step

# A model's text must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _system_language() -> Language:
    return "zh" if (os.environ.get("LC_ALL") or os.environ.get("LANG") or "").startswith("zh") else "en"


class Printer:
    def __init__(self, root: Path | None = None, *, as_json: bool = False) -> None:
        self.root, self.as_json, self.language = root, as_json, _system_language()

    def say(self, words: Words | str = "", *, bold: bool = False, error: bool = False) -> None:
        """With --json, standard output holds the JSON alone."""
        stream = sys.stderr if error or self.as_json else sys.stdout
        text = _CONTROL.sub("", self.text(words))
        styled = bold and stream.isatty() and os.name == "posix" and "NO_COLOR" not in os.environ
        print(f"\x1b[1m{text}\x1b[0m" if styled else text, file=stream, flush=True)

    def text(self, words: Words | str) -> str:
        return words if isinstance(words, str) else words.say(self.language)

    def next(self, command: str, *, error: bool = False) -> None:
        if self.root and self.root.resolve() != Path.cwd().resolve() and not command.startswith("inkgate init"):
            command = command.replace("inkgate ", f"inkgate --root {quoted(self.root)} ", 1)
        self.say(next_step(command), bold=True, error=error)


def quoted(path: Path | str) -> str:
    if re.fullmatch(r"[\w./:~-]+", str(path).replace(os.sep, "/")):
        return str(path)
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
