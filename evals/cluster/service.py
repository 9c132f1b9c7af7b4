"""A program that runs for as long as the benchmark does, and can be stopped and started again."""

import random
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

_START_SECONDS = 180
_PORTS = range(20_000, 32_000)
"""Below those that the system hands out. Temporal also keeps its own in a 16-bit column."""


class Service:
    def __init__(self, command: list[str], log: Path, is_ready: Callable[[], object], **options: Any) -> None:
        """The options are Popen's."""
        self._command, self._log, self._is_ready, self._options = command, log, is_ready, options
        self._spent = 0.0
        self.process: psutil.Popen | None = None

    def start(self) -> None:
        with self._log.open("ab") as log:
            self.process = psutil.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )

    def is_ready(self) -> bool:
        if not self.process or self.process.poll() is not None:
            raise RuntimeError(f"{self._log.stem} has ended: {self._log.read_text(errors='replace')[-2000:]}")
        return bool(self._is_ready())

    def crash(self) -> None:
        if self.process:
            self._spent = self.cpu_seconds()
            with suppress(psutil.NoSuchProcess):
                self._end_at_once(self.process)
            self.process.wait()
            self.process = None

    def _end_at_once(self, process: psutil.Process) -> None:
        process.kill()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.start()
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not self.is_ready():
                if time.monotonic() > deadline:
                    raise TimeoutError(f"{self._log.stem} did not start: {self._log.read_text()[-2000:]}")
                time.sleep(0.25)
            yield
        finally:
            self.crash()

    def cpu_seconds(self) -> float:
        """In all its lives, and with its children's."""
        seconds = self._spent
        with suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.process.children()] if self.process else []:
                with suppress(psutil.NoSuchProcess):
                    seconds += sum(process.cpu_times()[:4])
        return seconds


def free_ports(count: int = 1) -> int:
    """The first of so many in a row, on loopback."""
    while True:
        first = random.choice(_PORTS)
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
