import re
from typing import get_args

import pytest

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
    for item in items:
        assert not re.search("[a-z]", statement(item, "zh")), item


@pytest.mark.parametrize(
    ("aspect", "key", "value", "english", "chinese"),
    [
        ("trait", "性别", "男", "陆青 · trait(性别): 男", "陆青 · 性别：男"),
        ("kin", "何九", "姐姐", "陆青 · kin(何九): 姐姐", "陆青 · 亲属（何九）：姐姐"),
        ("life", "", "dead", "陆青 · life: dead", "陆青 · 生死：已故"),
        ("holder", "", "", "陆青 · holder: no longer", "陆青 · 持有者：不再如此"),
        ("note", "", "dead {value} (item)", "陆青 · note: dead {value} (item)", "陆青 · 备注：dead {value} (item)"),
    ],
)
def test_only_the_terms_are_changed_and_never_the_books_own_words(aspect, key, value, english, chinese):
    item = Fact(id="x1", subject="陆青", aspect=aspect, key=key, value=value)
    assert (statement(item, "en"), statement(item, "zh")) == (english, chinese)


def test_a_statement_is_in_chinese_and_the_values_beside_it_are_not(capsys, tmp_path):
    book = make_book(tmp_path / "书", "zh-CN")
    settled(book, ("陆青死了。", entity("陆青"), fact("陆青", "life", "dead")))
    inkgate = Command(capsys, book.root)
    assert "陆青 · 生死：已故" in inkgate("state", "陆青").out
    facts = inkgate("state", "陆青", "--json").json["facts"]
    assert ("陆青 · 生死：已故", "life", "dead") in [(each["statement"], each["kind"], each["value"]) for each in facts]
