"""Connecting a model: asking a provider what it has, trying one of them, and saving the choice with its key."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

import tomlkit
from pydantic import Field, SecretStr

from activities.llm.failures import CallFailed
from activities.llm.keys import Keys, clean_key, visible
from activities.llm.providers import clean_address, provider_at
from activities.llm.routing import DEFAULT_ENDPOINT, Route, named_route
from activities.llm.troubles import Explanation, explain
from inkgate.operations.settings_files import Table, change_settings, changing_config, table_in
from novel_store.book.folder import Book, is_book
from schemas.base import Closed
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.stages import Role
from schemas.user_config import Endpoint, Prices, UserConfig
from schemas.vocabulary import code_word
from schemas.words import Words, _
from workers.config import load_config
from workers.engine import start_engine
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import live_workers

if TYPE_CHECKING:
    from activities.llm import openai_backend
else:
    openai_backend = lazy_import("activities.llm.openai_backend")

AGENT = "agent"
_MOST_LISTED = 2000
_WRITES_NO_PROSE = re.compile("embed|rerank|whisper|tts|dall-e|moderation|transcribe|realtime|gpt-image", re.IGNORECASE)


class Provider(Closed):
    """One that is connected, by its `endpoint`; or any other, by its `address`; or the `agent`. Never a program."""

    endpoint: str | None = None
    address: str = Field(default="", max_length=2000)
    agent: bool = False
    key: SecretStr = SecretStr("")
    """As it was pasted. With none, the one that this address has already is used."""


class Choice(Provider):
    model: str = Field(default="", max_length=200)
    prices: Prices | None = None


class Place(Closed):
    """What a model is chosen for."""

    role: Literal[Role, "default"] = "default"
    section: Literal["models", "fallbacks"] = "models"
    only_this_book: bool = False


@dataclass(frozen=True)
class Listing:
    address: str
    """It may have gained the /v1 that was left out."""
    models: list[str]
    trouble: Explanation | None = None


async def models_of(home: Home, provider: Provider) -> Listing:
    """With no models and no trouble, the provider keeps no list, and the author must type a name."""
    config = load_config(home)
    __, endpoint = _endpoint(config, provider)
    found = await _listing(endpoint)
    if not (found.models or provider.endpoint or urlsplit(endpoint.base_url).path):
        __, longer = _endpoint(config, provider.model_copy(update={"address": f"{endpoint.base_url}/v1"}))
        other = await _listing(longer)
        return other if other.models or other.trouble else found
    return found


async def _listing(endpoint: Endpoint) -> Listing:
    backend = openai_backend.OpenAIBackend(endpoint, "")
    try:
        names = {name for name in await backend.listed_models() if not _WRITES_NO_PROSE.search(name)}
    except CallFailed as failure:
        return Listing(endpoint.base_url, [], None if failure.status in (404, 405, 501) else explain(failure))
    finally:
        await backend.close()
    return Listing(endpoint.base_url, sorted(names, key=str.casefold)[:_MOST_LISTED])


def route_of(config: UserConfig, choice: Choice) -> Route:
    """As it would be if it were saved."""
    if choice.agent:
        return Route(AGENT, AGENT, AGENT)
    (name, endpoint), model = _endpoint(config, choice), visible(choice.model).strip("\"'“”")
    if not model or not model.isprintable() or (len(model) >= 8 and model == _pasted_key(choice)):
        raise InkgateError(_("Choose a model, or type its name as the provider writes it."))
    if choice.prices:
        endpoint = endpoint.model_copy(update={"prices": endpoint.prices | {model: choice.prices}})
    return Route(f"{name}/{model}", "openai", model, endpoint)


def _endpoint(config: UserConfig, provider: Provider) -> tuple[str, Endpoint]:
    """An endpoint's address is never changed. Another address is another endpoint, which has none of its key."""
    if name := provider.endpoint:
        if name not in config.endpoints:
            raise InkgateError(_("That provider has been removed. Choose another."))
        address = config.endpoints[name].base_url.rstrip("/")
    else:
        address = clean_address(provider.address)
        name = next((each for each, at in config.endpoints.items() if at.base_url.rstrip("/") == address), None)
    endpoint = config.endpoints[name] if name else Endpoint(base_url=address)
    if key := _pasted_key(provider):
        endpoint = endpoint.model_copy(update={"api_key": SecretStr(key)})
    return name or _new_name(config, address), endpoint


def _pasted_key(provider: Provider) -> str:
    return clean_key(provider.key.get_secret_value())


def _new_name(config: UserConfig, address: str) -> str:
    known, host = provider_at(address), urlsplit(address).hostname or ""
    is_here = host in ("localhost", "127.0.0.1", "::1")
    stem = known.id if known else "local" if is_here else re.sub(r"\W+", "-", host.removeprefix("api."))
    # In the bare name `deepseek/deepseek-v4` of a gateway's model, the maker must not come to mean an endpoint.
    taken = {*config.endpoints, DEFAULT_ENDPOINT}
    taken |= {name.partition("/")[0] for name in (*config.models.values(), *config.fallbacks.values()) if "/" in name}
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in (taken if config.endpoints else [DEFAULT_ENDPOINT]))


async def connect(home: Home, book: Book | None, choice: Choice, place: Place) -> list[Words]:
    """Save the choice, and return what the author should know of that."""
    told: list[Words] = []
    async with _renewing_workers(home, told):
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
    name, address, key = chosen.name.partition("/")[0], chosen.endpoint.base_url, _pasted_key(choice)
    written = document.get("endpoints", {})
    if key and name in config.endpoints and "base_url" not in written.get(name, {}):
        # The environment's endpoint keeps the environment's key, so the one that is pasted gets an endpoint of its own.
        same = (each for each, table in written.items() if table.get("base_url") == address)
        name = next(same, None) or _new_name(config, address)
    if name not in config.endpoints:
        _name_the_only_endpoint(book, document, config)
        table_in(document, "endpoints", name)["base_url"] = address
    if key:
        told.append(Keys(home.config).save(address, key))
        for older in ("api_key", "api_key_env"):
            table_in(document, "endpoints", name).pop(older, None)
    if choice.prices:
        (prices := tomlkit.inline_table()).update(choice.prices.model_dump(exclude_none=True))
        table_in(document, "endpoints", name, "prices")[chosen.model] = prices
    return f"{name}/{chosen.model}"


def _name_the_only_endpoint(book: Book | None, document: Table, config: UserConfig) -> None:
    """A bare name leads to the only endpoint, and would lead nowhere once there are two."""
    if len(config.endpoints) != 1:
        return
    if (only := next(iter(config.endpoints))) == DEFAULT_ENDPOINT:
        # OPENAI_API_KEY by itself stands for OpenAI only while there is no other endpoint.
        if not os.environ.get("OPENAI_BASE_URL") and "base_url" not in (own := table_in(document, "endpoints", only)):
            own["base_url"] = config.endpoints[only].base_url
            own.setdefault("api_key_env", "OPENAI_API_KEY")
        return

    def in_full(names: Table) -> dict[str, str]:
        others = (*config.commands, AGENT, "replay")
        return {r: f"{only}/{n}" for r, n in names.items() if n not in others and not n.startswith(f"{only}/")}

    for section in ("models", "fallbacks"):
        if bare := in_full(document.get(section, {})):
            document[section].update(bare)
        if book and (bare := in_full(getattr(book.settings(), section))):
            change_settings(book, section, bare)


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
    async with _renewing_workers(home, told):
        with changing_config(home) as document:
            document.get(place.section, {}).pop(place.role, None)
    return told


async def disconnect(home: Home, book: Book | None, name: str) -> list[Words]:
    """Forget a provider, its key, and the roles that it was given."""
    told: list[Words] = []
    async with _renewing_workers(home, told):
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
async def _renewing_workers(home: Home, told: list[Words]) -> AsyncIterator[None]:
    """A worker keeps the settings that it began with. Those that had the old ones are replaced, and go on."""
    before = models_fingerprint(load_config(home))
    yield
    if not before or before == models_fingerprint(load_config(home)):
        return
    for worker in (worker for worker in live_workers(home) if worker.models == before):
        if not worker.managed:
            told.append(_("A worker that you started yourself keeps the old settings until you start it again."))
            continue
        worker.stop(grace_seconds=5)
        if is_book(root := Path(worker.book)):
            try:
                await start_engine(home, Book(root), told.append)
            except InkgateError as error:
                told.append(error.words)
