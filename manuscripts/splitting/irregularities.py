"""What the author should hear of before approving a split: copies, odd numbers and odd lengths."""

from collections import defaultdict
from itertools import pairwise

from manuscripts.manuscript import Aside, Section, listed
from manuscripts.wording import alike
from schemas.words import Words, _, ngettext

_MOST_COMPARED = 8


def without_copies(sections: list[Section]) -> tuple[list[Section], list[Aside], list[Words]]:
    """A chapter that appears twice is taken once, where it first stands, in the fuller of its two texts."""
    kept, copies, pairs = list[Section](), [], []
    seen: dict[int | str, list[Section]] = defaultdict(list)
    for section in sections:
        if section.kind == "volume":
            seen.clear()
        earlier = seen[section.heading if section.number is None else section.number]
        first = next((old for old in earlier[-_MOST_COMPARED:] if _is_copy(old, section, kept[-1])), None)
        if not first and section.number == 1 and earlier and kept[-1] is not earlier[-1]:
            seen = defaultdict(list, {1: (earlier := [])})  # The numbers start again, as in a new volume.
        if not first:
            earlier.append(section)
            kept.append(section)
            continue
        if _size(section) > 1.1 * _size(first):
            first.paragraphs, section.paragraphs = section.paragraphs, first.paragraphs
        what = _("A chapter that appears twice")
        copies.append(Aside(what, _where(section), [section.heading, *section.paragraphs]))
        pairs.append(f"{_named(first)} = {_where(section)}")
    twice = ngettext(
        "Duplicate chapter, taken once, with the copy set aside: {pairs}.",
        "Duplicate chapters, taken once, with the copies set aside: {pairs}.",
        len(pairs),
        pairs=listed(pairs),
    )
    return kept, copies, [twice] if pairs else []


def _is_copy(old: Section, new: Section, last: Section) -> bool:
    """A few words alike prove nothing, unless the heading is the same and the two stand together."""
    if min(_size(old), _size(new)) < 200:
        return (old.heading, old.paragraphs) == (new.heading, new.paragraphs) and (old is last or new.number != 1)
    same_title = old.heading == new.heading or old is last
    return (same_title and alike(old.paragraphs, new.paragraphs, 0.8)) or old.paragraphs == new.paragraphs


def irregularities(sections: list[Section]) -> list[Words]:
    chapters = [section for section in sections if section.kind == "chapter"]
    missing, repeated, disordered, restarts = _numbering(sections)
    usual = sorted(map(_size, chapters))[len(chapters) // 2] if chapters else 0
    long = [_named(chapter) for chapter in chapters if _size(chapter) > max(5 * usual, 10_000)]
    short = [_named(chapter) for chapter in chapters if _size(chapter) < usual / 20]
    first = chapters[0].number if chapters else None
    told = [
        missing and _("Missing chapter numbers: {numbers}.", numbers=listed(missing)),
        repeated
        and _("A number is used twice, for different texts; both are kept: {chapters}.", chapters=listed(repeated)),
        disordered and _("Out of order, and kept in the file's order: {chapters}.", chapters=listed(disordered)),
        restarts and _("The numbers start again with no volume heading, at {chapters}.", chapters=listed(restarts)),
        first and first > 1 and _("The first heading's number is {number}.", number=first),
        long and _("Unusually long, so a heading may have been missed: {chapters}.", chapters=listed(long)),
        short and _("Unusually short: {chapters}.", chapters=listed(short)),
    ]
    return [warning for warning in told if isinstance(warning, Words)]


def _numbering(sections: list[Section]) -> tuple[list[str], list[str], list[str], list[str]]:
    runs, repeated, disordered, restarts = [list[int]()], list[str](), list[str](), list[str]()
    new_volume = False
    for section in sections:
        new_volume = new_volume or section.kind == "volume"
        if section.kind != "chapter":
            continue
        last = runs[-1][-1] if runs[-1] else None
        number = (last or 0) + 1 if section.number is None else section.number
        if last is not None and number <= last:
            if new_volume or number == 1 < last:
                runs.append([])
                restarts += [] if new_volume else [_named(section)]
            else:
                (repeated if number == last else disordered).append(_named(section))
        runs[-1].append(number)
        new_volume = False
    missing = []
    for numbers in map(sorted, runs):
        gaps = ((a + 1, b - 1) for a, b in pairwise(numbers) if b > a + 1)
        missing += [str(low) if low == high else f"{low}–{high}" for low, high in gaps]
    return missing, repeated, disordered, restarts


def _size(section: Section) -> int:
    return sum(map(len, section.paragraphs))


def _where(section: Section) -> str:
    return f"{section.file}:{section.line}" if section.file else f"L{section.line}"


def _named(section: Section) -> str:
    return f"{section.number or ''} “{section.heading[:30]}” ({_where(section)})".lstrip()
