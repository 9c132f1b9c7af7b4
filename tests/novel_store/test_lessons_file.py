"""The file of lessons as authors type it, the sentences of an edit, and trends."""

from random import Random

import pytest

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.lessons import in_force
from novel_store.lessons.edits import changed_sentences
from novel_store.lessons.trends import compared


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("# Lessons\n\n- L4 [Writer, planner] No dreams.", [("L4", ["writer", "planner"], "No dreams.")]),
        ("－Ｌ４【策划、写手】：不写梦。\r\n", [("L4", ["writer", "planner"], "不写梦。")]),
        ("<!-- never closed\n- No dreams.", [("", ["writer"], "No dreams.")]),
        ("- L4不写梦。", [("L4", ["writer"], "不写梦。")]),
        ("1、策划：不写梦。\n2、不写雨。", [("", ["planner"], "不写梦。"), ("", ["writer"], "不写雨。")]),
        (
            "No dreams.\nDialogue: keep it short.",
            [("", ["writer"], "No dreams."), ("", ["writer"], "Dialogue: keep it short.")],
        ),
        (
            "## For the reviewers\n* Fragments are\n  my style.\n\n---\n",
            [("", ["reviewer"], "Fragments are my style.")],
        ),
        ("- 不写\n  梦。\n<!-- - 不写雨。\n-->\n- \n", [("", ["writer"], "不写梦。")]),
    ],
)
def test_a_lesson_is_read_however_it_is_typed(book, typed, meant):
    (book.root / paths.LESSONS).write_bytes(typed.encode("utf-8-sig"))
    assert [(line.id, line.roles, line.rule) for line in in_force(book)] == meant


@pytest.mark.parametrize(
    ("after", "changes"),
    [
        ("　　雨停了。他走了——没回头。\r\n　　天亮了。", []),
        ("雨停了。他走了，没回头。\n天亮了。", [("他走了——没回头。", "他走了，没回头。")]),
        ("雨停了。他走了——没回头。", [("天亮了。", "")]),
        ("雨停了。\n他走了——没回头。\n天亮了。", [("雨停了。他走了——没回头。", "雨停了。 ¶ 他走了——没回头。")]),
    ],
)
def test_an_edit_is_the_sentences_that_changed(after, changes):
    assert list(changed_sentences(Prose("雨停了。他走了——没回头。\n\n天亮了。"), Prose(after))) == changes


def test_no_trend_is_claimed_from_few_chapters_and_seldom_from_chance():
    assert compared([9, 9], [0] * 4).trend == compared([9], [0] * 10).trend == "too_early"
    assert (compared([1, 1], [0] * 5).trend, compared([0] * 5, [2] * 5).trend) == ("rarer", "commoner")
    assert compared([30, 0, 0, 0, 0], [0] * 5).trend == "unclear"
    random = Random(1)
    alike = ([[random.choice([0, 0, 1, 2, 8]) for _ in range(10)] for _ in "ab"] for _ in range(200))
    assert sum(compared(*counts).trend == "rarer" for counts in alike) <= 14
