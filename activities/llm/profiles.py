"""What each provider and model needs, as data."""

import re
from typing import Any
from urllib.parse import urlsplit

from schemas.user_config import Endpoint, Provider

_THINKING = 16_000

_PROFILES: dict[Provider, tuple[str, dict[str, Any]]] = {
    "openai": ("api.openai.com", {"token_field": "max_completion_tokens", "reasoning_tokens": _THINKING}),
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


def with_profile(endpoint: Endpoint, model: str = "") -> Endpoint:
    """Fill in what the user left out, from the model and the provider that they named or that the address suggests."""
    host = urlsplit(endpoint.base_url).netloc
    provider = endpoint.provider or next(
        name for name, (marks, _) in _PROFILES.items() if any(mark in host for mark in marks.split("|"))
    )
    own = next((facts for start, facts in _MODELS.items() if re.match(f"(?:.*/)?{start}", model.lower())), {})
    usual = {k: value for k, value in (_PROFILES[provider][1] | own).items() if k not in endpoint.model_fields_set}
    return endpoint.model_copy(update=usual | {"provider": provider})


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
