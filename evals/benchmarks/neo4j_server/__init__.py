"""A real Neo4j server on loopback, for the graph's benchmark and tests. Maven fetches it."""

import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import SecretStr

from schemas.base import sha256
from schemas.user_config import Neo4j

_HERE = Path(__file__).parent


def missing_programs() -> list[str]:
    return [program for program in ("javac", "java", "mvn") if not shutil.which(program)]


def class_path() -> str:
    """Maven is asked once, and again if its jars are gone."""
    pom = _HERE / "pom.xml"
    kept = user_cache_path("inkgate", ensure_exists=True) / f"neo4j-{sha256(pom.read_text(encoding='utf-8'))[:12]}.txt"
    with FileLock(kept.with_suffix(".lock")):
        if not (kept.exists() and Path(kept.read_text(encoding="utf-8").partition(".jar")[0] + ".jar").exists()):
            maven = [shutil.which("mvn") or "mvn", "--quiet", "--batch-mode", "--file", str(pom)]
            subprocess.run([*maven, "dependency:build-classpath", f"-Dmdep.outputFile={kept}"], check=True)
        return kept.read_text(encoding="utf-8")


@contextmanager
def neo4j_server(*java_options: str) -> Iterator[Neo4j]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, password = probe.getsockname()[1], secrets.token_hex(8)
    java = ["java", "-Xmx1g", "-XX:+UseSerialGC", *java_options, "-cp", class_path(), str(_HERE / "Server.java")]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*java, folder, str(port), password], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        assert server.stdout and b"ready\n" in (line.replace(b"\r", b"") for line in server.stdout), (
            "Neo4j did not start"
        )
        yield Neo4j(uri=f"bolt://127.0.0.1:{port}", password=SecretStr(password))
