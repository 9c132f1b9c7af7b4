"""A book's worker takes up changed models and keys as it runs, so that no call under way is paid for twice."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

import structlog

from activities.llm.keys import keys_file
from activities.llm.models import Models
from novel_store.disk.cache import stamp_at
from schemas.errors import InkgateError
from workers.config import load_config
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import WorkerProcess, load, save, worker_file

_LOOK_SECONDS = 0.25

log = structlog.get_logger()


async def follow_config(home: Home, root: Path, models: Models) -> None:
    """The files are read once two looks have found them the same, since an editor may save one in several steps."""
    seen: tuple[str, ...] = ()
    taken = seen
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(InkgateError, OSError):  # The next command names the mistake.
            before, seen = seen, (stamp_at(home.config), stamp_at(keys_file(home.config)))
            if before == seen != taken:
                taken = seen
                _reload(home, root, models)


def _reload(home: Home, root: Path, models: Models) -> None:
    """Another Neo4j takes another worker, which the next command starts, since the fingerprints then differ."""
    config = load_config(home).model_copy(update={"neo4j": models.config.neo4j})
    if config == models.config:
        return
    models.reconfigure(config)
    if record := load(WorkerProcess, file := worker_file(home, root, os.getpid())):
        save(file, record.model_copy(update={"models": models_fingerprint(config)}))
    log.info("settings reloaded")
