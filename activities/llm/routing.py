"""Which model answers for a role. A book only names models; what a name leads to is the user's to say."""

from dataclasses import dataclass

from schemas.errors import InkgateError
from schemas.settings import BookSettings
from schemas.stages import ROLES, Role
from schemas.user_config import Command, Endpoint, UserConfig
from schemas.vocabulary import code_word
from schemas.words import _

DEFAULT_ENDPOINT = "default"


@dataclass(frozen=True)
class Route:
    name: str
    backend: str
    model: str
    endpoint: Endpoint | None = None
    command: Command | None = None
    table: str = ""
    """Where config.toml describes it."""

    @property
    def service(self) -> Endpoint | Command | None:
        """What answers by itself, as an agent and a recording do not."""
        return self.endpoint or self.command


def route(role: Role, settings: BookSettings | None, config: UserConfig) -> Route:
    own = settings.models if settings else {}
    name = own.get(role) or own.get("default") or config.models.get(role) or config.models.get("default")
    if not name:
        raise InkgateError(
            _(
                "No model is set for the {role}. Connect one on the studio's Models page.",
                role=code_word("role", role),
            ),
            next_command="inkgate models --setup",
        )
    return named_route(name, role, config)


def fallback_route(role: Role, settings: BookSettings | None, config: UserConfig) -> Route | None:
    own, users = settings.fallbacks if settings else {}, config.fallbacks
    name = own.get(role) or own.get("default") or users.get(role) or users.get("default")
    return named_route(name, role, config) if name else None


def callable_routes(settings: BookSettings | None, config: UserConfig) -> list[Route]:
    """Every model that a book may call, the fallbacks too."""
    routes = (find(role, settings, config) for find in (route, fallback_route) for role in ROLES)
    return list({chosen.name: chosen for chosen in routes if chosen}.values())


def named_route(name: str, role: Role, config: UserConfig) -> Route:
    if name in config.commands:
        return _program(name, config.commands[name])
    if name == "agent" or (name == "replay" and config.replay):
        return Route(name, name, name)
    prefix, __, rest = name.partition("/")
    if rest and prefix in config.endpoints:
        return _checked(name, rest, prefix, config)
    only = next(iter(config.endpoints)) if len(config.endpoints) == 1 else None
    for endpoint in (DEFAULT_ENDPOINT, config.default_endpoint, only):
        if endpoint in config.endpoints:
            return _checked(name, name, endpoint, config)
    raise InkgateError(
        _(
            'The {role}\'s model, "{name}", has no endpoint: Inkgate does not know which provider serves it. '
            "Choose it again on the studio's Models page.",
            role=code_word("role", role),
            name=name,
        ),
        next_command="inkgate models --setup",
    )


def _program(name: str, command: Command) -> Route:
    if unset := ", ".join(variable for variable in command.pass_env if variable not in command.env):
        raise InkgateError(
            _("config.toml: commands.{name}.pass_env names {unset}, which is not set. Set it.", name=name, unset=unset),
            next_command="inkgate models --check",
        )
    return Route(name, "command", name, command=command, table=f"commands.{name}")


def _checked(name: str, model: str, endpoint_name: str, config: UserConfig) -> Route:
    endpoint = config.endpoints[endpoint_name]
    if endpoint.api_key_env and not endpoint.api_key:
        raise InkgateError(
            _(
                "config.toml: endpoints.{endpoint_name}.api_key_env names a variable that is not set. Set it.",
                endpoint_name=endpoint_name,
            ),
            next_command="inkgate models --check",
        )
    return Route(name, "openai", model, endpoint, table=f"endpoints.{endpoint_name}")
