"""Which models a book would use, and whether they answer."""

from contextlib import suppress
from dataclasses import dataclass

from activities.llm.budget import require_prices
from activities.llm.prices import ListPrices, prices_of
from activities.llm.routing import Route, callable_routes, fallback_route, route
from novel_store.book.folder import Book
from novel_store.plans.batch_file import active_batch
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.stages import ROLES, Role
from schemas.user_config import UserConfig
from schemas.words import Language
from workers.config import load_config
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import live_workers


@dataclass
class RoleModel:
    role: Role
    model: str | None = None
    backend: str | None = None
    base_url: str | None = None
    program: str | None = None
    """Without its arguments, which may hold a key."""
    prices: dict[str, float] | None = None
    """Of a million tokens of `input` and of `output`."""
    list_prices: bool = False
    ok: bool | None = None
    """None until it has been tried."""
    cause: str | None = None
    detail: str = ""


def require_models(book: Book, home: Home) -> None:
    """Raise unless every role has a model that may be called, in this environment or in the running worker."""
    config = load_config(home)
    if models_fingerprint(config) or not any(worker.models for worker in live_workers(home, book.root)):
        require_prices(book, callable_routes(book.settings(), config), active_batch(book))


def require_batch_prices(book: Book, batch: Batch) -> None:
    """For a batch that is not yet saved as it stands. With no models here, the worker checks its own."""
    config = load_config(Home.current())
    if models_fingerprint(config):
        require_prices(book, callable_routes(book.settings(), config), batch)


def require_agent(book: Book, config: UserConfig) -> None:
    """Raise if a worker with these settings would give any role to another model than the agent."""
    settings = book.settings()
    if names := ", ".join(sorted({route(role, settings, config).name for role in ROLES} - {"agent"})):
        raise InkgateError(
            f"The book's worker is not running, and one started from here would call {names}. Handing in an answer "
            "never chooses a model: go on from a terminal that has the models you want.",
            f"本书的 worker 没有运行，而从这里启动它会调用 {names}。提交答案从不改换模型："
            "请在设置了所需模型的终端里继续。",
            next_command="inkgate continue",
        )


def calls_a_model(book: Book, home: Home) -> bool:
    config, settings = load_config(home), book.settings()
    with suppress(InkgateError):
        return any(route(role, settings, config).service for role in ROLES)
    return False


async def list_models(
    book: Book | None, home: Home, language: Language, *, check: bool
) -> tuple[list[RoleModel], list[RoleModel]]:
    """The model of each role, and the fallback of each that has one."""
    config, settings = load_config(home), book.settings() if book else None
    firsts, fallbacks, routes = list[RoleModel](), list[RoleModel](), dict[str, Route]()
    for rows, find in ((firsts, route), (fallbacks, fallback_route)):
        for role in ROLES:
            try:
                if chosen := find(role, settings, config):
                    rows.append(_described(role, chosen))
                    routes[chosen.name] = chosen
            except InkgateError as error:
                rows.append(RoleModel(role, ok=False, cause="configuration", detail=error.words.say(language)))
    for chosen in routes.values():
        if check and chosen.service:
            from inkgate.operations.model_check import check_model  # The SDK takes a second to import.

            served = [row for row in (*firsts, *fallbacks) if row.model == chosen.name]
            cause, detail = await check_model(book, chosen, [row.role for row in served], language)
            for row in served:
                row.ok, row.cause, row.detail = cause is None, cause, detail
    return firsts, fallbacks


def _described(role: Role, chosen: Route) -> RoleModel:
    row = RoleModel(role, chosen.name, chosen.backend, chosen.endpoint.base_url if chosen.endpoint else None)
    row.program = chosen.command.run[0] if chosen.command else None
    if prices := prices_of(chosen):
        # From a thousand, since some providers charge more for a very long prompt.
        row.prices = {"input": round(1000 * prices.of(1000, 0), 6), "output": round(1000 * prices.of(0, 1000), 6)}
        row.list_prices = isinstance(prices, ListPrices)
    return row
