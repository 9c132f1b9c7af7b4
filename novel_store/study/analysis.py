"""What a study's notes add up to. Nothing is counted across a chapter that was not read."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from statistics import mean, median_low

from novel_store.book.folder import Book
from novel_store.study.records import chapters_read, dissection_of, links_of, stretches
from schemas.study import Arc, Dissection, HookKind, PayoffKind, Question, Seen, Study, chapter_in

FAST, SLOW = 4, 2
_FEWEST_THREADS, _FEWEST_ARCS = 3, 2


@dataclass(frozen=True)
class Thread:
    opened: int
    question: Question
    closed: int | None
    answer: Seen | None
    watched: int
    """The chapters for which it was seen to stay open, up to the first that was not read."""
    is_exact: bool
    """It was answered, and every chapter between was read."""


@dataclass(frozen=True)
class SeenArc:
    first: int
    last: int
    peak: int
    title: str
    summary: str
    at_peak: Seen | None
    is_whole: bool
    """All of it was read, and so was the chapter on either side."""


@dataclass(frozen=True)
class Patterns:
    """Numbers and fixed words alone, so nothing made from this can carry the reference's text or names."""

    chapters: int
    hooks: dict[HookKind, int]
    hook_share: float | None
    payoffs: dict[PayoffKind, int]
    payoff_share: float | None
    longest_wait: int | None
    """The most chapters running that paid nothing off."""
    fast_share: float | None
    slow_share: float | None
    longest_rush: int | None
    dialogue_share: float
    threads_a_chapter: float | None
    thread_life: int | None
    """The chapters within which half of all threads are answered."""
    arc_length: int | None
    arc_peak: float | None


@dataclass(frozen=True)
class Analysis:
    read: dict[int, Dissection]
    linked: int
    """How many of them have been searched for arcs and threads."""
    threads: list[Thread]
    arcs: list[SeenArc]
    patterns: Patterns


def analyse(book: Book, study: Study) -> Analysis:
    read = {number: dissection_of(book, study, number) for number in chapters_read(book, study)}
    runs = runs_in(list(read))
    run_of = {number: run for run in runs for number in run}
    linked, starts, closed, followed = list[int](), dict[int, Arc](), dict[str, str](), dict[str, int]()
    carried: list[str] = []
    for stretch in stretches(study, list(read)):
        if not (links := links_of(book, stretch.key)):
            break
        own = [label for n in stretch.chapters for label in read[n].threads(n) if label not in links.repeats]
        followed |= dict.fromkeys([*carried, *own], stretch.chapters[-1])
        linked, carried = linked + stretch.chapters, list(links.carried)
        starts |= {arc.first: arc for arc in links.arcs}
        closed |= links.closed
    threads = [_thread(read, label, closed.get(label), last, run_of) for label, last in followed.items()]
    arcs = _arcs(read, starts, linked, run_of, len(study.chapters))
    return Analysis(read, len(linked), threads, arcs, _patterns(study, read, runs, threads, arcs, len(linked)))


def runs_in(numbers: list[int]) -> list[range]:
    """Of chapters that follow one another."""
    groups = ([n for __, n in run] for __, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [range(run[0], run[-1] + 1) for run in groups]


def median_life(threads: list[Thread]) -> int | None:
    """Kaplan and Meier's estimate. The answered ones alone would leave out the longest, which are still open."""
    answered = Counter(thread.watched for thread in threads if thread.is_exact)
    still_open = 1.0
    for age in sorted(answered) if answered.total() >= _FEWEST_THREADS else ():
        still_open *= 1 - answered[age] / sum(thread.watched >= age for thread in threads)
        if round(still_open, 9) <= 0.5:
            return age
    return None


def _thread(read: dict[int, Dissection], label: str, answer: str | None, last: int, run_of: dict[int, range]) -> Thread:
    opened, closed = chapter_in(label), chapter_in(answer) if answer else None
    watched = min(closed or last, run_of[opened][-1]) - opened
    seen = read[closed].closings(closed)[answer] if closed and answer else None
    return Thread(opened, read[opened].threads(opened)[label], closed, seen, watched, closed == opened + watched)


def _arcs(
    read: dict[int, Dissection], starts: dict[int, Arc], linked: list[int], run_of: dict[int, range], total: int
) -> list[SeenArc]:
    arcs = []
    for first, following in zip(firsts := sorted(starts), [*firsts[1:], total + 1], strict=False):
        own, arc = [number for number in linked if first <= number < following], starts[first]
        last, peak, run = own[-1], min(own, key=lambda number: abs(number - arc.peak)), run_of[first]
        is_whole = (first == 1 or first - 1 in run) and following == last + 1 and min(following, total) in run
        seen = (read[peak].payoff, read[peak].hook, read[peak].pace)
        at_peak = next((each for each in seen if each and each.paragraph), None)
        arcs.append(SeenArc(first, last, peak, arc.title, arc.summary, at_peak, is_whole))
    return arcs


def _patterns(
    study: Study,
    read: dict[int, Dissection],
    runs: list[range],
    threads: list[Thread],
    arcs: list[SeenArc],
    linked: int,
) -> Patterns:
    """A claim whose quote was not found counts neither for nor against."""
    hooks = [each.hook for each in read.values() if not each.hook or each.hook.paragraph]
    payoffs = [each.payoff for each in read.values() if not each.payoff or each.payoff.paragraph]
    paces = {number: each.pace.level for number, each in read.items() if each.pace.paragraph}
    whole = [arc for arc in arcs if arc.is_whole]
    whole = whole if len(whole) >= _FEWEST_ARCS else []

    def longest(numbers: list[int]) -> int | None:
        """Unless it may be only the sample that cut it short."""
        most = max(map(len, runs_in(numbers)), default=0)
        return most if max(map(len, runs), default=0) >= max(5, 2 * most) else None

    return Patterns(
        chapters=len(read),
        hooks=dict(Counter(hook.kind for hook in hooks if hook).most_common()),
        hook_share=_share([bool(hook) for hook in hooks]),
        payoffs=dict(Counter(payoff.kind for payoff in payoffs if payoff).most_common()),
        payoff_share=_share([bool(payoff) for payoff in payoffs]),
        longest_wait=longest([number for number, each in read.items() if not each.payoff]),
        fast_share=_share([level >= FAST for level in paces.values()]),
        slow_share=_share([level <= SLOW for level in paces.values()]),
        longest_rush=longest([number for number, level in paces.items() if level >= FAST]),
        dialogue_share=round(mean(chapter.dialogue for chapter in study.chapters), 2),
        threads_a_chapter=round(len(threads) / linked, 1) if linked else None,
        thread_life=median_life(threads),
        arc_length=median_low(arc.last - arc.first + 1 for arc in whole) if whole else None,
        arc_peak=round(mean((a.peak - a.first + 1) / (a.last - a.first + 1) for a in whole), 2) if whole else None,
    )


def _share(cases: list[bool]) -> float | None:
    return round(sum(cases) / len(cases), 2) if cases else None
