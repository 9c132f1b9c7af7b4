import asyncio
import time

import pytest

from activities.llm.throttle import turn_at
from evals.sim.server import error
from inkgate.operations.cost import estimate
from novel_store.calls import calls_of
from novel_store.spending import spent
from schemas.user_config import Endpoint, Prices
from tests.support.books import append_to, replace_in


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
    worst = total.tokens + last.body["max_tokens"] if "tokens" in name else total.cost + last.body["max_tokens"] * 20e-6
    assert worst <= 1.05 * float(most)


def test_cost_is_by_chapter_and_role_and_survives_the_loss_of_its_table(bare, priced):
    priced.settle(2)
    replies = [call.reply for number in (1, 2) for call in calls_of(priced.book, number)]
    shown = bare("cost", "--json").json
    assert shown["total"]["cost"] == pytest.approx(
        sum(10e-6 * r.input_tokens + 20e-6 * r.output_tokens for r in replies)
    )
    assert [(row["chapter"], row["calls"]) for row in shown["chapters"]] == [(1, 5), (2, 5)]
    assert {row["role"]: row["calls"] for row in shown["roles"]}["writer"] == 2
    (priced.book.root / ".inkgate/spending.sqlite").write_text("rubbish" * 999)
    assert bare("cost", "--json").json == shown
    priced.decide("retry", stage="S4")
    priced.approve()
    assert bare("cost", "--json").json["total"]["calls"] == 13


def test_a_model_with_no_price_is_warned_of(alone, stages):
    stages.settle()
    assert "No price is set for sim" in alone("cost").out
    assert "No price is set for sim" in alone("batch", "--chapters", 5, "--dry-run").out
    assert not stages.book.has("runs/batches")


def test_the_estimate_comes_from_observed_calls_where_there_are_some(priced):
    assert estimate(priced.book, priced.config, 10).observed_chapters == 0
    priced.settle(2)
    expected, total = estimate(priced.book, priced.config, 10), spent(priced.book)
    assert (expected.tokens, expected.cost) == (5 * total.tokens, pytest.approx(5 * total.cost, abs=1e-3))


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
            async with turn_at(Endpoint(base_url="http://127.0.0.1:9/v1", **limits), tmp_path):
                starts.append(time.monotonic())
                most = max(most, inside := inside + 1)
                await asyncio.sleep(seconds)
                inside -= 1

        await asyncio.gather(*(call() for _ in range(6)))
        return most, starts[-1] - starts[0]

    assert (await calls(0.1, concurrency=2))[0] == 2
    assert (await calls(0, requests_per_minute=600))[1] >= 0.49
