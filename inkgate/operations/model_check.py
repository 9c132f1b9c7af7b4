"""Trying a model as a chapter would use it, so that what would stop `work` shows before any is begun."""

import time

import json_repair

from activities.archiving import MAX_TOKENS
from activities.llm.backend import Backend
from activities.llm.budget import Outlay, check_budget, require_prices
from activities.llm.caller import PAID_TRIES
from activities.llm.command import CommandBackend
from activities.llm.failures import CallFailed, OverBudget
from activities.llm.openai_backend import OpenAIBackend
from activities.llm.parsing import without_reasoning
from activities.llm.routing import Route
from activities.prompts.library import render
from inkgate.operations.cost import largest_call
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.plans.batch_file import active_batch
from novel_store.story.ahead import frontier
from schemas.calls import Prompt, Request
from schemas.stages import Role
from schemas.user_config import Command
from schemas.words import Language, Words

_SILENCE_SECONDS = 300
_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}}
_FILLER = Words(
    "This line stands in for the story, so that the message is as long as one about a real chapter would be.",
    "这一行只是代替正文占个位置，好让这条消息和真正写一章时一样长，不必理会它的内容。",
)


async def check_model(
    book: Book | None, chosen: Route, roles: list[Role], language: Language
) -> tuple[str | None, str]:
    """Return the cause of the failure, if any, and what happened."""
    line = _FILLER.say(language)
    lines = largest_call(book, roles) // estimate_tokens(f"[100] {line}\n")
    prompt = Prompt(render(language, "system"), render(language, "check", line=line, lines=lines))
    request = Request(0, "options", 1, roles[0], "check", 1, prompt, MAX_TOKENS, _SCHEMA)
    backend, started = _backend(chosen), time.monotonic()
    try:
        if book:
            require_prices(book, [chosen], active_batch(book))
            check_budget(book, Outlay(frontier(book), *backend.worst_case(request)), [])
        tokens = await _ask(backend, request)
    except OverBudget as error:
        return "budget", error.words.say(language)
    except CallFailed as failure:
        return failure.cause, f"{failure.detail}. {failure.advice.say(language)}" if failure.advice else failure.detail
    finally:
        await backend.close()
    return None, f"{time.monotonic() - started:.1f} s, {tokens:,} tokens"


def _backend(chosen: Route) -> Backend:
    assert chosen.service, "an agent and a recording are not tried"
    if isinstance(chosen.service, Command):
        return CommandBackend(chosen.service, chosen.model)
    silence = min(_SILENCE_SECONDS, chosen.service.silence_seconds)
    return OpenAIBackend(chosen.service.model_copy(update={"silence_seconds": silence}), chosen.model)


async def _ask(backend: Backend, request: Request) -> int:
    """Return the tokens that it took to get a whole JSON object."""
    tokens = 0
    for _ in range(PAID_TRIES):
        reply = await backend.complete(request, "")
        tokens += reply.input_tokens + reply.output_tokens
        if reply.finish == "stop" and isinstance(json_repair.loads(without_reasoning(reply.text)), dict):
            return tokens
    raise CallFailed("unusable", f"no JSON in {PAID_TRIES} tries; finish: {reply.finish}, {reply.text[:80]!r}")
