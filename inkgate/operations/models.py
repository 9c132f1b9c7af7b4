"""Refusing to start work that has no model which may be called."""

from contextlib import suppress

from activities.llm.budget import require_prices
from activities.llm.routing import callable_routes, route
from novel_store.book.folder import Book
from novel_store.book.served_shelf import shelf_around
from novel_store.plans.batch_file import active_batch
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.stages import ROLES
from schemas.user_config import UserConfig
from schemas.words import _
from workers.config import load_config
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import live_workers
from workers.shelf_roll import shelf_workers


def require_models(book: Book, home: Home) -> None:
    """Raise unless every role has a model that may be called, in this environment or in the running worker."""
    if (shelf := shelf_around(book.root)) and any(worker.has_models for worker in shelf_workers(shelf).values()):
        return  # They make the calls, with their own settings.
    config = load_config(home)
    if models_fingerprint(config) or not any(worker.models for worker in live_workers(home, book.root)):
        require_prices(book, callable_routes(book.settings(), config), active_batch(book))


def has_models(home: Home) -> bool:
    """Whether any model is named, which says nothing of whether it answers."""
    with suppress(InkgateError):
        return bool(load_config(home).models)
    return False


def require_batch_prices(book: Book, batch: Batch) -> None:
    """For a batch that is not yet saved as it stands. With no models here, the worker checks its own."""
    config = load_config(Home.current())
    if models_fingerprint(config) and not shelf_around(book.root):
        require_prices(book, callable_routes(book.settings(), config), batch)


def require_agent(book: Book, config: UserConfig) -> None:
    """Raise if a worker with these settings would give any role to another model than the agent."""
    settings = book.settings()
    if names := ", ".join(sorted({route(role, settings, config).name for role in ROLES} - {"agent"})):
        raise InkgateError(
            _(
                "The book's worker is not running, and one started from here would call {names}. Handing in an "
                "answer never chooses a model: go on from a terminal that has the models you want.",
                names=names,
            ),
            next_command="inkgate continue",
        )


def calls_a_model(book: Book, home: Home) -> bool:
    config, settings = load_config(home), book.settings()
    with suppress(InkgateError):
        return any(route(role, settings, config).service for role in ROLES)
    return False
