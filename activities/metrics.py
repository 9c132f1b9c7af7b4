"""Inkgate's own counters, beside the SDK's. No label names a book, or holds a key or anything that was written."""

from temporalio import activity

from schemas.calls import Call


def count_call(call: Call) -> None:
    labels = {"model": call.model, "role": call.role}
    outcome = call.failure.partition(":")[0] if call.failure else "reply"
    _add("inkgate_model_calls", "Model calls", 1, labels | {"outcome": outcome})
    if usage := call.usage:
        tokens = {"input": usage.input_tokens, "output": usage.output_tokens, "cached": usage.cached_tokens}
        for kind, count in tokens.items():
            _add("inkgate_tokens", "Tokens paid for. Cached ones are input too", count, labels | {"kind": kind})


def count_settlement() -> None:
    _add("inkgate_chapters_settled", "Chapters settled", 1, {})


def _add(name: str, description: str, count: int, labels: dict[str, str]) -> None:
    if activity.in_activity():
        activity.metric_meter().create_counter(name, description).add(count, labels)
