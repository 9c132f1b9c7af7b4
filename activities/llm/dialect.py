"""What each model accepts in a request: what is known of its provider, and what its server's free refusals teach."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from schemas.user_config import Caching, Endpoint, JsonMode, Provider

_THINKING = 16_000

_PROFILES: dict[Provider, tuple[str, dict[str, Any]]] = {
    "openai": (
        "api.openai.com",
        {"token_field": "max_completion_tokens", "reasoning_tokens": _THINKING, "caching": "key"},
    ),
    "deepseek": ("api.deepseek.com", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "qwen": ("aliyuncs.com", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "kimi": ("moonshot.", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "glm": ("bigmodel.cn|api.z.ai", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "openrouter": ("openrouter.ai", {"reasoning_tokens": _THINKING}),
    "ollama": (":11434", {}),
    "anthropic": ("api.anthropic.com", {"json_mode": "none"}),
    "gemini": ("googleapis.com", {"reasoning_tokens": _THINKING}),
    "generic": ("", {}),
}
_MODELS: dict[str, dict[str, Any]] = {
    "gpt-4o": {"max_output": 16_384, "reasoning_tokens": 0},
    r"gpt-4\.1": {"max_output": 32_768, "reasoning_tokens": 0},
    "deepseek-(?:flash|v4)": {"reasoning_tokens": _THINKING},
}
"""What holds for a model wherever it is served, by the start of its name. Other limits are learnt from refusals."""

_NEWER_GPT = r"gpt-(?:5\.(?:[6-9]|\d\d)|[6-9])"
_CACHED_AT_MARKS: dict[Provider, tuple[str, Caching]] = {
    "openai": (_NEWER_GPT, "breakpoints"),
    "openrouter": (f"claude|qwen|{_NEWER_GPT}", "cache_control"),
    "generic": ("claude", "cache_control"),
}
"""The models that cache only up to a mark in the prompt. Anthropic's own compatible endpoint caches nothing."""
_SCHEMA_COMES_FIRST = r"gpt-(?!oss)|o\d|claude"

LEAST_OUTPUT = 256
"""In tokens. A prompt that leaves less room than this does not fit."""

_SIMPLER: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "none"}
_TOKEN_FIELD = re.compile("max_?(?:completion|output|new)?_?tokens|(?:completion|output) tokens")
_ABOUT_CACHING = r"prompt.cache|cache.control|content.{0,40}(?:string|array)|(?:string|array).{0,40}content"
_COUNT = re.compile(r"(?<![\w.-])\d{4,6}(?![\w-])", re.ASCII)
_CONTEXT = re.compile(r"(?:context length (?:is(?: only)?|of)|max_model_len=\w*?=?|model token limit:) ?(\d+)")
_PROMPT = re.compile(
    r"(?:(?<=resulted in )|(?=\d+ (?:in the messages|input tokens|of text input|tokens from the)))(\d+)"
)


def with_profile(endpoint: Endpoint, model: str = "") -> Endpoint:
    """Fill in what the user left out, from the model and the provider that they named or that the address suggests."""
    host = urlsplit(endpoint.base_url).netloc
    provider = endpoint.provider or next(
        name for name, (marks, _) in _PROFILES.items() if any(mark in host for mark in marks.split("|"))
    )
    own = next((facts for start, facts in _MODELS.items() if is_named(model, start)), {})
    if (marks := _CACHED_AT_MARKS.get(provider)) and is_named(model, marks[0]):
        own = own | {"caching": marks[1]}
    usual = {k: value for k, value in (_PROFILES[provider][1] | own).items() if k not in endpoint.model_fields_set}
    return endpoint.model_copy(update=usual | {"provider": provider})


def is_named(model: str, start: str) -> bool:
    return bool(re.match(f"(?:.*/)?(?:{start})", model.lower()))


def schema_spoils_cache(endpoint: Endpoint, model: str) -> bool:
    """Some providers put a reply's schema before the messages, so that no two roles would share a prefix.

    Every prompt describes its reply too, so the schema can be left out, unless the user has asked for it.
    """
    return "json_mode" not in endpoint.model_fields_set and is_named(model, _SCHEMA_COMES_FIRST)


def strict_schema(schema: Any) -> Any:
    """A schema that strict modes and llama.cpp both take: closed objects, all fields required, no constraints."""
    if isinstance(schema, list):
        return [strict_schema(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: strict_schema(schema[key]) for key in ("type", "enum", "items", "anyOf", "$ref") if key in schema}
    for group in ("properties", "$defs"):
        if group in schema:
            plain[group] = {name: strict_schema(part) for name, part in schema[group].items()}
    if "properties" in plain:
        plain |= {"required": list(plain["properties"]), "additionalProperties": False}
    return plain


@dataclass(frozen=True)
class Dialect:
    token_field: str | None
    json_mode: JsonMode
    temperature: float | None
    reasoning_tokens: int
    max_output: int | None
    context_size: int | None
    usage: bool = True
    caching: Caching = "automatic"

    def allowance(self, answer: int, prompt: int) -> int:
        """The output tokens to ask for: an answer of this size and the thinking before it, as far as they fit."""
        room = self.context_size and max(LEAST_OUTPUT, self.context_size - prompt)
        return min(cap for cap in (answer + self.reasoning_tokens, self.max_output, room) if cap)

    def refused(self, error: str, *, allowance: int, wanted_json: bool) -> dict[str, Any]:
        """The change that might satisfy a server which answered with this error; empty if there is none."""
        error = _plain(error)
        if self.token_field and _TOKEN_FIELD.search(error):
            if caps := [count for count in map(int, _COUNT.findall(error)) if count < allowance]:
                return {"max_output": max(caps) - ("exclusive" in error)}
            if self.token_field in error:
                swap = self.token_field == "max_tokens" and "max_completion_tokens" in error
                return {"token_field": "max_completion_tokens" if swap else None}
        if self.temperature is not None and "temperature" in error:
            return {"temperature": None}
        if self.usage and re.search("stream_options|include_usage", error):
            return {"usage": False}
        if self.caching != "automatic" and re.search(_ABOUT_CACHING, error):
            return {"caching": "automatic"}
        about_json = re.search("response.format|json.schema|json.object|json mode|grammar|requested parameters", error)
        if wanted_json and about_json and self.json_mode in _SIMPLER:
            return {"json_mode": _SIMPLER[self.json_mode]}
        return {}


def room_left(error: str, *, prompt: int, allowance: int) -> tuple[int, int] | None:
    """The context that an overflow names, and a smaller allowance that may fit it; None if the prompt is too long.

    vLLM refuses a prompt and an allowance that together pass its context. It may say only that the prompt has "at
    least" so many tokens, so the allowance always shrinks by a quarter or more.
    """
    error = _plain(error)
    if not (named := _CONTEXT.search(error)):
        return None
    context, counted = int(named[1]), max(map(int, _PROMPT.findall(error)), default=0)
    room = min(context - max(prompt, counted), allowance * 3 // 4)
    to_blame = _TOKEN_FIELD.search(error) or max(prompt, counted) + allowance > context
    return (context, room) if to_blame and room >= LEAST_OUTPUT else None


def _plain(error: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", error.lower())
