"""What models overuse against people, and how many findings S2 then has in chapters that the lists never saw.

    python -m evals.benchmarks.machine_prose SAMPLES [--write]

With `--write`, the lists are built again. In English, the models' chapters are six models' answers to six prompts, of
which two prompts are held out. In Chinese there are only this project's own model-written stories. People's chapters
are the sample novels, of which every second chapter, and all of Alice, are held out.
"""

import json
import re
import sys
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from spellchecker import SpellChecker

from manuscripts.prose import Prose, length
from manuscripts.readers.path import read_manuscript
from novel_store.book.limits import usual_rule
from novel_store.story import machine_prose
from novel_store.story.machine_prose import PHRASES, PRONOUNS, SHAPES, WORDS, Lists, Rates
from novel_store.story.manner import count_words
from schemas.words import Language

PROJECT, FOLDER = Path(__file__).parents[2], Path(machine_prose.__file__).parent
CANDIDATES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LANGUAGES: tuple[Language, ...] = ("en", "zh")
MOST_WORDS, MOST_PHRASES = 120, 80
WORD_RATIO, HABIT_RATIO = 10, 1.8
LEAST_RATE: dict[Language, dict[str, float]] = {
    "en": {WORDS: 1.0, PHRASES: 0.2, "punch-line": 1.0, "": 0.15},
    "zh": {WORDS: 0.6, PHRASES: 0.1, "punch-line": 0.8, "simile": 0.3, "": 0.15},
}
"""The novels are old, so people are allowed this much of anything. It is a judgement, and no measurement."""
_PRONOUN = {form: name for name, forms in PRONOUNS.items() for form in forms.split("|")}


@dataclass(frozen=True)
class Text:
    prose: Prose
    author: str
    story: str
    held_out: bool


def by_models(samples: Path, language: Language) -> list[Text]:
    if language == "en":
        lines = (samples / "replies/chapters.jsonl").read_text(encoding="utf-8").splitlines()
        replies = [(json.loads(line), place // 8 % 6) for place, line in enumerate(lines)]
        return [Text(Prose(each["reply"]), each["model"], str(prompt), prompt in (1, 4)) for each, prompt in replies]
    own = [*PROJECT.glob("evals/cases/*/chapter-*.md"), *PROJECT.glob("inkgate/demo/recordings/zh/*/S1-*")]
    texts = [
        (path, path.read_text(encoding="utf-8")) for path in sorted([*own, *samples.glob("continuity/zh-a/*/*.md")])
    ]
    return [Text(Prose(text), "model", path.parent.name, path not in own) for path, text in texts if "。" in text]


def by_people(samples: Path, language: Language) -> list[Text]:
    return [
        Text(chapter.prose(place, language), path.stem, path.stem, place % 2 == 0 or "alice" in path.stem)
        for path in sorted(samples.glob(f"manuscripts/{language}_*"))
        for place, chapter in enumerate(read_manuscript(path).chapters, 1)
    ]


def size_of(texts: list[Text], language: Language) -> int:
    return sum(length(text.prose.body, usual_rule(language)) for text in texts)


def runs_in(text: Text) -> Counter[str]:
    """Runs of up to four words inside a clause. A word with a capital may be a name, and ends a run."""
    body = re.sub(r"\b(?:He|She|They|I|His|Her|Their|My|Its|The|A)\b", lambda word: word[0].lower(), text.prose.body)
    clauses = re.findall(r"(?<![\w'])[a-z][a-z']*(?: [a-z][a-z']*)*", body.replace("’", "'"))
    split = ([_PRONOUN.get(word, word) for word in clause.split()] for clause in clauses)
    return Counter(
        " ".join(each[at : at + n]) for each in split for n in range(1, 5) for at in range(len(each) - n + 1)
    )


def forms_of(word: str) -> set[str]:
    stem = re.sub(r"(?:ed|ing|s)$", "", word)
    return {each + ending for each in (stem, re.sub(r"(.)\1$", r"\1", stem)) for ending in ("", "e", "s", "ed", "ing")}


def english_lists(models: list[Text], people: list[Text]) -> tuple[list[str], list[str]]:
    """The spelling dictionary counts words in modern subtitles, which tells a model's word from a merely modern one."""
    used, theirs, where = Counter[str](), Counter[str](), dict[str, list[Text]]()
    for text in models:
        used.update(runs := runs_in(text))
        for run in runs:
            where.setdefault(run, []).append(text)
    for text in people:
        theirs.update(runs_in(text))
    size, their_size, modern = size_of(models, "en"), size_of(people, "en"), SpellChecker().word_usage_frequency

    def is_general(run: str) -> bool:
        """It is not down to one subject, or to a model or two."""
        stories = Counter(text.story for text in where[run])
        return (
            len(stories) >= 3
            and max(stories.values()) <= len(where[run]) * 0.55
            and len({t.author for t in where[run]}) >= 3
        )

    def is_stock_word(word: str) -> bool:
        forms = forms_of(word) | {word}
        rate = sum(used[form] for form in forms) / size
        old, new = (sum(theirs[form] for form in forms) + 0.5) / their_size, sum(map(modern, forms))
        is_verb = any(used[form] for form in forms if form.endswith("ed"))  # A noun is mostly down to the subject.
        return is_verb and new > 0 and rate >= WORD_RATIO * old and rate >= 2 * WORD_RATIO * new

    def is_stock_phrase(words: list[str]) -> bool:
        telling = [0 < modern(word) < 3e-4 and "'" not in word for word in words]
        return sum(telling) >= 2 and telling[0] and telling[-1] and not theirs[" ".join(words)]

    common = [run for run, count in used.most_common() if count >= 5 and is_general(run)]
    common = [run for run in common if set(run.split()).isdisjoint(CANDIDATES["en"]["of_the_subject"].split())]
    words = [run for run in common if run.isalpha() and is_stock_word(run)]
    phrases = [run for run in common if is_stock_phrase(run.split())]
    return words[:MOST_WORDS], list(dict.fromkeys([*phrases[:MOST_PHRASES], *CANDIDATES["en"]["phrases"]]))


def chinese_lists(models: list[Text], people: list[Text]) -> tuple[list[str], list[str]]:
    """The candidates that the novels hardly have, those that the models have most first."""
    ours, theirs = ("".join(text.prose.body for text in texts) for texts in (models, people))

    def kept(candidates: list[str]) -> list[str]:
        rare = (
            each for each in candidates if 3 * theirs.count(each) / len(theirs) <= (ours.count(each) + 0.5) / len(ours)
        )
        return sorted(rare, key=lambda each: -ours.count(each))

    return kept(CANDIDATES["zh"]["words"].split()), kept(CANDIDATES["zh"]["phrases"])


def rates_in(texts: list[Text], lists: Lists, language: Language) -> dict[str, float]:
    patterns, found = machine_prose.patterns_of(lists, language), Counter[str]()
    for text in texts:
        found.update({habit: len(each) for habit, each in machine_prose.matches_in(text.prose, patterns).items()})
    size = size_of(texts, language)
    return {habit: 1000 * count / size for habit, count in found.items()}


def write_lists(models: list[Text], people: list[Text], language: Language) -> None:
    words, phrases = (english_lists if language == "en" else chinese_lists)(models, people)
    every = dict.fromkeys([PHRASES, WORDS, *SHAPES[language]], Rates(human=0, model=0))
    lists, least = Lists(habits=every, words=words, phrases=phrases), LEAST_RATE[language]
    ours, theirs = rates_in(models, lists, language), rates_in(people, lists, language)
    for habit in every:
        print(f"  {habit:14} models {ours[habit]:6.2f}   people {theirs[habit]:6.2f}   in 1,000")
    # So little Chinese cannot show that models lack a habit, so there only people's use of one rules it out.
    differing = (h for h in every if max(ours[h], least[""] * (language == "zh")) >= HABIT_RATIO * theirs[h])
    rates = {
        h: Rates(human=round(max(theirs[h], least.get(h, least[""])), 2), model=round(ours[h], 2)) for h in differing
    }
    lists.habits = dict(sorted(rates.items(), key=lambda pair: -pair[1].model / pair[1].human))
    (FOLDER / f"machine_prose.{language}.json").write_text(lists.model_dump_json(indent=1) + "\n", encoding="utf-8")


def write_usual_words(models: list[Text], language: Language) -> None:
    """What an author's favourite and absent words are told by. Nothing here is judged by it, so none is held out."""
    small, size = CANDIDATES[language]["small"].split(), size_of(models, language)
    counts = count_words("\n".join(text.prose.body for text in models), small, language)
    usual = "".join(f"{word}\t{1000 * counts.get(word, 0) / size:.2f}\n" for word in small)
    (FOLDER / f"usual_words.{language}.txt").write_text(usual, encoding="utf-8")


def report(texts: list[Text], language: Language) -> None:
    for author in dict.fromkeys(text.author for text in texts):
        found = [machine_prose.overuses(text.prose, language) for text in texts if text.author == author]
        habits = Counter(each.habit for chapter in found for each in chapter)
        told = ", ".join(f"{habit} {count}" for habit, count in habits.most_common())
        mean, share = fmean(map(len, found)), fmean(map(bool, found))
        print(f"  {author[:28]:28} {len(found):3} chapters, {mean:.2f} findings each, {share:4.0%} with any: {told}")


def main(samples: Path, *, write: bool) -> None:
    for language in LANGUAGES:
        print(language)
        models, people = by_models(samples, language), by_people(samples, language)
        if write:
            write_lists([t for t in models if not t.held_out], [t for t in people if not t.held_out], language)
            write_usual_words(models, language)
        report([text for text in models + people if text.held_out], language)


if __name__ == "__main__":
    main(Path(sys.argv[1]), write="--write" in sys.argv)
