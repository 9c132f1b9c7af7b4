import re
from typing import get_args

import pytest

from inkgate.cli.statements import worded
from novel_store.story.items import statement
from schemas.delta import LIFE_CYCLES, Aspect, Entity, EntityType, Fact, Knowledge, Move, Stance
from tests.support.books import make_book
from tests.support.command import Command
from tests.support.story import entity, fact, settled


def test_no_term_of_the_archivists_is_left_in_english():
    items = [
        Entity(id="x1", name="陆青", type=kind, aliases=["阿青"], description="船家") for kind in get_args(EntityType)
    ]
    items += [
        Knowledge(id="x1", who="陆青", secret="断缆", stance=stance, source="何九") for stance in get_args(Stance)
    ]
    items += [
        Fact(id="x1", subject="陆青", aspect=aspect, key="何九", value="dead" if aspect == "life" else "1", frame=frame)
        for aspect in get_args(Aspect)
        for frame in ("present", "dream", "flashback")
    ]
    items += [
        Move(
            id="x1", ledger=ledger, name="断缆", status=status, text="缆断了", debtor="陆青", creditor="何九", gain="船"
        )
        for ledger, groups in LIFE_CYCLES.items()
        for group in groups
        for status in group
    ]
    for line in (statement(item, "zh") for item in items):
        assert re.search("[a-z]", line) and not re.search("[a-z]", worded(line, "zh")), line
        assert worded(line, "en") == line


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("陆青 · trait(性别): 男", "陆青 · 性别：男"),
        ("陆青 · life: dead（只是何九的说法）", "陆青 · 生死：已故（只是何九的说法）"),
        ("铃 · holder", "铃 · 持有者：不再如此"),
        ("陆青 · note: dead knows «x» (item)", "陆青 · 备注：dead knows «x» (item)"),
        ("陆青 上了 hidden 号", "陆青 上了 hidden 号"),
    ],
)
def test_only_the_terms_are_changed_and_never_the_books_own_words(line, said):
    assert worded(line, "zh") == said


def test_the_terminal_words_it_and_the_json_does_not(capsys, tmp_path):
    book = make_book(tmp_path / "书", "zh-CN")
    settled(book, ("陆青死了。", entity("陆青"), fact("陆青", "life", "dead")))
    inkgate = Command(capsys, book.root)
    assert "陆青 · 生死：已故" in inkgate("state", "陆青").out
    assert "陆青 · life: dead" in [each["statement"] for each in inkgate("state", "陆青", "--json").json["facts"]]
