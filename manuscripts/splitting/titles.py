"""The headings of a book whose chapters have titles and no numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

from manuscripts.headings import label_of, reads_as_title
from manuscripts.lines import Line, ends_sentence, width
from manuscripts.splitting.contents import CONTENTS
from manuscripts.splitting.unwrapping import Layout

_FEWEST, _SHORTEST_CHAPTER, _LONGEST_TITLE = 3, 1_500, 70


def titles_in(lines: list[Line], layout: Layout, ends: Sequence[int]) -> tuple[list[int], bool]:
    """Their places, and whether a contents list vouches for them. `ends` has the width of the text before each line."""
    listed, apart = _listed(lines), _set_apart(lines, layout, ends)
    if not listed:
        return apart, False
    # A list may word a few of its entries otherwise than the headings are worded.
    return apart if set(listed) < set(apart) and len(apart) <= 1.25 * len(listed) else listed, True


def _listed(lines: list[Line]) -> list[int]:
    """The lines that repeat the entries of the contents list, in order."""
    start = next((at + 1 for at, line in enumerate(lines[:500]) if CONTENTS.fullmatch(line.text)), len(lines))
    entries: list[str] = []
    found: list[int] = []
    due = 0
    for at in range(start, len(lines)):
        line = lines[at]
        words = re.sub(r"[\W\d_]", "", line.text).lower() if len(line.text) < 100 else ""
        if not found and words and words not in entries[:2] and len(entries) == at - start:
            entries.append(words)
        elif words and line.gap and words in entries[due : due + 2]:
            found.append(at)
            due = entries.index(words, due) + 1
    return found if len(found) > 1 else []


def _set_apart(lines: list[Line], layout: Layout, ends: Sequence[int]) -> list[int]:
    """Short lines that are set alike, and unlike any paragraph, each with a chapter's worth of text below it."""
    sample = islice(pairwise(lines), 0, None, 1 + len(lines) // 5_000)
    openings = [line for before, line in sample if not layout.joins(before, line)]
    if not openings:
        return []
    gap, indent = Counter((line.gap, line.indent) for line in openings).most_common(1)[0][0]
    styles: dict[tuple[bool, bool], list[int]] = defaultdict(list)
    for at, (line, after) in enumerate(pairwise(lines)):
        capitals = line.gap and line.text.isupper() and line.text[-1].isalpha() and line.text[0].isascii()
        if (line.gap > gap or line.indent == 0 < indent or capitals) and _is_title(line.text):
            alone = (after.gap >= min(gap, 1) or after.indent > line.indent) and not layout.joins(line, after)
            styles[line.text.isupper(), line.indent > indent + 4] += [at] if alone else []
    best: list[int] = []
    for places in styles.values():
        full = _with_text(places, ends, _SHORTEST_CHAPTER)
        story = places[places.index(full[0]) :] if full else []  # The title page is set as the headings are.
        different = len({lines[at].text for at in full})
        if different >= max(_FEWEST, 0.7 * len(story)) and ends[story[0]] < ends[-1] / 3:
            # Among so many that are sure, one that heads a mere page is a short chapter's.
            least = _SHORTEST_CHAPTER // 6 if len(full) >= 0.85 * len(story) else _SHORTEST_CHAPTER
            best = max(best, _with_text(story, ends, least), key=len)
    return best


def _with_text(places: list[int], ends: Sequence[int], least: int) -> list[int]:
    return [a for a, b in pairwise([*places, len(ends) - 1]) if ends[b] - ends[a] >= least]


def _is_title(text: str) -> bool:
    if width(text) > _LONGEST_TITLE or not text[0].isalnum() or not reads_as_title(text):
        return False
    if (label := label_of(text)) and label.kind == "chapter" and not label.title:
        return False
    return text.isupper() or not ends_sentence(text)
