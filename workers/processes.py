"""The engine's background processes: starting them, knowing them again, and ending them by id."""

import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import psutil

from novel_store.book.served_shelf import shelf_around
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.base import Record, sha256
from schemas.errors import InkgateError
from workers.home import Home
from workers.shelf_roll import shelf_workers

_LOG_BYTES = 20_000_000


class Process(Record):
    pid: int
    born: float
    """With the id, this names one process: ids are reused."""
    ready: bool = False

    def find(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(birth(process) - self.born) < 0.5 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def ask_to_stop(self) -> None:
        if process := self.find():
            with suppress(psutil.Error):
                process.terminate()

    def stop(self, grace_seconds: float = 10) -> None:
        for end in (psutil.Process.terminate, psutil.Process.kill):
            if process := self.find():
                with suppress(psutil.Error):
                    end(process)
            deadline = time.monotonic() + grace_seconds
            while self.find() and time.monotonic() < deadline:
                time.sleep(0.02)


class ServerProcess(Process):
    port: int
    ui_port: int
    database: str

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def ui(self) -> str:
        return f"http://127.0.0.1:{self.ui_port}"


class WorkerProcess(Process):
    book: str
    code: str
    models: str
    address: str
    managed: bool
    """Started by a command, and so Inkgate's to replace."""


P = TypeVar("P", bound=Process)


def birth(process: psutil.Process) -> float:
    # On Linux the start time is reckoned from the boot time, which moves when the clock is set.
    return process.create_time() - (psutil.boot_time() if sys.platform == "linux" else 0)


def book_key(root: Path) -> str:
    """Two copies of a book are two books, so a book is known by where it is."""
    return sha256(f"{_host()}:{os.path.normcase(root)}")[:10]


def _host() -> str:
    # macOS renames the host with each network that it joins.
    return "" if sys.platform == "darwin" else platform.node()


def save(path: Path, process: Process) -> None:
    write_atomically(path, to_json(process.data()))


def load(model: type[P], path: Path) -> P | None:
    with suppress(InkgateError):
        return read_model(model, path, path.name)
    return None


def server_file(home: Home) -> Path:
    return home.state / "server.json"


def worker_file(home: Home, root: Path, pid: int) -> Path:
    return home.state / "workers" / f"{book_key(root)}-{pid}.json"


def worker_log(home: Home, root: Path) -> Path:
    return home.log(f"worker-{book_key(root)}")


def live_server(home: Home) -> ServerProcess | None:
    server = load(ServerProcess, server_file(home))
    return server if server and server.find() else None


def stray_servers(home: Home) -> list[Process]:
    """Servers on this home's database with no record: the command that started one died, or found the disk full."""
    known, strays = live_server(home), []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        ours = any(flag == "--db-filename" and Path(file).parent == home.state for flag, file in pairwise(words))
        if ours and not (known and known.pid == process.pid):
            with suppress(psutil.Error):
                strays.append(Process(pid=process.pid, born=birth(process)))
    return strays


def live_workers(home: Home, root: Path | None = None) -> list[WorkerProcess]:
    alive = []
    for path in sorted((home.state / "workers").glob(f"{book_key(root) if root else ''}*.json")):
        if (worker := load(WorkerProcess, path)) and worker.find():
            alive.append(worker)
        else:
            path.unlink(missing_ok=True)
    return alive


def engine_is_up(home: Home, root: Path) -> bool:
    """Whether anything would move this book's chapters on, as far as can be told without connecting."""
    if shelf := shelf_around(root):
        return bool(shelf_workers(shelf))
    workers, server = live_workers(home, root), load(ServerProcess, server_file(home))
    return any(not server or worker.address != server.address or server.find() for worker in workers)


def spawn(command: list[str], log: Path, environment: dict[str, str]) -> tuple[int, float]:
    """Start a process that outlives this one, and is deaf to its Ctrl-C. Return its id and birth."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        if log.stat().st_size > _LOG_BYTES:
            log.replace(log.with_suffix(".old"))
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with log.open("ab") as output:
        child = psutil.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
    return child.pid, birth(child)


def log_tail(log: Path, lines: int) -> list[str]:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 2000 * lines))
            return file.read().decode("utf-8", "replace").splitlines()[-lines:]
    except OSError:
        return []
