"""From typeset text to a document's lines: what only looks showed is now said, and what was left out is told."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from manuscripts.headings import BARE, LONGEST, in_title_case, label_of
from manuscripts.lines import Document, Line, ends_sentence, width
from manuscripts.manuscript import listed
from manuscripts.readers.blocks import Block, Flow
from manuscripts.readers.scene_breaks import TYPED_BREAK, mark_scene_breaks
from manuscripts.readers.title_looks import TitleFinder
from schemas.words import _

_FULL_STOP = re.compile(r"""(?:(?<!\.)\.|[。．])[”"’'」』]?$|[!?！？…—][”"」』]$""")


def document_of(flow: Flow, format: Literal["docx", "epub"]) -> Document:
    document = Document(list(flow.blocks), format, hidden=flow.omitted)
    if not flow.blocks:
        return document
    prose = _prose_among_headings(flow.blocks)
    for block in (*prose, *(block for block in flow.blocks if TYPED_BREAK.fullmatch(block.plain))):
        block.level = 0
    (titles := TitleFinder(flow.blocks)).mark()
    _put_titles_below_numbers(flow.blocks)
    mark_scene_breaks(flow.blocks)
    if named := _named(prose):
        document.warnings.append(_("Set as a heading, but read as a paragraph of the story: {lines}.", lines=named))
    if named := _named(titles.guessed):
        document.warnings.append(
            _("Taken for a chapter's title by its looks, though it is set unlike the others: {lines}.", lines=named)
        )
    if named := _named(titles.doubted):
        document.warnings.append(
            _(
                "Left in the text, though it looks like a title: {lines}. If it is one, set it as the other titles "
                "are.",
                lines=named,
            )
        )
    return document


def _put_titles_below_numbers(blocks: list[Block]) -> None:
    """With “Chapter 3” straight above a heading, the two are one. The splitter joins them by their levels."""
    for number, title in pairwise(blocks):
        if title.level and (number.level >= title.level or (number.above.page and not number.level)):
            label = label_of(number.plain)
            if label and label.trust and label.kind == "chapter" and not label.title and not label_of(title.plain):
                number.make_heading(number.level or title.level)
                title.level = number.level + 1


def _named(lines: Sequence[Line]) -> str:
    return listed([f"“{line.text.strip()[:30]}” (L{line.number})" for line in lines], most=3)


def _prose_among_headings(blocks: list[Block]) -> list[Block]:
    """A paragraph keeps a heading's style by mistake. But titles may be sentences, if that is the book's habit."""
    headings = [block for block in blocks if block.level]
    chapter_levels = [block.level for block in headings if (own := label_of(block.plain)) and own.kind == "chapter"]
    deepest = max(chapter_levels, default=None)
    sentences = [block for block in headings if _is_sentence(block.plain)]
    total, odd = Counter(block.level for block in headings), Counter(block.level for block in sentences)
    return [
        block
        for block in sentences
        if width(block.plain) > LONGEST
        or (2 * odd[block.level] < total[block.level] and block.level <= (deepest or block.level))
    ]


def _is_sentence(text: str) -> bool:
    if (label := label_of(text)) and (label.trust or label.family not in BARE):
        return False
    if width(text) > LONGEST:
        return ends_sentence(text)
    return bool(_FULL_STOP.search(text)) and (text[0] in '“"「' or not in_title_case(text))
