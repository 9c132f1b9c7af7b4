"""Which processes are alive, among those of several machines that share a folder.

Each rewrites a small file of its own every few seconds. Its age is told by the file server's clock, so the machines'
own clocks need not agree. A process that is wrongly taken for dead is only fenced off: nothing unsafe rests on time.
"""

import atexit
import json
import os
import platform
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from novel_store.disk.files import put_in_place, write_beside

_BEATS_IN_A_SILENCE = 5
_FORGOTTEN_SECONDS = 3600
_NAME = re.compile(r"\d+@[\w.-]*")


class Beat(NamedTuple):
    age: float
    issued: int = 0
    """The number of the last lease that the process had asked for."""
    held: tuple[int, ...] = ()
    worker: dict[str, Any] | None = None


class Presence:
    """This process among the others. It makes itself known only once it takes a lease, or is a worker."""

    def __init__(self, folder: Path, silence: float) -> None:
        """One that has been silent for `silence` seconds is taken for dead."""
        host = re.sub(r"[^\w.-]", "", platform.node(), flags=re.ASCII)[:24]
        self.name = f"{os.getpid()}@{host}-{os.urandom(3).hex()}"
        self.silence = silence
        self.worker: dict[str, Any] | None = None
        self._folder = folder
        self._issued, self._held = 0, set[int]()
        self._beating = threading.RLock()
        self._beaten_at: float | None = None
        self._clock: tuple[float, float] | None = None

    def now(self) -> float:
        """By the file server's clock or, for someone who may not write there, by this machine's."""
        if not self._clock or time.monotonic() - self._clock[0] > self.silence:
            try:
                with TemporaryFile(dir=self._folder.parent) as probe:
                    self._clock = time.monotonic(), os.fstat(probe.fileno()).st_mtime
            except OSError:
                return time.time()
        asked_at, answer = self._clock
        return answer + time.monotonic() - asked_at

    def announce(self, worker: dict[str, Any] | None) -> None:
        self.worker = worker
        self._beat()

    def is_heard(self) -> bool:
        return self._beaten_at is not None and time.monotonic() - self._beaten_at < self.silence / 2

    def issue(self) -> str:
        """The token of a new lease."""
        with self._beating:
            self._issued += 1
            self._held.add(self._issued)
            if not self.is_heard():
                self._beat()
            return f"{self.name}+{self._issued}"

    def retire(self, token: str) -> None:
        self._held.discard(int(token.rpartition("+")[2]))

    def has_given_up(self, token: str) -> bool:
        """Whether a lease's holder is dead, or no longer holds it: it could not give it back, or this is a copy."""
        name, __, number = token.rpartition("+")
        if not (number.isdecimal() and (beat := self._last_beat(name)) and beat.age <= self.silence):
            return True
        return int(number) <= beat.issued and int(number) not in beat.held

    def living(self) -> dict[str, Beat]:
        try:
            names = sorted(os.listdir(self._folder))  # noqa: PTH208
        except FileNotFoundError:
            return {}
        beats = {name: beat for name in names if (beat := self._last_beat(name))}
        for name in (name for name, beat in beats.items() if beat.age > _FORGOTTEN_SECONDS):
            with suppress(OSError):
                (self._folder / name).unlink()
        return {name: beat for name, beat in beats.items() if beat.age <= self.silence}

    def _last_beat(self, name: str) -> Beat | None:
        if not _NAME.fullmatch(name):
            return None
        for __ in range(3):  # A share may refuse a file in the moment in which it is replaced.
            with suppress(OSError), (self._folder / name).open("rb") as file:
                age = abs(self.now() - os.fstat(file.fileno()).st_mtime)
                with suppress(ValueError, TypeError):
                    return Beat(age, **json.load(file))
                return Beat(age)
        return None

    def _beat(self) -> None:
        with self._beating:
            said = json.dumps({"issued": self._issued, "held": list(self._held), "worker": self.worker})
            file = self._folder / self.name
            put_in_place(write_beside(file, said, self._folder.parent, durable=False), file)
            if self._beaten_at is None:
                threading.Thread(target=self._keep_beating, name="presence", daemon=True).start()
                atexit.register(self._leave)
            self._beaten_at = time.monotonic()

    def _keep_beating(self) -> None:
        while True:
            time.sleep(self.silence / _BEATS_IN_A_SILENCE)
            with suppress(OSError):
                self._beat()

    def _leave(self) -> None:
        with suppress(OSError):
            (self._folder / self.name).unlink()
