"""The simulated provider's prefix cache, and what the product makes of it."""

from os.path import commonprefix
from random import Random

from evals.sim.prefix_cache import BLOCK, PrefixCache
from manuscripts.prose import estimate_tokens


def test_the_longest_start_shared_with_an_earlier_prompt_to_that_model_is_held_in_whole_blocks():
    random, cache, earlier = Random(0), PrefixCache(), {"one": [""], "other": [""]}
    for __ in range(200):
        model, prompt = random.choice(list(earlier)), "".join(random.choice("ab墨") * 100 for __ in range(9))
        shared = max(len(commonprefix([prompt, each])) for each in earlier[model])  # noqa: RUF071
        assert cache.held(model, prompt) == prompt[: shared // BLOCK * BLOCK]
        cache.add(model, prompt)
        earlier[model].append(prompt)


def test_a_full_cache_drops_the_end_of_the_prompt_that_has_gone_longest_unused():
    cache = PrefixCache(most_blocks=5)
    for letter in "ab":
        cache.add("model", letter * 3 * BLOCK)
    assert [len(cache.held("model", letter * 3 * BLOCK)) // BLOCK for letter in "ab"] == [2, 3]


def test_cost_shows_the_share_that_the_provider_reports_as_cached(bare, stages, endpoint):
    stages.settle(2)
    sent = sum(estimate_tokens(exchange.prompt) for exchange in endpoint.exchanges)
    cached = sum(exchange.cached for exchange in endpoint.exchanges)
    total = bare("cost", "--json").json["total"]
    assert 0 < cached == total["cached_tokens"] and total["cached_share"] == round(cached / sent, 3)
    assert f"({total['cached_share']:.0%} of the input cached)" in bare("cost").out
