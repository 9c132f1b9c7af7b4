"""A book, a simulated model and an engine of their own, in a temporary folder."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.command_line import inkgate_command
from evals.sim.model import SimulatedModel
from evals.sim.server import SimServer


@dataclass(frozen=True)
class Rig:
    folder: Path
    sim: SimServer
    environment: dict[str, str]

    def inkgate(self, *arguments: object, book: str = "book") -> str:
        return self._run(inkgate_command(self.folder / book, *arguments))

    def python(self, *arguments: object) -> str:
        return self._run([sys.executable, *map(str, arguments)])

    def _run(self, command: list[str]) -> str:
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout

    def new_book(self, *flags: object, book: str = "book") -> None:
        self.inkgate("init", self.folder / book, *flags, book=book)
        self.inkgate("setup", "--confirm", book=book)

    def medians(self, commands: dict[str, list[object]], rounds: int = 15) -> dict[str, float]:
        """Each command's median seconds. They take turns, so that a busy moment falls on all alike."""
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, arguments in commands.items():
                began = time.perf_counter()
                self.python(*arguments)
                times[name].append(time.perf_counter() - began)
        return {name: statistics.median(taken) for name, taken in times.items()}


@contextmanager
def rig(*, faults: float = 0, sim: SimServer | None = None, within: Path | None = None) -> Iterator[Rig]:
    sim = sim or SimServer(SimulatedModel(), faults=faults)
    with tempfile.TemporaryDirectory(dir=within) as folder, sim.in_background():
        (Path(folder) / "temporal.toml").touch()
        # An installed program has its bytecode, whatever this shell says.
        dropped = ("OPENAI_", "TEMPORAL_", "NEO4J_", "INKGATE_NOTIFY", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)} | {
            "INKGATE_HOME": f"{folder}/home",
            "INKGATE_MODEL": "simulated",
            "OPENAI_BASE_URL": sim.url,
            "TEMPORAL_CONFIG_FILE": f"{folder}/temporal.toml",
        }
        made = Rig(Path(folder), sim, environment)
        try:
            yield made
        finally:
            made.inkgate("engine", "stop")


def report(name: str, figure: float, limit: float, detail: str = "", *, at_least: bool = False) -> bool:
    met = figure >= limit if at_least else figure <= limit
    bound = "at least" if at_least else "at most"
    print(
        f"{'met   ' if met else 'MISSED'} {name}: {figure:,.3f}".rstrip("0").rstrip("."),
        f"({bound} {limit:,})",
        detail,
        flush=True,
    )
    return met
