"""`models --check` fails whenever the models would stop `work`."""

import pytest

from evals.sim.server import Response, completion, error, events
from manuscripts.prose import estimate_tokens
from tests.support.books import append_to, replace_in


def with_context(tokens):
    def answer(exchange):
        if estimate_tokens(exchange.asked.user) > tokens:
            return error(400, "The request is too long.", "exceed_context_size_error")
        return None

    return answer


def dropping_the_front(exchange):
    usage = {"prompt_tokens": min(2050, estimate_tokens(exchange.asked.user))}
    return events({"choices": [{"delta": {"content": '{"ready": true}'}, "finish_reason": "stop"}], "usage": usage})


@pytest.mark.parametrize(
    ("answer", "cause", "said"),
    [
        (with_context(4096), "overflow", "too long"),
        (dropping_the_front, "overflow", "OLLAMA_CONTEXT_LENGTH"),
        (lambda e: error(400, "Too much.") if e.body["max_tokens"] > 8192 else None, "configuration", "Too much"),
        (lambda e: completion(e, "Sure, I am ready!"), "unusable", "no JSON"),
        (Response("<html><title>Sign in</title></html>"), "transient", "/v1"),
        (error(404, "No such model"), "configuration", "it has simulated"),
    ],
)
def test_the_check_fails_where_a_real_call_would(alone, endpoint, answer, cause, said):
    endpoint.script("check", *[answer] * 3)
    rows = alone("models", "--check", "--json", code=1).json["roles"]
    assert all(row["cause"] == cause and said in row["detail"] for row in rows)


def test_a_context_that_holds_a_chapter_passes(alone, endpoint):
    endpoint.script("check", with_context(16_000))
    assert "no price  ok" in alone("models", "--check").out


def test_a_fallback_is_checked_too(alone, book, endpoint):
    append_to(book, "inkgate.toml", '\n[fallbacks]\nwriter = "spare"\n')
    endpoint.script("check", None, error(404, "No such model"))
    shown = alone("models", "--check", "--json", code=1).json
    assert [(row["role"], row["model"], row["ok"]) for row in shown["fallbacks"]] == [("writer", "spare", False)]
    assert all(row["ok"] for row in shown["roles"])


@pytest.mark.parametrize(("setting", "said"), [("book_cost = 5", "No price"), ("book_tokens = 900", "book_tokens")])
def test_a_limit_that_would_stop_the_first_call_fails_the_check(alone, book, endpoint, setting, said):
    replace_in(book, "inkgate.toml", "[spending]\n", f"[spending]\n{setting}\n")
    assert said in alone("models", "--check", code=1).out
    assert endpoint.exchanges == []


def test_the_prices_in_use_are_shown(alone, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "gpt-4o")
    assert "$2.5 in, $10 out per million" in alone("models").out
