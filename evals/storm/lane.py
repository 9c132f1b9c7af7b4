"""One book in the storm, with its own disk, engine and model: each blow is aimed, struck, checked and waited out."""

import json
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import psutil

from evals.rig import Rig, rig
from evals.sim.model import SimulatedModel
from evals.storm.author import Author
from evals.storm.checks import Breach, Grants, Inspector
from evals.storm.disk import Disk, disk
from evals.storm.faults import Blow
from evals.storm.witness import Witness
from workers.processes import Process, load

FAULTS, PLANTED, LATENCY = 0.05, 0.15, 0.05
LONGEST_WAIT = 240
"""Seconds without a step, after which the book counts as stuck."""
_RECORDS = {"worker": "workers/*.json", "server": "server.json"}


class Stuck(Exception):
    pass


@dataclass
class Tally:
    disk: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    blows: Counter[str] = field(default_factory=Counter)
    moments: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)
    resumed: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    breaches: set[Breach] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.disk = other.disk
        for name in ("counts", "blows", "moments", "lost", "breaches"):
            getattr(self, name).update(getattr(other, name))
        for name, seconds in other.resumed.items():
            self.resumed[name] += seconds


def weather(
    blows: Sequence[Blow],
    seed: int,
    *,
    batch: int = 6,
    until: float | None = None,
    mount: bool = True,
    keep: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> Tally:
    """Take one book through the blows, or as many as come before the time `until`, and then to its batch's end."""
    witness = Witness(SimulatedModel(seed=seed, plant=PLANTED), latency=LATENCY, faults=FAULTS)
    with disk(64 + 2 * len(blows), mount=mount) as made, rig(sim=witness, within=made.folder) as bench:
        lane = Lane(bench, witness, made, batch, Random(seed), tell)
        try:
            lane.begin("zh-CN" if seed % 2 else "en")
            left = list(blows)
            while left and not (until and time.time() > until):
                left.remove(blow := next(filter(lane.is_ripe, left), left[0]))
                lane.strike(blow)
            lane.finish()
        except Stuck as stuck:
            lane.breach(("stuck", f"{stuck}, after: {lane.author.diary[-3:]}"))
        finally:
            lane.end()
        if keep and lane.tally.breaches:
            shutil.copytree(bench.folder, keep / f"seed-{seed}", dirs_exist_ok=True)
            (keep / f"seed-{seed}/commands.log").write_text("\n".join(lane.author.diary), encoding="utf-8")
    return lane.tally


class Lane:
    def __init__(
        self, bench: Rig, witness: Witness, disk: Disk, batch: int, random: Random, tell: Callable[[str], None]
    ) -> None:
        self._bench, self._witness, self._disk, self._random, self._tell = bench, witness, disk, random, tell
        self._book = witness.book = bench.folder / "book"
        self._grants = grants = Grants()
        self._inspector = Inspector(self._book, grants)
        self._spare: int | None = None
        """What is left of the disk, while it is full."""
        self._struck: list[tuple[float, str]] = []
        self._recovering = False
        self.author = Author(bench, grants, batch, self._constrain)
        self.tally = Tally(disk.method)

    def begin(self, language: str) -> None:
        self._bench.new_book("--language", language)
        (home := self._bench.folder / "home").mkdir(exist_ok=True)
        (home / "config.toml").write_text("[retry]\nfirst_seconds = 0.05\nrest_seconds = 2\n")
        self._look()
        self.author.start()
        self._await_step("the first batch did not begin")

    def is_ripe(self, blow: Blow) -> bool:
        """One that is aimed at a settlement lets others go first, while the next is whole chapters away."""
        if blow.aim != "settlement":
            return True
        written_ahead = len(list(self._book.glob("workspace/open/chapter-*.json"))) > 1
        number = self._next_chapter()
        return number in self._grants.texts or (number in self._grants.standing and not written_ahead)

    def _next_chapter(self) -> int:
        return len(list(self._book.glob("memory/deltas/chapter-*.json"))) + 1

    def strike(self, blow: Blow) -> None:
        if blow.full_disk:
            self._aim(blow)
            self._spare = blow.spare
            self._disk.fill(blow.spare, self._processes())
            self.tally.counts["full disks"] += 1
            # Long enough for whatever failed to be tried again.
            time.sleep(blow.full_disk)
        commands, struck = self._kill(blow)
        if blow.full_disk:
            time.sleep(blow.full_disk)
            self._look()
            self._spare = None
            self._disk.free(self._processes())
            struck = time.monotonic()
        # Work that was in hand may still be written down, and that is no sign of recovery.
        self._await("the command did not notice", lambda: self.author.commands > commands)
        if not blow.again:
            self._await_step(f"the book did not go on after {blow}")
            self.tally.resumed[blow.name].append(time.monotonic() - struck)

    def _kill(self, blow: Blow) -> tuple[int, float]:
        """Return how many commands had been begun, and the time. A victim that ends first is not counted."""
        while True:
            victims = self._victims(blow) if blow.full_disk else self._aim(blow)
            commands, killed = self.author.commands, []
            for victim in victims:
                with suppress(psutil.NoSuchProcess):
                    if _alive(victim):
                        victim.kill()
                        killed.append(victim)
            if killed:
                break
        struck, moment = time.monotonic(), "disk full" if blow.full_disk else self._moment()
        self._struck.append((struck, blow.name))
        self._recovering = True
        if blow.target == "database":
            for file in (self._bench.folder / "home/engine").glob("temporal-*"):
                file.unlink(missing_ok=True)
        self._await("a process outlived its kill", lambda: not any(map(_alive, killed)))
        self._look()
        self.tally.blows[blow.target] += 1
        self.tally.moments[moment] += 1
        self.tally.counts["processes killed"] += len(killed)
        self._tell(f"kill {self.tally.blows.total()}: {blow.name}, in {moment}")
        return commands, struck

    def _victims(self, blow: Blow) -> list[psutil.Process]:
        def of(part: str) -> list[psutil.Process]:
            if part != "command":
                return self._recorded(part)
            return [command] if (command := self.author.command) and _alive(command) else []

        self._await(f"there is no {blow.target} to kill", lambda: any(map(of, blow.parts)), every=0.1)
        return [process for part in blow.parts for process in of(part)]

    def _aim(self, blow: Blow) -> list[psutil.Process]:
        """Wait for the blow's moment, and return its victims."""
        if blow.target == "command" and blow.aim != "anywhere":
            self._await("no command reached the engine", self._command_is_connected, every=0.1)
        victims = self._victims(blow)
        name = f"chapter-{self._next_chapter():03d}"
        heard = len(self._witness.heard)
        if blow.aim == "settlement":
            self._await("nothing was settled", (self._book / f"memory/deltas/{name}.json").exists, every=0.001)
        elif blow.aim == "reply":
            self._await("no model replied", lambda: any(h.reply for h in self._witness.heard[heard:]), every=0.001)
        time.sleep(blow.delay)
        return victims

    def _command_is_connected(self) -> bool:
        with suppress(psutil.Error):
            return bool(self.author.command and self.author.command.net_connections())
        return False

    def _moment(self) -> str:
        """Where the work stood, by its files."""
        if self._recovering:
            return "recovery"
        for marker in sorted(self._book.glob("workspace/open/[!.]*.json")):
            if (self._book / f"memory/deltas/{marker.name}").exists():
                return "settlement"
        steps = sorted(self._steps(), key=lambda step: step.stat().st_mtime_ns)
        if not steps:
            return "a gap between chapters"
        kind = steps[-1].stem.partition("-")[2]
        if kind == "decision":
            kind = json.loads(steps[-1].read_bytes())["step"]["decision"]["kind"]
        return _FOLLOWS.get(kind, "the author's decision")

    def _steps(self) -> list[Path]:
        works = [marker.stem for marker in self._book.glob("workspace/open/[!.]*.json")]
        return [step for work in works for step in self._book.glob(f"runs/{work}/*/steps/[!.]*.json")]

    def _await_step(self, otherwise: str) -> None:
        self._await(otherwise, lambda: all(map(self._recorded, _RECORDS)))
        self._await_progress(otherwise)
        self._recovering = False

    def _await_progress(self, otherwise: str) -> None:
        def progress() -> tuple[set[Path], int]:
            return set(self._steps()), self._next_chapter()

        before = progress()
        self._await(otherwise, lambda: progress() != before or not self.author.is_alive(), every=0.1)

    def _await(self, otherwise: str, condition: Callable[[], object], every: float = 0.05) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while not condition():
            if time.monotonic() > deadline:
                raise Stuck(otherwise)
            time.sleep(every)

    def _recorded(self, part: str) -> list[psutil.Process]:
        records = (load(Process, file) for file in (self._bench.folder / "home/engine").glob(_RECORDS[part]))
        return [process for record in records if record and (process := record.find())]

    def _processes(self) -> list[psutil.Process]:
        """Those that this book's commands started, whether the engine knows of them or not."""
        folder = str(self._bench.folder)
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if any(word.startswith(folder) for word in process.info["cmdline"] or ())
            and _home_of(process) == self._bench.environment["INKGATE_HOME"]
        ]

    def _constrain(self, command: psutil.Process) -> None:
        if (spare := self._spare) is not None:
            self._disk.constrain(spare, [command])

    def _look(self) -> None:
        for breach in self._inspector.look():
            self.breach(breach)

    def breach(self, breach: Breach) -> None:
        if breach not in self.tally.breaches:
            self.tally.breaches.add(breach)
            self._tell(f"BREACH {breach}")

    def finish(self) -> None:
        self.author.last_batch.set()
        while self.author.is_alive():
            self._await_progress("the last batch did not end")
        self._bench.inkgate("engine", "stop")
        for stray in self._processes():
            self.breach(("stuck", f"`engine stop` left this running: {' '.join(stray.info['cmdline'])[:200]}"))
        for breach in (
            *self._inspector.at_the_end(self.author.chapters),
            *self._inspector.against(self._witness.heard),
        ):
            self.breach(breach)
        for call, asked_again in self._witness.lost():
            # A request may reach the model a moment after its sender has died.
            blamed = [n for at, n in self._struck if call.at - 1 < at < asked_again and not n.startswith("command")]
            if blamed:
                self.tally.lost[blamed[0]] += 1
            else:
                self.breach(("wasted", f"chapter {call.chapter}: the {call.role}'s reply to {call.prompt} was dropped"))
        self.tally.counts["chapters"] = self.author.chapters

    def end(self) -> None:
        self.author.gone.set()
        while self.author.is_alive() or self._processes():
            for process in self._processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.1)
        if self._spare is not None:
            self._disk.free([])
        for breach in self.author.breaches:
            self.breach(breach)
        heard = self._witness.heard
        self.tally.counts.update(
            {
                "commands": self.author.commands,
                "model calls": len(heard),
                "provider faults": sum(call.faulty for call in heard),
                "versions of files read": self._inspector.versions,
            }
        )


_FOLLOWS = {
    "work": "options", "options": "S0", "select": "S0", "S0": "S1", "S1": "S2", "S2": "S3", "S3": "S4", "S4": "S5",
    "S5": "S5b", "approve": "settlement", "S6": "settlement", "outlines": "options", "halt": "a halt",
}  # fmt: skip


def _home_of(process: psutil.Process) -> str | None:
    with suppress(psutil.Error):
        return process.environ().get("INKGATE_HOME")
    return None


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
