"""A new PostgreSQL on loopback, with its usual settings and a password of its own."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from evals.cluster.service import Service, free_ports

if sys.platform != "win32":
    import pwd

_USER = "temporal"


class Postgres(Service):
    def __init__(self, folder: Path, log: Path) -> None:
        self._programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        port, password = str(free_ports()), secrets.token_hex(16)
        self.settings = {"SQL_HOST": "127.0.0.1", "SQL_PORT": port, "SQL_USER": _USER, "SQL_PASSWORD": password}
        """As the files in deploy/ take them."""
        self._client = {"PGHOST": "127.0.0.1", "PGPORT": port, "PGUSER": _USER, "PGPASSWORD": password}
        options: dict[str, Any] = {"cwd": folder, "env": {}}
        if sys.platform != "win32" and os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(folder, "nobody")
            options |= {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}
        (folder / "password").write_text(password)
        access = ["--username", _USER, "--auth", "scram-sha-256", "--pwfile", "password"]
        initdb = [str(self._programs / "initdb"), "data", "--encoding", "UTF8", "--no-sync", *access]
        subprocess.run(initdb, stdout=subprocess.DEVNULL, check=True, **options)
        command = [str(self._programs / "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command, log, self._answers, **options)

    def _end_at_once(self, process: psutil.Process) -> None:
        """With no checkpoint, so that it must recover from its log."""
        subprocess.run([self._programs / "pg_ctl", "kill", "QUIT", str(process.pid)], check=False, **self._options)

    def _answers(self) -> bool:
        return subprocess.run([self._programs / "pg_isready", "--quiet"], env=self._client, check=False).returncode == 0

    def written(self) -> tuple[int, int]:
        """How many transactions have written, and the bytes of its log. Unlike statistics, these outlast a crash."""
        query = "SELECT pg_current_xact_id(), pg_current_wal_lsn() - '0/0'"
        command = [str(self._programs / "psql"), "-XAt", "--dbname", "postgres", "--command", query]
        transactions, size = subprocess.check_output(command, env=self._client, text=True).split("|")
        return int(transactions), int(size)


@contextmanager
def postgres(log: Path) -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder, (database := Postgres(Path(folder), log)).running():
        yield database
