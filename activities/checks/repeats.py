"""Checks for a text that says the same thing again: a loop and a repeated passage block, and a refrain does not."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from activities.checks.limits import found
from activities.checks.lines import Line
from activities.checks.quotes import whole
from manuscripts.prose import HAN, Passage, Prose, estimate_tokens
from schemas.context import Limits
from schemas.findings import Finding
from schemas.words import _

_LOOP_SHARE, _SHARE_WITH_REFRAINS, _MOST_SCRAPS = 0.2, 0.5, 40
_SENTENCE_TOKENS, _PARAGRAPH_TOKENS, _PASSAGE_TOKENS, _VERSE_TOKENS = 7, 8, 35, 25
_MOST_PARAGRAPHS, _MOST_SENTENCES = 20, 5


def repetition(prose: Prose, limits: Limits) -> Iterator[Finding]:
    repeats = Repeats(prose)
    if repeats.loops:
        first = next(filter(repeats.size, prose.sentences), prose.sentences[-1])
        issue = _("Much of the chapter repeats its own words.")
        fix = _("Write the scene through without going round.")
        yield found(limits, "loop", "MAJOR", issue, fix, at=whole(prose, first), needs_redraft=True)
        return
    # Each is quoted, or an editor might cut the first, and leave too few of the others to block.
    paragraphs = [paragraph for passage in repeats.passages() for paragraph in passage]
    issue = _("The chapter already has this paragraph.")
    fix = _("Cut it.")
    for paragraph in paragraphs[:_MOST_PARAGRAPHS]:
        yield found(limits, "repeated-passage", "MAJOR", issue, fix, at=whole(prose, paragraph))
    reported = {paragraph.paragraph for paragraph in paragraphs}
    echoes = [(sentence, earlier) for sentence, earlier in repeats.sentences if sentence.paragraph not in reported]
    for sentence, earlier in echoes[:_MOST_SENTENCES]:
        issue = _("This repeats paragraph {earlier} word for word.", earlier=earlier)
        fix = _("Cut it, unless the echo is meant.")
        yield found(limits, "repetition", "MINOR", issue, fix, at=whole(prose, sentence), category="prose")


class Repeats:
    """Which characters of a text repeat an earlier sentence, or an earlier run of words."""

    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._repeated = bytearray(len(prose.text))
        self.sentences: list[tuple[Passage, int]] = []
        """Each with the paragraph that had it first."""
        seen: dict[str, Passage] = {}
        for sentence in prose.sentences:
            first = seen.setdefault(sentence.text, sentence)
            if first is not sentence and estimate_tokens(sentence.text) >= _SENTENCE_TOKENS:
                self.sentences.append((sentence, first.paragraph))
                self._mark(sentence.start, sentence.end)
        self._mark_runs()
        refrains = _refrains(prose)
        self._narrative = [paragraph for paragraph in prose.paragraphs if paragraph.text not in refrains]

    def _mark_runs(self) -> None:
        """A loop may be of short sentences, or inside one that never ends."""
        text = self._prose.text
        unit, size = (r"\w", 24) if len(HAN.findall(text)) > len(text) / 3 else (r"\w+", 14)
        units = list(re.compile(unit).finditer(text, len(text) - len(self._prose.body)))
        words, seen = [match[0].lower() for match in units], dict[int, int]()
        runs = zip(*(islice(words, offset, None) for offset in range(size)), strict=False)
        for at, run in enumerate(map(hash, runs)):
            if seen.setdefault(run, at) != at:
                self._mark(units[at].start(), units[at + size - 1].end())

    def _mark(self, start: int, end: int) -> None:
        self._repeated[start:end] = b"\1" * (end - start)

    def size(self, passage: Passage) -> int:
        return self._repeated.count(1, passage.start, passage.end)

    def share(self, paragraphs: list[Passage]) -> float:
        return sum(map(self.size, paragraphs)) / max(1, len(self._prose.body))

    @property
    def loops(self) -> bool:
        """Whether much is repeated, or most lines are scraps that are all but alike, as when a model breaks down."""
        lines = [Line(paragraph.text) for paragraph in self._prose.paragraphs]
        scraps = [" ".join(re.findall(r"\w+", line.words.lower())) for line in lines if not line.leads_in]
        if len(scraps) - len(set(scraps)) > max(_MOST_SCRAPS, len(lines) / 2):
            return True
        return self.share(self._narrative) > _LOOP_SHARE or self.share(self._prose.paragraphs) > _SHARE_WITH_REFRAINS

    def passages(self) -> list[list[Passage]]:
        """Runs of repeated paragraphs that are too long, or too many, to be an echo."""
        repeated = {p.paragraph for p in self._narrative if self.size(p) >= min(0.8 * len(p.text), 300)}
        grouped = groupby(self._prose.paragraphs, lambda paragraph: paragraph.paragraph in repeated)
        runs = [list(run) for is_repeated, run in grouped if is_repeated]
        if len({p.text for run in runs for p in run if estimate_tokens(p.text) >= _PARAGRAPH_TOKENS}) >= 3:
            return runs
        texts = [" ".join(paragraph.text for paragraph in run) for run in runs]
        return [run for run, text in zip(runs, texts, strict=True) if _is_a_passage(text)]


def _is_a_passage(text: str) -> bool:
    """One sentence may come back on purpose, unless it is very long."""
    return estimate_tokens(text) >= _PASSAGE_TOKENS * (1 if len(Prose(text).sentences) > 1 else 2)


def _refrains(prose: Prose) -> set[str]:
    """Lines that are presented as a song, a message or a saying, which a story may give more than once."""
    times, refrains, quoting = Counter(paragraph.text for paragraph in prose.paragraphs), set[str](), False
    for before, paragraph in pairwise([Passage(0, -2, ""), *prose.paragraphs]):
        if times[paragraph.text] == 1:
            quoting = False
            continue
        line, short = Line(paragraph.text), estimate_tokens(paragraph.text) <= _VERSE_TOKENS
        quoting = Line(before.text).leads_in or (quoting and short)
        in_a_stanza = prose.text[paragraph.end + 1 : paragraph.end + 2].strip() or paragraph.start == before.end + 1
        if (
            quoting
            or line.is_set_off
            or (short and ((in_a_stanza and "\n\n" in prose.body.strip()) or _is_verse(line)))
        ):
            refrains.add(paragraph.text)
    return refrains


def _is_verse(line: Line) -> bool:
    """It runs on to the next line, is all speech, or is a Chinese couplet."""
    clauses = re.findall(r"\w+", line.words)
    couplet = len(clauses) > 1 and len(set(map(len, clauses))) == 1 and bool(HAN.match(line.words))
    return couplet or bool(re.search(r'[\w,;]$|^[“「"][^“”「」"]*[”」"]$', line.words))
