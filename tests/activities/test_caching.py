import json

import pytest

from evals.benchmarks.long_book import extend
from evals.sim.server import Response
from schemas.user_config import Endpoint


def bodies(stages, endpoint, model, chapters=1, **settings):
    extend(stages.book, endpoint.model, up_to=4, size=200)
    stages.config.models["default"] = f"default/{model}"
    stages.config.endpoints["default"] = Endpoint(base_url=endpoint.url, **settings)
    stages.settle(chapters)
    return [exchange.body for exchange in endpoint.exchanges]


def marked_prefixes(body, mark):
    blocks = body["messages"][1]["content"]
    return {json.dumps([b["text"] for b in blocks[: n + 1]]) for n, block in enumerate(blocks) if mark in block}


@pytest.mark.parametrize(
    ("provider", "model", "mark"),
    [("openai", "gpt-5.6", "prompt_cache_breakpoint"), ("openrouter", "anthropic/claude-sonnet-5", "cache_control")],
)
def test_each_call_has_a_mark_where_the_one_before_had_one(stages, endpoint, provider, model, mark):
    sent = bodies(stages, endpoint, model, chapters=2, provider=provider)
    marks = [marked_prefixes(body, mark) for body in sent]
    assert all(0 < len(each) <= 4 for each in marks)
    assert all(any("[chapter-4]" in prefix for prefix in marks[n] & marks[n - 1]) for n in range(1, len(marks)))
    assert not any("response_format" in body for body in sent)


def test_openai_gets_one_key_and_no_schema_before_the_shared_opening(stages, endpoint):
    sent = bodies(stages, endpoint, "gpt-4.1", provider="openai")
    assert len({body["prompt_cache_key"] for body in sent}) == 1
    assert all(isinstance(body["messages"][1]["content"], str) and "response_format" not in body for body in sent)


def test_a_schema_that_the_user_asked_for_is_still_sent(stages, endpoint):
    assert "response_format" in bodies(stages, endpoint, "gpt-4.1", provider="openai", json_mode="json_schema")[0]


def test_another_server_keeps_its_schema_and_is_sent_nothing_new(stages, endpoint):
    planner = bodies(stages, endpoint, "llama")[0]
    assert "response_format" in planner and not any("cache" in field for field in planner)


def test_a_server_that_refuses_the_marks_is_asked_without(stages, endpoint):
    endpoint.script("planner", Response('{"error": {"message": "Unknown field: cache_control"}}', 400))
    refused, *others = bodies(stages, endpoint, "claude-sonnet-5")
    assert marked_prefixes(refused, "cache_control") and "cache_control" not in json.dumps(others)
