"""The book's voice: a model describes it from three samples, and code measures the rest."""

import statistics

from activities.checks.limits import dialogue_share
from activities.checks.quotes import in_sentences, locate
from activities.checks.texture import mean_length
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import prompt_for
from activities.reviewing import misquote
from manuscripts.prose import Passage, Prose, estimate_tokens, length
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.passages import settled_text
from schemas.context import ContextPackage, Limits
from schemas.extraction import Manner, Voice
from schemas.findings import Evidence
from schemas.intent import LengthRange, Rhythm
from schemas.replies import Manners

_MEASURED_CHAPTERS = 20
"""The latest, since those are what the next chapter must sound like."""
_SAMPLE_TOKENS = 1200


async def describe_voice(book: Book, caller: Caller) -> Voice:
    limits, numbers = resolve_limits(book, None), book.settled()[-_MEASURED_CHAPTERS:]
    texts = {number: settled_text(book, number) for number in numbers}
    sampled = sorted({numbers[0], numbers[len(numbers) // 2], numbers[-1]})
    passages = [(number, passage) for number in sampled for passage in _opening(texts[number])]
    sample = Prose.of("-", [passage.text for _, passage in passages])

    def misquotes(answer: Manners) -> list[Misquote]:
        return [misquote(sample, m.quote) for m in answer.manners if not locate(sample, m.paragraph, m.quote)]

    package = ContextPackage(limits=limits, budgets={}, sources=[])
    prompt = prompt_for("stylist", package, "others", chapter=numbers[-1], prose=sample, more="")
    answers = await caller.answers("archivist", "stylist", prompt, Manners, max_tokens=2000, misquotes=misquotes)
    voice = _measured(list(texts.values()), limits)
    for seen in answers[-1].manners:
        if span := locate(sample, seen.paragraph, seen.quote):
            (number, passage), quote = passages[span.paragraph - 1], in_sentences(sample, span).quote
            place = passage.paragraph
            evidence = Evidence(ref=f"{number}.p{place}", chapter=number, quote=quote, paragraph=place)
            voice.manners.append(Manner(aspect=seen.aspect, value=seen.value, evidence=evidence))
        else:
            voice.unverified[seen.aspect] = seen.value
    return voice


def _opening(prose: Prose) -> list[Passage]:
    taken, tokens = [], 0
    for paragraph in prose.paragraphs:
        if tokens < _SAMPLE_TOKENS:
            taken.append(paragraph)
            tokens += estimate_tokens(paragraph.text)
    return taken


def _measured(texts: list[Prose], limits: Limits) -> Voice:
    """Bounds that the book's own usual chapter is well inside."""
    size = statistics.median(length(prose.body, limits.rule) for prose in texts)
    sentence = mean_length([each for prose in texts for each in prose.sentences], limits)
    paragraph = mean_length([each for prose in texts for each in prose.paragraphs], limits)
    return Voice(
        manners=[],
        dialogue_share=round(statistics.mean(dialogue_share(prose, limits) for prose in texts), 2),
        rhythm=Rhythm(
            min_avg_sentence_cjk=round(0.7 * sentence),
            max_avg_sentence_cjk=round(1.3 * sentence),
            min_avg_paragraph_cjk=round(0.6 * paragraph),
            max_avg_paragraph_cjk=round(1.4 * paragraph),
        ),
        chapter_length=LengthRange(min_cjk=round(int(0.7 * size), -1), max_cjk=round(int(1.3 * size), -1)),
    )
