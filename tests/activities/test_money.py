import asyncio
import json
import time

import pytest

from activities.llm.prices import prices_at
from activities.llm.throttle import throttled
from evals.benchmarks.long_book import extend
from evals.sim.model import SimulatedModel
from evals.sim.prefix_cache import PrefixCache
from evals.sim.server import error, events
from inkgate.operations.batches import draft_batch
from inkgate.operations.cost import estimate
from novel_store.calls.log import calls_of
from novel_store.calls.spending import spent
from novel_store.plans.batch_file import active_batch, save_batch
from schemas.user_config import Endpoint, Prices
from tests.support.books import append_to, replace_in
from tests.support.endpoint import claim


@pytest.fixture
def priced(stages):
    stages.config.endpoints["default"].prices["sim"] = Prices(input=10, output=20)
    return stages


def limit(book, line):
    replace_in(book, "inkgate.toml", "[spending]\n", f"[spending]\n{line}\n")


@pytest.mark.parametrize("setting", ["book_tokens = 30000", "book_cost = 0.5", "chapter_cost = 0.3"])
def test_no_limit_is_passed_even_if_every_reply_runs_to_its_end(priced, endpoint, setting):
    limit(priced.book, setting)
    while (at := priced.write()).waiting_for == "approval":
        priced.approve()
        priced.number += 1
    name, _, most = setting.split()
    assert at.waiting_for == "budget" and f"spending.{name}" in priced.progress.halt.message.en
    total, last = spent(priced.book), endpoint.exchanges[-1]
    longest = last.body["max_tokens"]
    worst = total.counted_tokens + longest if "tokens" in name else total.cost + longest * 20e-6
    assert worst <= 1.05 * float(most)


def test_cost_is_by_chapter_and_role_and_survives_the_loss_of_its_table(bare, priced):
    priced.settle(2)
    replies = [call.reply for number in (1, 2) for call in calls_of(priced.book, number)]
    shown = bare("cost", "--json").json
    assert shown["total"]["cost"] == pytest.approx(
        sum(10e-6 * r.input_tokens + 20e-6 * r.output_tokens for r in replies)
    )
    assert [(row["chapter"], row["calls"]) for row in shown["chapters"]] == [(1, 5), (2, 6)]
    assert {row["role"]: row["calls"] for row in shown["roles"]}["writer"] == 2
    (priced.book.root / ".inkgate/spending.sqlite").write_text("rubbish" * 999)
    assert bare("cost", "--json").json == shown
    priced.decide("retry", stage="S4")
    priced.approve()
    assert bare("cost", "--json").json["total"]["calls"] == 15


def test_a_model_with_no_price_is_warned_of(alone, stages):
    stages.settle()
    assert "No price is set for sim" in alone("cost").out
    assert "No price is set for sim" in alone("batch", "--chapters", 5, "--dry-run").out
    assert not stages.book.has("runs/batches")


@pytest.mark.parametrize(
    ("address", "model", "a_million_in"),
    [
        ("https://api.openai.com/v1", "gpt-4o", 2.5),
        ("https://openrouter.ai/api/v1", "openai/gpt-4o", 2.5),
        ("https://relay.test/v1", "gpt-4o", 2.5),
        ("https://api.openai.com/v1", "no-such-model", None),
        ("https://openrouter.ai/api/v1", "openrouter/auto", None),
        ("http://127.0.0.1:11434/v1", "deepseek-r1:32b", None),
    ],
)
def test_list_prices_are_used_unless_the_user_has_their_own(address, model, a_million_in):
    listed = prices_at(Endpoint(base_url=address), model)
    assert (listed and 1000 * listed.of(1000, 0)) == pytest.approx(a_million_in)
    own = Prices(input=0, output=0)
    assert prices_at(Endpoint(base_url=address, prices={model: own}), model) == own


def test_a_limit_on_money_holds_at_list_prices(stages):
    stages.config.models = {"default": "gpt-4o"}
    limit(stages.book, "book_cost = 0.3")
    while (at := stages.write()).waiting_for == "approval":
        stages.approve()
        stages.number += 1
    total = spent(stages.book)
    assert at.waiting_for == "budget" and 0 < total.cost < 0.3
    paid_in_full = total.input_tokens - total.cached_tokens / 2
    assert total.cost == pytest.approx(2.5e-6 * paid_in_full + 10e-6 * total.output_tokens, abs=1e-5)


@pytest.mark.parametrize("unpriced", ["models", "fallbacks"])
@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("", "batch --chapters 2 --max-cost 5"),
        ("", "batch --chapters 2 --max-cost 5 --dry-run"),
        ("batch_cost = 5", "batch --chapters 2"),
        ("book_cost = 5", "work"),
        ("chapter_cost = 5", "planning"),
    ],
)
def test_a_limit_on_money_refuses_to_start_with_a_model_that_has_no_price(
    alone, book, endpoint, isolated, monkeypatch, unpriced, setting, command
):
    monkeypatch.delenv("INKGATE_MODEL")
    isolated.config.parent.mkdir(exist_ok=True)
    isolated.config.write_text(f'models.default = "gpt-4o"\n{unpriced}.editor = "obscure"\n')
    limit(book, setting)
    refusal = " ".join(alone(*command.split(), code=1).err.split())
    assert "No price is known for obscure, so your limit on money could not be kept. Enter its price" in refusal
    assert not (endpoint.exchanges or book.has("runs/batches") or isolated.state.exists())
    with isolated.config.open("a") as config:
        config.write('[endpoints.default]\nprices."obscure" = { input = 0, output = 0 }\n')
    assert alone("batch", "--chapters", 2, "--max-cost", 5, "--dry-run", "--json").json["estimate"]["unpriced"] == []


def test_a_limit_on_money_cannot_be_added_to_a_batch_whose_model_has_no_price(alone, book):
    save_batch(book, draft_batch(book, 2, state="paused"))
    assert "No price is known for sim" in alone("resume", "--max-cost", 5, code=1).err
    assert (active_batch(book).state, active_batch(book).max_cost) == ("paused", None)


def test_a_limit_that_is_set_in_mid_chapter_stops_a_model_that_has_no_price(stages, endpoint):
    stages.write(until="S1")
    limit(stages.book, "book_cost = 5")
    assert stages.run().waiting_for == "budget" and "No price is known for sim" in stages.progress.halt.message.en
    assert endpoint.roles() == ["planner"]


def test_a_failed_call_counts_in_cost_limits_and_the_manifest(bare, priced, endpoint):
    usage = {"prompt_tokens": 2000, "completion_tokens": 0, "total_tokens": 100_000}
    endpoint.script("writer", events({"choices": [{"finish_reason": "content_filter"}], "usage": usage}))
    limit(priced.book, "chapter_cost = 2")
    assert priced.write().cause == "content_block"
    assert priced.decide("work").waiting_for == "budget"
    replace_in(priced.book, "inkgate.toml", "chapter_cost = 2", "")
    assert priced.decide("work").waiting_for == "approval"
    [manifest] = priced.book.root.glob("runs/*/*/manifest.json")
    replies = [call.reply for call in calls_of(priced.book, 1) if call.reply]
    for total in (bare("cost", "--json").json["total"], json.loads(manifest.read_text())["metrics"]):
        assert total["output_tokens"] == 98_000 + sum(reply.output_tokens for reply in replies)
        assert total["cost"] == pytest.approx(1.98 + sum(reply.cost for reply in replies))


def test_the_estimate_comes_from_observed_calls_and_foresees_the_window_growing(priced):
    priced.config.endpoints["default"].prices["sim"].cached_input = 1
    replace_in(priced.book, "inkgate.toml", "window = 32000", "window = 4000")
    assert estimate(priced.book, priced.config, 10).observed_chapters == 0
    priced.settle(2)
    expected, before = estimate(priced.book, priced.config, 10), spent(priced.book)
    priced.settle(10)
    after = spent(priced.book)
    assert expected.observed_chapters == 2 and expected.tokens > 5 * before.tokens
    assert expected.tokens == pytest.approx(after.tokens - before.tokens, rel=0.2)
    assert expected.cost == pytest.approx(after.cost - before.cost, rel=0.25)


def test_an_estimate_with_no_calls_behind_it_prices_the_window_as_cached_where_it_may_be(priced):
    extend(priced.book, SimulatedModel(), up_to=20, size=1500)
    endpoint = priced.config.endpoints["default"]
    endpoint.prices["sim"].cached_input = 1
    cached = estimate(priced.book, priced.config, 10)
    endpoint.provider = "anthropic"
    in_full = estimate(priced.book, priced.config, 10)
    assert cached.tokens == in_full.tokens > 10 * 6 * 20_000
    assert (in_full.cached_share, in_full.counted_tokens) == (0, in_full.tokens)
    assert cached.cached_share > 0.7 and cached.cost < in_full.cost / 2


@pytest.mark.parametrize("caches", [True, False])
def test_a_chapter_gets_through_two_repairs_within_400000_tokens(stages, endpoint, caches):
    extend(book := stages.book, SimulatedModel(), up_to=13, size=1800)
    replace_in(book, "inkgate.toml", "2500000", "400000")
    endpoint.cache = PrefixCache(100_000 * caches)
    stages.number = 14
    stages.settle(1)
    stages.number = 15
    endpoint.script("auditor", claim(2), claim(3))
    assert stages.write().waiting_for == "approval" and endpoint.roles().count("editor") == 2
    assert (stages.progress.frozen.package.window.size > 16_000) == caches


def test_cached_input_counts_for_a_tenth_against_a_limit_on_tokens(stages):
    extend(stages.book, SimulatedModel(), up_to=8, size=1800)
    limit(stages.book, "book_tokens = 120000")
    stages.number = 9
    assert stages.write().waiting_for == "approval"
    assert spent(stages.book).counted_tokens < 120_000 < spent(stages.book).tokens


def test_a_fallback_serves_the_call_that_the_first_model_cannot(stages, endpoint):
    append_to(stages.book, "inkgate.toml", '\n[fallbacks]\nwriter = "spare"\n')
    endpoint.script("writer", error(400, "Blocked.", "content_filter"))
    assert stages.write().waiting_for == "approval"
    assert [exchange.body["model"] for exchange in endpoint.exchanges] == ["sim", "sim", "spare", "sim", "sim", "sim"]
    [manifest] = stages.book.root.glob("runs/*/*/manifest.json")
    assert '"fallback_for": "sim"' in manifest.read_text()


async def test_an_endpoints_limits_are_shared_through_files(tmp_path):
    async def calls(seconds, **limits):
        inside, most, starts = 0, 0, []

        async def call():
            nonlocal inside, most
            async with throttled(Endpoint(base_url="http://127.0.0.1:9/v1", **limits), tmp_path):
                starts.append(time.monotonic())
                most = max(most, inside := inside + 1)
                await asyncio.sleep(seconds)
                inside -= 1

        await asyncio.gather(*(call() for _ in range(6)))
        return most, starts[-1] - starts[0]

    assert (await calls(0.1, concurrency=2))[0] == 2
    assert (await calls(0, requests_per_minute=600))[1] >= 0.49
