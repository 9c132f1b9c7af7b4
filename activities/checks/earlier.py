"""Locating the earlier sentence that a finding says is contradicted, or repeated."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from activities.checks.quotes import in_sentences, locate
from manuscripts.prose import Prose
from schemas.context import EXTRA, NOTE
from schemas.findings import Evidence, Span

_PLACE = re.compile(rf"(?:{EXTRA})?(\d{{1,6}})\.p(\d{{1,6}})|chapter-(\d{{1,6}})")


@dataclass(frozen=True)
class EarlierText:
    """All that a reviewer of one chapter may quote against it."""

    chapter: int
    prose: Prose
    text_of: Callable[[int], Prose]
    shown: list[Evidence]
    """The passages that were looked up, and the sentences behind the facts."""
    window: list[int]

    def is_text(self, label: str) -> bool:
        """Whether it names a passage or a chapter of the window, rather than a fact, a note or a summary."""
        place = _PLACE.fullmatch(label)
        return bool(place and (place[1] or int(place[3]) in self.window))

    def find(self, label: str, quote: str, fault: Span | None) -> Evidence | None:
        """The whole sentence, in its chapter's own words. A true quote counts even under the wrong label."""
        if label.startswith(NOTE) and (noted := self._in_an_extra(quote)):
            return noted
        if (
            not self.is_text(label)
            and not label.startswith(NOTE)
            and (fact := next((each for each in self.shown if each.ref == label), None))
        ):
            return fact
        return (self._in_a_chapter(label, quote, fault) or self._in_an_extra(quote)) if quote.strip() else None

    def _in_an_extra(self, quote: str) -> Evidence | None:
        """Or in a note. It is the author's own word, like a card, and so has no paragraph."""
        for passage in (each for each in self.shown if each.ref.startswith((EXTRA, NOTE))):
            if span := locate(prose := Prose(passage.quote), 0, quote):
                return Evidence(ref=passage.ref, chapter=passage.chapter, quote=in_sentences(prose, span).quote)
        return None

    def _in_a_chapter(self, label: str, quote: str, fault: Span | None) -> Evidence | None:
        for chapter, paragraph in self._places(label, quote):
            prose = self.prose if chapter == self.chapter else self.text_of(chapter)
            span = locate(prose, paragraph, quote)
            if span and not (chapter == self.chapter and fault and span.overlaps(fault)):
                whole = in_sentences(prose, span)
                ref = f"{chapter}.p{span.paragraph}"
                return Evidence(ref=ref, chapter=chapter, quote=whole.quote, paragraph=span.paragraph)
        return None

    def _places(self, label: str, quote: str) -> list[tuple[int, int]]:
        """The chapters to look in, each with its likeliest paragraph."""
        cited = [(int(far or near), int(paragraph or 0)) for far, paragraph, near in _PLACE.findall(label)]
        shown = [(e.chapter, e.paragraph) for e in self.shown if e.paragraph and locate(Prose(e.quote), 0, quote)]
        own, window = [(self.chapter, 0)], [(chapter, 0) for chapter in reversed(self.window)]
        places = cited + shown + window + own if label else own + shown + window
        return [place for place in dict.fromkeys(places) if 0 < place[0] <= self.chapter]
