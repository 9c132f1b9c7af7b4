"""`config.toml`: one user's endpoints, programs, keys and engine settings. Nothing here is ever written to a book."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from schemas.base import Closed
from schemas.settings import ModelNames

Provider = Literal[
    "generic", "openai", "deepseek", "qwen", "kimi", "glm", "openrouter", "ollama", "anthropic", "gemini"
]
JsonMode = Literal["json_schema", "json_object", "none"]
Caching = Literal["automatic", "key", "breakpoints", "cache_control"]


class Prices(Closed):
    """Per million tokens, in US dollars if they are to be added to list prices."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached_input: NonNegativeFloat | None = None

    def of(self, sent: int, received: int, cached: int = 0) -> float:
        cached_price = self.input if self.cached_input is None else self.cached_input
        return ((sent - cached) * self.input + cached * cached_price + received * self.output) / 1e6


class Endpoint(Closed):
    """An OpenAI-compatible server. A field that is left out comes from its provider's profile."""

    base_url: str = Field(pattern=r"^https?://[^\s/@]+(/[^\s?#]*)?$")
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    keyring_entry: str | None = None
    """Where the key that was pasted for this address is. It is never taken from the file."""
    provider: Provider | None = None
    token_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    json_mode: JsonMode = "json_schema"
    caching: Caching = "automatic"
    temperature: NonNegativeFloat | None = None
    extra_body: dict[str, Any] = {}
    context_size: PositiveInt | None = None
    max_output: PositiveInt | None = None
    reasoning_tokens: NonNegativeInt = 4096
    check_prompt_tokens: bool = True
    prices: dict[str, Prices] = {}
    requests_per_minute: PositiveFloat | None = None
    concurrency: PositiveInt | None = None
    silence_seconds: PositiveFloat = 600
    deadline_seconds: PositiveFloat = 1800


class Command(Closed):
    """A program that reads a prompt on standard input and writes the reply. No shell comes between."""

    run: list[str] = Field(min_length=1)
    env: dict[str, SecretStr] = {}
    pass_env: list[str] = []
    """The user's own variables that it is given, beside those that any program needs."""
    context_size: PositiveInt | None = None
    prices: Prices | None = None
    requests_per_minute: PositiveFloat | None = None
    concurrency: PositiveInt | None = None
    deadline_seconds: PositiveFloat = 1800


class Retries(Closed):
    """How passing failures are retried: `attempts` times with a doubling pause, then again after a rest."""

    attempts: PositiveInt = 6
    first_seconds: PositiveFloat = 1
    rest_seconds: PositiveFloat = 300

    def pause(self, attempt: int, retry_after: float | None) -> float:
        """The seconds to wait after this attempt: a minute at most, unless the provider asks for more."""
        return max(retry_after or 0, min(60, self.first_seconds * 2.0 ** min(attempt - 1, 64)))


class EngineSettings(Closed):
    temporal: str | None = None
    channel: str = "conda-forge"
    retention_days: PositiveInt = 30


class Neo4j(Closed):
    uri: str
    username: str = "neo4j"
    password: SecretStr | None = None
    database: str | None = None


class UserConfig(Closed):
    models: ModelNames = {}
    fallbacks: ModelNames = {}
    notify: list[SecretStr] = []
    endpoints: dict[str, Endpoint] = {}
    default_endpoint: str | None = None
    """The one that a bare model name goes to, if none is called `default`."""
    commands: dict[str, Command] = {}
    replay: str | None = None
    neo4j: Neo4j | None = None
    retry: Retries = Field(default_factory=Retries)
    engine: EngineSettings = Field(default_factory=EngineSettings)
