"""Saying what work is expected to cost, before it starts."""

from datetime import timedelta

from inkgate.cli.console import Console
from inkgate.operations.cost import Estimate, no_price
from novel_store.decisions.batch_report import with_cached_share
from schemas.words import Words, _, ngettext


def tell_estimate(out: Console, expected: Estimate, assuming: Words) -> None:
    """`assuming` is what the estimate rests on, if it rests on no chapter that was observed."""
    parts: list[Words | str] = [
        with_cached_share(_("{tokens:,} tokens", tokens=expected.tokens), expected.cached_share)
    ]
    parts += [_("cost {cost:,.2f}", cost=expected.cost)] if expected.cost is not None else []
    parts += [_("{time}", time=timedelta(seconds=expected.seconds))] if expected.seconds else []
    seen, count = expected.observed_chapters, expected.chapters
    basis = _("from this book's last {seen}", seen=seen) if seen else assuming
    out.say(
        ngettext(
            "Estimate for {count} chapter, {basis}: {parts}.",
            "Estimate for {count} chapters, {basis}: {parts}.",
            count,
            basis=basis,
            parts=parts,
        )
    )
    if calls := expected.planning_calls:
        out.say(
            ngettext(
                "That includes {count} call to plan what no outline describes.",
                "That includes {count} calls to plan what no outline describes.",
                calls,
            )
        )
    if expected.unpriced:
        out.say(no_price(expected.unpriced))
