"""The embedded Temporal server: one for each home, on loopback, with its web UI."""

import asyncio
import os
import random
import re
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from temporalio.service import RPCError

from schemas.errors import InkgateError
from schemas.user_config import EngineSettings
from schemas.words import _
from workers.connection import connect, register_search_attributes, set_retention
from workers.home import Home
from workers.processes import ServerProcess, live_server, load, log_tail, save, server_file, spawn, stray_servers
from workers.program import Tell, temporal_program

_START_SECONDS = 60
_USUAL_PORTS = (7233, 8233)
# Below those that the system hands out, since any connection may be given one of them before the server has bound it.
_SPARE_PORTS = range(20_000, 32_000)
_TUNING = (
    "--sqlite-pragma", "journal_mode=WAL",
    # A power cut may lose the last events, which costs nothing: the book's files are the truth.
    "--sqlite-pragma", "synchronous=NORMAL",
    "--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000",
    "--dynamic-config-value", "system.enableActivityEagerExecution=true",
    # The defaults suit a cluster: they hold each retry back by a second, and split each queue in four.
    "--dynamic-config-value", 'history.timerProcessorMaxTimeShift="20ms"',
    "--dynamic-config-value", "matching.numTaskqueueReadPartitions=1",
    "--dynamic-config-value", "matching.numTaskqueueWritePartitions=1",
)  # fmt: skip


async def ensure_server(home: Home, settings: EngineSettings, tell: Tell) -> ServerProcess:
    """The caller holds the engine's lock."""
    if server := live_server(home):
        if server.ready and Path(server.database).exists():
            return server
        server.stop()
    for stray in stray_servers(home):
        stray.stop()
    program = await temporal_program(home, settings, tell)
    database = home.state / f"temporal-{_server_version(program)}.db"
    # Whatever stopped it, the second try is on other ports, and the third on a new database.
    for attempt in range(3):
        if attempt == 2 and database.exists():
            database.replace(database.with_suffix(".damaged"))
        if not database.exists():
            for leftover in home.state.glob(f"{database.name}-*"):
                leftover.unlink()
        server = _launch(home, program, database, keep_ports=attempt == 0)
        if await _prepare(server, settings):
            server.ready = True
            save(server_file(home), server)
            return server
        server.stop()
    log = home.log("server")
    said = " ".join(log_tail(log, 2))[-300:]
    raise InkgateError(
        _("The Temporal server did not start ({said}). Its log is {log}.", said=said, log=log),
        next_command="inkgate engine start",
    )


def _environment() -> dict[str, str]:
    ours = ("TEMPORAL_", "OPENAI_", "NEO4J_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}


def _server_version(program: Path) -> str:
    """The database has no migrations, so each version of the server has its own."""
    said = subprocess.run([program, "--version"], capture_output=True, text=True, env=_environment(), check=False)
    return match[1] if (match := re.search(r"Server ([\d.]+)", said.stdout)) else "unknown"


def _launch(home: Home, program: Path, database: Path, *, keep_ports: bool) -> ServerProcess:
    # The same ports as before let running workers and open browser tabs find it again.
    last = load(ServerProcess, server_file(home))
    preferred = (last.port, last.ui_port) if last else _USUAL_PORTS if home.is_default else ()
    port, ui_port = _free_ports(preferred if keep_ports else ())
    command = [str(program), "server", "start-dev", "--ip", "127.0.0.1", "--port", str(port), "--ui-port", str(ui_port)]
    pid, born = spawn([*command, "--db-filename", str(database), *_TUNING], home.log("server"), _environment())
    server = ServerProcess(pid=pid, born=born, port=port, ui_port=ui_port, database=str(database))
    save(server_file(home), server)
    return server


def _free_ports(preferred: tuple[int, ...]) -> list[int]:
    ports = []
    with ExitStack() as held:
        for first in preferred or random.sample(_SPARE_PORTS, 2):
            for wanted in (first, *random.sample(_SPARE_PORTS, 20), 0):
                with suppress(OSError):
                    ports.append(held.enter_context(socket.create_server(("127.0.0.1", wanted))).getsockname()[1])
                    break
    return ports


async def _prepare(server: ServerProcess, settings: EngineSettings) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while server.find() and time.monotonic() < deadline:
        with suppress(InkgateError, RPCError):
            client = await connect({"target_host": server.address})
            await set_retention(client, settings.retention_days)
            if await register_search_attributes(client):
                return True
        await asyncio.sleep(0.05)
    return False
