"""The `openai` backend: any server that speaks Chat Completions."""

import asyncio
import json
import os
import ssl
import time
from contextlib import aclosing, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from activities.llm.failures import CallFailed, cause_of_error, finish_of
from activities.llm.profiles import Dialect, strict_schema, with_profile
from activities.llm.stream import Gathered, lines_of
from novel_store.prose import estimate_tokens
from schemas.base import storable
from schemas.calls import Reply, Request
from schemas.user_config import Endpoint

_MOST_STEPS_DOWN = 5


class OpenAIBackend:
    kind = "openai"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.model = model
        self._endpoint = endpoint = with_profile(endpoint)
        self._key = endpoint.api_key.get_secret_value() if endpoint.api_key else ""
        self._dialect = Dialect(endpoint.token_field, endpoint.json_mode, endpoint.temperature)
        self._scale = 1.0
        self._client = _client(endpoint, self._key)

    def expected_tokens(self, request: Request) -> int:
        return round(self._scale * estimate_tokens(request.prompt.text))

    def worst_case(self, request: Request) -> tuple[int, float]:
        sent, received = self.expected_tokens(request), max(0, self._most_output(request))
        prices = self._endpoint.prices.get(self.model)
        return sent + received, prices.of(sent, received) if prices else 0

    def _most_output(self, request: Request) -> int:
        endpoint = self._endpoint
        caps = [round(request.max_tokens * max(1, self._scale)) + endpoint.reasoning_tokens, endpoint.max_output]
        caps.append(endpoint.context_size and endpoint.context_size - self.expected_tokens(request))
        return min(cap for cap in caps if cap)

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: Request, run: str) -> Reply:
        size = self._endpoint.context_size
        if size and (expected := self.expected_tokens(request)) > size - 256:
            raise CallFailed("overflow", f"the prompt is about {expected} tokens, and context_size is {size}")
        for _ in range(_MOST_STEPS_DOWN):
            dialect = self._dialect
            try:
                return await self._attempt(request, dialect)
            except CallFailed as failure:
                refusable = failure.status in (400, 404, 422, 500) and failure.cause in ("configuration", "transient")
                change = dialect.refused(failure.detail, wanted_json=bool(request.schema)) if refusable else {}
                if not change:
                    raise
                self._dialect = replace(self._dialect, **change)
        return await self._attempt(request, self._dialect)

    async def _attempt(self, request: Request, dialect: Dialect) -> Reply:
        got = Gathered()
        try:
            async with asyncio.timeout(self._endpoint.deadline_seconds):
                await self._receive(self._body(request, dialect), got)
        except openai.APIStatusError as error:
            response = error.response
            raise self._failure(response.status_code, response.text, _retry_after(response.headers)) from None
        except (TimeoutError, openai.APIError, httpx2.HTTPError, ValueError, OSError) as error:
            if not got.finish:
                got.error = got.error or {"message": _describe(error)}
        return self._reply(request, got)

    async def _receive(self, body: dict[str, Any], got: Gathered) -> None:
        silence, loop = self._endpoint.silence_seconds, asyncio.get_running_loop()
        async with asyncio.timeout(silence) as quiet, aclosing(await self._post(body)) as response:
            other = []
            async for line in lines_of(response.aiter_bytes()):
                if got.add_line(line):
                    quiet.reschedule(loop.time() + silence)
                    if got.looping and not got.finish:
                        got.finish = "looping"
                        return
                elif line and not line.startswith((":", "data:", "event:", "id:", "retry:")):
                    other.append(line)
        if other and not (got.text or got.finish or got.error):
            try:
                got.add(json.loads("\n".join(other)))
            except ValueError:
                detail = "the server answered with a web page, not a completion; base_url usually ends in /v1"
                raise CallFailed("configuration", detail) from None
            got.error = got.error or (None if got.pieces and (got.text or got.finish) else "\n".join(other))

    async def _post(self, body: dict[str, Any]) -> httpx2.Response:
        """The SDK's own `create` walks the whole request first, and reads a 200 that is no stream as an empty one."""
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        response: Any = await self._client.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, options=options, stream=True
        )
        assert isinstance(response, httpx2.Response), "it was asked for unparsed"
        return response

    def _body(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        endpoint, prompt = self._endpoint, request.prompt
        extra = dict(endpoint.extra_body)
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            "stream": True,
        }
        if dialect.token_field:
            body[dialect.token_field] = self._most_output(request)
        if dialect.temperature is not None:
            body["temperature"] = dialect.temperature
        if dialect.usage:
            body["stream_options"] = {"include_usage": True}
        if request.schema and dialect.json_mode == "json_schema":
            schema = {"name": "answer", "strict": True, "schema": strict_schema(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
            if endpoint.provider == "openrouter":
                extra["provider"] = {"require_parameters": True, **extra.get("provider", {})}
        elif request.schema and dialect.json_mode == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body | extra

    def _reply(self, request: Request, got: Gathered) -> Reply:
        finish, text = finish_of(got.finish), storable(self._without_key(got.text))
        if finish == "blocked" or got.refusal:
            raise CallFailed("content_block", self._without_key(got.refusal or f"finish reason {got.finish}")[:300])
        if got.error:
            code = got.error.get("code") if isinstance(got.error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else None
            failure = self._failure(status, json.dumps(got.error, ensure_ascii=False), None)
            if failure.cause != "transient" or not text:
                raise failure
            finish = "broken"
        if finish == "broken" and not text:
            raise CallFailed("transient", f"the reply ended before it began (finish reason {got.finish})")
        estimate, counted = estimate_tokens(request.prompt.text), got.tokens("prompt_tokens")
        self._check_prompt_was_read(estimate, counted)
        if counted >= 256:
            self._scale = min(4.0, max(0.5, counted / estimate))
        reply = Reply(
            text=text,
            finish=finish,
            input_tokens=counted or self.expected_tokens(request),
            output_tokens=got.tokens("completion_tokens") or estimate_tokens(text + "".join(got.reasoning)),
            cached_tokens=got.tokens("prompt_tokens_details", "cached_tokens") or got.tokens("prompt_cache_hit_tokens"),
            estimated=not counted,
        )
        if prices := self._endpoint.prices.get(self.model):
            reply.cost = prices.of(reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        return reply

    def _check_prompt_was_read(self, estimate: int, counted: int) -> None:
        """Ollama drops the front of a prompt that is too long, and says nothing. Only the count gives it away."""
        filled_window = self._endpoint.provider == "ollama" and counted + counted % 2 in (2048, 4096, 8192)
        if self._endpoint.check_prompt_tokens and (256 <= counted < 0.55 * estimate or filled_window):
            detail = f"the server read {counted} tokens of a prompt of about {estimate}, and must have dropped the rest"
            raise CallFailed("overflow", detail)

    def _failure(self, status: int | None, body: str, retry_after: float | None) -> CallFailed:
        cause = cause_of_error(status, body, self._endpoint.provider or "")
        said = " ".join(self._without_key(body).split())[:400]
        detail = storable(f"HTTP {status}: {said}" if status else said)
        return CallFailed(cause, detail, retry_after=retry_after, status=status)

    def _without_key(self, text: str) -> str:
        # Local servers are given words such as "none" for a key, and those are no secret.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _client(endpoint: Endpoint, key: str) -> openai.AsyncOpenAI:
    # The SDK would send these to any address at all.
    headers: dict[str, Any] = {}
    if endpoint.provider != "openai":
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers = dict.fromkeys(filter(None, ["OpenAI-Organization", "OpenAI-Project", *custom]), openai.omit)
    headers["Authorization"] = f"Bearer {key or 'none'}"
    address = urlsplit(endpoint.base_url)
    local = address.hostname in ("localhost", "127.0.0.1", "::1")
    # Loading the certificates is slow. Plain HTTP to this machine needs none, and gets a context that trusts nobody.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if local and address.scheme == "http" else True
    return openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key=key or "none",
        default_headers=headers,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=20),
        http_client=httpx2.AsyncClient(trust_env=not local, verify=verify),
    )


def _describe(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "the model did not answer in time"
    return f"{type(error).__name__}: {error.__cause__ or error}"


def _retry_after(headers: httpx2.Headers) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
