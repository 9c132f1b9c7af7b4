"""Choosing a model: asking a provider what it has, and what a choice would lead to. Nothing is saved here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from activities.llm.failures import CallFailed
from activities.llm.keys import clean_key, visible
from activities.llm.providers import clean_address, provider_at
from activities.llm.routing import DEFAULT_ENDPOINT, Route
from activities.llm.troubles import Explanation, explain
from schemas.base import Closed
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.stages import Role
from schemas.user_config import Endpoint, Prices, UserConfig
from schemas.words import _
from workers.config import load_config
from workers.home import Home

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

    @property
    def pasted_key(self) -> str:
        return clean_key(self.key.get_secret_value())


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
    if not model or not model.isprintable() or (len(model) >= 8 and model == choice.pasted_key):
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
    if key := provider.pasted_key:
        endpoint = endpoint.model_copy(update={"api_key": SecretStr(key)})
    return name or new_endpoint_name(config, address), endpoint


def new_endpoint_name(config: UserConfig, address: str, in_books: Iterable[str] = ()) -> str:
    """`in_books` are the models that books name."""
    known, host = provider_at(address), urlsplit(address).hostname or ""
    is_here = host in ("localhost", "127.0.0.1", "::1")
    stem = known.id if known else "local" if is_here else re.sub(r"\W+", "-", host.removeprefix("api."))
    # In the bare name `deepseek/deepseek-v4` of a gateway's model, the maker must not come to mean an endpoint.
    in_use = (*config.models.values(), *config.fallbacks.values(), *in_books)
    taken = {*config.endpoints, DEFAULT_ENDPOINT, *(name.partition("/")[0] for name in in_use if "/" in name)}
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in (taken if config.endpoints else [DEFAULT_ENDPOINT]))
