"""The book's voice: a model describes it from a sample, and code measures the rest."""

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
from novel_store.book.voice import joined, pattern_of
from novel_store.extraction.voices import given_sample
from novel_store.story.passages import settled_text
from schemas.context import ContextPackage, Limits
from schemas.extraction import Manner, Voice
from schemas.findings import Evidence
from schemas.intent import LengthRange, Rhythm
from schemas.replies import Manners

_MEASURED_CHAPTERS = 20
"""The latest, since those are what the next chapter must sound like."""
_SAMPLE_TOKENS = 1200
_MOST_MANNERS = 12


async def describe_chapters(book: Book, caller: Caller) -> Voice:
    """For the style profile of a book that was imported."""
    numbers = book.settled()[-_MEASURED_CHAPTERS:]
    texts = {number: settled_text(book, number) for number in numbers}
    sampled = sorted({numbers[0], numbers[len(numbers) // 2], numbers[-1]})
    passages = [(number, passage) for number in sampled for passage in _opening(texts[number])]
    return (await _describe(book, caller, "stylist", passages, list(texts.values())))[0]


async def describe_sample(book: Book, caller: Caller) -> Voice | None:
    """For the sample that the author has given. A word or a name counts only if the sample has it."""
    if not (sample := given_sample(book)):
        return None
    prose = joined(sample.stretches)
    voice, answer = await _describe(book, caller, "voice_sample", [(0, each) for each in prose.paragraphs], [prose])
    parts = (part for name in answer.names for part in name.split() if part.istitle() and part.isalpha())
    names = [
        *answer.names,
        *(part for part in parts if len(part) > 2 and not pattern_of([part.lower()]).search(prose.body)),
    ]
    names = [name for name in dict.fromkeys(names) if len(name) > 1 and pattern_of([name]).search(prose.body)]
    said = (word for word in dict.fromkeys(answer.words) if word.lower() in prose.body.lower())
    voice.words = [word for word in said if not pattern_of(names).search(word)][:_MOST_MANNERS]
    voice.sample, voice.names = sample, None if sample.is_of_the_book else names
    voice.manners = voice.manners[:_MOST_MANNERS]
    return voice


async def _describe(
    book: Book, caller: Caller, job: str, passages: list[tuple[int, Passage]], measured: list[Prose]
) -> tuple[Voice, Manners]:
    """Each passage comes with its chapter, or with 0."""
    limits, shown = resolve_limits(book, None), Prose.of("-", [passage.text for _, passage in passages])

    def misquotes(answer: Manners) -> list[Misquote]:
        return [misquote(shown, m.quote) for m in answer.manners if not locate(shown, m.paragraph, m.quote)]

    package = ContextPackage(limits=limits, budgets={}, sources=[])
    prompt = prompt_for(job, package, "others", chapter=passages[-1][0], prose=shown, more="")
    answers = await caller.answers("archivist", job, prompt, Manners, max_tokens=3000, misquotes=misquotes)
    voice = _measured(measured, limits)
    for seen in answers[-1].manners:
        if span := locate(shown, seen.paragraph, seen.quote):
            (number, passage), quote = passages[span.paragraph - 1], in_sentences(shown, span).quote
            place = passage.paragraph
            evidence = Evidence(ref=f"{number}.p{place}", chapter=number, quote=quote, paragraph=place)
            voice.manners.append(Manner(aspect=seen.aspect, value=seen.value, evidence=evidence))
        else:
            voice.unverified[seen.aspect] = seen.value
    return voice, answers[-1]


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
