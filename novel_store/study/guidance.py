"""A study's patterns in words, for the planner. They are made of `Patterns` alone, and never of a model's words."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from novel_store.study.analysis import Patterns
from schemas.study import HookKind, PayoffKind
from schemas.words import Language, Words, _, ngettext, pgettext

K = TypeVar("K")

HOOKS: dict[HookKind, Words] = {
    "danger": pgettext("hook", "danger"),
    "revelation": pgettext("hook", "a revelation"),
    "question": pgettext("hook", "a mystery"),
    "decision": pgettext("hook", "a decision"),
    "arrival": pgettext("hook", "an arrival"),
    "reversal": pgettext("hook", "a reversal"),
    "promise": pgettext("hook", "something promised"),
}
PAYOFFS: dict[PayoffKind, Words] = {
    "victory": pgettext("pay-off", "a victory"),
    "comeuppance": pgettext("pay-off", "a comeuppance"),
    "gain": pgettext("pay-off", "a gain"),
    "answer": pgettext("pay-off", "an answer"),
    "bond": pgettext("pay-off", "a closer bond"),
    "escape": pgettext("pay-off", "an escape"),
    "recognition": pgettext("pay-off", "recognition"),
}


def guidance(patterns: Patterns, language: Language) -> str:
    lead = _("Patterns to lean toward in planning. The author's outline and notes, and the story itself, outrank them.")
    return "\n".join([lead.say(language), "", *(f"- {line.say(language)}" for line in in_words(patterns)), ""])


def in_words(patterns: Patterns) -> Iterator[Words]:
    """What the chapters that were read cannot tell is left out."""
    if patterns.hooks:
        kinds = _commonest(patterns.hooks, HOOKS)
        yield _("{share:.0%} of chapters end on a hook, most often {kinds}.", share=patterns.hook_share, kinds=kinds)
    elif patterns.hook_share is not None:
        yield _("Chapters end at rest, with no hook.")
    if patterns.payoffs:
        share, kinds = patterns.payoff_share, _commonest(patterns.payoffs, PAYOFFS)
        yield _("{share:.0%} of chapters give the reader a pay-off, most often {kinds}.", share=share, kinds=kinds)
    if wait := patterns.longest_wait:
        yield ngettext(
            "At most {count} chapter running goes without a pay-off.",
            "At most {count} chapters running go without a pay-off.",
            wait,
        )
    if patterns.fast_share is not None:
        fast, slow = patterns.fast_share, patterns.slow_share
        yield _("{fast:.0%} of chapters are fast, and {slow:.0%} are slow.", fast=fast, slow=slow)
    if rush := patterns.longest_rush:
        yield ngettext(
            "The pace eases after at most {count} fast chapter.",
            "The pace eases after at most {count} fast chapters.",
            rush,
        )
    if share := patterns.dialogue_share:
        yield _("Dialogue is about {share:.0%} of the text.", share=share)
    if rate := patterns.threads_a_chapter:
        yield _("Threads opened in a chapter, on average: {rate:g}.", rate=rate)
    if life := patterns.thread_life:
        yield ngettext(
            "Half of all threads are answered within {count} chapter.",
            "Half of all threads are answered within {count} chapters.",
            life,
        )
    if length := patterns.arc_length:
        yield ngettext(
            "An arc takes about {count} chapter, and peaks {peak:.0%} of the way through.",
            "An arc takes about {count} chapters, and peaks {peak:.0%} of the way through.",
            length,
            peak=patterns.arc_peak,
        )


def _commonest(counts: Mapping[K, int], names: Mapping[K, Words]) -> list[Words]:
    total = sum(counts.values())
    return [_("{kind} ({share:.0%})", kind=names[kind], share=counts[kind] / total) for kind in list(counts)[:3]]
