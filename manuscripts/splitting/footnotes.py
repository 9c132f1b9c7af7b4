"""Footnotes and endnotes that are typed as text, with the marks that refer to them."""

import re
from dataclasses import replace

from manuscripts.headings import label_of, reads_as_title
from manuscripts.lines import Line, ends_sentence

_MARK = re.compile(r"[\[〔【［]\s?[注註]?\d{1,3}[\]〕】］]|[(（][注註]\d{0,3}[)）]|[①-⑳]|[⁰¹²³⁴-⁹]{1,3}|\[[A-Z*]\]")
_REFERENCE = re.compile(rf"(?<=[^\s:：选择项第])(?<![选择]了)(?:{_MARK.pattern})")
"""Joined to a word, and no choice from a list."""
_NOTE = re.compile(rf"(?:[注註]释?[:：]?\s?)?(?P<mark>{_MARK.pattern})[\s:：.]*\S")
_NUMBERED = re.compile(r"(?P<number>\d{1,3})[.)、] ?\S")
_GUTENBERG = re.compile(r"\[Footnote ?(?P<name>\w{0,3}):")
_HEADING = re.compile(r"[\W_]*(?:(?P<plain>notes)|(?:foot|end)notes?|[注註][释釋]|[尾脚][注註])[\W_]*", re.IGNORECASE)
_LONGEST = 60
"""In lines."""


def without_footnotes(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """A numbered line is a note only if the text above refers to it, or a heading such as “Endnotes” says so."""
    story, notes, cited = list[Line](), list[Line](), dict[str, int]()
    at = 0
    while at < len(lines):
        stop = _section_end(lines, at, cited) if _is_heading(lines[at]) else _note_end(lines, at, cited)
        if stop > at:
            for line in lines[at:stop]:
                notes.append(line)
                if (mark := _mark_of(line.text)) and (place := cited.pop(mark, None)) is not None:
                    story[place] = replace(story[place], text=_less_reference(story[place].text, mark))
        else:
            cited.update(dict.fromkeys(_REFERENCE.findall(lines[at].text), len(story)))
            story.append(lines[at])
        at = max(stop, at + 1)
    return story, notes


def _is_heading(line: Line) -> bool:
    return len(line.text) < 20 and bool(_HEADING.fullmatch(line.text))


def _mark_of(text: str) -> str:
    if match := _GUTENBERG.match(text):
        return f"[{match['name'] or '*'}]"
    if match := _NOTE.match(text):
        return match["mark"]
    return f"[{match['number']}]" if (match := _NUMBERED.match(text)) else ""


def _less_reference(text: str, mark: str) -> str:
    return _REFERENCE.sub(lambda match: "" if match[0] == mark else match[0], text)


def _note_end(lines: list[Line], at: int, cited: dict[str, int]) -> int:
    text = lines[at].text
    if _GUTENBERG.match(text):
        depth = 0
        for stop, line in enumerate(lines[at : at + _LONGEST], at + 1):
            if not (depth := depth + line.text.count("[") - line.text.count("]")):
                return stop
    return _paragraph_end(lines, at) if (note := _NOTE.match(text)) and note["mark"] in cited else at


def _paragraph_end(lines: list[Line], at: int) -> int:
    """A note that was broken at the margin goes on in the lines straight below."""
    for stop in range(at + 1, len(lines)):
        before, line = lines[stop - 1], lines[stop]
        carries_on = line.text[0].islower() or (
            lines[at].gap > 0 and len(before.text) > 50 and not ends_sentence(before.text)
        )
        if line.gap or line.level or not carries_on or _mark_of(line.text):
            return stop
    return len(lines)


def _section_end(lines: list[Line], start: int, cited: dict[str, int]) -> int:
    """Endnotes repeat the chapters' headings. A detective's numbered “Notes” have no such thing, and no references."""
    at = stop = start + 1
    heading = _HEADING.fullmatch(lines[start].text)
    sure = bool(heading and not heading["plain"])
    while at < len(lines):
        if _is_entry(lines[at]):
            sure = sure or at > stop or _mark_of(lines[at].text) in cited
            at = stop = _paragraph_end(lines, at)
        elif at == stop and (lines[at].level or label_of(lines[at].text)):
            at += 1
        else:
            break
    return stop if sure and stop > start + 1 else start


def _is_entry(line: Line) -> bool:
    titled = _NUMBERED.match(line.text) and not ends_sentence(line.text) and reads_as_title(line.text[2:].strip(". "))
    return bool(_mark_of(line.text)) and not (line.level or (titled and line.gap))
