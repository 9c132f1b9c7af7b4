"""The `openai` backend: any server that speaks Chat Completions."""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import httpx2
import openai
from socksio import SOCKSError

from activities.llm.caching import messages
from activities.llm.connection import connection_failure, open_client, retry_after
from activities.llm.dialect import LEAST_OUTPUT, Dialect, room_left, schema_spoils_cache, strict_schema, with_profile
from activities.llm.failures import (
    CallCancelled,
    CallFailed,
    cause_of_error,
    finish_of,
    is_blocked,
    sentence_in,
    trouble_of_error,
)
from activities.llm.keys import key_in_keyring
from activities.llm.prices import prices_at
from activities.llm.stream import Gathered
from manuscripts.prose import estimate_tokens
from novel_store.disk.leases import Fenced
from schemas.base import storable
from schemas.calls import Reply, Request, Usage
from schemas.user_config import Endpoint
from schemas.words import _, joined, pgettext, verbatim

_MOST_REFUSALS = 20
_MOST_THINKING = 64_000
_MODELS_NAMED = 20
_LIST_SECONDS = 10
_OVERRUN = 1.25
"""A reply is stopped once it seems this much longer than its allowance, since its tokens are only estimated."""

_CONNECTION_ERRORS = (openai.APIError, httpx2.HTTPError, SOCKSError, ValueError, OSError)
_PROMPT_DROPPED = _("Enlarge the server's context: for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768 or more.")


class OpenAIBackend:
    kind = "openai"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.model = model
        self._prices = prices_at(endpoint, model)
        self._learns_thinking = "reasoning_tokens" not in endpoint.model_fields_set
        self._schema_spoils_cache = schema_spoils_cache(endpoint, model)
        self._endpoint = endpoint = with_profile(endpoint, model)
        self._key = endpoint.api_key.get_secret_value() if endpoint.api_key else ""
        self._dialect = Dialect(
            endpoint.token_field,
            endpoint.json_mode,
            endpoint.temperature,
            endpoint.reasoning_tokens,
            endpoint.max_output,
            endpoint.context_size,
            caching=endpoint.caching,
        )
        self._scale = 1.0
        """The server's tokens for each of our estimate."""
        self._client: openai.AsyncOpenAI | None = None

    def expected_tokens(self, request: Request) -> int:
        return round(self._scale * estimate_tokens(request.prompt.text))

    def worst_case(self, request: Request) -> tuple[int, float]:
        sent, received = self.expected_tokens(request), round(_OVERRUN * self._allowance(request))
        return sent + received, self._prices.of(sent, received) if self._prices else 0

    def _allowance(self, request: Request) -> int:
        return self._dialect.allowance(round(request.max_tokens * max(1, self._scale)), self.expected_tokens(request))

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _opened(self) -> openai.AsyncOpenAI:
        if not self._key and self._endpoint.keyring_entry:
            self._key = await asyncio.to_thread(key_in_keyring, self._endpoint.keyring_entry)
        self._client = self._client or open_client(self._endpoint, self._key)
        return self._client

    async def listed_models(self) -> list[str]:
        """Empty if what answers is no list. Raises `CallFailed` if nothing answers, or the server refuses."""
        client, headers = await self._opened(), {}
        if self._endpoint.provider == "anthropic":  # Its list is part of its own API, not of the compatible one.
            headers = {"x-api-key": self._key, "anthropic-version": "2023-06-01"}
        try:
            async with asyncio.timeout(_LIST_SECONDS):
                listed: Any = await client.get("/models", cast_to=object, options={"headers": headers})
            rows = listed if isinstance(listed, list) else listed["data"]
            return [self._said(str(model["id"])).removeprefix("models/") for model in rows]
        except (LookupError, TypeError, json.JSONDecodeError):
            return []
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response.text, None) from None
        except _CONNECTION_ERRORS as error:
            raise connection_failure(error, self._endpoint.base_url) from None

    async def complete(self, request: Request, run: str) -> Reply:
        size, expected = self._endpoint.context_size, self.expected_tokens(request)
        if size and expected > size - LEAST_OUTPUT:
            raise CallFailed(
                "overflow",
                _("the prompt is about {tokens} tokens, and context_size is {size}", tokens=expected, size=size),
            )
        client = await self._opened()
        allowance = self._allowance(request)
        for __ in range(_MOST_REFUSALS):
            dialect = self._dialect
            try:
                return await self._attempt(client, request, dialect, allowance)
            except CallFailed as failure:
                if failure.usage or not (smaller := self._learn(failure, request, dialect, allowance)):
                    await self._name_other_models(failure)
                    raise
                allowance = smaller
        return await self._attempt(client, request, self._dialect, allowance)

    def _learn(self, refusal: CallFailed, request: Request, dialect: Dialect, allowance: int) -> int | None:
        """Return the allowance with which to ask again, if the refusal says what the server would accept."""
        if refusal.cause == "overflow":
            room = room_left(refusal.body, prompt=self.expected_tokens(request), allowance=allowance)
            # What was learnt is forgotten at a real overflow, which the user may mend by enlarging the context.
            self._dialect = replace(self._dialect, context_size=room[0] if room else self._endpoint.context_size)
            return room[1] if room else None
        refusable = refusal.status in (400, 404, 422, 500) and refusal.cause in ("configuration", "transient")
        change = dialect.refused(refusal.body, allowance=allowance, wanted_json=bool(request.schema))
        if not (refusable and change):
            return None
        self._dialect = replace(self._dialect, **change)
        return min(allowance, self._allowance(request))

    async def _attempt(self, client: openai.AsyncOpenAI, request: Request, dialect: Dialect, allowance: int) -> Reply:
        got, failure = Gathered(_OVERRUN * allowance / self._scale), None
        try:
            async with asyncio.timeout(self._endpoint.deadline_seconds):
                await self._receive(client, self._body(request, dialect, allowance), got, request)
        except asyncio.CancelledError:
            if got.tokens or got.reported:
                raise CallCancelled(self._usage(request, got)) from None
            raise
        except Fenced:
            raise
        except openai.APIStatusError as error:
            response = error.response
            got.add_body(response.text)
            failure = self._failure(response.status_code, response.text, retry_after(response.headers))
        except _CONNECTION_ERRORS as error:
            failure = None if got.finish or got.error else connection_failure(error, self._endpoint.base_url)
        failure = failure or self._failure_in(got)
        # What was written before a passing fault is kept, as a reply that is broken off.
        if failure and failure.cause == "transient" and got.text:
            failure, got.finish = None, None
        failure = failure or self._dropped_prompt(request, got.count("prompt_tokens"))
        if failure:
            failure.usage = self._usage(request, got) if got.tokens or got.reported else None
            raise failure
        self._learn_sizes(request, got)
        return Reply(text=self._text_of(got), finish=finish_of(got.finish), **self._usage(request, got).data())

    async def _receive(self, client: openai.AsyncOpenAI, body: dict[str, Any], got: Gathered, request: Request) -> None:
        """Not by `create`, which is slow to walk the request and loses the usage that comes with an error."""
        silence, loop = self._endpoint.silence_seconds, asyncio.get_running_loop()

        def on_output() -> None:
            quiet.reschedule(loop.time() + silence)
            if request.on_text:
                request.on_text(lambda: self._text_of(got))

        async with asyncio.timeout(silence) as quiet:
            stream = await client.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                options={"security": {"bearer_auth": True}, "stream_mode": "events"},
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            await got.read(stream, on_output)

    def _text_of(self, got: Gathered) -> str:
        text: str = storable(self._without_key(got.text))
        return text

    def _body(self, request: Request, dialect: Dialect, allowance: int) -> dict[str, Any]:
        endpoint, prompt = self._endpoint, request.prompt
        extra = dict(endpoint.extra_body)
        body: dict[str, Any] = {"model": self.model, **messages(prompt, dialect.caching), "stream": True}
        json_mode = (
            dialect.json_mode
            if request.schema and not (len(prompt.shared) > 1 and self._schema_spoils_cache)
            else "none"
        )
        if dialect.token_field:
            body[dialect.token_field] = allowance
        if dialect.temperature is not None:
            body["temperature"] = dialect.temperature
        if dialect.usage:
            body["stream_options"] = {"include_usage": True}
        if request.schema and json_mode == "json_schema":
            schema = {"name": "answer", "strict": True, "schema": strict_schema(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
            if endpoint.provider == "openrouter":
                extra["provider"] = {"require_parameters": True, **extra.get("provider", {})}
        elif json_mode == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body | extra

    def _usage(self, request: Request, got: Gathered) -> Usage:
        usage = got.usage(self.expected_tokens(request), self._scale)
        if self._prices:
            usage.cost = self._prices.of(usage.input_tokens, usage.output_tokens, usage.cached_tokens)
        return usage

    def _learn_sizes(self, request: Request, got: Gathered) -> None:
        if (counted := got.count("prompt_tokens")) >= 256 and not got.stopped:
            self._scale = min(4.0, max(0.5, counted / estimate_tokens(request.prompt.text)))
        # A reply that was cut off because the model thought for so long gets more room to think next time.
        thought = self._usage(request, got).output_tokens - round(self._scale * estimate_tokens(got.text))
        if self._learns_thinking and finish_of(got.finish) == "length" and thought > self._dialect.reasoning_tokens:
            self._dialect = replace(self._dialect, reasoning_tokens=min(2 * thought, _MOST_THINKING))

    def _failure_in(self, got: Gathered) -> CallFailed | None:
        """Of a response with status 200."""
        if is_blocked(got.finish) or got.refusal:
            return CallFailed(
                "content_block",
                self._said(got.refusal)
                if got.refusal
                else _("finish reason {reason}", reason=self._said(str(got.finish))),
            )
        if got.error:
            code = got.error.get("code") if isinstance(got.error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else None
            return self._failure(status, json.dumps(got.error, ensure_ascii=False), None)
        if got.page:
            page = self._said(_words_of(got.page))[:100]
            detail = _("the server answered with a web page, not a completion: {page}", page=page)
            return CallFailed("transient", detail, trouble="address")
        if finish_of(got.finish) == "broken" and not got.text:
            return CallFailed(
                "transient", _("the reply ended before it began (finish reason {reason})", reason=got.finish)
            )
        return None

    def _dropped_prompt(self, request: Request, counted: int) -> CallFailed | None:
        """Ollama drops the front of a prompt that is too long, and says nothing. Only the count gives it away.

        What it keeps is half of its context, or all of it in older versions: a power of two, give or take a few.
        """
        estimate, expected = estimate_tokens(request.prompt.text), self.expected_tokens(request)
        at_a_cut = any(-1 <= counted - 2**power <= 4 for power in range(10, 19))
        if self._endpoint.provider == "ollama":
            # Before any count has been seen, the estimate may be far too low to speak against a cut.
            dropped = counted < 0.55 * expected or (at_a_cut and (self._scale == 1 or counted < 0.9 * expected))
        else:
            dropped = counted < 0.55 * estimate or (at_a_cut and counted < 0.7 * expected)
        if self._endpoint.check_prompt_tokens and counted >= 256 and dropped:
            detail = _(
                "the server read {counted} tokens of a prompt of about {expected}, and must have dropped the rest",
                counted=counted,
                expected=expected,
            )
            return CallFailed("overflow", detail, advice=_PROMPT_DROPPED)
        return None

    def _failure(self, status: int | None, body: str, wait: float | None) -> CallFailed:
        # A gateway's page may hold any words at all, so only its status says what went wrong.
        page = body.lstrip().startswith("<")
        cause = cause_of_error(status, "" if page else body, self._endpoint.provider or "")
        whole = self._without_key(_words_of(body) if page else body)
        said = self._said(sentence_in(whole))
        return CallFailed(
            cause,
            f"HTTP {status}: {said}".removesuffix(": ") if status else said,
            retry_after=wait,
            status=status,
            trouble=trouble_of_error(cause, status, "" if page else body[:4000], has_key=bool(self._key)),
            body=self._said(whole),
        )

    async def _name_other_models(self, failure: CallFailed) -> None:
        """If a refusal may be of the model's name, and the endpoint does not list that name, add those it has."""
        names = []
        if failure.cause == "configuration" and re.search("model|模型", failure.body, re.IGNORECASE):
            with suppress(CallFailed):
                names = await self.listed_models()
        if not names or self.model in names:
            return
        nearest = get_close_matches(self.model, names, _MODELS_NAMED, cutoff=0)
        shown = verbatim(self._said(", ".join(nearest)))
        if more := len(names) - len(nearest):
            shown = _("{names} and {more} more", names=shown, more=more)
        others = _("the endpoint does not list {model}; it has {names}", model=self.model, names=shown)
        failure.words = joined([failure.words, others], pgettext("between clauses", "; "))
        failure.trouble = failure.trouble if failure.trouble in ("key", "no_key") else "model"

    def _said(self, text: str) -> str:
        """A server's words, fit to be shown and stored."""
        said: str = storable(" ".join(self._without_key(text).split())[:600])
        return said

    def _without_key(self, text: str) -> str:
        # Local servers are given words such as "none" for a key, and those are no secret.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _words_of(page: str) -> str:
    return re.sub(r"<[^<>]*>", " ", page[:10_000])
