"""How providers really behave, played by a loopback server."""

import json
import socket
import threading
import time

import pytest

from activities.llm.failures import CallFailed
from activities.llm.openai_backend import OpenAIBackend
from activities.llm.profiles import strict_schema, with_profile
from evals.sim.server import Response, error, events
from schemas.calls import Prompt, Request
from schemas.replies import Directions, JointAudit, Patch
from schemas.user_config import Endpoint

KEY = "sk-test-0123456789"


def delta(finish=None, **said):
    return {"choices": [{"delta": said, "finish_reason": finish}]}


@pytest.fixture
async def call(endpoint):
    backends = {}

    async def call(*replies, user="Hello.", schema=None, **profile):
        endpoint.script("", *replies)
        settings = Endpoint(**{"base_url": endpoint.url, "api_key": KEY} | profile)
        backend = backends.setdefault(repr(profile), OpenAIBackend(settings, "m"))
        return await backend.complete(Request(1, "S1", 1, "writer", "writer", 1, Prompt("Be.", user), 100, schema), "")

    yield call
    for backend in backends.values():
        await backend.close()


@pytest.mark.parametrize(
    ("response", "provider", "cause"),
    [
        (error(500, "oops"), "generic", "transient"),
        (Response("<html>Gateway timeout</html>", 504), "generic", "transient"),
        (error(429, "Slow down; see billing to raise limits.", "rate_limit_exceeded"), "openai", "transient"),
        (error(429, "x", "insufficient_quota"), "openai", "billing"),
        (error(429, "x", "credit_balance_exhausted"), "openai", "billing"),
        (error(429, "x", "project_spend_limit_exceeded"), "openai", "billing"),
        (error(402, "Insufficient Balance"), "deepseek", "billing"),
        (error(429, "x", "insufficient_quota"), "qwen", "transient"),
        (error(400, "x", "Arrearage"), "qwen", "billing"),
        (error(400, "x", "data_inspection_failed"), "qwen", "content_block"),
        (error(400, "x", "content_filter"), "kimi", "content_block"),
        (error(429, "x", "exceeded_current_quota_error"), "kimi", "billing"),
        (error(400, "x", "1301"), "glm", "content_block"),
        (error(429, "x", "1113"), "glm", "billing"),
        (error(400, "x", "exceed_context_size_error"), "generic", "overflow"),
        (error(401, "Incorrect key"), "generic", "configuration"),
        (error(404, "No such model"), "generic", "configuration"),
        (events(delta("sensitive", content="Half")), "glm", "content_block"),
        (events(delta("content_filter: PROHIBITED_CONTENT")), "gemini", "content_block"),
        (events(delta("stop", refusal="I cannot.")), "openai", "content_block"),
        (events(delta("network_error")), "glm", "transient"),
        (events(delta("insufficient_system_resource")), "deepseek", "transient"),
        (events({"error": {"code": 402, "message": "No credits"}}), "openrouter", "billing"),
        (events({"error": {"code": 502, "message": "Upstream"}}), "openrouter", "transient"),
        (Response(json.dumps({"error": {"code": 401, "message": "No"}})), "openrouter", "configuration"),
        (Response("<html>Welcome</html>", headers={"Content-Type": "text/html"}), "generic", "configuration"),
        (Response("data: {broken\n\n"), "generic", "transient"),
        (events(), "generic", "transient"),
    ],
)
async def test_failures_are_sorted_by_what_can_be_done(call, endpoint, response, provider, cause):
    with pytest.raises(CallFailed) as failure:
        await call(response, provider=provider)
    assert failure.value.cause == cause
    assert len(endpoint.exchanges) == 1


@pytest.mark.parametrize(
    ("response", "text", "finish"),
    [
        (events(delta(reasoning_content="hm"), delta(reasoning="hm"), delta("stop", content="Snow.")), "Snow.", "stop"),
        (events(delta("stop", content="One\u2028two\x85three.")), "One\u2028two\x85three.", "stop"),
        (Response(": keep-alive\n\n" + events(delta("stop", content="Snow.")).body), "Snow.", "stop"),
        (
            Response(json.dumps({"choices": [{"message": {"content": "Snow."}, "finish_reason": "stop"}]})),
            "Snow.",
            "stop",
        ),
        (events(delta("length", content="Sn")), "Sn", "length"),
        (events(delta(content="Sn")), "Sn", "broken"),
        (events(delta(content="Sn"), {"error": {"message": "Upstream died"}}), "Sn", "broken"),
    ],
)
async def test_only_a_normal_finish_counts_as_one(call, response, text, finish):
    reply = await call(response)
    assert (reply.text, reply.finish) == (text, finish)


async def test_usage_cache_hits_and_prices_are_read(call):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_cache_hit_tokens": 60}
    prices = {"m": {"input": 2, "cached_input": 1, "output": 8}}
    reply = await call(events(delta("stop", content="x"), {"choices": [], "usage": usage}), prices=prices)
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens, reply.estimated) == (100, 60, 10, False)
    assert reply.cost == pytest.approx((40 * 2 + 60 + 80) / 1e6)


async def test_a_model_that_goes_round_in_circles_is_cut_short(call):
    reply = await call(events(*[delta(content="He rowed on. ")] * 2000, delta("length")))
    assert reply.finish == "broken" and len(reply.text) < 3000


async def test_retry_after_is_passed_on(call):
    with pytest.raises(CallFailed) as failure:
        await call(error(429, "x", **{"Retry-After": "7"}))
    assert failure.value.retry_after == 7


async def test_a_refused_json_mode_steps_down_and_is_remembered(call, endpoint):
    refusal, schema = error(400, "This response_format type is unavailable"), Patch.model_json_schema()
    await call(refusal, refusal, "{}", schema=schema)
    await call("{}", schema=schema)
    modes = [exchange.body.get("response_format", {}).get("type") for exchange in endpoint.exchanges]
    assert modes == ["json_schema", "json_object", None, None]


async def test_refused_parameters_are_swapped_or_dropped(call, endpoint):
    await call(
        error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        error(400, "Unsupported value: 'temperature'"),
        error(422, "Unknown field stream_options"),
        "Snow.",
        temperature=0.9,
        extra_body={"thinking": {"type": "disabled"}},
    )
    assert endpoint.exchanges[-1].body.keys() == {"model", "messages", "stream", "max_completion_tokens", "thinking"}


async def test_a_request_streams_and_sets_no_temperature(call, endpoint):
    await call("{}", schema=Patch.model_json_schema(), provider="openrouter")
    [body] = (exchange.body for exchange in endpoint.exchanges)
    assert body["stream"] and "temperature" not in body
    assert body["provider"] == {"require_parameters": True}


@pytest.mark.parametrize(
    ("url", "field", "mode"),
    [
        ("https://api.openai.com/v1", "max_completion_tokens", "json_schema"),
        ("https://api.deepseek.com", "max_tokens", "json_object"),
        ("https://api.anthropic.com/v1", "max_tokens", "none"),
    ],
)
def test_a_profile_follows_from_the_address_unless_the_user_says_otherwise(url, field, mode):
    profile = with_profile(Endpoint(base_url=url))
    assert (profile.token_field, profile.json_mode) == (field, mode)
    assert with_profile(Endpoint(base_url=url, json_mode="json_schema")).json_mode == "json_schema"


@pytest.mark.parametrize("shape", [Directions, JointAudit, Patch])
def test_wire_schemas_are_closed_required_and_free_of_constraints(shape):
    schema = strict_schema(shape.model_json_schema())
    for part in [schema, *schema["$defs"].values()]:
        assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)
    assert not any(word in json.dumps(schema) for word in ("minLength", "maxLength", "pattern", "minItems"))


async def test_a_silently_shortened_prompt_is_noticed(call):
    usage = {"choices": [], "usage": {"prompt_tokens": 4096, "completion_tokens": 5}}
    with pytest.raises(CallFailed, match="dropped the rest") as failure:
        await call(events(delta("stop", content="x"), usage), user="雪" * 9000, provider="ollama")
    assert failure.value.cause == "overflow"


async def test_a_prompt_known_not_to_fit_is_not_sent(call, endpoint):
    with pytest.raises(CallFailed, match="context_size"):
        await call(user="雪" * 9000, context_size=4096)
    assert endpoint.exchanges == []


async def test_openai_headers_in_the_environment_go_to_no_other_server(call, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "PRIVATE")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "PRIVATE")
    monkeypatch.setenv("OPENAI_API_KEY", "PRIVATE")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: PRIVATE\nauthorization: PRIVATE")
    await call("x", api_key=None)
    assert "PRIVATE" not in str(endpoint.exchanges[0].headers)


async def test_a_key_that_the_server_echoes_is_removed(call):
    with pytest.raises(CallFailed) as failure:
        await call(error(401, f"Incorrect key: {KEY}"))
    assert KEY not in failure.value.detail


async def test_keep_alives_do_not_defeat_the_deadline(call):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def drip():
            with listener.accept()[0] as client, pytest.raises(OSError):
                client.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
                for _ in range(200):
                    client.sendall(b": keep-alive\n\n")
                    time.sleep(0.05)

        dripping = threading.Thread(target=drip)
        dripping.start()
        with pytest.raises(CallFailed, match="did not answer in time"):
            await call(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1", silence_seconds=0.5)
        dripping.join()
