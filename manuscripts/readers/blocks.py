"""Typeset text, as DOCX and EPUB hold it. Their readers pour it into a `Flow`, which notes how each line looks."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from manuscripts.emphasis import Run, as_markdown, mark_of
from manuscripts.lines import PAGE_TOP, Line, ends_sentence, printable, width
from manuscripts.splitting.front_and_back_matter import NOTES_HEADING
from schemas.words import Words, _

HIDDEN, STRUCK = _("Hidden text"), _("Struck-out text")
NOTES = _("Footnotes and endnotes")
EM = 12.0
"""In points, as every length here is."""

_LINE_END = re.compile(r"[ \t]*[\r\n][ \t\r\n]*")
_BETWEEN_HAN = re.compile(r"(?<=[\u2e80-\uffef])\n(?=[\u2e80-\uffef])")
_INITIAL = re.compile(r"\s*\W?\w\W?")
_NOTE_MARK = re.compile(r"[\[(（〔【]?(?P<name>[注註]?[0-9]{1,3}|[*†‡①-⑳])[\])）〕】]?")
_TAKES_POWER = re.compile(r"(?:(?<![A-Za-z])[A-Za-z]{1,2}|[0-9)]|mc)$")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLAIN_DIGITS = {raised: plain for plain, raised in _RAISED_DIGITS.items()}
_INVISIBLE = " \xa0\u200b\u200c\u200d\u2060\u3000"


class Font(NamedTuple):
    italic: str = ""
    """Its Markdown mark."""
    bold: bool = False
    size: float = EM
    raised: bool = False


class Setting(NamedTuple):
    """How a paragraph is set."""

    level: int = 0
    style: str = ""
    centred: bool = False
    margin: float = 0


class Look(NamedTuple):
    """What the eye tells a title by."""

    bold: bool = False
    size: float = 0
    centred: bool = False
    style: str = ""


@dataclass(slots=True)
class Above:
    """What parts a line from the one before it."""

    same_paragraph: bool = False
    blanks: int = 0
    space: float = 0
    padding: bool = False
    """The space belongs to a paragraph that has as much on its other side."""
    rule: bool = False
    """A rule, a border or an ornament."""
    page: bool = False


@dataclass(slots=True, kw_only=True)
class Block(Line):
    plain: str
    """Without Markdown's marks."""
    above: Above
    look: Look
    margin: float = 0

    def make_heading(self, level: int) -> None:
        self.level, self.text = level, self.plain


def supplied_heading(title: str, number: int, level: int = 0) -> Block:
    """One that is on no page."""
    return Block(number, title, PAGE_TOP, level=level, plain=title, above=Above(page=True), look=Look())


class Flow:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.omitted: dict[Words, list[Line]] = defaultdict(list)
        self.above = Above(page=True)
        """Of the line that comes next."""
        self.number = 1
        """Of the paragraph that comes next."""
        self._spans: list[tuple[str, Font]] = []
        self._after_omission = self._in_notes = False
        self._cited: set[str] = set()
        """The raised marks whose notes have not come yet."""

    @property
    def has_text(self) -> bool:
        """Whether the line that is being poured has."""
        return any(text.strip() for text, __ in reversed(self._spans))

    def add(self, text: str, font: Font) -> None:
        before = self._spans[-1][0] if self._spans else ""
        if font.raised:
            mark = _NOTE_MARK.fullmatch(text)
            if mark and before.strip() and not (text.isalnum() and _TAKES_POWER.search(before[-3:])):
                self._cited.add(mark["name"])
                return
            text = text.translate(_RAISED_DIGITS)
        if self._after_omission and before.endswith(" ") and text.startswith((" ", *".,;:!?")):
            self._spans[-1] = before.rstrip(" "), self._spans[-1][1]
        if text:
            self._spans.append((text, font))
            self._after_omission = False

    def omit(self, what: Words, text: str) -> None:
        """It is no part of the story, and is set aside."""
        lines, words = self.omitted[what], printable(text)
        if self._after_omission and lines and lines[-1].number == self.number:
            lines[-1].text += words
        elif words.strip():
            lines.append(Line(self.number, words.lstrip()))
        self._after_omission = True

    def begin_notes(self) -> None:
        """The rule or the heading above them goes with them."""
        self.above = Above()
        if self.blocks and NOTES_HEADING.fullmatch(self.blocks[-1].plain):
            self.omitted[NOTES].append(self.blocks.pop())

    def add_space(self, points: float, *, padding: bool) -> None:
        if points > self.above.space:
            self.above.space, self.above.padding = points, padding

    def break_line(self, setting: Setting) -> None:
        if self._end_line(setting):
            self.above.same_paragraph = True
        else:
            self.above.blanks += 1

    def end_paragraph(self, setting: Setting) -> bool:
        """Return whether its last line had text."""
        has_text = self._end_line(setting)
        self.number += has_text or self.above.same_paragraph
        self.above.same_paragraph = False
        return has_text

    def _end_line(self, setting: Setting) -> bool:
        spans, self._spans = _without_drop_cap(self._spans), []
        plain = _on_one_line("".join(text for text, __ in spans))
        if not plain.strip(_INVISIBLE):
            return False
        fonts = [font for text, font in spans if text.strip()]
        self._in_notes = bool(self._cited) and not setting.level and self._is_note(plain)
        if self._in_notes:
            self.begin_notes()
            self.omitted[NOTES].append(Line(self.number, plain))
            return True
        look = Look(all(font.bold for font in fonts), min(font.size for font in fonts), setting.centred, setting.style)
        runs = [Run(text, mark_of(italic=font.italic, bold=font.bold)) for text, font in spans]
        text = _on_one_line(as_markdown(runs)) if any(run.mark for run in runs) else plain
        gap = PAGE_TOP if self.above.page else self.above.blanks + (not self.above.same_paragraph)
        block = Block(self.number, text, gap, plain=plain, above=self.above, look=look, margin=setting.margin)
        if setting.level:
            block.make_heading(setting.level)
        goes_on = setting.level and self.above.same_paragraph and self.blocks and self.blocks[-1].level
        if goes_on and not (ends_sentence(plain) and width(plain) > 80):
            self.blocks[-1].text = self.blocks[-1].plain = f"{self.blocks[-1].plain} {plain}"
        else:
            self.blocks.append(block)
        self.above = Above()
        return True

    def _is_note(self, text: str) -> bool:
        """It begins with a mark that was cited. A plain number must also be set apart, since lists have those too."""
        mark = _NOTE_MARK.match(text.translate(_PLAIN_DIGITS))
        if not mark or mark["name"] not in self._cited or not any(map(str.isalpha, text)):
            return False
        apart = (
            self._in_notes or self.above.rule or NOTES_HEADING.fullmatch(self.blocks[-1].plain if self.blocks else "")
        )
        if is_note := bool(apart or not text[0].isdecimal()):
            self._cited.remove(mark["name"])
        return is_note


def _on_one_line(text: str) -> str:
    return printable(_BETWEEN_HAN.sub("", _LINE_END.sub("\n", text)) if "\n" in text else text).strip()


def _without_drop_cap(spans: list[tuple[str, Font]]) -> list[tuple[str, Font]]:
    """A large first letter is set like the rest of its word."""
    first = next((at for at, (text, __) in enumerate(spans[:-1]) if any(map(str.isalnum, text))), None)
    if first is None:
        return spans
    initial, rest = "".join(text for text, __ in spans[: first + 1]), spans[first + 1 :]
    if _INITIAL.fullmatch(initial) and spans[first][1].size > 1.2 * rest[0][1].size:
        return [(initial, rest[0][1]), *rest]
    return spans
