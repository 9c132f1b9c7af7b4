"""The user's configuration: `config.toml`, with the keys that were pasted, and the environment laid over it."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from activities.llm.keys import Keys
from activities.llm.routing import DEFAULT_ENDPOINT
from novel_store.disk.validation import parse, read_text, validate
from novel_store.live_graph.database import GraphUnavailable
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.user_config import Endpoint, UserConfig
from schemas.words import _
from workers.graph_settings import graph_settings
from workers.home import Home

_OPENAI = "https://api.openai.com/v1"


def written_config(home: Home) -> Json:
    file = str(home.config)
    written: Json = parse(read_text(home.config, file), file) if home.config.exists() else {}
    return written


def load_config(home: Home) -> UserConfig:
    file, written = str(home.config), written_config(home)
    # A default endpoint with no address holds settings, such as prices, for the one that the environment names.
    settings = {}
    match written:
        case {"endpoints": {"default": dict(table)} as endpoints} if "base_url" not in table:
            settings = endpoints.pop(DEFAULT_ENDPOINT)
    config = validate(UserConfig, written | {"neo4j": None}, file)
    address, key = _variable("OPENAI_BASE_URL"), _variable("OPENAI_API_KEY")
    if DEFAULT_ENDPOINT not in config.endpoints and (address or (key and not config.endpoints)):
        fields = {"base_url": address or _OPENAI, "api_key": None if "api_key_env" in settings else key} | settings
        source = f"OPENAI_BASE_URL, [endpoints.default] in {file}" if settings else "OPENAI_BASE_URL"
        config.endpoints[DEFAULT_ENDPOINT] = validate(Endpoint, fields, source)
    keys = Keys(home.config)
    for name, endpoint in config.endpoints.items():
        secret = endpoint.api_key.get_secret_value().strip() if endpoint.api_key else _variable(endpoint.api_key_env)
        if secret and not (secret.isascii() and secret.isprintable()):
            raise InkgateError(
                _("The key of endpoint {name} has a character that no key has. Copy it again.", name=name)
            )
        stored = keys.at(endpoint.base_url)
        if not (secret or endpoint.api_key_env):
            secret = stored.key
        endpoint.api_key = SecretStr(secret) if secret else None
        endpoint.keyring_entry = None if secret else stored.entry
    for command in config.commands.values():
        command.env |= {name: SecretStr(os.environ[name]) for name in command.pass_env if name in os.environ}
        # A path starts from this file's folder: the current one may be a book, and a call's own is empty.
        if Path(program := command.run[0]).name != program:
            command.run[0] = str(home.config.parent / os.path.expanduser(program))  # noqa: PTH111
    if model := _variable("INKGATE_MODEL"):
        config.models = {"default": model}
    config.notify = [SecretStr(url) for url in (_variable("INKGATE_NOTIFY") or "").split()] or config.notify
    config.replay = _variable("INKGATE_REPLAY") or config.replay
    config.engine.temporal = _variable("INKGATE_TEMPORAL") or config.engine.temporal
    config.engine.channel = _variable("INKGATE_CONDA_CHANNEL") or config.engine.channel
    with suppress(GraphUnavailable):  # No chapter waits for the graph. `status` says what is wrong.
        config.neo4j = graph_settings(home)
    return config


def _variable(name: str | None) -> str | None:
    return os.environ.get(name or "", "").strip() or None
