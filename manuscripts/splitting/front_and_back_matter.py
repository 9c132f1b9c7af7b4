"""Front and back matter: what a publisher puts around the story, known by its heading."""

import re
from bisect import bisect, bisect_left
from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median

from manuscripts.lines import Line
from manuscripts.splitting.contents import CONTENTS
from manuscripts.splitting.sequence import Candidate

_NAME = r"(?-i:[A-Z“\"‘_*])[^,;]{0,60}"
_CLOSING = (
    r"acknowledge?ments?|about the (?:author|translator|publisher|illustrator)s?|meet the author|"
    rf"(?:also|(?:other |more )?(?:books|titles|works|novels)) (?:by|from) (?:{_NAME}|(?:the same|this|the) author)|"
    r"also (?:by|available)|by the same author|colophon|"
    r"致[谢謝]|[鸣鳴][谢謝]|[关關][于於]作者|作者(?:[简簡]介|介[绍紹])|版[权權](?:[页頁]|信息|[声聲]明)"
)
_NOTES = r"(?:end|foot)? ?notes|(?:translator|editor)['’]s notes|[注註][释釋解]|[尾脚腳][注註]|校勘?[记記]|[译譯][注註]"
_PREVIEW = (
    r"(?:an? )?(?:sneak (?:peek|preview)|preview|excerpt|teaser)(?:(?::| of| from| at) .*)?|"
    r"(?:read on|keep reading) for .*|(?:新[书書]|下[卷册冊部])(?:[预預]告|[试試][读讀])"
)
_OTHERS = (
    r"cover|(?:half[- ]?)?title(?: ?page)?|copyright(?: page| notice)?|dedication|epigraph|imprint|credits|"
    rf"(?:advance )?praise for {_NAME}|about (?:the|this) (?:book|series)|content warnings?|bibliography|"
    r"(?:(?:join|sign up (?:for|to)|subscribe to) (?:my|the|our) )?(?:newsletter|mailing list|readers?.? club)|"
    r"(?:thank you|thanks) for reading.{0,40}|(?:please )?leave a review|(?:did you )?enjoy(?:ed)? (?:this|the) book.*|"
    r"(?:book club|discussion) questions|reading group guide|dramatis personae|cast of characters|"
    r"封[面底]|扉[页頁]|版[权權]|[献獻][词詞辞]|(?:[内內]容|作品)?[简簡]介|[内內]容提要|出版[说說]明|制作(?:说明|信息)|[参參]考(?:文[献獻]|[书書]目)"
)
_ADVERT = re.compile(
    r"(?i)sign up|newsletter|mailing list|pre-?order|available (?:now|from)|https?://|www\.|公众号|扫码|书友群"
)
RIGHTS = re.compile(r"(?i)copyright (?:©|\(c\)|\d{4})|© ?\d{4}|all rights reserved|isbn\b|图书在版编目|版权所有")
"""How a line of a copyright page begins."""


def _heading(wording: str) -> re.Pattern[str]:
    return re.compile(rf"[\s*_【\[]*(?:{wording})[\s*_】\].:：!?]*", re.IGNORECASE)


_CLOSES_STORY = _heading(_CLOSING)
"""No chapter is called this, so near the end of a book it shows that the story is over."""
NOTES_HEADING = _heading(_NOTES)
_QUOTES_CHAPTERS = _heading(f"{_NOTES}|{_PREVIEW}")
"""What has chapters' headings inside it: endnotes, and the opening of the next book."""
_PUBLISHERS = _heading("|".join((_CLOSING, _NOTES, _PREVIEW, _OTHERS)))


def is_publishers(heading: str) -> bool:
    return len(heading) < 100 and bool(_PUBLISHERS.fullmatch(heading) or CONTENTS.fullmatch(heading))


def less_publishers(lines: list[Line], ends: Sequence[int], headings: list[int]) -> list[int]:
    """A chapter may be called “Cover” or “Notes”, if it stands among the others and is about as long."""
    sizes = {at: ends[stop] - ends[at] for at, stop in pairwise([*headings, len(lines)])}
    worded = {at for at in headings if is_publishers(lines[at].text)}
    usual = median([sizes[at] for at in headings if at not in worded] or [0])
    for at, stop in reversed(list(pairwise([*headings, len(lines)]))):  # Adverts are headed in any way at all.
        advert = 3 * sizes[at] < usual and any(_ADVERT.search(line.text) for line in lines[at:stop])
        if not advert and at not in worded:
            break
        worded.add(at)
    outer = {*takewhile(worded.__contains__, headings), *takewhile(worded.__contains__, reversed(headings))}
    inner = {at for at in worded if 2 * sizes[at] < usual or _CLOSES_STORY.fullmatch(lines[at].text)}
    return [at for at in headings if at not in outer and at not in inner]


def story_end(lines: list[Line], ends: Sequence[int], chapters: list[Candidate]) -> int:
    """The heading that opens the back matter, below which nothing is a chapter; or else the number of lines."""
    places = [each.at for each in chapters]
    last_numbered = max((each.at for each in chapters if each.label.number is not None), default=0)
    for at in range(max(bisect_left(ends, ends[-1] // 2), places[0] + 1), len(lines)):
        line = lines[at]
        if line.level and at > last_numbered and len(line.text) < 100 and _CLOSES_STORY.fullmatch(line.text):
            return at
        below = bisect(places, at)
        starts_again = below < len(places) and chapters[below].number == 1 < chapters[below - 1].number
        if starts_again and places[below] - at < 5 and len(line.text) < 100 and _QUOTES_CHAPTERS.fullmatch(line.text):
            return at
    return len(lines)
