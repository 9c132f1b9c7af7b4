"""Which lines are the headings. One family is chosen for the document, and checked by sequence and body length."""

import re
from array import array
from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from manuscripts.headings import (
    BARE,
    CHAPTER_WORDS,
    LESSER_WORDS,
    LONGEST,
    Kind,
    Label,
    Trust,
    captioned_label,
    closes,
    label_of,
    unspaced_label,
)
from manuscripts.lines import Line, ends_sentence, width
from manuscripts.numerals import CHINESE, value_of
from manuscripts.splitting.contents import CONTENTS, contents_lists
from manuscripts.splitting.front_and_back_matter import less_publishers, story_end
from manuscripts.splitting.sequence import Candidate, best_sequence, in_order
from manuscripts.splitting.titles import titles_in
from manuscripts.splitting.unwrapping import Layout

# In columns, so that they mean about the same in both languages.
_LONGEST_CHAPTER, _LONGEST_EPIGRAPH, _SHORTEST_EXTRA = 150_000, 3_000, 400
_LONGEST_PAGE, _SHORTEST_VOLUME = 5_000, 50_000
_FEWEST_UNSPACED = 5
_SETTINGS: tuple[Callable[[Line], bool], ...] = (
    lambda line: line.level > 0,
    lambda line: line.indent == 0,
    lambda line: line.gap > 0,
    lambda line: line.gap > 1,
)
"""The ways in which a file may set its headings apart."""


@dataclass
class Outline:
    headings: list[Candidate]
    contents: list[range] = field(default_factory=list)
    passed_over: list[Candidate] = field(default_factory=list)
    """Worded like the chapters' headings, and left in the text."""
    by_layout: bool = False
    """Nothing but the way they are set says that these are headings."""
    other_level: int = 0
    """Above 0, the headings of this level were taken for volumes, and may as well be the chapters'."""

    @property
    def listed(self) -> set[int]:
        return {at for span in self.contents for at in span}


class Outliner:
    def __init__(self, lines: list[Line], layout: Layout) -> None:
        self._lines, self._layout = lines, layout
        self._ends = array("q", accumulate((width(line.text) for line in lines), initial=0))
        self._families: dict[str, list[Candidate]] = defaultdict(list)
        self._labelled = {at: found for at in range(len(lines)) if (found := self._candidate(at))}
        for each in self._labelled.values():
            self._families[each.label.family].append(each)
        for at, line in enumerate(lines):
            if len(line.text) < 25 and at not in self._labelled and (label := unspaced_label(line.text)):
                insort(self._families[label.family], Candidate(at, label))
        self._others = [c for c in self._labelled.values() if c.label.kind != "chapter" and c.label.trust]

    def by_pattern(self, pattern: re.Pattern[str]) -> Outline:
        found = []
        for at, line in enumerate(self._lines):
            as_written = f"{'#' * line.level} {line.text}" if line.level else line.text
            if len(line.text) <= LONGEST and (match := pattern.match(line.text) or pattern.match(as_written)):
                numeral = re.search(rf"\d{{1,6}}|{CHINESE}", (match[1] if pattern.groups else None) or match[0])
                own = self._labelled.get(at)
                number = own.label.number if own else value_of(numeral[0]) if numeral else None
                label = own.label if own else Label("chapter", "", number, line.text, Trust.FIRM, line.text)
                found.append(Candidate(at, label._replace(kind="chapter", trust=Trust.FIRM)))
        chapters, lists = self._less_contents(found)
        return self._completed(Outline(chapters, lists))

    def by_level(self, level: int) -> Outline:
        outline = self._marked(level, every=True)
        return self._completed(outline) if outline.headings else self.by_itself()

    def by_itself(self) -> Outline:
        """The families are tried in order of how much they say, and the first that takes in the book is chosen."""
        worded = [self._family(name) for name in CHAPTER_WORDS]
        worded.sort(key=lambda outline: -len(outline.headings))
        lesser = [outline for name in LESSER_WORDS if len((outline := self._family(name)).headings) > 1]
        bare = [outline for name in BARE if self._is_sound(outline := self._family(name))]
        bare.sort(key=lambda outline: (-round(in_order(outline.headings), 1), outline.headings[0].at))
        if len(bare) > 1 and self._runs_through(bare[1].headings, bare[0].headings):
            del bare[0]
        larger = {each.label.family for each in self._others if each.label.number is not None}
        last = [outline for name in sorted(larger) if in_order((outline := self._family(name)).headings) > 0.6]
        marked = [self._marked(level) for level in self._chapter_levels()]
        if marked and 2 * len(worded[0].headings) < len(marked[0].headings) and self._level_of(worded[0]):
            worded = []  # A few of the marked chapters have numbers, and most do not.
        outlines = [outline for outline in (*worded, *lesser, *marked, *bare, *last) if outline.headings]
        places, vouched = titles_in(self._lines, self._layout, self._ends)
        numbered = {each.at for outline in bare for each in outline.headings}
        places = places if vouched else [at for at in places if at not in numbered]
        titled = Outline(self._as_chapters(places), by_layout=not vouched)
        stray = not outlines or outlines[0] in bare or len(outlines[0].headings) == 1
        if titled.headings and (vouched or stray):
            stories = outlines and outlines[0] in bare and self._mostly_unnumbered(places, outlines[0].headings)
            outlines.insert(0 if stories else len(outlines), titled)
        if not outlines:
            return self._only_chapter()
        covered = [self._coverage(outline.headings) for outline in outlines]
        if self._ends[-1] > 4 * max(_LONGEST_CHAPTER, *covered):
            return Outline([])  # A few look-alikes in a long book that has no headings.
        chosen = next(outline for outline, size in zip(outlines, covered, strict=True) if size >= 0.6 * max(covered))
        return self._completed(chosen if chosen in marked or chosen is titled else self._widened(chosen))

    def _runs_through(self, inner: list[Candidate], outer: list[Candidate]) -> bool:
        """Numbers that go on from one part into the next are the chapters', unless they are as close as pages."""
        roomy = self._ends[-1] / len(inner) > _LONGEST_PAGE
        return (
            roomy and in_order(inner) == 1 and len(inner) > 2 * len(outer) and inner[0].at < outer[1].at < inner[-1].at
        )

    def _mostly_unnumbered(self, titles: list[int], numbered: list[Candidate]) -> bool:
        """As in a book of stories, of which a few have numbered sections."""
        if any(b.number > 1 and bisect(titles, a.at) != bisect(titles, b.at) for a, b in pairwise(numbered)):
            return False
        divided = {bisect(titles, each.at) for each in numbered}
        spans = enumerate(pairwise([*titles, len(self._lines)]), 1)
        whole = sum(self._ends[b] - self._ends[a] for place, (a, b) in spans if place not in divided)
        return 2 * whole > self._ends[-1]

    def _candidate(self, at: int) -> Candidate | None:
        line, before = self._lines[at], self._lines[at - 1] if at else None
        if not (label := label_of(line.text) or (captioned_label(line.text) if line.level else None)):
            return None
        after = self._lines[at + 1] if at + 1 < len(self._lines) else None
        if line.level:
            label = label._replace(trust=Trust.FIRM if label.trust or label.family not in BARE else label.trust)
        elif before and self._layout.is_full(before) and self._layout.joins(before, line) and not line.carries_on:
            if not ends_sentence(before.text):
                return None
            label = label._replace(trust=min(label.trust, Trust.FAIR))
        if after and after.text[0].islower() and not after.gap and self._layout.joins(line, after):
            label = label._replace(trust=min(label.trust, Trust.FAIR if line.gap > 1 else Trust.DOUBTFUL))
        return Candidate(at, label, after.text if after else "")

    def _family(self, name: str) -> Outline:
        family = self._families.get(name, [])
        endings = {each.at for before, each in pairwise(family) if closes(each.label, before.label)}
        found, lists = self._less_contents([each for each in family if each.at not in endings])
        found = [each._replace(label=each.label._replace(kind="chapter")) for each in found]
        usual = self._usual_settings([each for each in found if each.label.trust == Trust.FIRM])
        above = {each.at for each in self._others}  # Straight below its volume's heading, one is set closer.
        weighed = [
            each
            if all(setting(self._lines[each.at]) for setting in usual) or each.at - 1 in above
            else each._replace(label=each.label._replace(trust=min(each.label.trust, Trust.FAIR)))
            for each in found
        ]
        if not any(each.label.trust == Trust.FIRM for each in found) and name not in BARE:
            # None is set off by a space, so that is the file's habit and no sign of prose.
            fair = [each for each in found if each.label.trust == Trust.FAIR]
            if in_order(fair) > 0.6:
                weighed = [c._replace(label=c.label._replace(trust=Trust.FIRM)) if c.label.trust else c for c in found]
        chain = best_sequence(weighed)
        # No later heading vouches for the last one, which may be a sentence such as `第五章写完了`.
        if len(chain) > 2 and chain[-1].label.trust < Trust.FIRM == chain[-2].label.trust and name not in BARE:
            line = self._lines[chain[-1].at]
            unlike = not all(setting(line) for setting in usual) or line.text.endswith("了")
            chain = chain[:-1] if unlike and (worded := label_of(line.text)) and worded.trust < Trust.FIRM else chain
        taken = {each.at for each in chain}
        if len(chain) < _FEWEST_UNSPACED and not taken <= self._labelled.keys():
            chain = [each for each in chain if each.at in self._labelled]
        if name in BARE and chain:
            lists = [span for span in lists if span.start < chain[0].at or self._points_to(span, chain)]
        return Outline(chain, lists, [c for c in found if c.at not in taken and c.label.trust == Trust.FIRM])

    def _points_to(self, span: range, chain: list[Candidate]) -> bool:
        """A numbered list inside a chapter is part of the story, unless it names the chapters."""
        titles = {each.label.title.lower() for each in chain}
        named = sum(self._labelled[at].label.title.lower() in titles for at in span if at in self._labelled)
        return 2 * named > len(span) or bool(CONTENTS.fullmatch(self._lines[span.start].text))

    def _less_contents(self, found: list[Candidate]) -> tuple[list[Candidate], list[range]]:
        if not found:
            return [], []
        as_chapters = {each.at: each._replace(label=each.label._replace(kind="chapter")) for each in found}
        merged = {each.at: each for each in self._others} | as_chapters
        lists = contents_lists(self._lines, self._ends, [merged[at] for at in sorted(merged)])
        listed = {at for span in lists for at in span}
        return [each for each in found if each.at not in listed], lists

    def _usual_settings(self, headings: list[Candidate]) -> list[Callable[[Line], bool]]:
        """Those that most of the headings have, and most other lines lack."""
        return [
            setting
            for setting in self._rare_settings
            if sum(setting(self._lines[each.at]) for each in headings) >= 0.66 * len(headings)
        ]

    @cached_property
    def _rare_settings(self) -> list[Callable[[Line], bool]]:
        sample = self._lines[:: 1 + len(self._lines) // 5_000]
        return [setting for setting in _SETTINGS if 2 * sum(map(setting, sample)) <= len(sample)]

    def _is_sound(self, outline: Outline) -> bool:
        """A bare number says little, so these must be in order and head most of the text."""
        chain = outline.headings
        if len(chain) < 2 or in_order(chain) < 0.6:
            return False
        sizes = sorted(self._ends[b.at] - self._ends[a.at + 1] for a, b in pairwise(chain))
        tail = self._ends[-1] - self._ends[chain[-1].at]
        return sizes[len(sizes) // 2] > tail / 100 and self._ends[chain[0].at] < 0.6 * self._ends[-1]

    def _coverage(self, chain: list[Candidate]) -> int:
        """How much text is in chapters of a length that a chapter can have."""
        stops = [*(each.at for each in chain), len(self._lines)]
        return sum(min(self._ends[b] - self._ends[a], _LONGEST_CHAPTER) for a, b in pairwise(stops))

    def _chapter_levels(self) -> list[int]:
        """The levels of marked heading that could be the chapters', likeliest first."""
        levels, marked = [], [at for at, line in enumerate(self._lines) if line.level]
        for level in sorted({line.level for line in self._lines} - {0}):
            chapters = self._marked(level).headings
            below = [(each.at, marked[place]) for each in chapters if (place := bisect(marked, each.at)) < len(marked)]
            near = (self._lines[b] for a, b in below if self._ends[b] - self._ends[a + 1] < _SHORTEST_EXTRA)
            hollow = [line for line in near if line.level > level]
            lower = [each for line in hollow if (each := label_of(line.text)) and each.family in BARE]
            scenes = len(lower) == len(hollow) and all(label.number == 1 for label in lower)
            deeper = sum(line.level > level for line in self._lines)
            are_volumes = 2 * len(hollow) > len(chapters) and deeper > len(chapters) and not scenes
            if len(chapters) > 1 and (not are_volumes or self._have_scenes(chapters, level)):
                levels.append(level)
        return levels

    def _have_scenes(self, chapters: list[Candidate], level: int) -> bool:
        """They are too short for volumes, and the headings below them recur, as “Night” or a narrator's name does."""
        below = [line.text for line in self._lines if line.level > level]
        recur = 2 * len(set(below)) <= len(below) and not any(map(label_of, below))
        return recur and self._ends[-1] < _SHORTEST_VOLUME * len(chapters)

    def _marked(self, level: int, *, every: bool = False) -> Outline:
        """Unless `every` one is a chapter, a few headings with no number, among many with one, are extras."""
        marked = [
            at for at, line in enumerate(self._lines) if line.level == level and not CONTENTS.fullmatch(line.text)
        ]
        chapters = self._as_chapters(less_publishers(self._lines, self._ends, marked))
        stops = dict(pairwise([*marked, len(self._lines)]))
        sizes = [self._ends[stops[each.at]] - self._ends[each.at + 1] for each in chapters]
        slight = min(_SHORTEST_EXTRA, sorted(sizes)[len(sizes) // 2] / 20) if sizes else 0
        if not every:  # The book's own title, with its author below, may be marked as its chapters are.
            story = (place for place, size in enumerate(sizes) if size >= slight or chapters[place].label.number)
            chapters = chapters[next(story, 0) :]
        counted = [each for each in chapters if each.label.number is not None]
        if len(counted) <= 0.6 * len(chapters):  # so "10 Downing Street" is a title
            return Outline([self._unnumbered(c.at) if c.label.family in BARE and not every else c for c in chapters])
        return Outline(self._with_unnumbered(counted) if in_order(counted) > 0.6 and not every else chapters)

    def _as_chapters(self, places: list[int]) -> list[Candidate]:
        """Less those that say they are volumes or extras."""
        found = (own if (own := self._labelled.get(at)) and own.label.trust else self._unnumbered(at) for at in places)
        return [each for each in found if each.label.kind == "chapter"]

    def _unnumbered(self, at: int, kind: Kind = "chapter") -> Candidate:
        text = self._lines[at].text
        return Candidate(at, Label(kind, "", None, text, Trust.FIRM, text))

    def _only_chapter(self) -> Outline:
        """A file with one marked heading, at its top, is one chapter, unless it is as long as a book."""
        marked = [line for line in self._lines if line.level]
        alone = len(marked) == 1 and self._ends[-1] < _LONGEST_CHAPTER // 3
        return self._completed(self._marked(marked[0].level)) if alone else Outline([])

    def _level_of(self, outline: Outline) -> int:
        levels = Counter(self._lines[each.at].level for each in outline.headings)
        return levels.most_common(1)[0][0] if levels else 0

    def _widened(self, outline: Outline) -> Outline:
        """With the chapters that are headed another way: those that fill a gap, or come before or after the rest."""
        chain, family = outline.headings, outline.headings[0].label.family
        listed = outline.listed
        places, added = [each.at for each in chain], []
        reached = {place: each.number for place, each in enumerate(chain, 1)}
        for each in self._labelled.values():
            if each.label.kind != "chapter" or each.label.family == family or each.at in listed:
                continue
            gap = bisect(places, each.at)
            follows, worded = each.number == reached.get(gap, 0) + 1, each.label.family in CHAPTER_WORDS
            # "ADVENTURE VI. The Bell" may be followed by "VII. The Ferry".
            kin = {family, each.label.family}
            shortened = kin & set(LESSER_WORDS) and "roman-titled" in kin and self._lines[each.at].gap > 1
            if shortened and follows and gap in (0, len(chain)):
                wanted = each.label.trust == Trust.FIRM and (gap > 0 or each.number < chain[0].number)
            elif gap == len(chain):
                spaced = len(each.label.heading.split()) > 1
                wanted = worded and each.label.trust > (Trust.DOUBTFUL if follows and spaced else Trust.FAIR)
                wanted = wanted and (each.number > reached[gap] or self._lines[each.at].level > 0)
            else:
                wanted = follows and each.number < chain[gap].number and each.label.trust == Trust.FIRM
                wanted = wanted and (worded or gap > 0)
            if wanted:
                added.append(each)
                reached[gap] = each.number
            elif worded and family in CHAPTER_WORDS and each.label.trust == Trust.FIRM and gap:
                outline.passed_over.append(each)
        outline.headings = self._with_unnumbered(sorted(chain + added))
        return outline

    def _with_unnumbered(self, chain: list[Candidate]) -> list[Candidate]:
        """Where numbers are missing, and just as many marked headings stand between, those are the chapters."""
        filled = list(chain)
        for before, after in zip([None, *chain], chain, strict=False):
            level, start = self._lines[after.at].level, before.at + 1 if before else 0
            missing = after.number - (before.number if before else 0) - 1
            if level and missing > 0:
                between = [at for at in range(start, after.at) if self._lines[at].level == level]
                between = [at for at in between if at not in self._labelled or not self._labelled[at].label.trust]
                filled += map(self._unnumbered, between if len(between) == missing else [])
        return sorted(filled)

    def _completed(self, outline: Outline) -> Outline:
        """With the volumes and extras that stand among its chapters."""
        if not outline.headings:
            return outline
        end = story_end(self._lines, self._ends, outline.headings)
        quoted = {each.at for each in outline.headings if each.at > end and each.label.number is not None}
        outline.headings = [each for each in outline.headings if each.at < end]
        chapters, level = {each.at: each for each in outline.headings}, self._level_of(outline)
        listed = outline.listed
        skipped = chapters.keys() | listed | quoted
        first, usual = outline.headings[0].at, self._usual_settings(outline.headings)

        found, volumes = {}, self._volumes(outline, usual)
        for each in self._others:
            line = self._lines[each.at]
            # A word alone on its line is a heading however it is spaced. With more after it, it may be a sentence.
            # Among the chapters it may be a notice that a character reads, so there it needs their blank line too.
            least = _SETTINGS[: 3 if first < each.at < outline.headings[-1].at else 2]
            asked = [setting for setting in usual if each.label.title or setting in least]
            set_apart = all(setting(line) for setting in asked) and not (0 < level < line.level)
            above = chapters.get(each.at - 1)
            if each.at in skipped or (above and not above.label.title and each.label.kind == "extra"):
                continue  # A chapter may be called "Introduction".
            if each.label.family == "last" and each.at > outline.headings[-1].at:
                found[each.at] = each._replace(label=each.label._replace(kind="chapter"))
            elif each.at < first or (each.at in volumes if each.label.kind == "volume" else set_apart):
                found[each.at] = each
        for at, line in enumerate(self._lines):
            if (0 < line.level <= level or at == end) and at not in skipped and at not in found:
                found[at] = self._unnumbered(at, "extra")
        outline.headings = self._judged(chapters | found, outline, level)
        unworded = [each for each in outline.headings if each.label.kind == "volume" and not each.label.family]
        short = self._ends[-1] < _SHORTEST_VOLUME * len(unworded)
        if short and len(unworded) > 1 and not any(each.number for each in chapters.values()):
            outline.other_level = self._lines[unworded[0].at].level
        return outline

    def _volumes(self, outline: Outline, usual: list[Callable[[Line], bool]]) -> set[int]:
        """A false one would take the rest of its chapter out of the story, so its wording is never enough."""
        chain, listed = outline.headings, outline.listed
        places = [each.at for each in chain]
        worded = [each for each in self._others if each.label.kind == "volume" and each.at not in listed]
        firm = {(each.label.family, each.number) for each in worded if each.label.trust == Trust.FIRM}
        taken, reached = set(), dict[str, int]()
        for each in worded:
            line, family, next_one = self._lines[each.at], each.label.family, bisect(places, each.at)
            is_firm, last = each.label.trust == Trust.FIRM, reached.get(family)
            above_a_chapter = next_one < len(chain) and places[next_one] == each.at + 1
            restarts = 0 < next_one < len(chain) and chain[next_one].number == 1 <= chain[next_one - 1].number
            follows = last is not None and (each.label.number is None or each.number == last + 1)
            set_apart = all(setting(line) for setting in usual if setting in _SETTINGS[1:3])
            if is_firm:
                in_turn = follows or restarts
                opens = above_a_chapter and (in_turn or set_apart or line.gap > 0)
                wanted = opens or (set_apart and (in_turn or line.gap > 1))
            else:
                wanted = (family, each.number) not in firm and above_a_chapter and (follows or restarts)
            if wanted or line.level or not next_one:
                taken.add(each.at)
                reached[family] = each.number
        return taken

    def _judged(self, found: dict[int, Candidate], outline: Outline, level: int) -> list[Candidate]:
        """From the end, since a volume is known by the chapter that comes straight after it."""
        kept: list[Candidate] = []
        first, higher = outline.headings[0].at, Counter(self._lines[at].level for at in found)
        stops = sorted([*found, *(span.start for span in outline.contents), len(self._lines)])
        for at in sorted(found, reverse=True):
            label, line = found[at].label, self._lines[at]
            size = self._ends[stops[bisect(stops, at)]] - self._ends[at + 1]
            opens = bool(kept) and kept[-1].label.kind != "volume" and size < _LONGEST_EPIGRAPH
            if label.kind == "volume" and not (opens and size < 200) and not self._is_volume(line, opens, level):
                continue
            if label.kind == "extra" and label.family and not size and at > first and label.heading.isascii():
                # "First Epilogue", with chapters of its own.
                label = label._replace(kind="volume") if kept and kept[-1].label.number == 1 else label
            if label.kind == "extra" and not label.family:
                book_title = at < first and higher[line.level] == 1 and line.level < level
                if book_title or (CONTENTS.fullmatch(line.text) and at < first):
                    continue
                if opens and line.level < level and self._lines[kept[-1].at].level > line.level:
                    label = label._replace(kind="volume")
                elif at < first and size < _SHORTEST_EXTRA:
                    continue
            kept.append(found[at]._replace(label=label))
        return kept[::-1]

    def _is_volume(self, line: Line, opens: bool, level: int) -> bool:
        return (
            0 < line.level <= level
            or (opens and not line.level)
            or (not line.level and line.gap > 1 and line.text.isupper())
        )
