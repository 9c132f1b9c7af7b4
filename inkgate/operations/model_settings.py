"""The models as they are set now, for an author to look over. No key is in it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from activities.llm.prices import prices_of
from activities.llm.providers import provider_at
from activities.llm.routing import Route, named_route, route
from inkgate.operations.connecting import overriding_variable
from inkgate.operations.model_choice import Place
from novel_store.book.folder import Book
from schemas.errors import InkgateError
from schemas.stages import ROLES, Role
from schemas.user_config import UserConfig
from schemas.words import Words, _, verbatim
from workers.config import written_config
from workers.home import Home


@dataclass(frozen=True)
class Connected:
    endpoint: str
    name: Words
    address: str
    key: Words
    """Where it is."""
    has_key: bool
    is_saved: bool
    """Or else the environment names it."""


@dataclass(frozen=True)
class Assigned:
    place: Place
    model: str
    endpoint: str | None = None
    unpriced: bool = False
    trouble: Words | None = None


def connected(home: Home, config: UserConfig) -> list[Connected]:
    rows, written = [], written_config(home).get("endpoints", {})
    for name, endpoint in config.endpoints.items():
        table, known = written.get(name, {}), provider_at(endpoint.base_url)
        is_saved, has_key = "base_url" in table, bool(endpoint.api_key or endpoint.keyring_entry)
        variable = endpoint.api_key_env or (not is_saved and os.environ.get("OPENAI_API_KEY") and "OPENAI_API_KEY")
        if endpoint.keyring_entry:
            key = _("Its key is in your system's keyring.")
        elif "api_key" in table:
            key = _("Its key is in your configuration file.")
        elif variable:
            key = _("Its key comes from the variable {variable}.", variable=variable)
        else:
            key = _("Its key is in a file that only you can read.") if has_key else _("It has no key.")
        shown = known.name if known else verbatim(urlsplit(endpoint.base_url).netloc)
        rows.append(Connected(name, shown, endpoint.base_url, key, has_key, is_saved))
    return rows


def assigned(book: Book | None, config: UserConfig) -> list[Assigned]:
    """Each choice that has any effect here. A role that is not among them has the default."""
    rows = []
    for section in ("models", "fallbacks"):
        own = getattr(book.settings(), section) if book else {}
        for role, name in (own if "default" in own else getattr(config, section) | own).items():
            place = Place(role=role, section=section, only_this_book=role in own)
            try:
                chosen = named_route(name, "writer" if role == "default" else role, config)
            except InkgateError as error:
                rows.append(Assigned(place, name, trouble=error.words))
            else:
                endpoint = chosen.table.removeprefix("endpoints.") if chosen.endpoint else None
                rows.append(Assigned(place, chosen.model, endpoint, bool(endpoint and not prices_of(chosen))))
    return rows


def routes_now(book: Book | None, config: UserConfig) -> dict[Role, Route]:
    """Empty unless every role has a model."""
    with suppress(InkgateError):
        return {role: route(role, book.settings() if book else None, config) for role in ROLES}
    return {}


def routes_with(book: Book | None, config: UserConfig, place: Place, chosen: Route) -> dict[Role, Route]:
    """Who would write a chapter if this model were chosen. For a fallback, what it would be if it did all the work."""
    others = routes_now(book, config) if place.role != "default" and place.section == "models" else {}
    return {role: chosen if role == place.role else others.get(role, chosen) for role in ROLES}


def override(book: Book | None) -> Words | None:
    is_set = bool(os.environ.get("INKGATE_MODEL", "").strip())
    return overriding_variable() if is_set and not (book and "default" in book.settings().models) else None
