"""Gathering a Chat Completions stream, or a whole completion, into one reply. The SDK parses the events."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2
import openai

from manuscripts.prose import estimate_tokens
from schemas.calls import Usage

_MOST_UNPARSED_BYTES = 4_000_000
"""Of one event, or of a body that is no stream. The longest real reply is a tenth of this."""
_DRAIN_SECONDS = 0.05


@dataclass
class Gathered:
    most_tokens: float
    """By estimate. A server that sends more has ignored the request's limit, and is hung up on."""
    pieces: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    refusal: str = ""
    finish: str | None = None
    stopped: bool = False
    """Whether it was Inkgate that ended the reply."""
    reported: dict[str, Any] = field(default_factory=dict)
    error: Any = None
    page: str = ""
    """A body that was neither a stream nor JSON."""
    tokens: float = 0
    """Of all that has come, by estimate."""
    _tokens_reported: float = 0

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    async def read(self, stream: openai.AsyncStream[object], on_output: Callable[[], None]) -> None:
        """The SDK reads a body that is no stream as an empty one, so the bytes are watched on their way to it."""
        response, unparsed, streamed = stream.response, bytearray(), False
        body = response.aiter_bytes()

        async def watched() -> AsyncIterator[bytes]:
            async for data in body:
                unparsed.extend(data)
                if len(unparsed) > _MOST_UNPARSED_BYTES:
                    self._stop("length")
                    self.tokens = self.most_tokens
                    return
                yield data
            yield b"\n\n"  # Some servers do not end their last event.

        stream.response = httpx2.Response(200, content=watched(), request=response.request)
        async with aclosing(response), stream:
            async for chunk in stream:
                unparsed.clear()
                streamed = True
                if self.add(chunk):
                    on_output()
                if self.tokens > self.most_tokens:
                    self._stop("length")
                elif self._looping() and not self.finish:
                    self._stop("looping")
                if self.stopped:
                    return
            if not self.stopped:
                await _drain(body)
        if not (streamed or self.stopped):
            self.add_body(unparsed.decode("utf-8-sig", "replace"))

    def add(self, chunk: Any) -> bool:
        """Take in one chunk. Return whether the model produced anything, as a keep-alive does not."""
        chunk = _mapping(chunk)
        choice = _mapping(next(iter(chunk.get("choices") or []), None))
        said = _mapping(choice.get("delta") or choice.get("message"))
        self.error = chunk.get("error") or choice.get("error") or self.error
        self.finish = str(choice["finish_reason"]) if choice.get("finish_reason") else self.finish
        content, thought = _string(said.get("content")), _string(said.get("reasoning_content") or said.get("reasoning"))
        self.pieces.append(content)
        self.reasoning.append(thought)
        self.refusal += (refusal := _string(said.get("refusal")))
        # Ten times over, or a piece of one letter would be rounded to nothing.
        self.tokens += estimate_tokens(10 * (content + thought + refusal)) / 10
        if usage := _mapping(chunk.get("usage") or choice.get("usage") or _mapping(self.error).get("usage")):
            self.reported |= {name: count for name, count in usage.items() if count}
            self._tokens_reported = self.tokens
        return bool(content or thought)

    def add_body(self, body: str) -> None:
        """Take in a response that is no stream: a whole completion, an error, or somebody's web page."""
        body = "\n".join(line for line in body.split("\n") if not line.startswith((":", "data:"))).strip()
        try:
            self.add(json.loads(body))
        except (ValueError, RecursionError):
            self.page = body
        else:
            self.error = self.error or (None if self.text or self.finish else body)

    def usage(self, expected: int, scale: float) -> Usage:
        """What the server reports, or an estimate: the `expected` prompt, and `scale` times what has come."""
        sent, received = self.count("prompt_tokens"), self.count("completion_tokens")
        thinking = self.count("completion_tokens_details", "reasoning_tokens")
        # Gemini and some others leave the thinking out of `completion_tokens`.
        received += thinking if thinking > received else 0
        received = max(received, self.count("total_tokens") - (sent or expected))
        # Some servers keep a running count, which is out of date if more has come since.
        guessed = round(scale * self.tokens) if not received or self.tokens > self._tokens_reported else 0
        cached = (
            self.count("prompt_tokens_details", "cached_tokens")
            or self.count("prompt_cache_hit_tokens")
            or self.count("cached_tokens")
        )
        return Usage(
            input_tokens=sent or expected,
            output_tokens=max(received, guessed),
            cached_tokens=min(cached, sent),
            estimated=not sent or guessed > received,
        )

    def count(self, *path: str) -> int:
        value: Any = self.reported
        for key in path:
            value = _mapping(value).get(key)
        return value if isinstance(value, int) and value > 0 else 0

    def _stop(self, finish: str) -> None:
        self.finish, self.stopped = finish, True

    def _looping(self) -> bool:
        """A model that is stuck repeats itself up to its token limit, and every token is paid for."""
        if len(self.pieces) % 50:
            return False
        text = self.text
        return len(text) > 1500 and text.count(text[-300:]) >= 4


async def _drain(body: AsyncIterator[bytes]) -> None:
    """Only a body that has been read to its end leaves its connection to the next call."""
    with suppress(httpx2.HTTPError, OSError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in body:
                await asyncio.sleep(0)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _string(value: Any) -> str:
    if isinstance(value, list):
        return "".join(_string(_mapping(part).get("text")) for part in value)
    return value if isinstance(value, str) else ""
