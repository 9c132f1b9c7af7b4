"""Temporal's production server on loopback, built by Go, and set up by the files in deploy/."""

import asyncio
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.duration_pb2 import Duration
from platformdirs import user_cache_path
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client, WorkflowExecution
from temporalio.service import RPCError, RPCStatusCode

from evals.cluster.postgres import Postgres
from evals.cluster.service import Service, free_ports

MODULE, VERSION = "go.temporal.io/server", "1.32.0"
DEPLOY = Path(__file__).parents[2] / "deploy"


class Temporal(Service):
    def __init__(self, database: Postgres, log: Path) -> None:
        programs, port = _installed(), free_ports(8)
        self.address = f"127.0.0.1:{port}"
        environment = database.settings | {
            "PATH": f"{programs}{os.pathsep}{os.defpath}",
            "FRONTEND_GRPC_PORT": str(port),
            "TEMPORAL_SERVER_CONFIG_FILE_PATH": str(DEPLOY / "temporal-server.yaml"),
            "DYNAMIC_CONFIG_FILE_PATH": str(DEPLOY / "temporal.yaml"),
            "TEMPORAL_ALLOW_NO_AUTH": "true",
            "TEMPORAL_VERSION_CHECK_DISABLED": "1",
        }
        with log.open("ab") as output:
            schema = ["sh", str(DEPLOY / "temporal-schema.sh"), str(_source() / "schema")]
            subprocess.run(schema, env=environment, stdout=output, stderr=output, check=True)
        command = [str(programs / "temporal-server"), "start"]
        super().__init__(command, log, lambda: asyncio.run(self._has_its_namespace()), env=environment)

    async def _has_its_namespace(self) -> bool:
        try:
            client = await Client.connect(self.address)
            try:
                await client.count_workflows()
            except RPCError as error:
                if error.status == RPCStatusCode.NOT_FOUND:
                    kept = Duration(seconds=30 * 86_400)
                    request = RegisterNamespaceRequest(namespace="default", workflow_execution_retention_period=kept)
                    await client.workflow_service.register_namespace(request)
                raise
        except (RuntimeError, RPCError):
            return False
        return True

    def workflows(self, query: str = "") -> list[WorkflowExecution]:
        async def listed() -> list[WorkflowExecution]:
            return [each async for each in (await Client.connect(self.address)).list_workflows(query)]

        return asyncio.run(listed())


@contextmanager
def temporal(database: Postgres, log: Path) -> Iterator[Temporal]:
    with (server := Temporal(database, log)).running():
        yield server


def _installed() -> Path:
    """The server and its schema tool, under the names that Temporal gives them. The first build takes minutes."""
    folder = user_cache_path("inkgate", appauthor=False) / f"temporal-server-v{VERSION}"
    for package, name in (("cmd/server", "temporal-server"), ("cmd/tools/sql", "temporal-sql-tool")):
        if not (folder / name).exists():
            install = ["go", "install", f"{MODULE}/{package}@v{VERSION}"]
            subprocess.run(install, env=os.environ | {"GOBIN": str(folder)}, check=True)
            (folder / Path(package).name).rename(folder / name)
    return folder


def _source() -> Path:
    return Path(json.loads(subprocess.check_output(["go", "mod", "download", "-json", f"{MODULE}@v{VERSION}"]))["Dir"])
