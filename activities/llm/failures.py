"""Why a call failed, sorted by what can be done about it."""

import asyncio
import re
from typing import Literal

import json_repair

from schemas.calls import Usage
from schemas.errors import InkgateError
from schemas.limits import ReachedLimit
from schemas.words import Words, _, verbatim

Cause = Literal["transient", "billing", "content_block", "overflow", "configuration", "unusable"]
Trouble = Literal[
    "key", "no_key", "keyring", "forbidden", "model", "address", "certificate", "unreachable", "rate_limit"
]
"""What an author is told, where more is known than the cause."""

LONGEST_RETRY_AFTER = 120
"""In seconds. When a provider asks for a longer pause, the work rests and says so."""


class CallFailed(Exception):
    def __init__(
        self,
        cause: Cause,
        detail: Words | str,
        *,
        retry_after: float | None = None,
        status: int | None = None,
        advice: Words | None = None,
        trouble: Trouble | None = None,
        body: str = "",
    ) -> None:
        """`advice` is what to do about it, where that is better known than for its cause in general."""
        self.words = detail if isinstance(detail, Words) else verbatim(detail)
        super().__init__(self.words.en)
        self.cause: Cause = cause
        self.trouble: Trouble | None = trouble
        self.body = body
        """All that the server said, to learn from and not to show."""
        self.retry_after = retry_after
        self.status = status
        self.advice = advice
        self.model = ""
        self.usage: Usage | None = None
        """What the call was charged for, although it failed."""

    @property
    def detail(self) -> str:
        return self.words.en

    def __str__(self) -> str:
        return self.detail


class OverBudget(InkgateError):
    def __init__(self, words: Words, limit: ReachedLimit | None = None, *, next_command: str | None = None) -> None:
        """With no `limit`, one on money could not be kept for want of a price."""
        super().__init__(words, next_command=next_command)
        self.limit = limit


class AskAgain(CallFailed):
    """A reply has been paid for and cannot be used. The activity fails, and its next attempt asks for another."""

    def __init__(self, model: str) -> None:
        super().__init__("unusable", _("the reply cannot be used"))
        self.model = model


class CallCancelled(asyncio.CancelledError):
    """A call was given up while its reply was arriving. What had been written is charged for."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage


class NotYetCalled(Exception):
    """The reply is not on record, and this activity may call no model."""


class AwaitingAgent(Exception):
    def __init__(self, tasks: list[str]) -> None:
        super().__init__(", ".join(tasks))
        self.tasks = tasks


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_CONTENT = _any_of(
    "content_filter", "data_?inspection_?failed", "content_policy", "content exists risk", "prohibited_content",
    r"code\W+1301\b", "moderation", "敏感",
)  # fmt: skip
_BILLING = _any_of(
    "insufficient_quota", "insufficient.balance", "credit.balance", "exceeded_current_quota", "arrearage",
    r"(?<!rate)(?<!concurrency)(?<!request)(?<!requests)(?<!token)(?<!tokens)_limit_exceeded",
    r"code\W+1113\b", "余额不足", "欠费", "billing_hard_limit",
)  # fmt: skip
_OVERFLOW = _any_of(
    "context_length_exceeded", "exceed_context_size", "maximum context length", "context (?:window|size)",
    "prompt is too long", "range of input length", "exceeded model token limit", "input token count.*exceeds",
    "context (?:length is|limit)", "max(?:imum)?.model.len", "maximum prompt length", "request too large",
    r"code\W+1261\b", "prompt exceeds max length", "prompt ?超长",
)  # fmt: skip
_RESERVED = _any_of("in_flight_budget", "in.flight requests")
_BAD_KEY = _any_of("invalid_api_key", "authentication_error", "model_not_found")
_ABOUT_THE_KEY = _any_of("api.?key", "authenticat", "unauthori[sz]ed", "密钥", "令牌")
_NO_SUCH_MODEL = _any_of(
    r"model\b.{0,80}(?:not.found|not.exist)", "model_not_found", "(?:unknown|invalid|no such|not a valid) model",
    "模型不存在",
)  # fmt: skip
_BLOCKED_FINISH = _any_of("content_filter", "sensitive", "safety", "prohibited", "recitation", "refusal", "blocklist")


def cause_of_error(status: int | None, body: str, provider: str) -> Cause:
    """`status` is None for an error that arrived inside a 200."""
    if _CONTENT.search(body):
        return "content_block"
    # OpenRouter sets credit aside for the requests in flight, and frees it when they end.
    if _RESERVED.search(body):
        return "transient"
    # Qwen says `insufficient_quota` when it is only throttling; unpaid, it says `Arrearage`.
    throttled = "arrearage" not in body.lower() and (provider == "qwen" or "allocated quota" in body.lower())
    if status == 413 or (status != 402 and _OVERFLOW.search(body)):
        return "overflow"
    if status == 402 or (_BILLING.search(body) and not throttled):
        return "billing"
    if _BAD_KEY.search(body):
        return "configuration"
    return "transient" if status is None or status in (408, 409, 425, 429) or status >= 500 else "configuration"


def trouble_of_error(cause: Cause, status: int | None, body: str, *, has_key: bool) -> Trouble | None:
    if cause != "configuration":
        return "rate_limit" if cause == "transient" and status == 429 else None
    if status != 401 and _NO_SUCH_MODEL.search(body):
        return "model"
    if status == 401 or _ABOUT_THE_KEY.search(body):
        return "key" if has_key else "no_key"
    if status and (status in (404, 405) or status < 400):
        return "address"
    return "forbidden" if status in (403, 451) else None


def sentence_in(said: str) -> str:
    """What an error says to a person. Providers wrap that in JSON, and gateways wrap the JSON in their own."""
    if not (start := re.search(r"""(?:\[\s*)?\{\s*(?:["'][\w-]+["']\s*:|\})""", said)):
        return said
    try:
        inner = _message_of(json_repair.loads(said[start.start() :][:4000]))
    except (ValueError, RecursionError):
        inner = ""
    return f"{said[: start.start()]} {sentence_in(inner)}".strip()


def _message_of(error: object) -> str:
    if isinstance(error, dict):
        fields = ("error", "errors", "message", "msg", "detail", "code", "type")
        said = next(filter(None, (_message_of(error.get(field)) for field in fields)), "")
        # OpenRouter says only that the provider failed, and passes its words on beside that.
        passed_on = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
        return f"{said}: {_message_of(passed_on)}" if passed_on else said
    if isinstance(error, list):
        return next(filter(None, map(_message_of, error)), "")
    return "" if error is None else str(error)


def finish_of(reason: str | None) -> Literal["stop", "length", "broken"]:
    """Only a finish that is known to be normal counts as one."""
    reason = (reason or "").lower()
    if reason in ("stop", "end_turn", "eos", "stop_sequence"):
        return "stop"
    if reason in ("length", "max_tokens", "model_length", "model_context_window_exceeded"):
        return "length"
    return "broken"


def is_blocked(reason: str | None) -> bool:
    return bool(_BLOCKED_FINISH.search(reason or ""))
