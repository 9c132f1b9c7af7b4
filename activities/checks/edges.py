"""Finding the story in a reply, between whatever a model puts around it, and telling whether its end was cut."""

import re
from itertools import groupby, pairwise

from activities.checks.chatter import (
    has_title,
    heads_analysis,
    is_bookkeeping,
    is_numbered_heading,
    is_remark,
    is_sign_off,
    opens_notes,
)
from activities.checks.lines import ESCAPED_BREAK, Line
from manuscripts.prose import Prose, estimate_tokens

_FENCE = re.compile(r"(?:```|~~~)\w+|```")
_LAST_BRACKET = re.compile(r"[*_]*[(（\[【][^(（\[【]{1,60}[)）\]】][*_]*$")
_TITLE = re.compile(r"(?i:(?:(?:chapter )?title|标题) ?:.*|prologue|epilogue)|《.*》|\d{1,3}|[IVX]{2,}|楔子|尾声")
_DATELINE = re.compile(r"\d|\b(?:later|earlier|ago|day|\w+day|present)\b|[后前]$|[年月日]", re.IGNORECASE)
_SHOWS_WORDS = re.compile(r"(?:\b(?:typed|wrote|read)(?: .{0,20}words)?|写[下道着了](?:.{0,6}个字)?)\W*$")
_FIGURE = re.compile(r"[\d, ]+")
_CUE = re.compile(r"^\*\*(?:final|last|closing|opening) (?:line|scene|image)(?::\*\*|\*\*:)\s*", re.IGNORECASE)
_MOST_LINES, _TRAILER_TOKENS = 40, 300
"""In one block of notes, and in one that has no shape but its label."""
_PREFACE_LINES = 4
_VERSE_TOKENS, _VERSE_LINES = 25, 24

_FINISHED = re.compile(r"(?:[.!?。．｡！？…】》]|[—–][”’\"」』]|——)[”’\"'」』）)\]*_\s]*$|[”」』][*_]*$")
_ONLY_LOOKS_FINISHED = re.compile(r"\b(?:Mrs?|Ms|Dr)\.$")
_QUOTE_MARK = re.compile('[“”「」"]')
_NEEDS_MORE = re.compile(
    r"(?:[,，、;；“「(（]|(?<![\w'’-])(?:the|an?|and|or|but|of|into|onto|from|than|because|my|your|their|its)"
    r"|因为|但是|可是|而且|于是|以及)$"
)
_RUNNING_TOKENS = 20


def paragraphs_of(reply: str, title: str = "") -> list[str]:
    """The story in a writer's reply. Its headings, its sign-off and the remarks around it are left out."""
    lines, blocks = _read(reply)
    start = _start(lines, title)
    kept = _without_labels(lines, start, _end(lines, start))
    return _in_paragraphs(kept, blocks)


def passage_of(text: str) -> list[str]:
    """The lines of a passage from within a chapter, where a scene break or a line in bold is no edge."""
    lines, _ = _read(text)
    start = _start(lines, None)
    end = _end(lines, start)
    start = 0 if all(line.is_rule for line in lines[:start]) else start
    end = len(lines) if all(line.is_rule for line in lines[end:]) else end
    return list(_without_labels(lines, start, end).values())


def _read(reply: str) -> tuple[list[Line], list[int]]:
    """The lines that are not blank, and for each the number of blank lines above it."""
    if ESCAPED_BREAK.search(reply) and "\n" not in reply.strip():
        reply = re.sub(r"(?:\\r)?\\n", "\n", reply).replace('\\"', '"')
    lines, blocks, blanks = list[Line](), list[int](), 0
    for written in ESCAPED_BREAK.sub(lambda match: "\n" * match[0].count("n"), reply).splitlines():
        text = written.strip().strip("\ufeff\u200b")
        if not text or text == "&nbsp;" or _FENCE.fullmatch(text):
            blanks += 1
            continue
        tail = _LAST_BRACKET.search(text, max(1, len(text) - 70))
        glued = tail and Line(text[: tail.start()]).words and is_bookkeeping(Line(tail[0]))
        for part in (text[: tail.start()].rstrip(), tail[0]) if tail and glued else (text,):
            lines.append(Line(part))
            blocks.append(blanks)
    return lines, blocks


def _start(lines: list[Line], title: str | None) -> int:
    """Where the story begins. With a `title` of None, no title is looked for."""
    start, titled = 0, title is None
    while start < len(lines):
        line = lines[start]
        if is_numbered_heading(line) or (line.is_heading and title is not None):
            titled = titled or has_title(line)
        elif _says(line, title) or (not titled and _is_title(line, lines[start - 1 : start])):
            titled = titled or not line.words.isdigit()
        elif size := _preface(lines[start : start + _MOST_LINES]):
            start += size - 1
        elif not (line.is_rule or is_bookkeeping(line) or is_remark(line)):
            break
        start += 1
    return start


def _says(line: Line, title: str | None) -> bool:
    return bool(title and line.words.strip('“”"《》').casefold() == Line(title).words.casefold())


def _is_title(line: Line, above: list[Line]) -> bool:
    """A title with no number. A date, a place and a shout may be set in bold too, and they are story."""
    if _TITLE.fullmatch(words := line.words):
        return True
    under_a_number = any(map(is_numbered_heading, above[-1:])) and not line.is_set_off
    short = estimate_tokens(words) <= (20 if line.is_bold else 6)
    capitals = not (words[:1].islower() or words.isupper() or re.search(r" [a-z]{5}", words))
    plain = not (line.is_speech and under_a_number) and not re.search(r"[,.:!?。…—]|^[\[【]", line.unmarked)
    return (line.is_bold or under_a_number) and short and capitals and plain and not _DATELINE.search(words)


def _preface(lines: list[Line]) -> int:
    """How many lines of talk stand before the chapter's heading, or alone before a rule."""
    size = next((at for at, line in enumerate(lines) if line.is_rule or is_numbered_heading(line)), 0)
    if size and any(map(is_numbered_heading, lines[size : size + 2])):
        return size if _is_talk(lines[:size], 2) or (size <= _PREFACE_LINES and is_remark(lines[0])) else 0
    return int(size == 1 and is_remark(lines[0], apart=1))


def _end(lines: list[Line], start: int) -> int:
    """Where the story ends: blocks are taken off from the last, for as long as they are not story."""
    end = len(lines)
    for at in reversed(range(start, end)):
        if end - at > _MOST_LINES:
            break
        line, before = lines[at], lines[max(start, at - 3) : at]
        if line.is_rule:
            end = at if end == at + 1 else end
        elif _is_shown(line, before):
            continue
        elif is_sign_off(line) or is_numbered_heading(line):
            end = at if end == at + 1 else end
        elif _is_talk(lines[at:end], _apart(before)) or _is_trailer(lines[at:end], before):
            end = at
    return end


def _apart(before: list[Line]) -> int:
    above = [line for line in before if not line.is_rule]
    return 2 if above and is_sign_off(above[-1]) else int(bool(before) and before[-1].is_rule)


def _is_trailer(block: list[Line], before: list[Line]) -> bool:
    """What is labelled as a note, or follows a word count under any label, is no story however much it reads as one."""
    first, apart = block[0], _apart(before)
    counted = any(map(is_bookkeeping, before[-2:])) and apart == 2
    entry = (first.is_listed and not _CUE.match(first.text)) or bool(_FIGURE.fullmatch(first.words))
    labelled = opens_notes(first) or (counted and entry)
    short = sum(estimate_tokens(line.text) for line in block) <= _TRAILER_TOKENS
    return labelled and short and bool(apart or first.is_set_off) and not any(line.is_rule for line in block)


def _is_shown(line: Line, before: list[Line]) -> bool:
    """Whether the story presents this line, as the words on a sign or a page."""
    if not before or before[-1].leads_in:
        return bool(before)
    return is_sign_off(line) and not is_bookkeeping(line) and bool(_SHOWS_WORDS.search(before[-1].words))


def _is_talk(block: list[Line], apart: int) -> bool:
    """Whether a block is a remark, or notes in a list or under a heading."""
    first, *rest = block
    if not rest:
        return is_remark(first, apart=apart)
    if heads_analysis(first) and apart and not any(line.is_speech or line.is_rule for line in rest):
        return is_remark(*block, apart=apart)
    remark = is_remark(first, apart=min(apart, 1))
    headed = first.is_heading or bool(apart and (first.is_bold or first.is_listed))
    return (
        (remark or headed)
        and all(line.is_rule or line.is_listed or line.is_set_off or is_remark(line, apart=2) for line in rest)
        and (remark or is_remark(*block, apart=apart))
    )


def _without_labels(lines: list[Line], start: int, end: int) -> dict[int, str]:
    """The lines by their place. A heading among them becomes a scene break or, if it has no number, a line in bold."""
    kept: dict[int, str] = {}
    after_rule = False
    for at, (before, line) in enumerate(pairwise([Line(""), *lines[start:end]]), start):
        heading = is_numbered_heading(line) and (line.is_heading or line.is_bold or before.is_rule)
        if line.is_rule or (heading and not before.leads_in):
            if not after_rule:
                kept[at] = line.text if line.is_rule else "* * *"
            after_rule = True
        elif (before.leads_in or not is_bookkeeping(line)) and (text := _CUE.sub("", line.text)):
            kept[at], after_rule = f"**{text.strip('#* ')}**" if line.is_heading else text, False
    return kept


def _in_paragraphs(kept: dict[int, str], blocks: list[int]) -> list[str]:
    """Each line is a paragraph, but short lines with no blank line between them stay together, as verse."""
    groups = [[kept[at] for at in places] for _, places in groupby(kept, blocks.__getitem__)]
    paragraphs = []
    for group in groups:
        short = all(estimate_tokens(text) <= _VERSE_TOKENS and not Line(text).is_rule for text in group)
        paragraphs += ["\n".join(group)] if short and len(group) <= _VERSE_LINES and len(groups) > 1 else group
    return paragraphs


def breaks_off(paragraph: str) -> bool:
    """Whether no text could end like this: on a comma, on a word such as `the`, or on a word within a speech."""
    last = paragraph.rpartition("\n")[2]
    in_a_word = last[-1:].isalnum() and _in_speech(paragraph, False)
    return in_a_word or bool(_NEEDS_MORE.search(last[-20:]) or _ONLY_LOOKS_FINISHED.search(last[-5:]))


def looks_cut(paragraph: str) -> bool:
    """Whether running prose stops with no mark, or in a speech. A signature, a sign or a line of verse needs none."""
    last = paragraph.rpartition("\n")[2]
    running = estimate_tokens(last) > _RUNNING_TOKENS or len(Prose(last).sentences) > 1
    unmarked = running and last[-1:].isalnum() and not Line(last).is_set_off
    return unmarked or breaks_off(paragraph) or _in_speech(paragraph, False)


def _ends_a_sentence(text: str) -> bool:
    return bool(_FINISHED.search(text[-100:])) and not _ONLY_LOOKS_FINISHED.search(text[-5:])


def _in_speech(text: str, before: bool) -> bool:
    """Whether a speech is open at the end of a text, given whether one was at its start."""
    for mark in _QUOTE_MARK.finditer(text):
        # A straight mark after a figure is inches.
        inches = text[mark.start() - 1 : mark.start()].isdigit()
        before = not (before or inches) if mark[0] == '"' else mark[0] in "“「"
    return before


def whole_sentences(paragraphs: list[str]) -> list[str]:
    """Drop the unfinished end of a reply that was cut short, along with any speech that it leaves open."""
    kept = list(paragraphs)
    while kept:
        last, speaking, end = Prose(kept.pop()), False, 0
        for sentence in last.sentences:
            speaking = _in_speech(sentence.text, speaking)
            end = sentence.end if _ends_a_sentence(sentence.text) and not speaking else end
        if end:
            return [*kept, last.text[:end]]
    return []
