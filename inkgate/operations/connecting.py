"""Connecting a model: saving the choice with its key, and taking either back."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import tomlkit

from activities.llm.keys import Keys
from activities.llm.routing import DEFAULT_ENDPOINT, Route, named_route
from inkgate.operations.model_choice import AGENT, Choice, Place, new_endpoint_name, route_of
from inkgate.operations.my_books import my_books
from inkgate.operations.settings_files import Table, change_settings, changing_config, table_in
from novel_store.book.folder import Book, is_book
from schemas.errors import InkgateError
from schemas.user_config import UserConfig
from schemas.vocabulary import code_word
from schemas.words import Words, _
from workers.config import load_config
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import live_workers

_RELOAD_SECONDS = 10


async def connect(home: Home, book: Book | None, choice: Choice, place: Place) -> list[Words]:
    """Save the choice, and return what the author should know of that."""
    told: list[Words] = []
    async with _until_workers_follow(home, told):
        with changing_config(home) as document:
            config = load_config(home)
            chosen = route_of(config, choice)
            name = _save_endpoint(home, book, document, config, chosen, choice, told) if chosen.endpoint else AGENT
            if not (book and place.only_this_book):
                table_in(document, place.section)[place.role] = name
        told.insert(0, _saved(chosen.model, place))
        told += _make_it_hold(book, place, name)
    return told


def _save_endpoint(
    home: Home, book: Book | None, document: Table, config: UserConfig, chosen: Route, choice: Choice, told: list[Words]
) -> str:
    """Return the model's name."""
    assert chosen.endpoint
    name, address, key = chosen.name.partition("/")[0], chosen.endpoint.base_url, choice.pasted_key
    written = document.get("endpoints", {})
    if key and name in config.endpoints and "base_url" not in written.get(name, {}):
        # The environment's endpoint keeps the environment's key, so the one that is pasted gets an endpoint of its own.
        same = (each for each, table in written.items() if table.get("base_url") == address)
        name = next(same, "")
    if name not in config.endpoints:
        name = new_endpoint_name(config, address, _models_of_books(home, book))
        _keep_bare_names_working(document, config)
        table_in(document, "endpoints", name)["base_url"] = address
    if key:
        told.append(Keys(home.config).save(address, key))
        for older in ("api_key", "api_key_env"):
            table_in(document, "endpoints", name).pop(older, None)
    if choice.prices:
        (prices := tomlkit.inline_table()).update(choice.prices.model_dump(exclude_none=True))
        table_in(document, "endpoints", name, "prices")[chosen.model] = prices
    return f"{name}/{chosen.model}"


def _models_of_books(home: Home, book: Book | None) -> Iterator[str]:
    for each in (*map(Book, my_books(home).values()), *([book] if book else [])):
        with suppress(InkgateError, OSError):
            settings = each.settings()
            yield from (*settings.models.values(), *settings.fallbacks.values())


def _keep_bare_names_working(document: Table, config: UserConfig) -> None:
    """In any book, a bare name leads to the only endpoint. It would lead nowhere once there are two."""
    if len(config.endpoints) != 1:
        return
    if (only := next(iter(config.endpoints))) != DEFAULT_ENDPOINT:
        document["default_endpoint"] = only
    # OPENAI_API_KEY by itself stands for OpenAI only while there is no other endpoint.
    elif not os.environ.get("OPENAI_BASE_URL") and "base_url" not in (own := table_in(document, "endpoints", only)):
        own["base_url"] = config.endpoints[only].base_url
        own.setdefault("api_key_env", "OPENAI_API_KEY")


def _saved(model: str, place: Place) -> Words:
    if place.role == "default":
        usual = place.section == "models"
        return _("{model} is now your model.", model=model) if usual else _("{model} is now the fallback.", model=model)
    role = code_word("role", place.role)
    if place.section == "models":
        return _("{model} is now the {role}'s model.", model=model, role=role)
    return _("{model} is now the {role}'s fallback.", model=model, role=role)


def _make_it_hold(book: Book | None, place: Place, name: str) -> list[Words]:
    """A book's settings outrank INKGATE_MODEL, which outranks the user's. So the book is told too, if it must be."""
    overridden = place.section == "models" and bool(os.environ.get("INKGATE_MODEL", "").strip())
    if not book:
        return [overriding_variable()] if overridden else []
    own = getattr(book.settings(), place.section)
    if place.only_this_book or overridden or (place.role != "default" and "default" in own):
        change_settings(book, place.section, {place.role: name})
    elif place.role in own:
        change_settings(book, place.section, {place.role: None})
    if overridden and not place.only_this_book:
        return [_("It holds for this book. The variable INKGATE_MODEL still decides for your others.")]
    return []


def overriding_variable() -> Words:
    return _(
        "Inkgate was started with the variable INKGATE_MODEL set to {model}. That overrides what you save for all "
        "your books, until you start Inkgate without it. A model that you choose inside a book holds there.",
        model=os.environ["INKGATE_MODEL"].strip(),
    )


async def unassign(home: Home, book: Book | None, place: Place) -> list[Words]:
    """The role goes back to the usual model, or fallback."""
    if book and place.only_this_book:
        change_settings(book, place.section, {place.role: None})
        return []
    told: list[Words] = []
    async with _until_workers_follow(home, told):
        with changing_config(home) as document:
            document.get(place.section, {}).pop(place.role, None)
    return told


async def disconnect(home: Home, book: Book | None, name: str) -> list[Words]:
    """Forget a provider, its key, and the roles that it was given."""
    told: list[Words] = []
    async with _until_workers_follow(home, told):
        with changing_config(home) as document:
            config = load_config(home)
            if "base_url" not in document.get("endpoints", {}).get(name, {}):
                raise InkgateError(_("That provider is not among those that you have saved."))
            for section in ("models", "fallbacks"):
                for role in _served_by(name, document.get(section, {}), config):
                    del document[section][role]
                if book and (own := _served_by(name, getattr(book.settings(), section), config)):
                    change_settings(book, section, dict.fromkeys(own))
            del document["endpoints"][name]
            if config.default_endpoint == name:
                del document["default_endpoint"]
            address = config.endpoints.pop(name).base_url
            if not any(other.get("base_url") == address for other in document.get("endpoints", {}).values()):
                Keys(home.config).forget(address)
    return told


def _served_by(endpoint: str, names: Table, config: UserConfig) -> list[str]:
    served = []
    for role, name in names.items():
        with suppress(InkgateError):
            served += [role] if named_route(name, "writer", config).table == f"endpoints.{endpoint}" else []
    return served


@asynccontextmanager
async def _until_workers_follow(home: Home, told: list[Words]) -> AsyncIterator[None]:
    """A book's worker takes up the new settings by itself. Replacing it would lose the calls that it has under way."""
    before = models_fingerprint(load_config(home))
    yield
    if before == models_fingerprint(load_config(home)):
        return
    deadline = time.monotonic() + _RELOAD_SECONDS
    while behind := [worker for worker in live_workers(home) if worker.models == before]:
        if time.monotonic() > deadline or not any(is_book(Path(worker.book)) for worker in behind):
            break
        await asyncio.sleep(0.05)
    if not all(worker.managed for worker in behind):
        told.append(_("A worker that you started yourself keeps the old settings until you start it again."))
