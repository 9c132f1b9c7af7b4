"""Checks of the author's limits, and of whether a text is a chapter at all. These can block."""

import re
from collections.abc import Iterator
from functools import lru_cache

from activities.checks.chatter import is_bookkeeping, is_remark
from activities.checks.endings import breaks_off, looks_cut
from activities.checks.lines import ESCAPED_BREAK, Line
from activities.checks.quotes import sentences_at, whole
from manuscripts.prose import HAN, UNITS, Prose, length
from novel_store.chapters.progress import EMPTY_RULE, LANGUAGE_RULE
from schemas.context import Limits
from schemas.findings import Category, Citation, Finding, Severity, Span
from schemas.words import Words

_SPEECH = re.compile(r"“[^”\n]*”|「[^」\n]*」|『[^』\n]*』|\"[^\"\n]*\"|(?<!\w)‘[^\n]*?’(?!\w)")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_MOST_OF_A_KIND = 20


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


def empty(prose: Prose, limits: Limits) -> Iterator[Finding]:
    if not any(char.isalnum() for char in prose.body):
        issue, fix = Words("The chapter is empty.", "本章没有正文。"), Words("Write it.", "写出正文。")
        yield found(limits, EMPTY_RULE, "BLOCKER", issue, fix, needs_redraft=True)


def _han(text: str) -> float:
    return len(HAN.findall(text))


def _latin(text: str) -> float:
    return 1.5 * len(_LATIN_WORD.findall(text))


def language(prose: Prose, limits: Limits) -> Iterator[Finding]:
    def foreign(text: str, at_least: int) -> bool:
        ours, theirs = (_han, _latin) if limits.language == "zh" else (_latin, _han)
        return (strange := theirs(text)) >= at_least and strange > ours(text)

    issue = Words("This is not in English, the book's language.", "这里不是用本书的语言（中文）写的。")
    fix = Words("Write it in English.", "改用中文写。")
    if foreign(prose.body, 1):
        opening = whole(prose, prose.sentences[0])
        yield found(limits, LANGUAGE_RULE, "BLOCKER", issue, fix, at=opening, needs_redraft=True)
        return
    for paragraph in prose.paragraphs:
        # A character may speak another language; the narrator may not.
        if foreign(_SPEECH.sub("", paragraph.text), 18):
            yield found(limits, LANGUAGE_RULE, "BLOCKER", issue, fix, at=whole(prose, paragraph))


def chapter_length(prose: Prose, limits: Limits) -> Iterator[Finding]:
    size, unit = length(prose.body, limits.rule), UNITS[limits.rule]
    cites = Citation(label="length", text=f"{limits.min_length or 0}–{limits.max_length or '∞'}")
    gap = abs(limits.target - size)
    if limits.min_length and size < limits.min_length:
        issue = Words(
            f"Too short: {size} {unit.en}, against a minimum of {limits.min_length}.",
            f"篇幅不足：{size} {unit.zh}，下限 {limits.min_length}。",
        )
        fix = Words(
            f"Add about {gap}, by playing out what is only summarised.", f"把一笔带过的地方写成场面，约增加 {gap} 字。"
        )
        far = size < 0.6 * limits.min_length
        yield found(limits, "too-short", "MAJOR", issue, fix, at=cites, needs_redraft=far)
    elif limits.max_length and size > limits.max_length:
        issue = Words(
            f"Too long: {size} {unit.en}, against a maximum of {limits.max_length}.",
            f"篇幅超出：{size} {unit.zh}，上限 {limits.max_length}。",
        )
        fix = Words(f"Cut about {gap}. Keep every beat, and the ending.", f"约删去 {gap} 字，保留各个节拍和结尾。")
        far = size > 1.5 * limits.max_length
        yield found(limits, "too-long", "MAJOR", issue, fix, at=cites, needs_redraft=far)


def dialogue_share(prose: Prose, limits: Limits) -> float:
    spoken = " ".join(match[0][1:-1] for match in _SPEECH.finditer(prose.body))
    return length(spoken, limits.rule) / max(1, length(prose.body, limits.rule))


def dialogue(prose: Prose, limits: Limits) -> Iterator[Finding]:
    share = dialogue_share(prose, limits)
    cites = Citation(label="dialogue", text=f"{limits.min_dialogue or 0:.0%}–{limits.max_dialogue or 1:.0%}")
    issue = Words(
        f"Dialogue is {share:.0%} of the chapter, outside {cites.text}.",
        f"对话占 {share:.0%}，不在 {cites.text} 之内。",
    )
    if limits.max_dialogue and share > limits.max_dialogue:
        fix = Words("Cut talk that changes nothing, or turn it into action.", "删去不推动情节的对话，或改写成动作。")
        yield found(limits, "much-dialogue", "MAJOR", issue, fix, at=cites)
    elif limits.min_dialogue and share < limits.min_dialogue:
        fix = Words("Let reported exchanges be spoken.", "把转述的交谈写成对话。")
        yield found(limits, "little-dialogue", "ADVISORY", issue, fix, at=cites)


def forbidden(prose: Prose, limits: Limits) -> Iterator[Finding]:
    kinds: list[tuple[str, Severity, list[str]]] = [
        ("forbidden-term", "BLOCKER", limits.forbidden_terms),
        ("forbidden-punctuation", "MINOR", limits.forbidden_punctuation),
    ]
    for rule, severity, terms in kinds:
        for term in terms:
            issue = Words(f"The author has forbidden “{term}”.", f"作者禁用“{term}”。")
            fix = Words("Reword it.", "换一种写法。")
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
        Words("This is a remark about the text, not story.", "这是对文本的说明，不是正文。"),
        Words("Cut it.", "删去。"),
    )
    shown = False
    for paragraph in prose.paragraphs:
        line = Line(paragraph.text)
        if not shown and (is_bookkeeping(line) or is_remark(line)):
            yield found(limits, "chatter", "MAJOR", issue, fix, at=whole(prose, paragraph))
        shown = line.leads_in


def escaped_breaks(prose: Prose, limits: Limits) -> Iterator[Finding]:
    issue = Words("Line breaks are written out as \\n.", "换行被写成了 \\n。")
    fix = Words("Make them real line breaks.", "改成真正的换行。")
    for paragraph in [each for each in prose.paragraphs if ESCAPED_BREAK.search(each.text)][:_MOST_OF_A_KIND]:
        yield found(limits, "escaped-breaks", "MAJOR", issue, fix, at=whole(prose, paragraph))


def cut_off(prose: Prose, limits: Limits) -> Iterator[Finding]:
    """Only what cannot be an ending blocks. What merely lacks its full stop may be meant."""
    if prose.paragraphs and looks_cut(last := prose.paragraphs[-1].text):
        issue = Words("The chapter stops in the middle of a sentence.", "本章在句子中间断了。")
        fix = Words("Finish the ending.", "把结尾写完。")
        severity: Severity = "MAJOR" if breaks_off(last) else "MINOR"
        yield found(limits, "cut-off", severity, issue, fix, at=whole(prose, prose.sentences[-1]))
