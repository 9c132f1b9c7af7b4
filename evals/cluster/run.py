"""Every book's batch at once, with each fault struck while calls are in flight, and then the storm's checks."""

import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from evals.cluster.postgres import Postgres
from evals.cluster.service import Service
from evals.cluster.temporal import Temporal
from evals.cluster.worker import Worker
from evals.command_line import inkgate_commands
from evals.rig import Rig
from evals.sim.asked import Asked
from evals.storm.checks import Breach, Grants, Inspector
from evals.storm.recorder import ReceivedCall, RecordingServer
from evals.storm.run import LONGEST_WAIT, Stuck
from novel_store.book.served_shelf import mark_shelf

_DOWN_SECONDS = 5
_MEASURE_SECONDS = 3


class ShelfRecorder(RecordingServer):
    """Its `book` is the shelf. Every prompt has its book's title, which is the name of its folder."""

    def book_of(self, asked: Asked) -> Path:
        return Path(self.book, re.findall(r"book-\d+", asked.system + asked.user)[0])


@dataclass
class Fault:
    name: str
    at: float
    in_flight: int
    """The calls that the model had in hand at that moment: the victim's, if it is a worker."""
    victim: str | None
    lost: int = 0
    """The calls that had to be made again."""
    waits: list[float] = field(default_factory=list)
    """For each book, the seconds between its last call before and its first after."""


@dataclass
class Outcome:
    one_book_megabytes: float = 0
    workers: list[Worker] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    breaches: set[Breach] = field(default_factory=set)
    used: Counter[str] = field(default_factory=Counter)
    """By the books that wrote together."""


class ClusterRun:
    def __init__(
        self,
        bench: Rig,
        recorder: ShelfRecorder,
        database: Postgres,
        server: Temporal,
        *,
        books: int,
        chapters: int,
        takeover: float,
        tell: Callable[[str], None],
    ) -> None:
        self._bench, self._recorder, self._database, self._server = bench, recorder, database, server
        self._chapters, self._tell = chapters, tell
        (folder := bench.folder / "shelf").mkdir()
        self._shelf, recorder.book = mark_shelf(folder, takeover), folder
        self._environment = bench.environment | {"TEMPORAL_ADDRESS": server.address}
        self._lone, *self._books = (folder / f"book-{number:03d}" for number in range(books + 1))
        self._inspectors = {book: Inspector(book, Grants(set(range(1, chapters + 1)))) for book in self._books}
        self._running, self._measured_at = ExitStack(), 0.0
        self.outcome = Outcome()

    def run(self) -> Outcome:
        with self._running:
            try:
                first = self._start_worker("first", home="home-1")
                calls = self._write_one_book(first) * len(self._books)
                second = self._start_worker("second", home="home-2")
                self._new_books(self._books)
                self._write_them_all(first, second, calls)
            except Stuck as stuck:
                self.outcome.breaches.add(("stuck", str(stuck)))
                return self.outcome
        self._check()
        return self.outcome

    def _write_one_book(self, worker: Worker) -> int:
        """Alone, for the memory that any worker needs. Return how many calls a book takes."""
        latency, self._recorder.latency = self._recorder.latency, 0
        self._new_books([self._lone])
        self._start_batches([self._lone])
        self._await("the lone book was not written", lambda: self._is_written(self._lone))
        self._await_rest()
        worker.measure()
        self.outcome.one_book_megabytes, calls = worker.peak_megabytes, len(self._recorder.received)
        self._recorder.latency, self._recorder.received = latency, []
        self._tell(f"one book took {calls} calls and {worker.peak_megabytes:.0f} MB")
        return calls

    def _write_them_all(self, first: Worker, second: Worker, calls: int) -> None:
        before = self._meters()
        self._start_batches(self._books)
        self._await_calls(0.15 * calls)
        self._kill_and_replace(second)
        self._await_calls(0.35 * calls)
        self._freeze(first)
        self._await_calls(0.55 * calls)
        self._restart("the server killed", self._server)
        self._await_calls(0.75 * calls)
        self._restart("the database crashed", self._database)
        self._await("the books were not all written", self._all_written)
        seconds = time.monotonic() - before["seconds"]
        self._await_rest()
        self.outcome.used = self._meters() - before
        self.outcome.used["seconds"] = round(seconds)
        for worker in self.outcome.workers:
            worker.measure()
            if worker.process and "inkgate_model_calls{" not in worker.metrics():
                self.outcome.breaches.add(("stuck", f"the {worker.name} worker's metrics show no call"))

    def _kill_and_replace(self, worker: Worker) -> None:
        self._strike("a worker killed", worker.crash, worker)
        self._wait(_DOWN_SECONDS)
        self._start_worker("third", home="home-2")

    def _freeze(self, worker: Worker) -> None:
        assert worker.process
        fault = self._strike("a worker frozen", worker.process.suspend, worker)
        self._wait(fault.at + 2 * self._shelf.presence.silence - time.monotonic())
        worker.process.resume()
        self._tell("thawed")
        self._await("the thawed worker did not come back", worker.is_ready)

    def _restart(self, name: str, service: Service) -> None:
        self._strike(name, service.crash)
        self._wait(_DOWN_SECONDS)
        service.start()
        self._await(f"it did not come back: {name}", service.is_ready)
        self._tell("it is back")

    def _strike(self, name: str, blow: Callable[[], None], victim: Worker | None = None) -> Fault:
        def in_flight(since: float = 0) -> int:
            waiting = (call for call in self._recorder.received if not call.reply and call.at > since)
            return sum(not victim or call.sender == victim.name for call in waiting)

        fresh = self._recorder.latency / 2
        self._await(f"no call was in flight for: {name}", lambda: in_flight(time.monotonic() - fresh))
        fault = Fault(name, time.monotonic(), in_flight(), victim.name if victim else None)
        blow()
        self.outcome.faults.append(fault)
        self._tell(f"{name}, with {fault.in_flight} calls in flight, after {len(self._recorder.received)} calls")
        if victim:  # It may have been in the middle of a write.
            for inspector in self._inspectors.values():
                self.outcome.breaches.update(inspector.look())
        return fault

    def _start_worker(self, name: str, home: str) -> Worker:
        self.outcome.workers.append(worker := Worker(name, self._bench.folder / home, self._shelf, self._environment))
        self._running.enter_context(worker.running())
        return worker

    def _new_books(self, books: list[Path]) -> None:
        flags = ["--language", "zh-CN", "--chapter-min", 2500, "--chapter-max", 3500]
        commands = (each for book in books for each in (["init", book, *flags], ["--root", book, "setup", "--confirm"]))
        self._command(list(commands))

    def _start_batches(self, books: list[Path]) -> None:
        batch = ["batch", "--chapters", self._chapters, "--approve-clean", "--detach"]
        self._command([["--root", book, *batch] for book in books])
        self._tell(f"batches begun: {len(books)}")

    def _command(self, commands: list[list[object]]) -> None:
        subprocess.run(inkgate_commands(commands), env=self._environment, stdout=subprocess.DEVNULL, check=True)

    def _is_written(self, book: Path) -> bool:
        return (book / f"manuscript/chapter-{self._chapters:03d}.md").exists()

    def _all_written(self) -> bool:
        return all(map(self._is_written, self._books))

    def _await_calls(self, count: float) -> None:
        self._await("the books stopped", lambda: len(self._recorder.received) >= count)

    def _await_rest(self) -> None:
        running = "ExecutionStatus = 'Running'"
        self._await("workflows outlived their work", lambda: not self._server.workflows(running), every=1)

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._await("", lambda: time.monotonic() > until)

    def _await(self, otherwise: str, condition: Callable[[], object], every: float = 0.2) -> None:
        """For as long as calls keep coming."""
        began = time.monotonic()
        while not condition():
            if (now := time.monotonic()) - max([began, *(c.at for c in self._recorder.received[-1:])]) > LONGEST_WAIT:
                raise Stuck(otherwise)
            if now - self._measured_at > _MEASURE_SECONDS:
                self._measured_at = now
                for worker in self.outcome.workers:
                    worker.measure()
            time.sleep(every)

    def _meters(self) -> Counter[str]:
        """The simulated model is every thread of this process but this one."""
        transactions, logged = self._database.written()
        workflows = self._server.workflows()
        readings = {
            "calls": len(self._recorder.received),
            "workflows": len(workflows),
            "history events": sum(each.history_length for each in workflows),
            "state transitions": sum(each.raw_info.state_transition_count for each in workflows),
            "writing transactions": transactions,
            "KB of the database's log": logged / 1000,
            "workers": sum(worker.cpu_seconds() for worker in self.outcome.workers),
            "server": self._server.cpu_seconds(),
            "database": self._database.cpu_seconds(),
            "simulated model": time.process_time() - time.thread_time(),
            "checks": time.thread_time(),
            "seconds": time.monotonic(),
        }
        return Counter({name: round(reading) for name, reading in readings.items()})

    def _check(self) -> None:
        received = defaultdict[Path, list[ReceivedCall]](list)
        for call in self._recorder.received:
            received[call.book].append(call)
        for book, inspector in self._inspectors.items():
            for kind, what in (*inspector.at_the_end(self._chapters), *inspector.against(received[book])):
                self.outcome.breaches.add((kind, f"{book.name}: {what}"))
            for fault in self.outcome.faults:
                fault.waits += [b.at - a.at for a, b in pairwise(received[book]) if a.at <= fault.at < b.at]
        self.outcome.breaches.update(blame(self._recorder, self.outcome.faults))


def blame(recorder: RecordingServer, faults: list[Fault]) -> Iterator[Breach]:
    """A reply may be lost only by a worker that was struck before the call was made again."""
    for call, asked_again in recorder.lost():
        # A request may reach the model a moment after its sender has died.
        if fault := next((f for f in faults if f.victim == call.sender and call.at - 1 < f.at < asked_again), None):
            fault.lost += 1
        else:
            yield "wasted", f"{call.book.name}, chapter {call.chapter}: the {call.sender} dropped {call.prompt}"
