"""Gathering a Chat Completions stream, or a whole completion, into one reply."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Gathered:
    pieces: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    refusal: str = ""
    finish: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)
    error: Any = None

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, chunk: Any) -> bool:
        """Take in one chunk. Return whether the model produced anything, as a keep-alive does not."""
        if not isinstance(chunk, dict):
            return False
        choice = _mapping(next(iter(chunk.get("choices") or []), None))
        said = _mapping(choice.get("delta") or choice.get("message"))
        self.error = chunk.get("error") or choice.get("error") or self.error
        self.usage = _mapping(chunk.get("usage") or choice.get("usage")) or self.usage
        self.finish = str(choice["finish_reason"]) if choice.get("finish_reason") else self.finish
        self.refusal += _string(said.get("refusal"))
        content, thought = _string(said.get("content")), _string(said.get("reasoning_content") or said.get("reasoning"))
        self.pieces.append(content)
        self.reasoning.append(thought)
        return bool(content or thought)

    @property
    def looping(self) -> bool:
        """A model that is stuck repeats itself up to its token limit, and every token is paid for."""
        if len(self.pieces) % 50:
            return False
        text = self.text
        return len(text) > 1500 and text.count(text[-300:]) >= 4

    def add_line(self, line: str) -> bool:
        """Take in one line of server-sent events. Raise ValueError if it is garbled."""
        name, _, data = line.partition(":")
        return name == "data" and data.strip() not in ("", "[DONE]") and self.add(json.loads(data))

    def tokens(self, *path: str) -> int:
        value: Any = self.usage
        for key in path:
            value = _mapping(value).get(key)
        return value if isinstance(value, int) and value > 0 else 0


async def lines_of(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Split as bytes: as text, a Unicode line separator inside the prose would end an event."""
    pending = b""
    async for chunk in chunks:
        *lines, pending = (pending + chunk).replace(b"\r", b"\n").split(b"\n")
        for line in lines:
            yield line.decode("utf-8", "replace")
    yield pending.decode("utf-8", "replace")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _string(value: Any) -> str:
    if isinstance(value, list):
        return "".join(_string(_mapping(part).get("text")) for part in value)
    return value if isinstance(value, str) else ""
