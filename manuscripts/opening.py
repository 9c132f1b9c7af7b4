"""Telling a chapter's heading from its first paragraph, in whatever style it was typed."""

import re

from manuscripts.headings import BARE, CHAPTER_WORDS, Label, Trust, in_title_case, label_of, reads_as_title
from manuscripts.prose import HAN, Prose

_MOST_LINES = 5
"""The book's name, a volume, the chapter's number, its title and a rule."""
_MARKS = re.compile(r"^(?:[#＃*_\ufeff\s]|<\w+>)+|(?:[#＃*_\s]|</\w+>)+$|\*\*")
_RULE = re.compile(r"[=\-—─*_~ ]{3,}")
_CALLED_A_TITLE = re.compile(r"(?:(?:chapter )?title|章?节?标题|章节名) ?[:：]\s*(.+)|《([^《》]+)》", re.IGNORECASE)
_DATELINE = re.compile(r"\d|\b(?:later|earlier|ago|\w*day|present)\b|[后前]$|[年月日]", re.IGNORECASE)


def with_heading(prose: Prose, chapter: int) -> Prose:
    """The text with its heading marked as one, so that it is no paragraph. Every byte of the story stays."""
    title, taken = prose.title, 0
    for at, paragraph in enumerate(prose.paragraphs[:-1][:_MOST_LINES]):
        line = _MARKS.sub("", paragraph.text)
        if label := _heading(line, chapter, title):
            title = title if _wording(title) and label_of(title) and not label.title else label.heading
        elif _is_volume(line):  # It goes only if the chapter's heading follows.
            continue
        elif at > taken:
            break
        elif not _wording(title) and (words := _title(line)):
            title = f"{title}{' ' if HAN.search(words) else ': '}{words}" if title else words
        elif not (_wording(line) == _wording(title) != "" or (taken and _RULE.fullmatch(paragraph.text))):
            break
        taken = at + 1
    if not taken:
        return prose
    story = prose.text.rfind("\n", 0, prose.paragraphs[taken].start) + 1
    return Prose(f"# {title}\n\n{prose.text[story:]}")


def _heading(line: str, chapter: int, title: str) -> Label | None:
    """Under a title, or in a form that prose can take too, only the chapter's own number makes a heading."""
    if not (label := label_of(line)) or label.trust == Trust.DOUBTFUL or label.kind == "volume":
        return None
    above = label_of(title)
    own_number = label.number is not None and label.number in (chapter, above and above.number)
    if title and label.family not in CHAPTER_WORDS:  # A first scene may have a number too.
        is_no_scene = label.number != 1 or _wording(line) == _wording(title)
        return label if own_number and is_no_scene and label.title and reads_as_title(label.title) else None
    if label.family in BARE:
        return label if own_number and (not label.title or reads_as_title(label.title)) else None
    return label if own_number or label.trust == Trust.FIRM else None


def _wording(heading: str) -> str:
    """What a heading says besides its number."""
    label = label_of(heading)
    return "".join(filter(str.isalnum, label.title if label and label.kind == "chapter" else heading)).casefold()


def _title(line: str) -> str:
    """A title with no number. A date, a shout and a short sentence are story."""
    if called := _CALLED_A_TITLE.fullmatch(line):
        return called[1] or called[2]
    short = len(line) <= 12 if HAN.search(line) else len(line) <= 50 and in_title_case(line)
    plain = re.fullmatch(r"\w[\w '’·-]*", line) and not _DATELINE.search(line) and not label_of(line)
    return line if short and plain else ""


def _is_volume(line: str) -> bool:
    return bool((label := label_of(line)) and label.kind == "volume" and label.trust == Trust.FIRM)
