"""What models overuse, as words and as shapes, and whether a text does so too.

The lists and the rates in `machine_prose.*.json` are written by `evals.benchmarks.machine_prose`.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from manuscripts.prose import Prose, length
from novel_store.book.limits import usual_rule
from schemas.base import Record
from schemas.voice import HeldVoice
from schemas.words import Language, Words, _

WORDS, PHRASES, MORAL = "stock-words", "cliche", "closing-moral"
PRONOUNS = {"her": "his|her|their|my|its", "she": "he|she|they|i"}
"""In a listed phrase, each stands for all its kind."""
_CHANCE = 0.02
_LEEWAY = 2
"""An author's own chapters vary, so a text may have this many times their rate."""
_PRIOR = 300
"""A sample is taken to come with this many words or characters of other people's prose."""

_BE_NOT = r"(?:(?:was|is|were|are)n['’]t|(?:was|is|were|are|['’]s|['’]re) not)"
_FEW = r"[\w'’-]+(?: [\w'’-]+){0,2}"
_CLAUSE = r"[^，。！？；：“”\n]"
SHAPES: dict[Language, dict[str, str]] = {
    "en": {
        "not-but": rf"{_BE_NOT} [^.!?;—\n]{{1,60}}(?:[.;,] |—)"
        r"(?:[Ii]t|[Tt]h(?:is|at|ey)|[Ss]?[Hh]e)(?: was| is| were| are|['’]s|['’]re)\b"
        r"|(?:(?<=[.!?] )Not|^Not|(?<=—)not|(?<=, )not) (?!only)[^.!?\n]{1,50}?(?:[,.] |—)(?:[Bb]ut|[Jj]ust|[Nn]ot)\b"
        r"|\bnot just [^.!?\n]{1,50}?\bbut\b",
        "triplet": rf"(?:(?<=[.!?] )|^)(?:{_FEW}\. ){{2}}{_FEW}\.|(?<=[—:]) ?{_FEW}, {_FEW}, (?:and )?{_FEW}[.—]",
        "simile": r"(?<!\bI )(?<!would )(?<!['’]d )\blike (?:an?|some\w+) \w+",
        "tacked-on": r", (?:his|her|their|my|its) "
        r"(?:voice|eyes|gaze|tone|breath|face|expression|fingers|heart|hands?) \w+",
        "punch-line": r"^[A-Z][\w'’]*(?: [\w'’]+){0,5}\.$",
        "dash": r"—|--",
        MORAL: r"(?i:for the first time|for now|for once|whatever (?:came|comes|happened|lay|was)|(?:was|is|be) enough"
        r"|just (?:the )?beg[iu]n|only (?:just|the) beg|\bsomehow\b|\bsomewhere\b|\bmaybe\b|one thing was"
        r"|no (?:going|turning) back"
        r"|never be the same|\bnot yet\b|\b(?:she|he|they|I) (?:finally )?(?:knew|understood|realized)\b)",
    },
    "zh": {
        "not-but": r"(?<![是要若岂莫可])(?:不是|并非|不再是)[^。！？“”\n]{1,24}(?:而是|[，。—](?:那|这|他|她)?是)"
        r"|与其说[^。\n]{1,24}不如说",
        "triplet": rf"(?:(?<=[，。：；])|^)([^\W\d]{{2}}){_CLAUSE}{{1,12}}(?:[，；、]\1{_CLAUSE}{{1,12}}){{2}}",
        "simile": rf"(?:仿佛|宛如|犹如|如同|像是|(?<![不画图佛雕头录影想塑神])像){_CLAUSE}{{2,20}}",
        "punch-line": r"^[^\W\d]{2,9}。$",
        "dash": r"——",
        MORAL: r"这一刻|那一刻|从这一[天夜]|刚刚开始|第一次[觉感明]|[终忽突][于然](?:明白|懂|觉得)"
        r"|[他她我]知道，|或许|也许|有些[事东路话人账]"
        r"|这就够了|无论[^。]{1,16}都|不管[^。]{1,16}都|不一样了|命运|注定",
    },
}
NAMES: dict[str, Words] = {
    PHRASES: _("stock phrases"),
    WORDS: _("words that models lean on"),
    "not-but": _("“not X, but Y”"),
    "triplet": _("things in threes"),
    "simile": _("similes"),
    "tacked-on": _("a voice, a look or a breath tacked on after a comma"),
    "punch-line": _("a paragraph of a few words, for effect"),
    "dash": _("dashes"),
    MORAL: _("a closing moral or forecast"),
}


class Rates(Record):
    """In 1,000 words or characters."""

    human: float
    model: float


class Lists(Record):
    habits: dict[str, Rates]
    """Only those in which models and people were found to differ, the worst first."""
    words: list[str]
    phrases: list[str]


@dataclass(frozen=True)
class Overuse:
    habit: str
    found: list[re.Match[str]]
    expected: float
    """How many a person, or this author, would have in as long a text."""


@cache
def lists_of(language: Language) -> Lists:
    return Lists.model_validate_json((files(__package__) / f"machine_prose.{language}.json").read_bytes())


def patterns_of(lists: Lists, language: Language) -> dict[str, re.Pattern[str]]:
    shapes = SHAPES[language] | {WORDS: _any_of(lists.words, language), PHRASES: _any_of(lists.phrases, language)}
    return {habit: re.compile(shapes[habit], re.MULTILINE) for habit in lists.habits}


def _any_of(listed: Iterable[str], language: Language) -> str:
    longest_first = sorted(listed, key=len, reverse=True)
    if language == "zh":
        return "|".join(longest_first)
    spelt = (" ".join(f"(?:{PRONOUNS[w]})" if w in PRONOUNS else w for w in each.split()) for each in longest_first)
    return r"(?i:\b(?:{})\b)".format("|".join(spelt).replace("'", "['’]"))


@cache
def _patterns(language: Language) -> dict[str, re.Pattern[str]]:
    return patterns_of(lists_of(language), language)


def matches_in(prose: Prose, patterns: dict[str, re.Pattern[str]]) -> dict[str, list[re.Match[str]]]:
    """A moral counts only in the narration of the last two paragraphs."""
    start = len(prose.text) - len(prose.body)
    found = {habit: list(pattern.finditer(prose.text, start)) for habit, pattern in patterns.items() if habit != MORAL}
    if MORAL in patterns:
        closing = [each for each in prose.paragraphs[-2:] if each.paragraph > 3 and not re.search('["“「]', each.text)]
        found[MORAL] = [m for each in closing for m in patterns[MORAL].finditer(prose.text, each.start, each.end)][-1:]
    return found


def tics_in(prose: Prose, language: Language) -> dict[str, int]:
    return {habit: len(found) for habit, found in matches_in(prose, _patterns(language)).items() if found}


def usual_rate(habit: str, language: Language, voice: HeldVoice | None) -> float:
    """People's or, given a voice, the author's own."""
    human = lists_of(language).habits[habit].human
    return (1000 * voice.tics.get(habit, 0) + human * _PRIOR) / (voice.habits.size + _PRIOR) if voice else human


def overuses(prose: Prose, language: Language, voice: HeldVoice | None = None) -> list[Overuse]:
    size, overused = length(prose.body, usual_rule(language)), []
    for habit, found in matches_in(prose, _patterns(language)).items():
        expected = usual_rate(habit, language, voice) * size / 1000
        if habit == MORAL:
            is_overused = bool(found) and not (voice and MORAL in voice.tics)
        else:
            is_overused = len(found) >= (1 if habit == PHRASES else 3) and _is_unlikely(len(found), _LEEWAY * expected)
        overused += [Overuse(habit, found, expected)] if is_overused else []
    return overused


def _is_unlikely(count: int, expected: float) -> bool:
    """Whether so many would rarely come by chance, by Poisson's law."""
    if count <= expected or not expected:
        return count > expected
    fewer = sum(math.exp(n * math.log(expected) - expected - math.lgamma(n + 1)) for n in range(count))
    return 1 - fewer < _CHANCE
