"""Telling an outline from a manuscript, whose chapters may also be short."""

import re
from statistics import median
from typing import Literal

from manuscripts.lines import width
from manuscripts.manuscript import Manuscript, Section
from manuscripts.outlines.labels import label_of

NAMED_AS_OUTLINE = re.compile(r"[大细細章卷总總][纲綱]|梗概|(?<![a-z])(?:outline|synopsis|beat.?sheet)", re.I)
_NOTE = re.compile(
    r"[-+•·●]\s*\w|\* \w|\d{1,2}[.、)）]\D|\|"
    r"|\W*(?:本章|核心|主要)?(?:目标|冲突|钩子|爽点|伏笔|看点|情节|事件|出场人物|视角|要点"
    r"|goal|conflict|hook|pov|beats?|summary)\W{0,2}[:：]",
    re.I,
)
_SPEECH = re.compile(r"""[“"「『][^”"」』]*[。，！？…—.,!?][”"」』]""")
_BRIEF, _PAGE = 400, 4000
"""In columns, where a Chinese character takes two."""


def resembles_outline(manuscript: Manuscript) -> Literal["surely", "perhaps"] | None:
    """Short chapters alone are never proof. It takes the file's own word for it, or the layout of notes."""
    chapters = manuscript.chapters
    usual = median(sum(map(width, chapter.paragraphs)) for chapter in chapters)
    if usual > _PAGE:
        return None
    above = [line for aside in manuscript.asides for line in aside.lines[:2]]
    above += [section.heading for section in manuscript.sections if section.kind != "chapter"]
    is_named = any(NAMED_AS_OUTLINE.search(name) for name in (manuscript.path.stem, *above) if width(name) < 60)
    has_ranges = any((label := label_of(each.heading)) and label.first < label.last for each in chapters)
    told = 2 * sum(bool(_SPEECH.search("".join(each.paragraphs))) for each in chapters) < len(chapters)
    if is_named or (told and (has_ranges or 2 * sum(map(_is_notes, chapters)) > len(chapters))):
        return "surely"
    return "perhaps" if told and usual < _BRIEF and len(chapters) > 2 else None


def _is_notes(chapter: Section) -> bool:
    return 2 * sum(bool(_NOTE.match(line)) for line in chapter.paragraphs) > len(chapter.paragraphs)
