"""A draft that goes round, or has lost its paragraphs, blocks. A refrain does not."""

from random import Random

import pytest

from activities.checks.quick import quick_check
from evals.sim.sentences import Sentences
from manuscripts.prose import Prose
from schemas.context import Limits
from schemas.intent import Rhythm


def filler(language, words=900):
    return Sentences(Random(3), language, []).paragraphs(words, "words")


def blockers(language, paragraphs, **rhythm):
    limits = Limits(language=language, rule="words", rhythm=Rhythm(**rhythm))
    findings = quick_check(Prose.of("T", paragraphs), limits)
    return [(finding.rule, finding.needs_redraft) for finding in findings if finding.blocking]


@pytest.mark.parametrize(
    ("language", "refrain"),
    [
        ("en", "The river takes what it is owed, and gives nothing back to the miller, the priest or the child."),
        ("en", "Row me over when the tide is low.\nRow me where the rushes grow.\nRow me home before the snow."),
        ("en", "Row me over when the tide is low,\n\nRow me where the rushes grow,\n\nRow me home before the snow."),
        (
            "en",
            "*Come at low water. Bring the lamp, and tell no one. If I am not there by dawn, burn this and go home.*",
        ),
        (
            "en",
            "She sang:\n\nThe tide is low upon the sand.\n\nThe rushes grow on either hand.\n\nSnow lies on the land.",
        ),
        ("zh", "江水只收不还，不管你是磨坊主、和尚还是孩子。"),
        (
            "zh",
            "月落江心水自流，渡头灯火照孤舟。\n\n一篙撑破千层浪，半世飘零几度秋。\n\n莫问归期何日是，芦花白了少年头。",
        ),
        (
            "zh",
            "【警告：水位正在上涨，请立即离开渡口。】\n\n【警告：缆绳即将断裂，请立即返回岸上。】\n\n【剩余时间不足，请宿主尽快做出选择。】",
        ),
    ],
)
def test_a_refrain_does_not_block(language, refrain):
    text = filler(language)
    assert not blockers(language, [refrain, *text[:4], refrain, *text[4:], refrain])


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("count", [1, 3])
def test_paragraphs_that_are_given_twice_are_to_be_cut(language, count):
    text = filler(language, 1800)
    assert blockers(language, [*text[:-1], *text[2 : 2 + count], text[-1]]) == [("repeated-passage", False)] * count


def test_three_short_paragraphs_given_twice_are_no_refrain():
    short = ["A man came down to the landing.", "He had no coat and no luggage.", "Orla asked him for the fare."]
    assert blockers("en", [*short, *filler("en"), *short]) == [("repeated-passage", False)] * 3
    assert not blockers("en", [*short, *filler("en"), short[0]])


@pytest.mark.parametrize(
    ("language", "loop"),
    [
        ("en", ["He rowed.", "She bailed."] * 90),
        ("en", ["“No,” he said.", "*Yes.*"] * 90),
        ("en", ["It went " + "on and " * 150 + "on."]),
        ("en", [Random(n).choice(["The fog.", "*The fog*", "To the fog.", "Some fog", "# Fog."]) for n in range(99)]),
        ("zh", ["他划着。", "她舀着。"] * 90),
        ("zh", ["水" + "流啊" * 200 + "流。"]),
    ],
)
def test_a_loop_is_redrafted_whatever_its_length(language, loop):
    assert ("loop", True) in blockers(language, [*filler(language, 300), *loop])


@pytest.mark.parametrize(("language", "words"), [("en", 550), ("zh", 2600)])
def test_a_chapter_in_one_paragraph_is_redrafted_unless_that_is_the_authors_style(language, words):
    text = filler(language, words)
    assert not blockers(language, text)
    assert blockers(language, [" ".join(text)]) == [("unbroken", True)]
    assert not blockers(language, [" ".join(text)], max_avg_paragraph_cjk=5000)


def test_a_long_paragraph_in_a_long_chapter_does_not_block():
    text = filler("en", 2500)
    assert not blockers("en", [" ".join(text[:12]), *text[12:]])
