"""One book in the storm, with its own disk, engine and model: each kill is aimed, struck, checked and waited out."""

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
from evals.storm.faults import Kill
from evals.storm.recorder import RecordingServer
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
    kills: Counter[str] = field(default_factory=Counter)
    moments: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)
    resumed: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    breaches: set[Breach] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.disk = other.disk
        for name in ("counts", "kills", "moments", "lost", "breaches"):
            getattr(self, name).update(getattr(other, name))
        for name, seconds in other.resumed.items():
            self.resumed[name] += seconds


def run_storm(
    planned: Sequence[Kill],
    seed: int,
    *,
    batch: int = 6,
    until: float | None = None,
    mount: bool = True,
    keep: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> Tally:
    """Take one book through the kills, or as many as come before the time `until`, and then to its batch's end."""
    recorder = RecordingServer(SimulatedModel(seed=seed, plant=PLANTED), latency=LATENCY, faults=FAULTS)
    with disk(64 + 2 * len(planned), mount=mount) as made, rig(sim=recorder, within=made.folder) as bench:
        run = StormRun(bench, recorder, made, batch, Random(seed), tell)
        try:
            run.begin("zh-CN" if seed % 2 else "en")
            left = list(planned)
            while left and not (until and time.time() > until):
                left.remove(kill := next(filter(run.is_possible, left), left[0]))
                run.strike(kill)
            run.finish()
        except Stuck as stuck:
            run.breach(("stuck", f"{stuck}, after: {run.author.command_log[-3:]}"))
        finally:
            run.end()
        if keep and run.tally.breaches:
            shutil.copytree(bench.folder, keep / f"seed-{seed}", dirs_exist_ok=True)
            (keep / f"seed-{seed}/commands.log").write_text("\n".join(run.author.command_log), encoding="utf-8")
    return run.tally


class StormRun:
    def __init__(
        self, bench: Rig, recorder: RecordingServer, disk: Disk, batch: int, random: Random, tell: Callable[[str], None]
    ) -> None:
        self._bench, self._recorder, self._disk, self._random, self._tell = bench, recorder, disk, random, tell
        self._book = recorder.book = bench.folder / "book"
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

    def is_possible(self, kill: Kill) -> bool:
        """One that is aimed at a settlement lets others go first, while the next is whole chapters away."""
        if kill.aim != "settlement":
            return True
        written_ahead = len(list(self._book.glob("workspace/open/chapter-*.json"))) > 1
        number = self._next_chapter()
        return number in self._grants.texts or (number in self._grants.standing and not written_ahead)

    def _next_chapter(self) -> int:
        return len(list(self._book.glob("memory/deltas/chapter-*.json"))) + 1

    def strike(self, kill: Kill) -> None:
        if kill.full_disk:
            self._aim(kill)
            self._spare = kill.spare
            self._disk.fill(kill.spare, self._processes())
            self.tally.counts["full disks"] += 1
            # Long enough for whatever failed to be tried again.
            time.sleep(kill.full_disk)
        commands, struck = self._kill(kill)
        if kill.full_disk:
            time.sleep(kill.full_disk)
            self._look()
            self._spare = None
            self._disk.free(self._processes())
            struck = time.monotonic()
        # Work that was in hand may still be written down, and that is no sign of recovery.
        self._await("the command did not notice", lambda: self.author.commands > commands)
        if not kill.again:
            self._await_step(f"the book did not go on after {kill}")
            self.tally.resumed[kill.name].append(time.monotonic() - struck)

    def _kill(self, kill: Kill) -> tuple[int, float]:
        """Return how many commands had been begun, and the time. A victim that ends first is not counted."""
        while True:
            victims = self._victims(kill) if kill.full_disk else self._aim(kill)
            commands, killed = self.author.commands, []
            for victim in victims:
                with suppress(psutil.NoSuchProcess):
                    if _alive(victim):
                        victim.kill()
                        killed.append(victim)
            if killed:
                break
        struck, moment = time.monotonic(), "disk full" if kill.full_disk else self._moment()
        self._struck.append((struck, kill.name))
        self._recovering = True
        if kill.target == "database":
            for file in (self._bench.folder / "home/engine").glob("temporal-*"):
                file.unlink(missing_ok=True)
        self._await("a process outlived its kill", lambda: not any(map(_alive, killed)))
        self._look()
        self.tally.kills[kill.target] += 1
        self.tally.moments[moment] += 1
        self.tally.counts["processes killed"] += len(killed)
        self._tell(f"kill {self.tally.kills.total()}: {kill.name}, in {moment}")
        return commands, struck

    def _victims(self, kill: Kill) -> list[psutil.Process]:
        def of(part: str) -> list[psutil.Process]:
            if part != "command":
                return self._recorded(part)
            return [command] if (command := self.author.command) and _alive(command) else []

        self._await(f"there is no {kill.target} to kill", lambda: any(map(of, kill.parts)), every=0.1)
        return [process for part in kill.parts for process in of(part)]

    def _aim(self, kill: Kill) -> list[psutil.Process]:
        """Wait for the kill's moment, and return its victims."""
        if kill.target == "command" and kill.aim != "anywhere":
            self._await("no command reached the engine", self._command_is_connected, every=0.1)
        victims = self._victims(kill)
        name = f"chapter-{self._next_chapter():03d}"
        received = len(self._recorder.received)
        if kill.aim == "settlement":
            self._await("nothing was settled", (self._book / f"memory/deltas/{name}.json").exists, every=0.001)
        elif kill.aim == "reply":
            self._await(
                "no model replied", lambda: any(h.reply for h in self._recorder.received[received:]), every=0.001
            )
        time.sleep(kill.delay)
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
            *self._inspector.against(self._recorder.received),
        ):
            self.breach(breach)
        for call, asked_again in self._recorder.lost():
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
        received = self._recorder.received
        self.tally.counts.update(
            {
                "commands": self.author.commands,
                "model calls": len(received),
                "provider faults": sum(call.faulty for call in received),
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
