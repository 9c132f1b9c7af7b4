"""The storm's author, who runs one command at a time, and does whatever the last one said comes next."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from evals.command_line import inkgate_command
from evals.rig import Rig
from evals.storm.checks import Breach, Grants, hash_of


class Author(threading.Thread):
    """Batches take turns: one has a standing approval, and the next is written ahead and approved by command."""

    def __init__(self, rig: Rig, grants: Grants, batch: int, on_start: Callable[[psutil.Process], None]) -> None:
        super().__init__(daemon=True)
        self._rig = rig
        self._grants = grants
        self._batch = batch
        self._on_start = on_start
        self.command: psutil.Popen | None = None
        self.commands = 0
        self.chapters = 0
        """How many have been asked for."""
        self.last_batch = threading.Event()
        self.gone = threading.Event()
        self.breaches: list[Breach] = []
        self.command_log: list[str] = []

    def run(self) -> None:
        said: dict[str, Any] = {}
        while not self.gone.is_set() and (words := self._next(said)):
            said = self._run(words)

    def _next(self, said: dict[str, Any]) -> list[str] | None:
        if "open" not in said:
            return ["continue"]  # It was killed, or it failed.
        match str(said["next"]).split()[1:]:
            case ["resolve", number, finding, _]:
                return ["resolve", number, finding, "--dismiss"]
            case ["approve", first]:
                return self._approve(int(first), said["open"])
            case ["work" | "planning"]:
                return self._new_batch(said["settled"])
            case words:
                return words

    def _approve(self, first: int, chapters: list[dict[str, Any]]) -> list[str]:
        ready = {c["chapter"]: c["text"] for c in chapters if (c["state"], c["waiting_for"]) == ("waiting", "approval")}
        last = first
        while last + 1 in ready:
            last += 1
        for number in range(first, last + 1):
            self._grants.texts[number] = hash_of((self._rig.folder / "book" / ready[number]).read_bytes())
        return ["approve", f"{first}-{last}"]

    def _new_batch(self, settled: int) -> list[str] | None:
        """A `batch` that is killed before it has written its file has started nothing, and is given again."""
        if settled >= self.chapters:
            if self.last_batch.is_set():
                return None
            self.chapters += self._batch
        words = ["batch", "--chapters", str(self.chapters - settled)]
        if self.chapters // self._batch % 2 == 0:
            return words
        self._grants.standing |= set(range(settled + 1, self.chapters + 1))
        return [*words, "--approve-clean"]

    def _run(self, words: list[str]) -> dict[str, Any]:
        arguments = inkgate_command(self._rig.folder / "book", *words, "--json")
        self.command = command = psutil.Popen(
            arguments,
            env=self._rig.environment,
            cwd=tempfile.gettempdir(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.commands += 1
        self._on_start(command)
        out, err = command.communicate()
        ending = " | ".join(err.splitlines()[-2:]) if command.returncode > 0 else ""
        self.command_log.append(f"{time.strftime('%X')} {' '.join(words)}: exit {command.returncode} {ending}")
        if "Traceback" in err:
            self.breaches.append(("stuck", f"`{words[0]}` ended in a traceback: {err[-2000:]}"))
        with suppress(ValueError):
            return dict(json.loads(out))
        return {}
