"""What each provider needs, as data, and how a profile steps down when a server refuses part of a request."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from schemas.user_config import Endpoint, JsonMode, Provider

_THINKING = 16_000

_PROFILES: dict[Provider, tuple[str, dict[str, Any]]] = {
    "openai": ("api.openai.com", {"token_field": "max_completion_tokens", "reasoning_tokens": _THINKING}),
    "deepseek": ("api.deepseek.com", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "qwen": ("aliyuncs.com", {"json_mode": "json_object"}),
    "kimi": ("moonshot.", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "glm": ("bigmodel.cn|api.z.ai", {"json_mode": "json_object", "reasoning_tokens": _THINKING}),
    "openrouter": ("openrouter.ai", {"reasoning_tokens": _THINKING}),
    "ollama": (":11434", {}),
    "anthropic": ("api.anthropic.com", {"json_mode": "none"}),
    "gemini": ("googleapis.com", {"reasoning_tokens": _THINKING}),
    "generic": ("", {}),
}
_SIMPLER: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "none"}


def with_profile(endpoint: Endpoint) -> Endpoint:
    """Fill in what the user left out, from the provider that they named or that the address suggests."""
    host = urlsplit(endpoint.base_url).netloc
    provider = endpoint.provider or next(
        name for name, (marks, _) in _PROFILES.items() if any(mark in host for mark in marks.split("|"))
    )
    usual = {name: value for name, value in _PROFILES[provider][1].items() if name not in endpoint.model_fields_set}
    return endpoint.model_copy(update=usual | {"provider": provider})


@dataclass(frozen=True)
class Dialect:
    """The optional parts of a request that one model accepts."""

    token_field: str | None
    json_mode: JsonMode
    temperature: float | None
    usage: bool = True

    def refused(self, error: str, *, wanted_json: bool) -> dict[str, Any]:
        """The change that might satisfy a server which answered with this error; empty if there is none."""
        error = error.lower()
        if self.token_field and self.token_field in error:
            swap = self.token_field == "max_tokens" and "max_completion_tokens" in error
            return {"token_field": "max_completion_tokens" if swap else None}
        if self.temperature is not None and "temperature" in error:
            return {"temperature": None}
        if self.usage and re.search("stream_options|include_usage", error):
            return {"usage": False}
        about_json = re.search("response.format|json.schema|json.object|json mode|grammar|requested parameters", error)
        if wanted_json and about_json and self.json_mode in _SIMPLER:
            return {"json_mode": _SIMPLER[self.json_mode]}
        return {}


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
