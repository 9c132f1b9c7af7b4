"""Titles that are known by their looks: bold, large, centred, on a new page, or in a style of the author's own."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import accumulate
from statistics import median, mode

from manuscripts.headings import BARE, Label, Trust, label_of, reads_as_title
from manuscripts.lines import ends_sentence, width
from manuscripts.readers.blocks import Block, Look
from manuscripts.splitting.front_and_back_matter import RIGHTS, is_publishers

_BY_LOOKS = 8
_TITLE_STYLE = re.compile(r"\b(?:chap(?:ter)?|title|heading)\b|chapter_?(?:title|head)|标题|標題|章[名节節]|回目")
_TEXT_STYLE = re.compile(r"text|body|para|first|open|quote|epigraph|sub|scene|正文|副")
_THE_END = re.compile(
    r"\W*(?:(?:the )?end|finis?|to be continued|全[书書文][完终終]|[完终終]|未完待续)\W*", re.IGNORECASE
)


class TitleFinder:
    """It knows a line by its place among the blocks."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._ends = list(accumulate((width(block.plain) for block in blocks), initial=0))
        looks = Counter[Look]()
        for block in blocks:
            looks[block.look] += 0 if block.level else len(block.plain)
        self._body = looks.most_common(1)[0][0]
        self._candidates = [at for at, block in enumerate(blocks) if not block.level and self._may_be_title(at)]
        self.guessed: list[Block] = []
        """Taken for titles, though they are set unlike the others."""
        self.doubted: list[Block] = []
        """Left in the text, though they could be titles."""

    def mark(self) -> None:
        blocks = self._blocks
        if sum(bool(_worded(block) and _number(block)) for block in blocks) < 2:  # Or else their wording tells them.
            self._mark_family()
        chapters = self._chapters()
        level = min((blocks[at].level for at in chapters), default=_BY_LOOKS)
        level = mode([blocks[at].level for at in chapters if _number(blocks[at])] or [level])
        for at in self._candidates:
            block = blocks[at]
            if block.level or not self._stands_out(block.look):
                continue
            if label := _worded(block):
                block.make_heading(max(1, level - (label.kind == "volume")))
            elif is_publishers(block.plain) and self._weight(at) > 1:
                block.make_heading(level)
        if len(chapters := [at for at in self._chapters() if blocks[at].level == level]) > 1:
            self._mark_strays(chapters, level)

    def _chapters(self) -> list[int]:
        """The headings that could be chapters'."""
        return [at for at, block in enumerate(self._blocks) if block.level and _may_head_chapter(block)]

    def _stands_out(self, look: Look) -> int:
        """In how many ways. Size and a style's name count twice, since signs and shouts are bold or centred too."""
        named = _TITLE_STYLE.search(look.style) and not _TEXT_STYLE.search(look.style)
        strong = bool(named and look.style != self._body.style) + (look.size >= 1.15 * self._body.size)
        return (look.bold > self._body.bold) + (look.centred > self._body.centred) + 2 * strong

    def _begins_page(self, at: int) -> bool:
        return self._blocks[at].above.page or self._blocks[at].above.blanks > 2

    def _weight(self, at: int) -> int:
        return self._stands_out(self._blocks[at].look) + self._begins_page(at)

    def _may_be_title(self, at: int) -> bool:
        block = self._blocks[at]
        if len(block.plain) >= 100 or block.above.same_paragraph or not self._weight(at):
            return False
        if (label := label_of(block.plain)) and label.trust:
            return True
        may_exclaim = self._weight(at) > 1 or block.look.centred  # A shout is often bold, too.
        words = block.plain.rstrip("!?！？…" if may_exclaim else "") or "?"
        return (
            reads_as_title(words)
            and (self._weight(at) > 1 or words[-1] not in '.!”"】]')
            and not _THE_END.fullmatch(words)
        )

    def _heads_prose(self, at: int) -> bool:
        look = self._blocks[at].look
        return any(
            ends_sentence(b.plain) and (b.look != look or look == self._body) for b in self._blocks[at + 1 : at + 5]
        )

    def _mark_family(self) -> None:
        """Where no style marks the chapters, they are the lines that look alike and stand out most."""
        families, marked, level = self._families(), self._chapters(), _BY_LOOKS
        if len(marked) < 2:
            if marked and any(ends_sentence(block.plain) for block in self._blocks[marked[0] + 1 : marked[0] + 2]):
                level = self._blocks[marked[0]].level  # It heads a chapter, and not the book.
            else:
                marked = []
            mixed = [
                at for at in self._candidates if self._stands_out(self._blocks[at].look) > 1 and self._heads_prose(at)
            ]
            family = families.pop() if families else mixed if len(marked + mixed) > 2 else []
            for at in family:
                self._blocks[at].make_heading(level)
            marked += family
        # If each of those has a title straight below it, and there are more such titles, they were the volumes.
        for family in families:
            different = len({self._blocks[at].plain for at in family})
            if different > len(marked) > 1 and {at + 1 for at in marked} <= set(family):
                for at in family:
                    self._blocks[at].make_heading(self._blocks[marked[0]].level + 1)

    def _families(self) -> list[list[int]]:
        """Sets of lines that look alike, with the likeliest to be the chapters' last."""
        groups: dict[Look, list[int]] = defaultdict(list)
        for at in self._candidates:
            if _may_head_chapter(self._blocks[at]) and self._heads_prose(at):
                groups[self._blocks[at].look].append(at)
        ranked = []
        for look, family in groups.items():
            members = set(family)
            if 5 * len(subtitles := {at for at in family if at - 1 in members}) > 2 * len(family) > 6:
                members -= subtitles
            on_new_pages = set(filter(self._begins_page, members))
            places = sorted(on_new_pages if self._stands_out(look) < 2 and len(on_new_pages) > 1 else members)
            weight = min(3, median(map(self._weight, places)))
            # Lines that are merely bold or centred may be signs, unless the story begins with one.
            latest = self._ends[-1] / (2 if weight > 1 else 2 * len(places) + 2)
            if 1 < len(places) <= (len(self._blocks) + 1) / 2 and self._ends[places[0]] < latest:
                ranked.append((weight, len(places), look.size, -places[0], places))
        return [places for *_, places in sorted(ranked)]

    def _mark_strays(self, chapters: list[int], level: int) -> None:
        """Titles that were made by hand, or at the wrong level, among others that are set alike."""
        blocks, ends, usual = self._blocks, self._ends, mode(self._blocks[at].look for at in chapters)
        numbered = 2 * sum(bool(_number(blocks[at])) for at in chapters) > len(chapters)
        bounds = [at for at, block in enumerate(blocks) if 0 < block.level <= level] + [len(blocks)]
        length = median(ends[bounds[bisect(bounds, at)]] - ends[at] for at in chapters)
        lower = [at for at, block in enumerate(blocks) if block.level > level]
        strays = [at for at in self._candidates if not blocks[at].level] + lower * (3 * len(lower) <= len(chapters))
        texts, looks = Counter(blocks[at].plain for at in strays), Counter(blocks[at].look for at in strays)
        for at in sorted(strays):
            block, place, next_one = blocks[at], bisect(chapters, at), bisect(bounds, at)
            stands_out, below = self._stands_out(block.look), ends[bounds[next_one]] - ends[at]
            if (
                (at and blocks[at - 1].level)
                or texts[block.plain] > 1
                or below < length / 5
                or not self._heads_prose(at)
            ):
                continue
            if not (stands_out or block.level) or (not place and self._is_title_page(at, bounds[next_one])):
                continue
            alike = block.look[:3] == usual[:3] and stands_out > 1
            large = stands_out > 1 and block.look.size > max(self._body.size, 0.85 * usual.size)
            if numbered:
                before, after = (_number(blocks[chapters[min(each, len(chapters) - 1)]]) for each in (place - 1, place))
                wanted = (alike and (large or not place)) or (place > 0 and after > before + 1 > 1)
            else:
                above = ends[at] - ends[bounds[next_one - 1]] if place else 0
                doubled = min(above, below) > length / 2 and above + below > 1.6 * length
                wanted = alike or (large and not block.level) or (doubled and 2 * looks[block.look] <= len(chapters))
            if wanted or block.above.page:
                self.guessed += [] if alike else [block]
                block.make_heading(level)
            elif place and (alike or not numbered):
                self.doubted.append(block)

    def _is_title_page(self, start: int, stop: int) -> bool:
        page = self._blocks[start:stop]
        return page[0].look.style == "title" or any(RIGHTS.match(block.plain) for block in page[:10])


def _worded(block: Block) -> Label | None:
    """Its label, if that says by itself what it heads."""
    label = label_of(block.plain)
    return label if label and label.trust > Trust.DOUBTFUL and label.family not in (*BARE, "letter") else None


def _number(block: Block) -> int:
    label = label_of(block.plain)
    return (label.number or 0) if label and label.trust and label.kind == "chapter" else 0


def _may_head_chapter(block: Block) -> bool:
    label = _worded(block)
    return label.kind == "chapter" if label else not is_publishers(block.plain)
