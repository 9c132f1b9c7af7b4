"""Printing the status that the last command left, if nothing that it came from has changed. It needs no pydantic."""

from pathlib import Path
from typing import NamedTuple

from inkgate.cli.printer import Printer
from novel_store.disk.remembered import recall
from schemas.words import Language

LAST_STATUS = ".inkgate/status.json"


class PrintedStatus(NamedTuple):
    language: Language
    lines: list[str]
    next: str
    json: str

    def print(self, out: Printer) -> None:
        out.language = self.language
        if out.as_json:
            print(self.json, flush=True)
        else:
            out.say("\n".join(self.lines))
            out.next(self.next)


def last_status(root: Path | None) -> PrintedStatus | None:
    answer = recall((root or Path.cwd()).resolve(), LAST_STATUS)
    return PrintedStatus(*answer) if answer else None
