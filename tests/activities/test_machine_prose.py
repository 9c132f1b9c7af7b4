"""Habits of machine prose are judged by their rate, against people's or the author's own."""

import time

import pytest

from activities.checks.machine_prose import machine_prose
from manuscripts.prose import Prose
from novel_store.story.machine_prose import tics_in
from novel_store.story.manner import measure_manner
from schemas.context import Limits
from schemas.intent import Rhythm
from schemas.voice import HeldVoice

PLAIN = {
    "en": "The carter brought the flour on Monday and took the empty sacks away with him.\n" * 50,
    "zh": "赶车的礼拜一送来面粉，走的时候把空口袋都捎了回去。\n" * 60,
}
HABITS = [
    ("en", "not-but", "It wasn't the money that she minded. It was the asking."),
    ("en", "triplet", "He counted what there was left to sell. The cart. The mule. The stove."),
    ("en", "tacked-on", "She told him to sit down by the stove, her tone level."),
    ("en", "stock-words", "The lamp flickered and hummed over the place where he crouched."),
    ("en", "cliche", "At the name of the ship his breath hitched."),
    ("zh", "not-but", "她在意的不是钱，而是开口求人。"),
    ("zh", "triplet", "他站在门口，想起那年的雪，想起渡口的灯，想起没还的账。"),
    ("zh", "simile", "那条路仿佛一根晾着的肠子，从坡上挂下来。"),
    ("zh", "stock-words", "他的目光缓缓落在那只旧碗上，又挪开了。"),
    ("zh", "cliche", "掌柜的深吸一口气，把账本合上了。"),
]


def found(text, language, sample=None):
    voice = sample and HeldVoice(habits=measure_manner(Prose(sample), language), tics=tics_in(Prose(sample), language))
    limits = Limits(language=language, rule="words", rhythm=Rhythm(), voice=voice)
    return list(machine_prose(Prose(text), limits))


@pytest.mark.parametrize(("language", "habit", "line"), HABITS)
def test_a_habit_is_one_finding_when_it_is_frequent_and_not_the_authors_own(language, habit, line):
    often = f"{line}\n" * 6 + PLAIN[language]
    [finding] = found(often, language)
    assert finding.rule == habit and not finding.blocking and finding.span.quote in line
    assert found(f"{line}\n{PLAIN[language]}", language) == []
    assert found(often, language, sample=often) == []
    assert [each.rule for each in found(often, language, sample=PLAIN[language])] == [habit]


@pytest.mark.parametrize(
    ("language", "line"),
    [("en", "For the first time in years, the house was hers."), ("zh", "这一刻，他终于明白了父亲。")],
)
def test_a_moral_counts_only_at_the_close(language, line):
    assert [finding.rule for finding in found(PLAIN[language] + line, language)] == ["closing-moral"]
    assert found(f"{line}\n{PLAIN[language]}", language) == found(f"{PLAIN[language]}“{line}”", language) == []


@pytest.mark.parametrize(
    ("language", "unit"), [("en", "was not a "), ("en", "a"), ("en", "a, "), ("zh", "不是"), ("zh", "像，")]
)
def test_a_degenerate_text_is_checked_quickly(language, unit):
    began = time.process_time()
    found(unit * 20_000, language)
    assert time.process_time() - began < 2


def test_the_writer_hears_of_the_worst_habits_and_then_of_the_books_own(stages, endpoint):
    endpoint.script(
        "writer", lambda exchange: endpoint.usual(exchange) + "\n\nHis jaw tightened. Her jaw tightened too."
    )
    stages.settle(2)
    first, second = (prompt.partition("[machine-prose]")[2].partition("\n")[0] for prompt in endpoint.prompts("writer"))
    assert "give prose away" in first and "not X, but Y" in first
    assert "The latest chapters overuse" in second and "(jaw tightened)" in second
    assert not any("[machine-prose]" in prompt for prompt in endpoint.prompts("reviewer"))
