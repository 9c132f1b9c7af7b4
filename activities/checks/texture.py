"""Checks of a text's texture. Taste never blocks; only a model that is stuck in a loop does."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from activities.checks.limits import found, occurrences
from activities.checks.quotes import whole
from novel_store.prose import Passage, Prose, estimate_tokens, length
from schemas.context import Limits
from schemas.findings import Citation, Finding
from schemas.words import Language, Words

_LOOP_SHARE = 0.2


def mean_length(passages: list[Passage], limits: Limits) -> float:
    return sum(length(passage.text, limits.rule) for passage in passages) / max(1, len(passages))


def rhythm(prose: Prose, limits: Limits) -> Iterator[Finding]:
    bounds = limits.rhythm
    fix = Words("Split or join a few.", "适当拆分或合并。")
    for name, passages, low, high in (
        (Words("sentence", "句"), prose.sentences, bounds.min_avg_sentence_cjk, bounds.max_avg_sentence_cjk),
        (Words("paragraph", "段"), prose.paragraphs, bounds.min_avg_paragraph_cjk, bounds.max_avg_paragraph_cjk),
    ):
        mean = mean_length(passages, limits) if low or high else 0
        if (low and mean < low) or (high and mean > high):
            cites = Citation(label="rhythm", text=f"{low or 0:g}–{f'{high:g}' if high else '∞'}")
            issue = Words(
                f"The mean {name.en} length is {mean:.0f}, outside {cites.text}.",
                f"平均{name.zh}长 {mean:.0f}，不在 {cites.text} 之内。",
            )
            yield found(limits, f"{name.en}-rhythm", "ADVISORY", issue, fix, at=cites, category="prose")
    if longest := bounds.max_long_sentence_cjk:
        issue = Words(f"This sentence is longer than {longest:g}.", f"这一句超过 {longest:g} 字。")
        for sentence in prose.sentences:
            if length(sentence.text, limits.rule) > longest:
                yield found(
                    limits, "long-sentence", "ADVISORY", issue, fix, at=whole(prose, sentence), category="prose"
                )


def repetition(prose: Prose, limits: Limits) -> Iterator[Finding]:
    first_seen: dict[str, Passage] = {}
    repeats = []
    for sentence in prose.sentences:
        if estimate_tokens(sentence.text) >= 7 and first_seen.setdefault(sentence.text, sentence) is not sentence:
            repeats.append(sentence)
    share = sum(len(sentence.text) for sentence in repeats) / max(1, len(prose.body))
    if share > _LOOP_SHARE:
        issue = Words(
            f"{share:.0%} of the chapter repeats earlier sentences.", f"本章有 {share:.0%} 在重复前面的句子。"
        )
        fix = Words("Write the scene through without going round.", "把场面写下去，不要原地打转。")
        yield found(limits, "loop", "MAJOR", issue, fix, at=whole(prose, repeats[0]), needs_redraft=True)
        return
    for sentence in repeats[:5]:
        earlier = first_seen[sentence.text].paragraph
        issue = Words(f"This repeats paragraph {earlier} word for word.", f"与第 {earlier} 段一字不差。")
        fix = Words("Cut it, unless the echo is meant.", "若非有意呼应，删去或改写。")
        yield found(limits, "repetition", "MINOR", issue, fix, at=whole(prose, sentence), category="prose")


def cliches(prose: Prose, limits: Limits) -> Iterator[Finding]:
    fix = Words("Say what this person does, here.", "换成这个人此时此地才有的细节。")
    for phrase in _cliches(limits.language):
        for span in occurrences(prose, phrase)[:1]:
            issue = Words(f"“{phrase}” is a stock phrase.", f"“{phrase}”是套话。")
            yield found(limits, "cliche", "MINOR", issue, fix, at=span, category="prose")


@cache
def _cliches(language: Language) -> list[str]:
    return (files(__package__) / f"cliches.{language}.txt").read_text(encoding="utf-8").split("\n")[:-1]
