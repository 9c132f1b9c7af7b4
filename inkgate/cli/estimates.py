"""Saying what work is expected to cost, before it starts."""

from datetime import timedelta

from inkgate.cli.console import Console
from inkgate.operations.cost import Estimate, no_price
from schemas.words import Words


def tell_estimate(out: Console, expected: Estimate, assuming: Words) -> None:
    """`assuming` is what the estimate rests on, if it rests on no chapter that was observed."""
    parts = [f"{expected.tokens:,} tokens"]
    parts += [out.text(Words("cost", "费用")) + f" {expected.cost:,.2f}"] if expected.cost is not None else []
    parts += [str(timedelta(seconds=expected.seconds))] if expected.seconds else []
    seen, sums, count = expected.observed_chapters, ", ".join(parts), expected.chapters
    basis = Words(f"from this book's last {seen}", f"按本书最近 {seen} 章推算") if seen else assuming
    out.say(Words(f"Estimate for {count} chapter(s), {basis.en}: {sums}.", f"{count} 章的估算（{basis.zh}）：{sums}。"))
    if expected.unpriced:
        out.say(no_price(expected.unpriced))
