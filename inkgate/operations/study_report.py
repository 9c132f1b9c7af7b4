"""A study's report: one page, with its plots, that needs nothing else."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path
from statistics import mean

from inkgate.operations.outputs import Output
from manuscripts.manuscript import listed
from manuscripts.markup import templates_in
from manuscripts.prose import UNITS
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import STUDIES
from novel_store.study.analysis import Analysis, Thread, runs_in
from novel_store.study.guidance import HOOKS, PAYOFFS, in_words
from schemas.study import Study
from schemas.words import Words, _, ngettext, translator

_LEFT, _WIDTH, _BETWEEN_TICKS = 150, 730, 36
_MOST_BARS, _MOST_THREADS = 250, 30


class Axis:
    """Chapters along a plot. However many were not read between two that were, they take one column."""

    def __init__(self, numbers: list[int]) -> None:
        columns = [number for run in runs_in(numbers) for number in (0, *run)][1:]
        self.step = _WIDTH / max(1, len(columns))
        self.x = {number: round(_LEFT + at * self.step, 2) for at, number in enumerate(columns) if number}
        self.gaps = [round(_LEFT + at * self.step, 2) for at, number in enumerate(columns) if not number]
        self.ticks = numbers[:1]
        for number in numbers:
            if self.x[number] - self.x[self.ticks[-1]] >= _BETWEEN_TICKS:
                self.ticks.append(number)

    def width(self, first: int, last: int) -> float:
        return round(self.x[last] - self.x[first] + self.step, 2)


@dataclass(frozen=True)
class Bar:
    first: int
    last: int
    value: float


def limits_of(study: Study, found: Analysis) -> list[Words]:
    """What the chapters that were read cannot tell."""
    said, total = [], sum(bool(chapter.length) for chapter in study.chapters)
    if len(found.read) < total:
        said.append(
            _(
                "This is a sample. A thread may be opened or answered in a chapter that was not read, so lengths of "
                "threads and arcs are counted only within chapters that follow one another."
            )
        )
    if found.linked < len(found.read):
        said.append(_("Arcs and threads have been traced through only {count} of those chapters.", count=found.linked))
    elif found.patterns.thread_life is None:
        said.append(_("Too few threads were seen to close to tell how long one usually stays open."))
    claims = (seen for n in found.read.values() for seen in (n.hook, n.payoff, n.pace, *n.opens, *n.answers) if seen)
    if lost := sum(not seen.paragraph for seen in claims):
        said.append(
            ngettext(
                "{count} claim has a quote that is not in the text, and is not counted.",
                "{count} claims have quotes that are not in the text, and are not counted.",
                lost,
            )
        )
    return said


def spans_of(numbers: list[int]) -> str:
    return listed([f"{run[0]}–{run[-1]}" if run[1:] else run[0] for run in runs_in(numbers)], 12) or "-"


def headline(study: Study, found: Analysis) -> Words:
    read, total = len(found.read), len(study.chapters)
    return _("Chapters read: {read:,} of {total:,} ({spans}).", read=read, total=total, spans=spans_of([*found.read]))


def write_report(book: Book, study: Study, found: Analysis, output: Output | None) -> str:
    """Return where it is."""
    page, path = study_page(book, study, found), f"{STUDIES}/{study.id}.html"
    if output:
        output.write(page)
    else:
        Writer(book.root, "study", [path]).write(path, page)
    return str(output.path if output else book.file(path))


def study_page(book: Book, study: Study, found: Analysis) -> str:
    language = book.language()
    longest = sorted(found.threads, key=lambda thread: (not thread.question.major, -thread.watched))[:_MOST_THREADS]
    return (
        templates_in(Path(__file__).parent)
        .get_template("study.html")
        .render(
            study=study,
            found=found,
            language=language,
            _=translator(language),
            headline=headline(study, found),
            patterns=list(in_words(found.patterns)),
            limits=limits_of(study, found),
            hooks=HOOKS,
            payoffs=PAYOFFS,
            unit=UNITS[study.rule],
            left=_LEFT,
            right=_LEFT + _WIDTH,
            sample=Axis(list(found.read)),
            whole=Axis(list(range(1, len(study.chapters) + 1))),
            bars=lambda name: _bars([getattr(chapter, name) for chapter in study.chapters]),
            plotted=sorted(longest, key=lambda thread: thread.opened),
            life=lambda thread: _life(thread).say(language),
        )
    )


def _bars(values: list[float]) -> list[Bar]:
    """In a long book, a bar is the mean of several chapters."""
    size = ceil(len(values) / _MOST_BARS)
    return [Bar(at + 1, at + len(own := values[at : at + size]), mean(own)) for at in range(0, len(values), size)]


def _life(thread: Thread) -> Words:
    if not thread.closed:
        return _("no answer seen; open to chapter {last} at least", last=thread.opened + thread.watched)
    if thread.is_exact:
        return ngettext("open for {count} chapter", "open for {count} chapters", thread.watched)
    return _("answered by chapter {closed}; some chapters between were not read", closed=thread.closed)
