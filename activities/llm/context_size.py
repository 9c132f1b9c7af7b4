"""How much each model can read at once, and so how large a window it is given."""

from contextlib import suppress

from activities.llm.dialect import is_named, with_profile
from activities.llm.routing import Route, route
from schemas.errors import InkgateError
from schemas.settings import BookSettings
from schemas.stages import ROLES
from schemas.user_config import UserConfig

_UNKNOWN = 65_536
"""If a model turns out to take less, its refusal shrinks the window."""
_OLLAMA = 16_384
"""Ollama drops what does not fit its own setting, whatever the model could take, so it is trusted with no window."""
_KNOWN = {
    r"gpt-3\.5": 16_384,
    r"gpt-4(?:$|-0[36])|moonshot-v1-8k": 8192,
    r"moonshot-v1-32k|qwen-max(?:$|-2)|qwq": 32_768,
    r"gpt-(?:4o|4-turbo|oss)|deepseek|kimi|glm-[45]": 128_000,
    r"qwen-(?:plus|flash|turbo|long)|qwen3(?:\.\d)?-(?:max|plus)": 128_000,
    r"gpt-(?:4\.1|[5-9])|o[134]\b|claude|gemini": 200_000,
}
"""At least this much, by the start of a model's name."""

_DRAFT_AND_REPLY = 8000
_TRUSTED = 0.65
"""Of the room that is left, since summaries take some and tokens are only estimated."""
_SMALLEST = 1000


def context_size(chosen: Route) -> int:
    if not chosen.service:
        return max(_KNOWN.values())
    if chosen.service.context_size:
        return chosen.service.context_size
    if chosen.endpoint and with_profile(chosen.endpoint).provider == "ollama":
        return _OLLAMA
    return next((size for start, size in _KNOWN.items() if is_named(chosen.model, start)), _UNKNOWN)


def window_room(chosen: Route, budget: int) -> int:
    """The largest window that leaves room for a role's `budget` of other context, its task and its reply."""
    room = int((context_size(chosen) - budget - _DRAFT_AND_REPLY) * _TRUSTED)
    return room if room >= _SMALLEST else 0


def window_rooms(settings: BookSettings, config: UserConfig) -> dict[str, int]:
    """For each model that has a role. A role with no model says so when it is called."""
    rooms = {}
    for role in ROLES:
        with suppress(InkgateError):
            chosen = route(role, settings, config)
            rooms[chosen.name] = window_room(chosen, max(settings.context.of_roles))
    return rooms


def shrinking(size: int) -> list[int]:
    """The sizes to try in turn. At 0, a window is the last chapter's ending."""
    return [size, *shrinking(size // 2 if size >= 2 * _SMALLEST else 0)] if size else [0]
