"""What Temporal calls a book's queue and workflows, and what makes a running worker out of date."""

import os
import re
import shutil
from pathlib import Path

from novel_store.book.folder import Book
from novel_store.book.paths import work_id
from novel_store.book.served_shelf import ServedShelf, shelf_around
from schemas.base import digest
from schemas.user_config import UserConfig
from schemas.workflow import Target
from workers.processes import book_key

BATCH = "batch"
_WORKER_PACKAGES = ("workers", "workflows", "activities", "novel_store", "manuscripts", "schemas")
_NETWORK_VARIABLE = re.compile("(?:https?|all|no)_proxy|ssl_cert_(?:file|dir)", re.IGNORECASE)


def task_queue(book: Book) -> str:
    return f"inkgate-{book_key(book.root)}"


def shelf_queue(shelf: ServedShelf) -> str:
    """During an upgrade, no worker is given a history that other code has written."""
    return f"inkgate-shelf-{shelf.id}-{workflows_fingerprint()[:8]}"


def workflow_id(book: Book, target: Target) -> str:
    if shelf := shelf_around(book.root):
        return shelved_workflow_id(shelf, book.root.name, target)
    return own_workflow_id(book, target)


def own_workflow_id(book: Book, target: Target) -> str:
    """On the queue of the book's own worker."""
    return f"{book.root.name[:40]}-{book_key(book.root)}-{work_id(target)}"


def shelved_workflow_id(shelf: ServedShelf, name: str, target: Target) -> str:
    """It is all that tells a shelf's worker which book an activity is for."""
    return f"{digest([shelf.id, name])[:10]}:{name}:{work_id(target)}"


def shelved_name(shelf: ServedShelf, workflow: str) -> str:
    """Empty if this is no id of the shelf's."""
    name, __, work = workflow.partition(":")[2].rpartition(":")
    return name if shelved_workflow_id(shelf, name, work) == workflow else ""


def code_fingerprint() -> str:
    top = Path(__file__).parent.parent
    files = (file for package in _WORKER_PACKAGES for file in (top / package).rglob("*"))
    return digest(sorted((str(f), f.stat().st_mtime_ns) for f in files if f.suffix in (".py", ".md", ".txt", ".mo")))


def workflows_fingerprint() -> str:
    """It changes with anything that could make a history fail to replay."""
    top = Path(__file__).parent.parent
    files = [*sorted((top / "workflows").glob("*.py")), top / "schemas" / "workflow.py"]
    return digest([file.read_text(encoding="utf-8") for file in files])[:16]


def models_fingerprint(config: UserConfig) -> str:
    """Empty when no model is configured."""
    if not (config.models or config.endpoints or config.commands):
        return ""
    keys = [endpoint.api_key and endpoint.api_key.get_secret_value() for endpoint in config.endpoints.values()]
    keys += [address.get_secret_value() for address in config.notify]
    keys += [value.get_secret_value() for command in config.commands.values() for value in command.env.values()]
    keys += [config.neo4j.password.get_secret_value()] if config.neo4j and config.neo4j.password else []
    # A worker keeps the environment that it was started in, and must not outlive a proxy or a PATH that is mended.
    network = {name: value for name, value in os.environ.items() if _NETWORK_VARIABLE.fullmatch(name)}
    programs = [shutil.which(command.run[0]) for command in config.commands.values()]
    return digest([config.model_dump(mode="json", exclude={"engine"}), keys, network, programs])
