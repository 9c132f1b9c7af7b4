"""How providers really behave, played by a loopback server."""

import asyncio
import json
import socket
import threading
import time
from itertools import count

import pytest

from activities.llm.dialect import strict_schema, with_profile
from activities.llm.failures import CallFailed
from activities.llm.openai_backend import OpenAIBackend
from evals.sim.server import Response, error, events
from schemas.calls import Prompt, Request
from schemas.replies import Directions, JointAudit, Patch
from schemas.user_config import Endpoint

KEY = "sk-test-0123456789"
TOO_LARGE = "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000."
IN_FLIGHT = "This request would exceed your available credits given your current in-flight requests."


def delta(finish=None, **said):
    return {"choices": [{"delta": said, "finish_reason": finish}]}


def counting(finish="stop", **usage):
    return events(delta(finish, content="x"), {"choices": [], "usage": usage})


def allowances(endpoint):
    return [each.body.get("max_tokens") or each.body.get("max_completion_tokens") for each in endpoint.exchanges]


@pytest.fixture
async def call(endpoint):
    backends = {}

    async def call(*replies, user="Hello.", schema=None, model="m", most=100, **profile):
        endpoint.script("", *replies)
        settings = Endpoint(**{"base_url": endpoint.url, "api_key": KEY} | profile)
        backend = backends.setdefault(repr((model, profile)), OpenAIBackend(settings, model))
        return await backend.complete(Request(1, "S1", 1, "writer", "writer", 1, Prompt("Be.", user), most, schema), "")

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
        (Response("<html>Welcome</html>", headers={"Content-Type": "text/html"}), "generic", "transient"),
        (Response("<!DOCTYPE html><p>Moderation queue: bad gateway", 502), "generic", "transient"),
        (error(429, TOO_LARGE, "rate_limit_exceeded"), "openai", "overflow"),
        (error(402, IN_FLIGHT), "openrouter", "transient"),
        (events({"error": {"code": 402, "message": IN_FLIGHT}}), "openrouter", "transient"),
        (error(402, "This request requires more credits, or fewer max_tokens."), "openrouter", "billing"),
        (error(400, "x", "1261"), "glm", "overflow"),
        (error(400, "Prompt exceeds max length"), "generic", "overflow"),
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


@pytest.mark.parametrize(("status", "message"), [(429, "x"), (402, IN_FLIGHT)])
async def test_retry_after_is_passed_on(call, status, message):
    with pytest.raises(CallFailed) as failure:
        await call(error(status, message, **{"Retry-After": "7"}))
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


@pytest.mark.parametrize(
    ("provider", "characters", "counted"),
    [("ollama", 9000, 4096), ("ollama", 5000, 2050), ("ollama", 12000, 8194), ("generic", 11000, 4098)],
)
async def test_a_silently_shortened_prompt_is_noticed(call, provider, characters, counted):
    with pytest.raises(CallFailed, match="dropped the rest") as failure:
        await call(counting(prompt_tokens=counted, completion_tokens=5), user="雪" * characters, provider=provider)
    assert (failure.value.cause, failure.value.usage.input_tokens) == ("overflow", counted)
    assert all("OLLAMA_CONTEXT_LENGTH" in words for words in failure.value.advice)


async def test_a_prompt_that_happens_to_be_as_long_as_a_cut_one_is_whole(call):
    for tokens in (3000, 4098):
        assert await call(counting(prompt_tokens=tokens), user="雪" * tokens, provider="ollama")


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


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-4o-mini", "openai/gpt-4o-2024-11-20"])
async def test_a_model_whose_output_limit_is_known_is_never_asked_for_more(call, endpoint, model):
    await call("x", model=model, most=8000, provider="openai")
    await call("x", model=model, most=32_000, provider="openai")
    assert allowances(endpoint) == [8000, 16_384]


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is too large: 24000. This model supports at most 8192 completion tokens, whereas you gave 24000.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens: 24000 > 8192, which is the maximum allowed number of output tokens for model-2024-10-22",
        "`max_completion_tokens` is not valid: expected a value <= 8,192. Request id: 021775296439",
        "It has a maxOutputTokens value of 24000 but the supported range is from 1 (inclusive) to 8193 (exclusive).",
        "max_tokens参数非法：限制数值范围[1,8192]",
    ],
)
async def test_a_refusal_that_names_the_output_limit_is_learnt_from(call, endpoint, refusal):
    await call(error(400, refusal), "x", most=8000, provider="openai")
    await call("x", most=8000, provider="openai")
    assert allowances(endpoint) == [24_000, 8192, 8192]


def small_server(wording, prompt, context=16_384):
    def answer(exchange):
        asked = exchange.body["max_tokens"]
        if prompt + asked <= context:
            return counting(prompt_tokens=prompt)
        said = wording.format(prompt=prompt, asked=asked, total=prompt + asked, least=context - asked + 1)
        return error(400, f"This model's maximum context length is {context} tokens{said}")

    return [answer] * 30


@pytest.mark.parametrize(
    "wording",
    [
        ". However, you requested {total} tokens ({prompt} in the messages, {asked} in the completion).",
        " and your request has {prompt} input tokens. 'max_tokens' or 'max_completion_tokens' is too large: {asked}.",
        ". However, you requested {asked} output tokens and your prompt contains at least {least} input tokens.",
    ],
)
@pytest.mark.parametrize("prompt", [6000, 14_000, 17_000])
async def test_the_allowance_shrinks_until_it_fits_beside_the_prompt(call, endpoint, wording, prompt):
    asking = call(*small_server(wording, prompt), user="雪" * 9000, most=8000)
    if prompt > 16_384:
        with pytest.raises(CallFailed) as failure:
            await asking
        assert failure.value.cause == "overflow"
    else:
        assert (await asking).finish == "stop"
        assert allowances(endpoint)[-1] >= 0.7 * (16_384 - prompt)


async def test_a_model_that_thought_its_allowance_away_is_given_more(call, endpoint):
    await call(counting("length", prompt_tokens=9, completion_tokens=4196))
    await call("x")
    assert allowances(endpoint)[1] > 8000


async def test_an_unknown_models_error_lists_the_endpoints_models(call):
    with pytest.raises(CallFailed, match="does not list m; it has simulated"):
        await call(error(400, "Model Not Exist"))
    with pytest.raises(CallFailed) as failure:
        await call(error(400, "This model is not open to you"), model="simulated")
    assert "does not list" not in failure.value.detail


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 10, "total_tokens": 1010},
        {"completion_tokens": 910, "total_tokens": 1010, "completion_tokens_details": {"reasoning_tokens": 900}},
        {"completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 900}},
    ],
)
async def test_thinking_counts_once_wherever_it_is_reported(call, usage):
    reply = await call(counting(prompt_tokens=100, **usage))
    assert (reply.input_tokens, reply.output_tokens, reply.estimated) == (100, 910, False)


USED = {"usage": {"prompt_tokens": 100, "completion_tokens": 20}}


@pytest.mark.parametrize(
    "response",
    [
        events(delta("content_filter", content="Half"), USED),
        events(delta("stop", refusal="No."), USED),
        events(delta("insufficient_system_resource", reasoning_content="hm") | USED),
        events({"error": {"code": 502, "message": "Upstream"}} | USED),
        Response(json.dumps({"error": {"code": 502, "message": "Upstream"}} | USED)),
        Response(json.dumps({"error": {"message": "Upstream"}} | USED), 500),
    ],
)
async def test_a_failed_call_is_charged_what_it_reports(call, response):
    with pytest.raises(CallFailed) as failure:
        await call(response, prices={"m": {"input": 1e6, "output": 2e6}})
    assert (failure.value.usage.input_tokens, failure.value.usage.output_tokens) == (100, 20)
    assert failure.value.usage.cost == 140


async def test_a_call_that_breaks_off_unreported_is_charged_what_came(call):
    with pytest.raises(CallFailed) as failure:
        await call(events(delta(reasoning_content="hm " * 1000)))
    assert (failure.value.usage.output_tokens, failure.value.usage.estimated) == (900, True)
    with pytest.raises(CallFailed) as failure:
        await call(error(500, "Down."))
    assert failure.value.usage is None


@pytest.mark.parametrize(
    "piece",
    [
        lambda n: f"data: {json.dumps(delta(content=f'Wave {n} broke. '))}\n\n",
        lambda n: f"data: {json.dumps(delta(reasoning_content=f'Or perhaps {n}? '))}\n\n",
        lambda n: f"data: {json.dumps(delta(content=chr(0x4E00 + n % 9000)))}\n\n",
        lambda n: "data: " + "x" * 50_000,
    ],
    ids=["content", "reasoning", "a character at a time", "one endless event"],
)
async def test_a_reply_that_never_ends_is_stopped_and_counted(call, piece):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def pour():
            with listener.accept()[0] as client, pytest.raises(OSError):
                client.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
                for number in count():
                    client.sendall(piece(number).encode())

        pouring = threading.Thread(target=pour)
        pouring.start()
        reply = await call(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1", reasoning_tokens=900)
        await asyncio.to_thread(pouring.join)
    assert (reply.finish, reply.estimated) == ("length", True)
    assert 1000 < reply.output_tokens < 1270 and len(reply.text) < 5000


async def test_one_call_leaves_its_connection_to_the_next(call, endpoint, monkeypatch):
    opened, accept = [], endpoint.get_request
    monkeypatch.setattr(endpoint, "get_request", lambda: opened.append(1) or accept())
    assert [(await call(counting())).text for _ in range(3)] == ["x"] * 3
    assert len(opened) == 1
