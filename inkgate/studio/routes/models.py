"""The models page, in a book or on the shelf. A key comes in here, and never goes out."""

import asyncio
from typing import Annotated, Literal

from pydantic import Field

from activities.llm.providers import PROVIDERS
from activities.llm.routing import callable_routes
from inkgate.operations import connecting, limits
from inkgate.operations.driver import Driver
from inkgate.operations.model_check import try_model
from inkgate.operations.model_choice import Choice, Place, Provider, models_of, route_of
from inkgate.operations.model_prices import chapter_price, size_of_test
from inkgate.operations.model_settings import assigned, connected, override, routes_now, routes_with
from inkgate.studio.routing import Routes, Subject
from novel_store.book.folder import Book, is_book
from schemas.base import Closed, Json
from schemas.settings import Spending
from schemas.stages import ROLES
from schemas.words import Language, Words, _
from workers.config import load_config
from workers.home import Home

routes = Routes()

Amount = Annotated[float, Field(gt=0, le=1e15)]


def _if_made(book: Book | None) -> Book | None:
    return book if book and is_book(book.root) else None


class InLanguage(Closed):
    language: Language = "en"


@routes.anywhere("GET", "/models")
def models(book: Book | None, asked: InLanguage) -> Json:
    book, config = _if_made(book), load_config(home := Home.current())
    now, stopped = routes_now(book, config), limits.stopped_work(book) if book else {}
    return {
        "known": PROVIDERS,
        "connected": connected(home, config),
        "roles": ROLES,
        "assigned": assigned(book, config),
        "override": override(book),
        "price": chapter_price(book, now, asked.language) if now else None,
        "test": size_of_test(book),
        "limits": book and book.settings().spending,
        "stopped": [{"target": target, "stoppage": stoppage} for target, stoppage in stopped.items()],
    }


@routes.anywhere("POST", "/models/list")
def listed(book: Book | None, asked: Provider) -> object:
    return asyncio.run(models_of(Home.current(), asked))


class Chosen(InLanguage):
    choice: Choice
    place: Place = Field(default_factory=Place)


@routes.anywhere("POST", "/models/price")
def price(book: Book | None, asked: Chosen) -> object:
    book, config = _if_made(book), load_config(Home.current())
    chosen = route_of(config, asked.choice)
    return chapter_price(book, routes_with(book, config, asked.place, chosen), asked.language)


class Connection(Chosen):
    test: bool = True


@routes.anywhere("POST", "/models/connect")
def connect(book: Book | None, asked: Connection) -> Json:
    """Nothing is saved if the test fails."""
    book, home = _if_made(book), Home.current()
    chosen, told = route_of(load_config(home), asked.choice), []
    if asked.test and chosen.service:
        if trouble := asyncio.run(try_model(book, chosen, list(ROLES), asked.language)).trouble:
            return {"trouble": trouble}
        told.append(_("The test passed."))
    return {"told": [*told, *asyncio.run(connecting.connect(home, book, asked.choice, asked.place))]}


@routes.anywhere("POST", "/models/test")
def test(book: Book | None, asked: InLanguage) -> Json:
    book, config = _if_made(book), load_config(Home.current())
    called = [chosen for chosen in callable_routes(book.settings() if book else None, config) if chosen.service]
    tried = [(chosen.model, asyncio.run(try_model(book, chosen, list(ROLES), asked.language))) for chosen in called]
    return {"tried": [{"model": model, "trouble": outcome.trouble} for model, outcome in tried]}


@routes.anywhere("POST", "/models/unassign")
def unassign(book: Book | None, asked: Place) -> Json:
    return {"told": asyncio.run(connecting.unassign(Home.current(), _if_made(book), asked))}


class Removal(Closed):
    endpoint: str


@routes.anywhere("POST", "/models/disconnect")
def disconnect(book: Book | None, asked: Removal) -> Json:
    return {"told": asyncio.run(connecting.disconnect(Home.current(), _if_made(book), asked.endpoint))}


@routes.posts("/models/limits")
def set_limits(book: Book, asked: Spending) -> None:
    """Only those that are sent are changed."""
    limits.set_limits(book, asked.model_dump(exclude_unset=True))


class Raising(Closed):
    target: Subject | Literal["reading"]
    setting: str
    most: Amount


@routes.drives("/models/raise")
async def raise_limit(driver: Driver, book: Book, asked: Raising) -> Words:
    limits.raise_limit(book, asked.target, asked.setting, asked.most)
    for target, stoppage in limits.stopped_work(book).items():
        if stoppage.limit and stoppage.limit.setting == asked.setting:
            await driver.go_on(target)
    return _("The limit is raised.")


class GoingOn(Closed):
    targets: list[Subject | Literal["reading"]]


@routes.drives("/models/go-on")
async def go_on(driver: Driver, book: Book, asked: GoingOn) -> None:
    for target in limits.stopped_work(book):
        if target in asked.targets:
            await driver.go_on(target)
