"""A document's lines, cut at its headings into chapters, extras and volumes. Every line ends up somewhere."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from manuscripts.headings import LONGEST, Label, Trust, label_of, reads_as_title
from manuscripts.lines import Document, Line, aside, ends_sentence
from manuscripts.manuscript import Aside, Section, listed
from manuscripts.prose import HAN
from manuscripts.splitting.footnotes import without_footnotes
from manuscripts.splitting.irregularities import irregularities, without_copies
from manuscripts.splitting.notices import story_span, without_notices
from manuscripts.splitting.outline import Outline, Outliner
from manuscripts.splitting.reader_notes import back_matter_at, is_posted_note, less_plea, posted_note_at, without_notes
from manuscripts.splitting.run_in import with_headings_freed
from manuscripts.splitting.unwrapping import Layout, layout_of, paragraphs_of
from schemas.words import Words, _, ngettext

_FRONT, _BACK = _("Front matter"), _("Back matter")
_NOTICES = _("Page markers, running titles and site notices")
_NOTES, _FOOTNOTES = _("Notes to readers"), _("Footnotes and endnotes")
_PREFIXED = _("Headings as they were, before a prefix or a plea for votes was taken off")
_CONTENTS, _EMPTY = _("Contents list"), _("Headings with no text")
_PAGE_OF = re.compile(r"\(第?\d+/\d+[页頁]?\)$")
_BY_LAYOUT = _(
    "The headings have no numbers, and were found by their spacing alone. Check the list, or give --pattern."
)


@dataclass
class _Cut:
    line: Line
    label: Label
    body: list[Line]


@dataclass
class Split:
    sections: list[Section] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    warnings: list[Words] = field(default_factory=list)

    def set_aside(self, what: Words, lines: list[Line]) -> None:
        if lines:
            self.asides.append(aside(what, lines))
            count, sample = len(lines), f"{lines[0].where}: {lines[0].text[:40]}"
            self.warnings.append(
                ngettext(
                    "{what}: {count:,} line set aside, from line {sample}",
                    "{what}: {count:,} lines set aside, from line {sample}",
                    count,
                    what=what,
                    sample=sample,
                )
            )


def split(document: Document, pattern: re.Pattern[str] | None = None, *, keep_notices: bool = False) -> Split:
    result, whole = Split(), document.lines
    span = story_span(whole, keep_notices=keep_notices) if document.format != "folder" else range(len(whole))
    lines = whole[span.start : span.stop]
    notices, footnotes, notes, back = list[Line](), list[Line](), list[Line](), list[Line]()
    if not keep_notices:
        lines, notices = without_notices(lines)
        lines, footnotes = without_footnotes(lines)
    layout = layout_of(lines, plain=document.format in ("txt", "folder"))
    outliner, level = Outliner(lines, layout), document.chapter_level
    outline = outliner.by_pattern(pattern) if pattern else outliner.by_level(level) if level else outliner.by_itself()
    if not (pattern or level) and (freed := with_headings_freed(lines, outline.headings)) is not lines:
        lines, outline = freed, Outliner(freed, layout).by_itself()
    if not outline.headings:
        return result
    cuts, contents = _cut(lines, outline)
    cuts, running = _without_running_titles(cuts)
    if not keep_notices:
        last = cuts[-1]
        end = back_matter_at(last.body)
        last.body, back = last.body[:end], last.body[end:]
        cuts, notes = _without_notes_to_readers(cuts, layout)
    _join_wrapped_titles(cuts, layout)
    _take_titles_below(cuts, layout)
    _join_couplets(cuts)
    result.set_aside(_FRONT, whole[: span.start] + lines[: outline.headings[0].at])
    for what, hidden in document.hidden.items():
        result.set_aside(what, hidden)
    result.set_aside(_CONTENTS, contents)
    result.set_aside(_NOTICES, notices + running)
    result.set_aside(_NOTES, notes)
    result.set_aside(_FOOTNOTES, footnotes)
    result.set_aside(_PREFIXED, [cut.line for cut in cuts if _lost_a_prefix(cut)])
    result.set_aside(_BACK, back + whole[span.stop :])
    sections, empty = _sections(cuts, layout)
    result.set_aside(_EMPTY, empty)
    result.sections, copies, about_copies = without_copies(sections)
    result.asides += copies
    result.warnings += about_copies + irregularities(result.sections)
    if outline.by_layout:
        result.warnings.append(_BY_LAYOUT)
    if marks := "#" * outline.other_level:
        result.warnings.append(
            _(
                "Two levels of heading were taken for volumes and chapters. If they are chapters and scenes, give "
                "--pattern '{marks} '.",
                marks=marks,
            )
        )
    if places := listed([lines[each.at].where for each in outline.passed_over]):
        result.warnings.append(
            ngettext(
                "Line {lines} looks like a heading but is out of sequence, so it was left in the text.",
                "Lines {lines} look like headings but are out of sequence, so they were left in the text.",
                len(outline.passed_over),
                lines=places,
            )
        )
    return result


def _cut(lines: list[Line], outline: Outline) -> tuple[list[_Cut], list[Line]]:
    in_list = {at for at in outline.listed if at > outline.headings[0].at}
    stops = [*(each.at for each in outline.headings[1:]), len(lines)]
    cuts = [
        _Cut(lines[each.at], each.label, [lines[at] for at in range(each.at + 1, stop) if at not in in_list])
        for each, stop in zip(outline.headings, stops, strict=True)
    ]
    return cuts, [lines[at] for at in sorted(in_list)]


def _lost_a_prefix(cut: _Cut) -> bool:
    return any(char.isalpha() for char in Counter(cut.line.text) - Counter(cut.label.volume + cut.label.heading))


def _without_running_titles(cuts: list[_Cut]) -> tuple[list[_Cut], list[Line]]:
    """A heading that is repeated straight below itself, or at the top of each page, does not begin a chapter."""

    def wording(label: Label) -> tuple[str, int | None, str]:
        title = _PAGE_OF.sub("", label.heading if label.number is None else label.title)
        return label.kind, label.number, "".join(title.split()).rstrip("0123456789.").lower()

    repeats = Counter(wording(b.label) for a, b in pairwise(cuts) if wording(a.label) == wording(b.label))
    habit = len(repeats) > 1 and 4 * len(repeats) > len(cuts) - repeats.total()
    kept, running = cuts[:1], []
    for cut in cuts[1:]:
        last, key = kept[-1], wording(cut.label)
        broken = bool(last.body) and not ends_sentence(last.body[-1].text)
        copy = bool(last.body and cut.body) and last.body[0].text == cut.body[0].text
        paged = cut.label.number is not None and not cut.line.level and (habit or broken or repeats[key] > 1)
        if key == wording(last.label) and not copy and (not last.body or paged):
            if broken and cut.body:
                cut.body[0].carries_on = True
            running.append(cut.line)
            last.body += cut.body
        else:
            kept.append(cut)
    for cut in kept:
        if len(cut.body) > 1 and (echo := label_of(cut.body[0].text)) and wording(echo) == wording(cut.label):
            running.append(cut.body.pop(0))
    return kept, running


def _without_notes_to_readers(cuts: list[_Cut], layout: Layout) -> tuple[list[_Cut], list[Line]]:
    """A note with a title of its own is an extra. The others are set aside."""
    kept, notes = list[_Cut](), []
    for cut in cuts:
        label = cut.label
        if label.kind == "chapter" and is_posted_note(label.title, [line.text for line in cut.body]):
            kept.append(_Cut(cut.line, _extra(label.title), cut.body))
        elif label.kind == "chapter":
            posted: list[_Cut] = []
            while (at := posted_note_at(cut.body)) < len(cut.body):
                posted.insert(0, _Cut(cut.body[at], _extra(cut.body[at].text), cut.body[at + 1 :]))
                del cut.body[at:]
            story, own = without_notes(cut.body, layout)
            heading, title = less_plea(label.heading), less_plea(label.title)
            kept += [_Cut(cut.line, label._replace(heading=heading, title=title), story), *posted]
            notes += own
        else:
            kept.append(cut)
    return kept, notes


def _extra(title: str) -> Label:
    return Label("extra", "", None, title, Trust.FIRM, title)


def _join_wrapped_titles(cuts: list[_Cut], layout: Layout) -> None:
    """A long title goes on in the lines straight below it, up to a blank one."""
    for cut in cuts:
        end = next((at for at, line in enumerate(cut.body[:4]) if line.gap), 0)
        if end and cut.label.title and not cut.line.level and layout.is_full(cut.line):
            rest = " ".join(line.text for line in cut.body[:end])
            if len(cut.label.heading + rest) < LONGEST and (end == 1 or rest.isupper()):
                cut.label = cut.label._replace(heading=f"{cut.label.heading} {rest}", title=f"{cut.label.title} {rest}")
                del cut.body[:end]


def _take_titles_below(cuts: list[_Cut], layout: Layout) -> None:
    """A short first line is a title only if that is the document's habit."""
    for kind in ("chapter", "volume"):
        untitled = [cut for cut in cuts if cut.label.kind == kind and not cut.label.title and cut.body]
        titles = [(cut, count) for cut in untitled if (count := _title_lines(cut, layout))]
        chapters = sum(cut.label.kind == kind for cut in cuts)
        different = len({cut.body[0].text for cut, __ in titles})
        habit = different >= 0.7 * len(untitled) and (kind == "volume" or 2 * len(titles) > chapters)
        for cut, count in titles:
            if habit or cut.body[0].level:
                title = re.sub(r"^(\*+)([^*]+)\1$", r"\2", " ".join(line.text for line in cut.body[:count]))
                joint = " " if HAN.search(title) or cut.label.heading[-1] in ".:" else ": "
                cut.label = cut.label._replace(heading=cut.label.heading + joint + title, title=title)
                del cut.body[:count]


def _join_couplets(cuts: list[_Cut]) -> None:
    """A classic's title is two phrases of one length, and some editions give each a line."""
    chapters = [cut for cut in cuts if cut.label.kind == "chapter"]
    halved = [
        cut
        for cut in chapters
        if len(cut.body) > 1
        and len(half := cut.body[0].text) == len(cut.label.title) > 4
        and HAN.match(half)
        and (cut.label.title + half).isalpha()
    ]
    for cut in halved if 2 * len(halved) > len(chapters) else []:
        half = cut.body.pop(0).text
        cut.label = cut.label._replace(heading=f"{cut.label.heading} {half}", title=f"{cut.label.title} {half}")


def _title_lines(cut: _Cut, layout: Layout) -> int:
    body, count = cut.body, 1
    while count < min(len(body), 4) and layout.joins(body[count - 1], body[count]):
        count += 1
    if count > 3 or (count == len(body)) != (cut.label.kind == "volume"):
        return 0
    title = " ".join(line.text for line in body[:count])
    return count if (body[0].level and not label_of(title)) or reads_as_title(title.strip("*_") or title) else 0


def _sections(cuts: list[_Cut], layout: Layout) -> tuple[list[Section], list[Line]]:
    sections, empty, volume, side_stories, last = list[Section](), [], "", "", 0
    for cut in cuts:
        label, line = cut.label, cut.line
        kind, heading, paragraphs = label.kind, " ".join(label.heading.split()), paragraphs_of(cut.body, layout)
        named = heading if kind == "volume" else " ".join(label.volume.split())
        # A site may repeat the volume's name above each chapter, or a short form of it before each heading.
        if named and (not volume.startswith(named) or volume[len(named) :][:1].isalnum()):
            volume, side_stories = named, ""
            sections.append(
                Section("volume", named, paragraphs if kind == "volume" else [], None, line.number, line.file)
            )
        elif kind == "volume":
            sections[-1].paragraphs += paragraphs
            empty.append(line)
        if kind == "volume":
            continue
        if not paragraphs:
            side_stories = heading if heading.startswith(("番外", "外传", "外傳")) else side_stories
            empty += [line, *cut.body]
            continue
        if kind == "chapter" and side_stories and (label.number or 0) <= last:
            kind, heading = "extra", f"{side_stories} {heading}"
        number = label.number if kind == "chapter" else None
        last = number or last
        sections.append(Section(kind, heading, paragraphs, number, line.number, line.file))
    return sections, empty
