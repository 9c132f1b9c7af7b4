"""What a request must say for its provider's cache to keep the opening that it shares with other requests."""

from typing import Any

from schemas.base import sha256
from schemas.calls import Prompt
from schemas.user_config import Caching

_MARKS: dict[Caching, dict[str, Any]] = {
    "cache_control": {"cache_control": {"type": "ephemeral"}},
    "breakpoints": {"prompt_cache_breakpoint": {"mode": "explicit"}},
}
_END_OF_DRAFT = "\n</chapter>\n"


def messages(prompt: Prompt, caching: Caching) -> dict[str, Any]:
    """The fields of a request that carry its prompt."""
    marked = caching in _MARKS and bool(prompt.shared)
    user = _blocks(prompt, _MARKS[caching]) if marked else prompt.user
    body: dict[str, Any] = {
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": user}]
    }
    if caching in ("key", "breakpoints") and prompt.shared:
        body["prompt_cache_key"] = sha256(prompt.shared[0])[:32]
    if caching == "breakpoints" and marked:
        body["prompt_cache_options"] = {"mode": "explicit"}  # Or the task too is written to the cache, at a price.
    return body


def _blocks(prompt: Prompt, mark: dict[str, Any]) -> list[dict[str, Any]]:
    """These caches match only at a mark: at the end of the last window, of this one, and of a draft."""
    draft, end, task = prompt.user[sum(map(len, prompt.shared)) :].partition(_END_OF_DRAFT)
    *shared, own = [*prompt.shared, draft + end, task] if end else [*prompt.shared, draft]
    unmarked = max(0, len(prompt.shared) - 2)
    blocks = [{"type": "text", "text": text} | (mark if place >= unmarked else {}) for place, text in enumerate(shared)]
    return [*blocks, {"type": "text", "text": own}]
