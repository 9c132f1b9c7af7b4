"""Checks of a text's texture. Taste never blocks; only a text that has lost its paragraphs does."""

from collections.abc import Iterator

from activities.checks.limits import found
from activities.checks.quotes import whole
from manuscripts.prose import UNITS, Passage, Prose, estimate_tokens, length
from schemas.context import Limits
from schemas.findings import Citation, Finding
from schemas.words import _

_MOST_OF_A_CHAPTER_TOKENS, _ANY_PARAGRAPH_TOKENS = 600, 1500


def mean_length(passages: list[Passage], limits: Limits) -> float:
    return sum(length(passage.text, limits.rule) for passage in passages) / max(1, len(passages))


def rhythm(prose: Prose, limits: Limits) -> Iterator[Finding]:
    bounds = limits.rhythm
    fix = _("Split or join a few.")
    for name, label, passages, low, high in (
        (
            "sentence",
            _("The mean sentence length"),
            prose.sentences,
            bounds.min_avg_sentence_cjk,
            bounds.max_avg_sentence_cjk,
        ),
        (
            "paragraph",
            _("The mean paragraph length"),
            prose.paragraphs,
            bounds.min_avg_paragraph_cjk,
            bounds.max_avg_paragraph_cjk,
        ),
    ):
        mean = mean_length(passages, limits) if low or high else 0
        if (low and mean < low) or (high and mean > high):
            cites = Citation(label="rhythm", text=f"{low or 0:g}–{f'{high:g}' if high else '∞'}")
            issue = _("{label} is {mean:.0f}, outside {text}.", label=label, mean=mean, text=cites.text)
            yield found(limits, f"{name}-rhythm", "ADVISORY", issue, fix, at=cites, category="prose")
    if longest := bounds.max_long_sentence_cjk:
        issue = _("This sentence is longer than {longest:g}.", longest=longest)
        for sentence in prose.sentences:
            if length(sentence.text, limits.rule) > longest:
                yield found(
                    limits, "long-sentence", "ADVISORY", issue, fix, at=whole(prose, sentence), category="prose"
                )


def unbroken(prose: Prose, limits: Limits) -> Iterator[Finding]:
    """A paragraph of pages, unless the author's style profile allows it, or their voice has such."""
    allowed = max(
        limits.rhythm.max_avg_paragraph_cjk or 0, 2 * limits.voice.habits.paragraphs.long if limits.voice else 0
    )
    fix = _("Break it into paragraphs, at each new speaker and each turn.")
    for paragraph in prose.paragraphs:
        tokens, share = estimate_tokens(paragraph.text), len(paragraph.text) / len(prose.body)
        if tokens < (_MOST_OF_A_CHAPTER_TOKENS if share > 1 / 3 else _ANY_PARAGRAPH_TOKENS):
            continue
        if (size := length(paragraph.text, limits.rule)) > allowed:
            unit = UNITS[limits.rule]
            issue = _("One paragraph runs to {size} {unit}.", size=size, unit=unit)
            opening = next(sentence for sentence in prose.sentences if sentence.paragraph == paragraph.paragraph)
            yield found(limits, "unbroken", "MAJOR", issue, fix, at=whole(prose, opening), needs_redraft=share > 0.5)
