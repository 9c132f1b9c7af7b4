"""Listing a book's models, and trying each as a chapter would use it, to show what would stop `work`."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import json_repair

from activities.archiving import MAX_TOKENS
from activities.llm.backend import Backend
from activities.llm.budget import Outlay, check_budget, require_prices
from activities.llm.caller import PAID_TRIES
from activities.llm.command import CommandBackend
from activities.llm.failures import CallFailed, OverBudget
from activities.llm.parsing import without_reasoning
from activities.llm.prices import ListPrices, prices_of
from activities.llm.routing import Route, fallback_route, route
from activities.llm.troubles import Explanation, explain
from activities.prompts.library import render
from inkgate.operations.cost import largest_call
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.plans.batch_file import active_batch
from novel_store.story.ahead import first_unwritten
from schemas.calls import Prompt, Request
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.stages import ROLES, Role
from schemas.user_config import Command
from schemas.words import Language, Words, _
from workers.config import load_config
from workers.home import Home

if TYPE_CHECKING:
    from activities.llm import openai_backend
else:
    openai_backend = lazy_import("activities.llm.openai_backend")


_SILENCE_SECONDS = 300
_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}}
_FILLER = _("This line stands in for the story, so that the message is as long as one about a real chapter would be.")


@dataclass(frozen=True)
class Tried:
    cause: str | None
    """Of the failure, if any."""
    words: Words
    trouble: Explanation | None = None


async def try_model(
    book: Book | None, chosen: Route, roles: list[Role], language: Language, *, within_limits: bool = False
) -> Tried:
    line = _FILLER.say(language)
    lines = largest_call(book, roles) // estimate_tokens(f"[100] {line}\n")
    prompt = Prompt(render(language, "system"), render(language, "check", line=line, lines=lines))
    request = Request(0, "options", 1, roles[0], "check", 1, prompt, MAX_TOKENS, _SCHEMA)
    backend, started = _backend(chosen), time.monotonic()
    try:
        if book and within_limits:
            require_prices(book, [chosen], active_batch(book))
            check_budget(book, Outlay(first_unwritten(book), *backend.worst_case(request)), [])
        tokens = await _ask(backend, request)
    except OverBudget as error:
        return Tried("budget", error.words)
    except CallFailed as failure:
        failure.model = chosen.model
        return Tried(failure.cause, explain(failure).whole, explain(failure))
    finally:
        await backend.close()
    return Tried(None, _("{seconds:.1f} s, {tokens:,} tokens", seconds=time.monotonic() - started, tokens=tokens))


def _backend(chosen: Route) -> Backend:
    assert chosen.service, "an agent and a recording are not tried"
    if isinstance(chosen.service, Command):
        return CommandBackend(chosen.service, chosen.model)
    silence = min(_SILENCE_SECONDS, chosen.service.silence_seconds)
    return openai_backend.OpenAIBackend(chosen.service.model_copy(update={"silence_seconds": silence}), chosen.model)


async def _ask(backend: Backend, request: Request) -> int:
    """Return the tokens that it took to get a whole JSON object."""
    tokens = 0
    for __ in range(PAID_TRIES):
        reply = await backend.complete(request, "")
        tokens += reply.input_tokens + reply.output_tokens
        if reply.finish == "stop" and isinstance(json_repair.loads(without_reasoning(reply.text)), dict):
            return tokens
    raise CallFailed(
        "unusable",
        _(
            "no JSON in {tries} tries; finish: {finish}, {text}",
            tries=PAID_TRIES,
            finish=reply.finish,
            text=repr(reply.text[:80]),
        ),
    )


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
            served = [row for row in (*firsts, *fallbacks) if row.model == chosen.name]
            tried = await try_model(book, chosen, [row.role for row in served], language, within_limits=True)
            for row in served:
                row.ok, row.cause, row.detail = tried.cause is None, tried.cause, tried.words.say(language)
    return firsts, fallbacks


def _described(role: Role, chosen: Route) -> RoleModel:
    row = RoleModel(role, chosen.name, chosen.backend, chosen.endpoint.base_url if chosen.endpoint else None)
    row.program = chosen.command.run[0] if chosen.command else None
    if prices := prices_of(chosen):
        # From a thousand, since some providers charge more for a very long prompt.
        row.prices = {"input": round(1000 * prices.of(1000, 0), 6), "output": round(1000 * prices.of(0, 1000), 6)}
        row.list_prices = isinstance(prices, ListPrices)
    return row
