"""What a trial's calls cost, as providers count it."""

from bisect import bisect
from itertools import groupby
from os.path import commonprefix

from evals.harness.results import Costs
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book, runs_of
from novel_store.calls.log import CallLog
from schemas.calls import Call

LEAST_CACHED, CACHE_BLOCK = 1024, 128
"""OpenAI caches no shorter prefix than this many tokens, and longer ones in blocks."""
_UNMETERED = ("agent", "command")


class PrefixCache:
    def __init__(self) -> None:
        self._sorted: list[str] = []

    def add(self, prompt: str) -> None:
        self._sorted.insert(bisect(self._sorted, prompt), prompt)

    def tokens_held(self, prompt: str) -> int:
        """In a sorted list, the text that shares the longest prefix is a neighbour."""
        place = bisect(self._sorted, prompt)
        neighbours = self._sorted[max(0, place - 1) : place + 1]
        prefixes = (commonprefix([prompt, other]) for other in neighbours)  # noqa: RUF071 - These are no paths.
        shared = max(map(estimate_tokens, prefixes), default=0)
        return shared - shared % CACHE_BLOCK if shared >= LEAST_CACHED else 0


def call_costs(book: Book, chapters: list[int]) -> Costs:
    logs = [CallLog(book, number, run) for number in chapters for run in runs_of(book, number)]
    paid = [(log, call) for log in logs for call in log.calls() if call.usage]
    usages = [call.usage for __, call in paid if call.usage]
    unmetered = [(log, call) for log, call in paid if call.backend in _UNMETERED]
    fed, written = sum(usage.input_tokens for usage in usages), sum(usage.output_tokens for usage in usages)
    cached = sum(usage.cached_tokens for usage in usages) + _would_be_cached(unmetered)
    prices = [usage.cost for usage in usages if usage.cost is not None]
    return Costs(
        calls=len(paid),
        tokens=fed + written,
        input_tokens=fed,
        cached_tokens=cached,
        output_tokens=written,
        weighted=round(fed - cached + cached / 10 + 4 * written),
        estimated=any(usage.estimated for usage in usages),
        money=round(sum(prices), 6) if prices else None,
    )


def _would_be_cached(calls: list[tuple[CallLog, Call]]) -> int:
    """The calls of one stage may go side by side, so none is taken to gain from another."""
    caches, cached = {call.model: PrefixCache() for __, call in calls}, 0
    for __, stage in groupby(calls, lambda each: (each[0], each[1].stage, each[1].attempt)):
        prompts = [(caches[call.model], log.prompt(call.key) or "") for log, call in stage]
        cached += sum(cache.tokens_held(prompt) for cache, prompt in prompts)
        for cache, prompt in prompts:
            cache.add(prompt)
    return cached
