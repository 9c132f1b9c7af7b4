"""Checks of the author's limits, and of whether a text is a chapter at all. These can block."""

import re
from collections.abc import Iterator
from functools import lru_cache

from activities.checks.chatter import is_bookkeeping, is_remark
from activities.checks.edges import breaks_off, looks_cut
from activities.checks.lines import ESCAPED_BREAK, Line
from activities.checks.quotes import sentences_at, whole
from manuscripts.prose import HAN, UNITS, Prose, length
from manuscripts.speech import SPEECH, spoken_share
from novel_store.chapters.progress import EMPTY_RULE, LANGUAGE_RULE
from schemas.context import Limits
from schemas.findings import Category, Citation, Finding, Severity, Span
from schemas.words import Words, _

_LATIN_WORD = re.compile(r"[A-Za-z]+")
_MOST_OF_A_KIND = 20
_NEAR = 0.05
"""A miss is near within this share of a length, or this many points of a share."""


def found(
    limits: Limits,
    rule: str,
    severity: Severity,
    issue: Words,
    fix: Words,
    *,
    at: Span | Citation | None = None,
    category: Category = "format",
    needs_redraft: bool = False,
) -> Finding:
    return Finding(
        raised_by="code",
        rule=rule,
        severity=severity,
        category=category,
        issue=issue.say(limits.language),
        fix=fix.say(limits.language),
        span=at if isinstance(at, Span) else None,
        cites=at if isinstance(at, Citation) else None,
        needs_redraft=needs_redraft,
    )


def _severity_of_miss(miss: float, limits: Limits) -> Severity:
    return "ADVISORY" if round(miss, 6) <= _NEAR and not limits.exact else "MAJOR"


def empty(prose: Prose, limits: Limits) -> Iterator[Finding]:
    if not any(char.isalnum() for char in prose.body):
        issue, fix = _("The chapter is empty."), _("Write it.")
        yield found(limits, EMPTY_RULE, "BLOCKER", issue, fix, needs_redraft=True)


def _han(text: str) -> float:
    return len(HAN.findall(text))


def _latin(text: str) -> float:
    return 1.5 * len(_LATIN_WORD.findall(text))


def language(prose: Prose, limits: Limits) -> Iterator[Finding]:
    def foreign(text: str, at_least: int) -> bool:
        ours, theirs = (_han, _latin) if limits.language == "zh" else (_latin, _han)
        return (strange := theirs(text)) >= at_least and strange > ours(text)

    issue = _("This is not in English, the book's language.")
    fix = _("Write it in English.")
    if foreign(prose.body, 1):
        opening = whole(prose, prose.sentences[0])
        yield found(limits, LANGUAGE_RULE, "BLOCKER", issue, fix, at=opening, needs_redraft=True)
        return
    for paragraph in prose.paragraphs:
        # A character may speak another language; the narrator may not.
        if foreign(SPEECH.sub("", paragraph.text), 18):
            yield found(limits, LANGUAGE_RULE, "BLOCKER", issue, fix, at=whole(prose, paragraph))


def chapter_length(prose: Prose, limits: Limits) -> Iterator[Finding]:
    size, unit = length(prose.body, limits.rule), UNITS[limits.rule]
    cites = Citation(label="length", text=limits.length_range)
    gap = abs(limits.target - size)
    if limits.min_length and size < limits.min_length:
        issue = _(
            "Too short: {size} {unit}, against a minimum of {min_length}.",
            size=size,
            unit=unit,
            min_length=limits.min_length,
        )
        fix = _("Add about {gap}, by playing out what is only summarised.", gap=gap)
        far = size < 0.6 * limits.min_length
        severity = _severity_of_miss(1 - size / limits.min_length, limits)
        yield found(limits, "too-short", severity, issue, fix, at=cites, needs_redraft=far)
    elif limits.max_length and size > limits.max_length:
        issue = _(
            "Too long: {size} {unit}, against a maximum of {max_length}.",
            size=size,
            unit=unit,
            max_length=limits.max_length,
        )
        fix = _("Cut about {gap}. Keep every beat, and the ending.", gap=gap)
        far = size > 1.5 * limits.max_length
        severity = _severity_of_miss(size / limits.max_length - 1, limits)
        yield found(limits, "too-long", severity, issue, fix, at=cites, needs_redraft=far)


def dialogue_share(prose: Prose, limits: Limits) -> float:
    return spoken_share(prose.body, limits.rule)


def dialogue(prose: Prose, limits: Limits) -> Iterator[Finding]:
    share = dialogue_share(prose, limits)
    cites = Citation(label="dialogue", text=f"{limits.min_dialogue or 0:.0%}–{limits.max_dialogue or 1:.0%}")
    issue = _("Dialogue is {share:.0%} of the chapter, outside {text}.", share=share, text=cites.text)
    if limits.max_dialogue and share > limits.max_dialogue:
        fix = _("Cut talk that changes nothing, or turn it into action.")
        yield found(
            limits, "much-dialogue", _severity_of_miss(share - limits.max_dialogue, limits), issue, fix, at=cites
        )
    elif limits.min_dialogue and share < limits.min_dialogue:
        fix = _("Let reported exchanges be spoken.")
        yield found(limits, "little-dialogue", "ADVISORY", issue, fix, at=cites)


def forbidden(prose: Prose, limits: Limits) -> Iterator[Finding]:
    kinds: list[tuple[str, Severity, list[str]]] = [
        ("forbidden-term", "BLOCKER", limits.forbidden_terms),
        ("forbidden-punctuation", "MINOR", limits.forbidden_punctuation),
    ]
    for rule, severity, terms in kinds:
        for term in terms:
            issue = _("The author has forbidden “{term}”.", term=term)
            fix = _("Reword it.")
            for span in occurrences(prose, term)[:_MOST_OF_A_KIND]:
                yield found(limits, rule, severity, issue, fix, at=span, category="prose")


def occurrences(prose: Prose, term: str) -> list[Span]:
    """Each sentence that has the term. A Latin term must be a whole word: `ass` is not in `passed`."""
    spans = []
    for match in _pattern_of(term).finditer(prose.text, len(prose.text) - len(prose.body)):
        if (span := sentences_at(prose, *match.span())) and span not in spans:
            spans.append(span)
    return spans


@lru_cache(maxsize=512)
def _pattern_of(term: str) -> re.Pattern[str]:
    before = r"(?<![A-Za-z])" if _LATIN_WORD.match(term[0]) else ""
    after = r"(?![A-Za-z])" if _LATIN_WORD.match(term[-1]) else ""
    return re.compile(before + re.sub("['’]", "['’]", re.escape(term)) + after, re.IGNORECASE)


def chatter(prose: Prose, limits: Limits) -> Iterator[Finding]:
    issue, fix = (
        _("This is a remark about the text, not story."),
        _("Cut it."),
    )
    shown = False
    for paragraph in prose.paragraphs:
        line = Line(paragraph.text)
        if not shown and (is_bookkeeping(line) or is_remark(line)):
            yield found(limits, "chatter", "MAJOR", issue, fix, at=whole(prose, paragraph))
        shown = line.leads_in


def escaped_breaks(prose: Prose, limits: Limits) -> Iterator[Finding]:
    issue = _("Line breaks are written out as \\n.")
    fix = _("Make them real line breaks.")
    for paragraph in [each for each in prose.paragraphs if ESCAPED_BREAK.search(each.text)][:_MOST_OF_A_KIND]:
        yield found(limits, "escaped-breaks", "MAJOR", issue, fix, at=whole(prose, paragraph))


def cut_off(prose: Prose, limits: Limits) -> Iterator[Finding]:
    """Only what cannot be an ending blocks. What merely lacks its full stop may be meant."""
    if prose.paragraphs and looks_cut(last := prose.paragraphs[-1].text):
        issue = _("The chapter stops in the middle of a sentence.")
        fix = _("Finish the ending.")
        severity: Severity = "MAJOR" if breaks_off(last) else "MINOR"
        yield found(limits, "cut-off", severity, issue, fix, at=whole(prose, prose.sentences[-1]))
