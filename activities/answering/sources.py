"""A numbered piece of evidence, and finding a model's quote in it."""

from dataclasses import dataclass

from activities.checks.quotes import in_sentences, locate, span_of
from manuscripts.prose import Prose
from schemas.questions import Cited, Outcome, Quote, Statements, Supported


@dataclass(frozen=True)
class Source:
    place: Quote
    """Where it is from, with all of the words that may be quoted."""
    prose: Prose | None = None
    """The whole text, if it is from a chapter or an extra."""
    start: int = 0
    record: str = ""
    """The fact that rests on these words."""
    until: int | None = None
    """The chapter in which that fact ceased to hold."""
    lead_in: str = ""

    @property
    def words(self) -> str:
        return " ".join(self.place.quote.split())

    def find(self, quote: str, *, is_cited: bool) -> Quote | None:
        """To quote a fact is to quote the sentence that it rests on."""
        if words := _within(self.place.quote, quote, is_cited):
            return self._quoting(words)
        return self._quoting(self.place.quote) if is_cited and _within(self.record, quote, is_cited) else None

    def _quoting(self, words: str) -> Quote | None:
        if not (prose := self.prose):
            return self.place if self.record else self.place.model_copy(update={"quote": words})
        if (start := prose.text.find(words, self.start)) < 0:
            return None
        paragraph = max(each.paragraph for each in prose.paragraphs if each.start <= start)
        span = in_sentences(prose, span_of(prose, paragraph, start, start + len(words)))
        return self.place.model_copy(update={"quote": span.quote, "paragraph": span.paragraph, "span": span})


def _within(text: str, quote: str, is_cited: bool) -> str | None:
    """A word or two could be anywhere, so they count only in the source that the model named."""
    shown = Prose.of("-", [text])
    places = [each.paragraph for each in shown.paragraphs] if is_cited and any(map(str.isalnum, quote)) else [0]
    return next((span.quote for place in places if (span := locate(shown, place, quote))), None)


def located(sources: list[Source], cited: Cited) -> Quote | None:
    numbered = sorted(enumerate(sources, 1), key=lambda pair: pair[0] != cited.source)
    found = (source.find(cited.quote, is_cited=number == cited.source) for number, source in numbered)
    return next(filter(None, found), None)


def checked(sources: list[Source], reply: Statements) -> Outcome:
    """A statement stands only if it has quotes, and every one of them is found."""
    outcome = Outcome()
    for statement in reply.statements:
        quotes = [quote for cited in statement.evidence if (quote := located(sources, cited))]
        if quotes and len(quotes) == len(statement.evidence):
            distinct = {(quote.chapter, quote.quote): quote for quote in quotes}
            outcome.statements.append(Supported(says=statement.says, quotes=list(distinct.values())))
        else:
            outcome.unverified.append(statement.says)
    outcome.untold = reply.untold.strip() if outcome.statements else ""
    return outcome
