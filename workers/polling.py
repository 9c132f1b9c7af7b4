"""Taking tasks from Temporal, with no pause after the embedded server has been started again."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import structlog
from temporalio.client import Client
from temporalio.worker import Worker

from schemas.errors import InkgateError
from workers.connection import connect
from workers.home import Home
from workers.processes import live_server

_LOOK_SECONDS = 0.25

log = structlog.get_logger()


@asynccontextmanager
async def polling(make_worker: Callable[[Client], Worker], client: Client, home: Home) -> AsyncIterator[None]:
    """The SDK's worker sleeps for up to ten seconds between tries at a server that is away. A new one asks at once.

    A model call that the old one had in hand goes on, and the activity's next attempt finds its reply.
    """
    worker = make_worker(client)

    async def replace_at_each_restart() -> None:
        nonlocal worker
        while True:
            fresh = make_worker(await _connect_after_a_restart(home, client))
            tasks.create_task(fresh.run())
            tasks.create_task(worker.shutdown())
            worker = fresh
            log.info("the server is back")

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(worker.run())
        replacing = tasks.create_task(replace_at_each_restart())
        try:
            yield
        finally:
            replacing.cancel()
            await worker.shutdown()


async def _connect_after_a_restart(home: Home, old: Client) -> Client:
    """It never returns for an outside Temporal."""
    known, address = live_server(home), old.service_client.config.target_host
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        server = live_server(home)
        if server and server.ready and server.address == address and server != known:
            with suppress(InkgateError):
                return await connect({"target_host": address}, old.identity)
