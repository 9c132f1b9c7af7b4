"""Which model answers for a role. A book only names models; what a name leads to is the user's to say."""

from dataclasses import dataclass

from schemas.errors import InkgateError
from schemas.settings import BookSettings
from schemas.stages import ROLES, Role
from schemas.user_config import Command, Endpoint, UserConfig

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
            f"No model is set for the {role}. Set INKGATE_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY, or put "
            "models.default and an endpoint in config.toml. INKGATE_MODEL=agent needs no key.",
            f"还没有为 {role} 设置模型。请设置 INKGATE_MODEL、OPENAI_BASE_URL 和 OPENAI_API_KEY，"
            "或在 config.toml 中写入 models.default 和接口。INKGATE_MODEL=agent 不需要密钥。",
            next_command="inkgate models",
        )
    return _named(name, role, config)


def fallback_route(role: Role, settings: BookSettings | None, config: UserConfig) -> Route | None:
    own, users = settings.fallbacks if settings else {}, config.fallbacks
    name = own.get(role) or own.get("default") or users.get(role) or users.get("default")
    return _named(name, role, config) if name else None


def callable_routes(settings: BookSettings | None, config: UserConfig) -> list[Route]:
    """Every model that a book may call, the fallbacks too."""
    routes = (find(role, settings, config) for find in (route, fallback_route) for role in ROLES)
    return list({chosen.name: chosen for chosen in routes if chosen}.values())


def _named(name: str, role: Role, config: UserConfig) -> Route:
    if name in config.commands:
        return _program(name, config.commands[name])
    if name == "agent" or (name == "replay" and config.replay):
        return Route(name, name, name)
    prefix, _, rest = name.partition("/")
    if rest and prefix in config.endpoints:
        return _checked(name, rest, prefix, config)
    if DEFAULT_ENDPOINT in config.endpoints:
        return _checked(name, name, DEFAULT_ENDPOINT, config)
    if len(config.endpoints) == 1:
        return _checked(name, name, next(iter(config.endpoints)), config)
    raise InkgateError(
        f'The {role}\'s model, "{name}", has no endpoint. Set OPENAI_BASE_URL and OPENAI_API_KEY, or write it as '
        "ENDPOINT/MODEL with [endpoints.ENDPOINT] in config.toml. A program needs [commands.NAME] there.",
        f"{role} 的模型“{name}”没有对应的接口。请设置 OPENAI_BASE_URL 和 OPENAI_API_KEY，"
        "或写成 接口名/模型名，并在 config.toml 中配置 [endpoints.接口名]。若是本机程序，请配置 [commands.名字]。",
        next_command="inkgate models",
    )


def _program(name: str, command: Command) -> Route:
    if unset := ", ".join(variable for variable in command.pass_env if variable not in command.env):
        raise InkgateError(
            f"config.toml: commands.{name}.pass_env names {unset}, which is not set. Set it.",
            f"config.toml：commands.{name}.pass_env 指定的 {unset} 没有设置。请先设置。",
            next_command="inkgate models --check",
        )
    return Route(name, "command", name, command=command, table=f"commands.{name}")


def _checked(name: str, model: str, endpoint_name: str, config: UserConfig) -> Route:
    endpoint = config.endpoints[endpoint_name]
    if endpoint.api_key_env and not endpoint.api_key:
        raise InkgateError(
            f"config.toml: endpoints.{endpoint_name}.api_key_env names a variable that is not set. Set it.",
            f"config.toml：endpoints.{endpoint_name}.api_key_env 指定的环境变量没有设置。请先设置。",
            next_command="inkgate models --check",
        )
    return Route(name, "openai", model, endpoint, table=f"endpoints.{endpoint_name}")
