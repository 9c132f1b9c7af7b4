"""One machine's `inkgate worker --shelf`, and the most memory and books that it has held."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from evals.cluster.service import Service, free_ports
from evals.command_line import inkgate_command
from novel_store.book.served_shelf import ServedShelf
from workers.shelf_roll import shelf_workers


class Worker(Service):
    def __init__(self, name: str, home: Path, shelf: ServedShelf, environment: dict[str, str]) -> None:
        """Its name is its key, by which the simulated model knows its calls."""
        self.name, self._shelf = name, shelf
        self._metrics = f"127.0.0.1:{free_ports()}"
        self.peak_megabytes, self.most_books = 0.0, 0
        command = inkgate_command(shelf.root, "worker", "--shelf", shelf.root, "--metrics", self._metrics)
        own = {"INKGATE_HOME": str(home), "OPENAI_API_KEY": name}
        super().__init__(command, home.parent / f"{name}.log", self._is_on_the_roll, env=environment | own)

    def _is_on_the_roll(self) -> bool:
        return any(self.process and name.startswith(f"{self.process.pid}@") for name in shelf_workers(self._shelf))

    def measure(self) -> None:
        """The peak is the kernel's own record. A book counts as open while the worker has its index open."""
        with suppress(OSError, psutil.Error):
            if self.process and (
                peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
            ):
                self.peak_megabytes = int(peak[1]) * 1024 / 1e6
                files = (Path(file.path) for file in self.process.open_files() if file.path.endswith(".sqlite"))
                self.most_books = max(self.most_books, len({file.parent for file in files}))

    def metrics(self) -> str:
        with build_opener(ProxyHandler({})).open(f"http://{self._metrics}/metrics") as answer:
            return str(answer.read().decode())
