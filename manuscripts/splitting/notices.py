"""What a library, a download site or a printer has added: licences, adverts, page markers and running titles."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from manuscripts.headings import BARE, Trust, label_of
from manuscripts.lines import Line, ends_sentence, width
from manuscripts.splitting.adverts import is_small_print, without_adverts

_START = re.compile(r"\*{3} ?START OF TH\w+ PROJECT GUTENBERG|\*END\* ?THE SMALL PRINT", re.IGNORECASE)
_END = re.compile(r"(?:\*{3} ?)?END OF (?:TH\w+ )?PROJECT GUTENBERG", re.IGNORECASE)
_PAGE = re.compile(
    r"[\W_]*(?:分[节節][阅閱][读讀][\W_]*\d+|第\s*\d+\s*[页頁](?:\W*共\s*\d+\s*[页頁])?|第\W*\d+/\d+\W*[页頁]"
    r"|(?:page|pg\.?) ?\d+(?: of \d+)?)[\W_]*|\[p\. ?\d+\]",
    re.IGNORECASE,
)
_FOLIO = re.compile(r"[-—–\[ ]*(\d{1,4})[-—–\] ]*")
_STAMP = re.compile(r"(?P<heading>.+?)[\s(（\[【]*(?P<stamp>(?:更新时间|本章字数)[:：].*)")
_RULE = re.compile(r"[\W_]+")
_LONGEST_TAIL = 40


def story_span(lines: list[Line], *, keep_notices: bool) -> range:
    """Less Project Gutenberg's header and licence, or the notices with which a site ends a file."""
    start = next((at + 1 for at, line in enumerate(lines[:1000]) if _START.match(line.text)), 0)
    if any(_START.match(line.text) for line in lines[max(start, 1000) :]):
        return range(start, len(lines))  # Several books in one file: the first licence is not its end.
    stop = next((at for at in range(start, len(lines)) if _END.match(lines[at].text)), len(lines))
    tail = stop
    while not keep_notices and tail > max(start, stop - _LONGEST_TAIL) and _may_be_notice(lines[tail - 1].text):
        tail -= 1
    while tail < stop and not _opens_notices(lines[tail].text):
        tail += 1
    return range(start, tail if any(without_adverts(line.text)[1] for line in lines[tail:stop]) else stop)


def _opens_notices(text: str) -> bool:
    return bool(_RULE.fullmatch(text) or without_adverts(text)[1]) or is_small_print(text, words=4)


def _may_be_notice(text: str) -> bool:
    rest, _ = without_adverts(text)
    return not rest or bool(_RULE.fullmatch(rest)) or is_small_print(rest)


def without_notices(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The story's lines, and the others. A sentence that one of those broke is marked to be joined again."""
    pages = {at for at, line in enumerate(lines) if len(line.text) < 40 and _PAGE.fullmatch(line.text)} | _page_numbers(
        lines
    )
    pages |= _running_titles(lines, pages)
    story, removed, cut = list[Line](), [], False
    for at, line in enumerate(lines):
        words, notice = ("", line.text) if at in pages else _parted(line)
        if notice:
            removed.append(replace(line, text=notice))
        if not words:
            cut = cut or at in pages
            continue
        kept = replace(line, text=words) if notice else line
        kept.carries_on = cut and bool(story) and _broken(story[-1], kept, least=1)
        story.append(kept)
        cut = False
    return story, removed


def _parted(line: Line) -> tuple[str, str]:
    """Its own words, and what a site has added to them."""
    stamped = _STAMP.fullmatch(line.text) if len(line.text) < 150 else None
    if stamped and (label := label_of(stamped["heading"])) and label.family not in BARE and label.trust:
        return stamped["heading"], stamped["stamp"]
    return (line.text, "") if line.level else without_adverts(line.text)


def _broken(before: Line, after: Line, least: int = 30) -> bool:
    if before.level or after.level or ends_sentence(before.text) or width(before.text) < least:
        return False
    return after.text[0].islower() or (not after.indent and (least == 1 or not after.text.isascii()))


def _interrupt(lines: list[Line], places: list[int]) -> float:
    """The share of these lines that stand in the middle of a sentence, with at most one short line for company."""

    def inside(at: int) -> bool:
        for above, below in ((at - 1, at + 1), (at - 2, at + 1), (at - 1, at + 2)):
            company = [line.text for line in lines[above + 1 : at] + lines[at + 1 : below]]
            slight = all(width(text) < 30 and not ends_sentence(text) for text in company)
            if above >= 0 and below < len(lines) and slight and _broken(lines[above], lines[below]):
                return True
        return False

    return sum(map(inside, places)) / len(places)


def _page_numbers(lines: list[Line]) -> set[int]:
    """Bare page numbers. Unlike a chapter's, they keep falling inside sentences."""
    places = [
        at for at, line in enumerate(lines) if len(line.text) < 12 and not line.level and _FOLIO.fullmatch(line.text)
    ]
    return set(places) if len(places) >= 3 and _interrupt(lines, places) >= 0.4 else set()


def _running_titles(lines: list[Line], pages: set[int]) -> set[int]:
    def wording(line: Line) -> str:
        short = len(line.text) < 50 and not (line.level or line.text[0].islower()) and width(line.text) < 50
        return line.text.strip("0123456789 ") if short else ""

    counts = Counter(map(wording, lines))
    repeated: dict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if (text := wording(line)) and counts[text] >= 3 and not ends_sentence(text) and not _RULE.fullmatch(text):
            repeated[text].append(at)
    running: set[int] = set()
    for places in repeated.values():
        label = label_of(lines[places[0]].text)
        if label and label.family not in BARE and label.trust > Trust.DOUBTFUL:
            continue  # One of them is the true heading, which the splitter will find.
        by_a_page = sum(at - 1 in pages or at + 1 in pages for at in places)
        apart = all(line.gap for at in places for line in lines[at : at + 2])
        if by_a_page > 0.6 * len(places) or (apart and _interrupt(lines, places) >= 0.6):
            running.update(places)
    return running
