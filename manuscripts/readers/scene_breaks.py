"""Scene breaks that are not typed: a rule, an ornament, an empty paragraph or a wider space."""

import re
from itertools import pairwise
from statistics import median_high, mode

from manuscripts.headings import label_of
from manuscripts.lines import ends_sentence
from manuscripts.readers.blocks import EM, Block

BREAK_STYLE = re.compile(
    r"(?:scene|space|section|text|implicit|soft)[-_ ]?(?:break|change)|ornament|transition|separator|divider|dinkus|"
    r"asterism|fleuron|分[隔割]",
    re.IGNORECASE,
)
"""In the name of a style, a class or a picture."""
TYPED_BREAK = re.compile(r"(?:[^\w“\"「…?!？！]|_)+|[oO0xX]{3}")
_NEAR = 5


def mark_scene_breaks(blocks: list[Block]) -> None:
    """Space is a break only where there is more than between the paragraphs near it, since many space every one."""
    displayed = _displayed(blocks)
    joints = []
    for before, after in pairwise(blocks):
        if before.level or after.level or TYPED_BREAK.fullmatch(before.plain) or TYPED_BREAK.fullmatch(after.plain):
            continue
        after.opens_scene = after.above.rule and (_ends_passage(before) or not after.plain[0].islower())
        if _ends_passage(before) and not {id(before), id(after)} & displayed and not _is_heading(after):
            joints.append(after)
    for at, block in enumerate(joints):
        near = [each.above for each in joints[max(0, at - _NEAR) : at] + joints[at + 1 : at + 1 + _NEAR]]
        blanks = median_high([each.blanks for each in near] or [0])
        space = median_high([each.space for each in near] or [0])
        wider = block.above.space >= space + 0.75 * EM and not block.above.padding and block.above.blanks == blanks
        block.opens_scene |= block.above.blanks > blanks or (wider and bool(near))


def _ends_passage(block: Block) -> bool:
    return ends_sentence(block.plain) and block.plain[-1] not in ":：；"


def _is_heading(block: Block) -> bool:
    return bool((label := label_of(block.plain)) and label.trust)


def _displayed(blocks: list[Block]) -> set[int]:
    """Verse, letters and signs, which have space around them in the middle of a scene."""
    centred, margin = mode((block.look.centred, block.margin) for block in blocks)
    found = {id(block) for block in blocks if block.look.centred > centred or block.margin >= margin + EM}
    for line, after in pairwise(blocks):
        if after.above.same_paragraph and not after.above.blanks and not ends_sentence(line.plain):
            found |= {id(line), id(after)}
    return found
