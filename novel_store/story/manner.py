"""Measuring how a text is written, whatever it is about, and putting that into words."""

import re
import statistics
from collections import Counter
from functools import cache
from importlib.resources import files

from manuscripts.prose import Passage, Prose, length
from manuscripts.speech import SPEECH, spoken_share
from novel_store.book.limits import usual_rule
from schemas.voice import Measured, Spread
from schemas.words import Language, Words, _

MARKS = {
    "commas": (re.compile(r"[，、]|,(?!\d)"), _("commas")),
    "dashes": (re.compile(r"—+|--+| – "), _("dashes")),
    "ellipses": (re.compile(r"…+|\.{3,}|。{3,}"), _("ellipses")),
    "exclamation marks": (re.compile(r"[!！]+"), _("exclamation marks")),
    "question marks": (re.compile(r"[?？]+"), _("question marks")),
    "semicolons": (re.compile(r"[;；]"), _("semicolons")),
    "colons": (re.compile(r"：|:(?!\d)"), _("colons")),
    "brackets": (re.compile(r"[(（]"), _("brackets")),
}
UNITS: dict[Language, Words] = {"en": _("words"), "zh": _("characters")}
_MOST_WORDS = 10


@cache
def usual_words(language: Language) -> dict[str, float]:
    """Small words, each with how often models write it in 1,000 words or characters."""
    lines = (files(__package__) / f"usual_words.{language}.txt").read_text(encoding="utf-8").splitlines()
    return {word: float(rate) for word, rate in (line.split("\t") for line in lines)}


def count_words(text: str, words: list[str], language: Language) -> dict[str, int]:
    if language == "zh":
        found = Counter(re.findall("|".join(sorted(words, key=len, reverse=True)), text))
    else:
        found = Counter(re.findall(r"[a-z]+(?:'[a-z]+)?", text.lower().replace("’", "'")))
    return {word: found[word] for word in words if found[word]}


def measure_manner(prose: Prose, language: Language) -> Measured:
    body, rule = prose.body, usual_rule(language)
    quotes = Counter(speech[0] + speech[-1] for speech in SPEECH.findall(body))
    return Measured(
        size=max(1, length(body, rule)),
        sentences=_spread(prose.sentences, language),
        paragraphs=_spread(prose.paragraphs, language),
        dialogue=round(spoken_share(body, rule), 2),
        quotes=max(quotes, key=quotes.__getitem__, default=""),
        marks={name: len(pattern.findall(body)) for name, (pattern, __) in MARKS.items()},
        words=count_words(body, list(usual_words(language)), language),
    )


def _spread(passages: list[Passage], language: Language) -> Spread:
    sizes = sorted(length(passage.text, usual_rule(language)) for passage in passages) or [0]
    return Spread(
        count=len(sizes),
        mean=round(statistics.fmean(sizes), 1),
        deviation=round(statistics.pstdev(sizes), 1),
        short=sizes[len(sizes) // 10],
        long=sizes[-1 - len(sizes) // 10],
    )


def favourite_words(habits: Measured, language: Language) -> list[str]:
    """Those used far more than a model would, and too often for chance."""
    expected = _expected(habits, language)
    excess = {word: (used - expected[word]) / (expected[word] + 0.5) ** 0.5 for word, used in habits.words.items()}
    liked = [word for word, used in habits.words.items() if used >= 2.5 * expected[word] and excess[word] >= 2]
    return sorted(liked, key=lambda word: -excess[word])[:_MOST_WORDS]


def absent_words(habits: Measured, language: Language) -> list[str]:
    """Those that a model would have used several times in as long a text."""
    expected = _expected(habits, language)
    absent = [word for word, times in expected.items() if times >= 3 and word not in habits.words]
    return sorted(absent, key=lambda word: -expected[word])[:_MOST_WORDS]


def _expected(habits: Measured, language: Language) -> dict[str, float]:
    usual = usual_words(language)
    return {word: usual.get(word, 0) * habits.size / 1000 for word in (*usual, *habits.words)}


def in_words(habits: Measured, language: Language) -> list[Words]:
    unit, sentences, paragraphs = UNITS[language], habits.sentences, habits.paragraphs
    rates = [
        _("{marks} {rate:.1f}", marks=MARKS[name][1], rate=1000 * used / habits.size)
        for name, used in habits.marks.items()
        if used
    ]
    unused = [MARKS[name][1] for name, used in habits.marks.items() if not used and name != "question marks"]
    favourite, absent = favourite_words(habits, language), absent_words(habits, language)
    lines = [
        _(
            "Sentences: {mean:.0f} {unit} on average, mostly {short} to {long}, with {commas:.1f} commas each.",
            mean=sentences.mean,
            unit=unit,
            short=sentences.short,
            long=sentences.long,
            commas=habits.marks["commas"] / sentences.count,
        ),
        _(
            "Paragraphs: {mean:.0f} {unit} on average, mostly {short} to {long}, with {each:.1f} sentences each.",
            mean=paragraphs.mean,
            unit=unit,
            short=paragraphs.short,
            long=paragraphs.long,
            each=sentences.count / paragraphs.count,
        ),
        _("Dialogue: about {share:.0%} of the text, set in {quotes}.", share=habits.dialogue, quotes=habits.quotes)
        if habits.quotes
        else _("Nothing is set in quotation marks."),
        _("Punctuation in 1,000 {unit}: {rates}.", unit=unit, rates=rates) if rates else None,
        _("Punctuation that the sample does without: {marks}.", marks=unused) if unused else None,
        _("Favourite words: {words}.", words=favourite) if favourite else None,
        _("Common words that are absent: {words}.", words=absent) if absent else None,
    ]
    return [line for line in lines if line]
