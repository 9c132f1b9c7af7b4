"""A chapter against the author's voice. Distance from it only advises. What is taken from the sample's story blocks."""

import math
import re
from collections.abc import Iterator

from activities.checks.limits import found
from activities.checks.quotes import sentences_at
from manuscripts.prose import HAN, Prose
from novel_store.book.voice import STAND_IN, pattern_of
from novel_store.story.manner import MARKS, UNITS, favourite_words, measure_manner
from schemas.context import Limits
from schemas.findings import Citation, Finding, Severity
from schemas.voice import Measured, Spread
from schemas.words import Language, Words, _

BORROWED = NAME_RULE, COPY_RULE = "sample-name", "sample-copied"
_BEYOND_CHANCE = 3
"""In standard errors. The shorter the sample, the wider a gap must be."""
_BURSTS = 1.3
"""The sentences of one scene are alike, so a page says less than as many taken at random."""
_SENTENCES, _PARAGRAPHS, _OFTENER, _MORE_TALK = 1.6, 2.5, 4, 0.4
"""One author's own scenes differ by nearly this much."""
_OF_THE_SCENE = ("question marks", "colons")
"""They come with talk, whoever writes it."""
_COPIED_RUN = {"en": 9, "zh": 14}
_TOKEN = re.compile(rf"{HAN.pattern}|[A-Za-z0-9]+")
_MOST_OF_A_KIND = 10


def distance(prose: Prose, limits: Limits) -> Iterator[Finding]:
    if limits.voice:
        cites = Citation(label="voice-habits", text=_("the author's voice").say(limits.language))
        fix = _("Read it beside the sample, and bring it nearer unless the scene calls for this.")
        for rule, issue in departures(measure_manner(prose, limits.language), limits.voice.habits, limits.language):
            yield found(limits, f"voice-{rule}", "ADVISORY", issue, fix, at=cites, category="prose")


def departures(text: Measured, voice: Measured, language: Language) -> Iterator[tuple[str, Words]]:
    unit = UNITS[language]
    if _lengths_differ(text.sentences, voice.sentences, _SENTENCES):
        here, yours = text.sentences.mean, voice.sentences.mean
        yield (
            "sentences",
            _(
                "Sentences run to {here:.0f} {unit} here, and to {yours:.0f} in your sample.",
                here=here,
                yours=yours,
                unit=unit,
            ),
        )
    if _lengths_differ(text.paragraphs, voice.paragraphs, _PARAGRAPHS):
        here, yours = text.paragraphs.mean, voice.paragraphs.mean
        yield (
            "paragraphs",
            _(
                "Paragraphs run to {here:.0f} {unit} here, and to {yours:.0f} in your sample.",
                here=here,
                yours=yours,
                unit=unit,
            ),
        )
    # A page is one scene, which says little of how much people talk in others.
    if abs(text.dialogue - voice.dialogue) > _MORE_TALK + 6 / voice.sentences.count:
        here, yours = text.dialogue, voice.dialogue
        yield (
            "dialogue",
            _("Dialogue is {here:.0%} of this chapter, and {yours:.0%} of your sample.", here=here, yours=yours),
        )
    if text.quotes and voice.quotes and text.quotes.replace('""', "“”") != voice.quotes.replace('""', "“”"):
        yield (
            "quotes",
            _("Speech is set in {here} here, and in {yours} in your sample.", here=text.quotes, yours=voice.quotes),
        )
    unlike = [
        _(
            "{marks} {here} times, where you would have about {yours:.0f}",
            marks=MARKS[name][1],
            here=used,
            yours=voice.marks[name] * text.size / voice.size,
        )
        for name, used in text.marks.items()
        if name not in _OF_THE_SCENE and _rates_differ(used, text.size, voice.marks[name], voice.size)
    ]
    if unlike:
        yield "punctuation", _("The punctuation is not yours: {unlike}.", unlike=unlike)
    liked = favourite_words(voice, language)
    here, yours = (sum(each.words.get(word, 0) for word in liked) for each in (text, voice))
    # They were picked for being frequent in the sample, so any other text has fewer of them.
    if here / text.size < yours / voice.size / 6 and _rates_differ(here, text.size, yours, voice.size):
        yield "words", _("Your favourite words are all but missing: {words}.", words=liked)


def _lengths_differ(one: Spread, other: Spread, times: float) -> bool:
    error = math.hypot(*(each.deviation / max(1, each.mean) / math.sqrt(each.count) for each in (one, other)))
    return abs(math.log(max(1, one.mean) / max(1, other.mean))) > max(math.log(times), _BEYOND_CHANCE * error * _BURSTS)


def _rates_differ(one: int, one_size: int, other: int, other_size: int) -> bool:
    share, total = one_size / (one_size + other_size), one + other
    low, high = sorted((one / one_size, other / other_size))
    error = math.sqrt(total * share * (1 - share))
    return high > _OFTENER * low and abs(one - total * share) > _BEYOND_CHANCE * error * _BURSTS + 1


def borrowed(prose: Prose, limits: Limits) -> Iterator[Finding]:
    if not (voice := limits.voice) or voice.is_of_the_book:
        return
    start, used = len(prose.text) - len(prose.body), dict[str, list[re.Match[str]]]()
    for match in (*pattern_of(voice.names).finditer(prose.text, start), *STAND_IN.finditer(prose.text, start)):
        used.setdefault(match[0], []).append(match)
    for name, matches in list(used.items())[:_MOST_OF_A_KIND]:
        issue = _("“{name}” belongs to the sample of the author's voice, and not to this story.", name=name)
        fix = _("Wherever it stands, put this story's own person or place, or cut it.")
        severity: Severity = "MINOR" if len(matches) < 3 and all(map(_may_be_a_word, matches)) else "MAJOR"
        yield found(
            limits, NAME_RULE, severity, issue, fix, at=sentences_at(prose, *matches[0].span()), category="canon"
        )
    run = _COPIED_RUN[limits.language]
    known = {words for passage in voice.passages for words in _runs(passage, run)}
    copied = (paragraph for paragraph in prose.paragraphs if not known.isdisjoint(_runs(paragraph.text, run)))
    for paragraph in list(copied)[:_MOST_OF_A_KIND]:
        first, last = next(place for words, place in _runs(paragraph.text, run).items() if words in known)
        span = sentences_at(prose, paragraph.start + first, paragraph.start + last)
        issue = _("This is copied from the sample of the author's voice.")
        yield found(
            limits, COPY_RULE, "MAJOR", issue, _("Keep the manner, and say something else."), at=span, category="prose"
        )


def _may_be_a_word(name: re.Match[str]) -> bool:
    """As 平安 may, or Will at the start of a sentence."""
    if HAN.search(name[0]):
        return len(name[0]) < 3
    return name[0].isalpha() and not re.search(r"[\w,] $", name.string[: name.start()][-2:])


def _runs(text: str, size: int) -> dict[tuple[str, ...], tuple[int, int]]:
    """Each run of so many words or characters, whatever its punctuation, and where it lies."""
    tokens = list(_TOKEN.finditer(text))
    words = [token[0].lower() for token in tokens]
    return {
        tuple(words[at : at + size]): (tokens[at].start(), tokens[at + size - 1].end())
        for at in range(len(tokens) - size + 1)
    }
