"""Lines into paragraphs. A line that was broken at the margin is joined to the next; verse keeps its lines."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from manuscripts.lines import Line, ends_sentence, printable, width

_NARROWEST, _WIDEST = 30, 200
_FULL = 0.8
_OWN_LINE = re.compile(r"[-*+•>|] |\||\d{1,3}[.)] |```|[\W_]{3,}$")
_WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\uffef\U00020000-\U0003ffff]")
_TAG = re.compile(r"< ?br ?/? ?>|</?p>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:quot|nbsp|amp|lt|gt|[lr][sd]quo|hellip|mdash|middot|#\d{2,5});")


@dataclass(frozen=True)
class Layout:
    margin: int = 0
    """The column at which lines were broken; 0 if they were not."""
    gap: int = 0
    indent: int = 0
    """With `gap`, how a line that goes on with its paragraph is set."""
    marks_paragraphs: bool = False
    """A new paragraph is set otherwise, so a full line that ends a sentence need not end its paragraph."""
    html: bool = False
    """The text was scraped from web pages, and has their tags and entities left in it."""

    def is_full(self, line: Line) -> bool:
        return bool(self.margin) and line.indent + width(line.text) >= _FULL * self.margin

    def joins(self, line: Line, after: Line) -> bool:
        if line.level or after.level:
            return False
        if after.carries_on:
            return True
        if after.gap > self.gap or _OWN_LINE.match(after.text) or line.text.startswith("|"):
            return False
        mid_sentence = after.text[0].islower() and len(line.text) >= _NARROWEST
        if not self.margin:
            return mid_sentence and not after.indent and not ends_sentence(line.text)
        if after.indent > self.indent:  # a new paragraph, verse, or a quotation set in from the margin
            return after.indent == line.indent and mid_sentence and self.is_full(line)
        if self.is_full(line):
            return self.marks_paragraphs or mid_sentence or not ends_sentence(line.text)
        next_word = after.text.split(" ", 1)[0]
        return mid_sentence or (after.text.isascii() and len(line.text) + len(next_word) >= self.margin)


def layout_of(lines: list[Line], *, plain: bool) -> Layout:
    """Text is hard-wrapped if many lines stop near one column, in the middle of a sentence."""
    odd = (line.text for line in lines if "<" in line.text or "&" in line.text)
    scraped = plain and sum(bool(_TAG.search(text) or _ENTITY.search(text)) for text in odd) >= 10
    sample = islice(pairwise(lines), 0, None, 1 + len(lines) // 20_000)
    prose = [(line, after) for line, after in sample if not line.level and not _OWN_LINE.match(line.text)]
    widths = [line.indent + width(line.text) for line, _ in prose]
    broken = [
        (size, after)
        for size, (line, after) in zip(widths, prose, strict=True)
        if _NARROWEST <= size <= _WIDEST and line.text[-1].isalnum() and after.gap <= 1
    ]
    if len({after.text for _, after in broken}) < 2:
        return Layout(html=scraped)
    margin = sorted(size for size, _ in broken)[len(broken) * 4 // 5]
    full = [after for size, after in broken if _FULL * margin <= size]
    (gap, indent), count = Counter((after.gap, after.indent) for after in full).most_common(1)[0]
    beyond = sum(size > 1.3 * margin for size in widths)
    near = sum(size >= _FULL * margin for size in widths)
    # Lines that are each set off like a paragraph are taken for pieces of one only on much better evidence.
    least, share = (20, 0.7) if gap or indent else (2, 0.35)
    if count < least or count < share * near or count < len(prose) / 20 or beyond > count / 2:
        return Layout(html=scraped)
    ends = [after for size, (_, after) in zip(widths, prose, strict=True) if size < _FULL * margin]
    marked = sum(after.gap > gap or after.indent > indent for after in ends)
    return Layout(margin, gap, indent, 2 * marked > len(ends), scraped)


def paragraphs_of(lines: list[Line], layout: Layout) -> list[str]:
    """A heading inside a chapter is kept as Markdown has it."""
    pieces: list[list[str]] = []
    quoted = _in_wrapped_quotations(lines, layout) if layout.margin else set()
    for at, (before, line) in enumerate(zip([None, *lines], lines, strict=False)):
        if before and line.opens_scene:
            pieces += [["* * *"], [line.text]]
        elif before and (at in quoted or layout.joins(before, line)):
            pieces[-1] += [_space(before.text, line.text, cut=line.carries_on), line.text]
        else:
            pieces.append([f"## {line.text}" if line.level else line.text])
    paragraphs = ["".join(parts) for parts in pieces]
    if layout.html or any(line.carries_on for line in lines):  # A site leaves the tag that its page marker broke.
        unescaped = (_ENTITY.sub(lambda entity: html.unescape(entity[0]), text) for text in paragraphs)
        paragraphs = [words for text in unescaped for part in _TAG.split(text) if (words := printable(part).strip())]
    return paragraphs


def _in_wrapped_quotations(lines: list[Line], layout: Layout) -> set[int]:
    """The lines that go on from the one before, in a letter or an edict that is set in, with a margin of its own."""
    blocks: list[list[int]] = []
    for at, (line, after) in enumerate(pairwise(lines), 1):
        if layout.indent < after.indent <= line.indent and after.gap <= layout.gap and not (line.level or after.level):
            if not blocks or blocks[-1][-1] != at - 1:
                blocks.append([])
            blocks[-1].append(at)
    joined: set[int] = set()
    for block in blocks:
        widths = {at: lines[at - 1].indent + width(lines[at - 1].text) for at in block}
        least = max(_NARROWEST + lines[block[0]].indent, 0.7 * max(widths.values()))
        full = [at for at in block if widths[at] >= least]
        # Verse ends its lines with a stop in Chinese, and begins them with a capital in English.
        ends = ((lines[at - 1].text[-1], lines[at].text[0]) for at in full)
        if 2 * sum(first.islower() or bool(last.isalnum() and _WIDE.match(last)) for last, first in ends) > len(full):
            joined.update(full)
    return joined


def _space(before: str, after: str, *, cut: bool) -> str:
    """Chinese has no spaces, and a word that was broken at its hyphen has none either."""
    if _WIDE.search(before[-20 if cut else -3 :] + after[:3]):
        return ""
    return "" if before.endswith("—") or (before[-1] == "-" and before[-2:-1].strip()) else " "
