"""Which models a book would use, and whether they answer."""

import time
from contextlib import suppress
from dataclasses import dataclass

from activities.llm.backend import Backend
from activities.llm.routing import Route, route
from novel_store.book import Book
from schemas.calls import Prompt, Request
from schemas.errors import InkgateError
from schemas.stages import ROLES, Role
from schemas.user_config import Command, UserConfig
from schemas.words import Language
from workers.config import load_config
from workers.home import Home
from workers.identity import models_fingerprint
from workers.processes import live_workers

_CHECK_SECONDS = 90


@dataclass
class RoleModel:
    role: Role
    model: str | None = None
    backend: str | None = None
    base_url: str | None = None
    program: str | None = None
    """Without its arguments, which may hold a key."""
    ok: bool | None = None
    """None until it has been tried."""
    cause: str | None = None
    detail: str = ""


def require_models(book: Book, home: Home) -> None:
    """Raise unless every role has a model, in this environment or in the worker that is already running."""
    config = load_config(home)
    if models_fingerprint(config) or not any(worker.models for worker in live_workers(home, book.root)):
        settings = book.settings()
        for role in ROLES:
            route(role, settings, config)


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


async def list_models(book: Book | None, home: Home, language: Language, *, check: bool) -> list[RoleModel]:
    config, settings = load_config(home), book.settings() if book else None
    rows, tried = [], dict[str, tuple[str | None, str]]()
    for role in ROLES:
        try:
            chosen = route(role, settings, config)
        except InkgateError as error:
            rows.append(RoleModel(role, ok=False, cause="configuration", detail=error.words.say(language)))
            continue
        row = RoleModel(role, chosen.name, chosen.backend, chosen.endpoint.base_url if chosen.endpoint else None)
        row.program = chosen.command.run[0] if chosen.command else None
        if check and chosen.service:
            if chosen.name not in tried:
                tried[chosen.name] = await _try(_impatient(chosen), role, language)
            row.cause, row.detail = tried[chosen.name]
            row.ok = row.cause is None
        rows.append(row)
    return rows


def _impatient(chosen: Route) -> Backend:
    assert chosen.service, "an agent and a recording are not tried"
    deadline = {"deadline_seconds": min(_CHECK_SECONDS, chosen.service.deadline_seconds)}
    if isinstance(chosen.service, Command):
        from activities.llm.command import CommandBackend

        return CommandBackend(chosen.service.model_copy(update=deadline), chosen.model)
    from activities.llm.openai_backend import OpenAIBackend

    return OpenAIBackend(chosen.service.model_copy(update=deadline), chosen.model)


async def _try(backend: Backend, role: Role, language: Language) -> tuple[str | None, str]:
    """One tiny call, made as a real one would be. Return the cause of its failure, if any, and what happened."""
    from activities.llm.failures import CallFailed
    from activities.prompts.library import render

    prompt = Prompt(render(language, "system"), render(language, "check"))
    schema = {"type": "object", "properties": {"ready": {"type": "boolean"}}}
    started = time.monotonic()
    try:
        reply = await backend.complete(Request(0, "options", 1, role, "check", 1, prompt, 50, schema), "")
    except CallFailed as failure:
        return failure.cause, failure.detail
    finally:
        await backend.close()
    if reply.finish != "stop" or not reply.text.strip():
        return "unusable", f"finish: {reply.finish}, {len(reply.text.strip())} characters"
    return None, f"{time.monotonic() - started:.1f} s"
