"""Titles that are known by their looks: bold, large, centred, on a new page, or in a style of the author's own."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import accumulate, pairwise
from statistics import median, mode

from novel_store.manuscripts.blocks import Block, Look
from novel_store.manuscripts.headings import BARE, Label, Trust, label_of, reads_as_title
from novel_store.manuscripts.lines import ends_sentence, width
from novel_store.manuscripts.matter import is_publishers

_BY_LOOKS = 8
_TITLE_STYLE = re.compile(r"\b(?:chap(?:ter)?|title|heading)\b|chapter_?(?:title|head)|标题|標題|章[名节節]|回目")
_TEXT_STYLE = re.compile(r"text|body|para|first|open|quote|epigraph|sub|scene|正文|副")
_THE_END = re.compile(
    r"\W*(?:(?:the )?end|finis?|to be continued|全[书書文][完终終]|[完终終]|未完待续)\W*", re.IGNORECASE
)


class TitleFinder:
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
        if len(self._chapters()) < 2:
            for at in self._family():
                self._blocks[at].make_heading(_BY_LOOKS)
        chapters = self._chapters()
        level = min((self._blocks[at].level for at in chapters), default=_BY_LOOKS)
        level = mode([self._blocks[at].level for at in chapters if _number(self._blocks[at])] or [level])
        for block in (self._blocks[at] for at in self._candidates):
            if not block.level and self._stands_out(block.look):
                if label := _worded(block):
                    block.make_heading(max(1, level - (label.kind == "volume")))
                elif is_publishers(block.plain) and (block.above.page or self._stands_out(block.look) > 1):
                    block.make_heading(level)
        self._mark_strays([at for at in self._chapters() if self._blocks[at].level == level], level)

    def _chapters(self) -> list[int]:
        """The headings that could be chapters'."""
        return [at for at, block in enumerate(self._blocks) if block.level and _may_head_chapter(block)]

    def _stands_out(self, look: Look) -> int:
        """In how many ways. Size and a style's name count twice, since signs and shouts are bold or centred too."""
        named = _TITLE_STYLE.search(look.style) and not _TEXT_STYLE.search(look.style)
        strong = bool(named and look.style != self._body.style) + (look.size >= 1.15 * self._body.size)
        return (look.bold > self._body.bold) + (look.centred > self._body.centred) + 2 * strong

    def _weight(self, at: int) -> int:
        block = self._blocks[at]
        return self._stands_out(block.look) + (at == 0 or block.above.page or block.above.blanks > 2)

    def _may_be_title(self, at: int) -> bool:
        block = self._blocks[at]
        if len(block.plain) >= 100 or (block.above.same_paragraph and not block.above.page) or not self._weight(at):
            return False
        if (label := label_of(block.plain)) and label.trust:
            return True
        if self._stands_out(block.look) > 1:
            worded = reads_as_title(block.plain.rstrip("!?！？…") or "?")
        else:
            worded = reads_as_title(block.plain) and block.plain[-1] not in '.!”"】]'
        return worded and not _THE_END.fullmatch(block.plain)

    def _family(self) -> list[int]:
        """The chapters' titles, where none is marked: of the lines that look alike, those that stand out most."""
        groups: dict[Look, list[int]] = defaultdict(list)
        for at in self._candidates:
            if _may_head_chapter(self._blocks[at]) and self._heads_prose(at):
                groups[self._blocks[at].look].append(at)
        if sum(bool(_worded(block) and _number(block)) for block in self._blocks) > 1:
            return []  # Their wording tells them, however they look.
        families = []
        for look, places in groups.items():
            on_new_pages = [at for at in places if self._weight(at) > self._stands_out(look)]
            few_others = self._stands_out(look) < 2 and len(on_new_pages) > 1
            family = on_new_pages if few_others else places
            if 1 < len(family) <= (len(self._blocks) + 1) / 2 and 2 * self._ends[family[0]] < self._ends[-1]:
                weight = min(3, median(map(self._weight, family)))
                families.append((weight, len(family), look.size, -family[0], family))
        return max(families)[-1] if families else []

    def _heads_prose(self, at: int) -> bool:
        below = self._blocks[at + 1 : at + 5]
        return any(ends_sentence(block.plain) and block.look != self._blocks[at].look for block in below) or (
            self._blocks[at].look == self._body and bool(below)
        )

    def _mark_strays(self, chapters: list[int], level: int) -> None:
        """Titles that were made by hand, among others that have a heading's style or another look."""
        if len(chapters) < 2:
            return
        blocks, usual = self._blocks, mode(self._blocks[at].look for at in chapters)
        numbered = 2 * sum(bool(_number(blocks[at])) for at in chapters) > len(chapters)
        least = median(self._ends[b] - self._ends[a] for a, b in pairwise(chapters)) / 5
        headings = [at for at, block in enumerate(blocks) if block.level] + [len(blocks)]
        for at in self._candidates:
            block, place = blocks[at], bisect(chapters, at)
            below = self._ends[headings[bisect(headings, at)]] - self._ends[at + 1]
            if block.level or below < least or (at and blocks[at - 1].level) or not self._heads_prose(at):
                continue
            alike = block.look[:3] == usual[:3] and self._stands_out(block.look) > 1
            on_new_page = block.above.page and self._stands_out(block.look) > 0
            as_large = self._stands_out(block.look) > 1 and block.look.size > max(self._body.size, 0.85 * usual.size)
            if numbered:
                numbers = [_number(blocks[each]) for each in chapters[max(place - 1, 0) : place + 1]]
                missing = len(numbers) == 2 and all(numbers) and numbers[1] > numbers[0] + 1
                wanted = alike or on_new_page or missing
            else:
                wanted = alike or on_new_page or as_large
            if wanted and (place or block.look.style != "title"):
                block.make_heading(level)
                self.guessed += [] if alike else [block]
            elif place and not numbered and self._stands_out(block.look):
                self.doubted.append(block)


def _worded(block: Block) -> Label | None:
    """Its label, if that says by itself what it heads."""
    label = label_of(block.plain)
    return label if label and label.trust > Trust.DOUBTFUL and label.family not in (*BARE, "letter") else None


def _number(block: Block) -> int:
    label = label_of(block.plain)
    return label.number or 0 if label and label.trust and label.kind == "chapter" else 0


def _may_head_chapter(block: Block) -> bool:
    label = _worded(block)
    return label.kind == "chapter" if label else not is_publishers(block.plain)
