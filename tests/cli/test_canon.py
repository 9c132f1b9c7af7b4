"""The author's hand in story state: cards, ledgers, `sync`, the final gate and `confirm`."""

import pytest

from novel_store.story.index import story
from novel_store.story.rows import end_of
from tests.support.books import append_to, change_json, replace_in, snapshot
from tests.support.story import OPENING, answer_for, entity, fact, move, script_chapter, settled

ORLA, ROPE = "canon/entities/orla-finn.md", "memory/ledgers/secret/the-cut-rope.md"


def value(book, *slot, at=99):
    with story(book, end_of(at)) as state:
        return row.value if (row := state.get(*slot)) else None


def test_sync_takes_in_an_edited_card_and_a_new_one(bare, book):
    settled(book, *OPENING)
    replace_in(book, ORLA, "eyes: grey", "eyes: green  # as in my notes\n  height: 170")
    (book.root / "canon/entities/文娜.md").write_bytes(
        "---\r\ntype: character\r\naliases: 阿娜、娜姐\r\n---\r\n她是这里的人。".encode("gbk")
    )
    assert len(bare("sync", "--json").json["changes"]) == 4
    assert [value(book, "trait", "Orla Finn", "eyes", at=n) for n in (1, 2)] == ["grey", "green"]
    assert bare("state", "娜姐", "--json").json["facts"][0]["subject"] == "文娜"
    assert "# as in my notes" in book.text(ORLA)
    assert bare("sync", "--json").json["changes"] == {}


def test_sync_takes_in_who_knows_a_secret(bare, book):
    settled(book, *OPENING)
    replace_in(book, ROPE, "  Bram: knows", "  Bram: knows\n  Orla: 'believes: it frayed'")
    bare("sync", "--from", 1)
    [secret] = bare("who-knows", "Orla", "--at", 1, "--json").json["secrets"]
    assert {(k["who"], k["stance"], k["belief"]) for k in secret["who"]} == {
        ("Bram", "knows", ""),
        ("Orla Finn", "believes", "it frayed"),
    }


def test_settlement_never_overwrites_an_edit_and_the_edit_undoes_nothing(bare, book):
    settled(book, *OPENING)
    replace_in(book, ORLA, "eyes: grey", "eyes: green")
    edited = book.text(ORLA)
    settled(book, ("Orla went to the weir.", fact("Orla", "place", "the weir")))
    assert book.text(ORLA) == edited
    bare("sync")
    assert "eyes: green" in book.text(ORLA) and "place: the weir" in book.text(ORLA)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (ORLA, "  eyes: grey", "  eyes: [grey"),
        (ORLA, "  eyes: grey", '  eyes: "gr\\qey"'),
        (ORLA, "life:", "life: undead"),
        (ORLA, "name: Orla Finn", "name: Orla Flynn"),
        (ROPE, "status: hidden", "status: paid"),
        (ROPE, "due: 9", "due: soon"),
    ],
)
def test_a_broken_card_names_its_file_and_line_and_is_left_alone(bare, book, path, old, new):
    settled(book, *OPENING)
    append_to(book, "canon/entities/bram.md", "A sound edit beside the broken one.")
    line = book.text(path).split("\n").index(old) + 1
    replace_in(book, path, old, new)
    before = snapshot(book)
    assert f"{path}, line {line}:" in bare("sync", code=1).err
    assert f"{path}, line {line}:" in bare("diagnose", code=1).out
    assert snapshot(book) == before


NEWS = (
    ("Wenna came with a locket.", entity("Wenna"), entity("locket", "item")),
    ("She gave it to Orla.", fact("locket", "holder", "Orla")),
    ("Bram handed Wenna the key.", fact("brass key", "holder", "Wenna", changed=True)),
    ("The locket would not open.", move("thread", "the locket", "planted")),
)


@pytest.fixture
def waiting(stages, endpoint):
    settled(stages.book, *OPENING)
    script_chapter(endpoint, *NEWS)
    stages.number = 2
    assert stages.write().waiting_for == "approval"
    return stages


def test_show_lists_changes_by_domain_and_a_dry_run_changes_nothing(bare, waiting):
    shown = bare("show", 2, "--all").out
    assert shown.index("n1  Wenna") < shown.index("Cards") < shown.index("n2  locket") < shown.index("Facts")
    before = snapshot(waiting.book)
    effect = bare("approve", 2, "--skip", "n1", "--dry-run", "--json").json
    assert effect["dangling"] == {"n1": ["f2"]} and effect["replaces"] == {}
    assert bare("approve", 2, "--dry-run", "--json").json["replaces"] == {"f2": "brass key · holder: Bram"}
    assert "depend on n1, and are left out with it:\n    f2" in bare("approve", 2, "--skip", "n1", "--dry-run").out
    assert "changes with n1 in: f2" in bare("approve", 2, "--edit", "n1.name=Gwen", "--dry-run").out
    assert snapshot(waiting.book) == before


def test_a_skipped_change_stays_out_until_it_is_confirmed(bare, waiting):
    book = waiting.book
    assert value(book, "entity", "Wenna") is None
    waiting.approve(skip=["f2"], edits=["f1.value=Bram"])
    assert (value(book, "holder", "brass key"), value(book, "holder", "locket")) == ("Bram", "Bram")
    bare("confirm", "2.f2")
    assert value(book, "holder", "brass key", at=2) == "Wenna"
    assert "holder: Wenna" in book.text("canon/entities/brass-key.md")


@pytest.fixture
def unquoted(stages, endpoint):
    answer = answer_for([("No such sentence is in this chapter.", fact("Orla", "trait", "red", "hair"))])
    endpoint.script("archivist", answer, answer)
    stages.write()
    return stages


def test_a_proposal_with_no_quote_is_marked_until_the_author_confirms_it(bare, unquoted, endpoint):
    book = unquoted.book
    unquoted.approve()
    assert value(book, "trait", "Orla", "hair") is None
    assert bare("status", "--json").json["unconfirmed"] == ["1.f1"]
    assert "(unconfirmed) Orla · trait(hair): red" in bare("context", 2).out
    bare("confirm", "--all")
    assert value(book, "trait", "Orla", "hair") == "red" and bare("status", "--json").json["unconfirmed"] == []
    assert bare("why", "hair", "--json").json["facts"][0]["approval"]["origin"] == "confirm"


def test_where_state_is_required_nothing_may_stay_unconfirmed(bare, unquoted):
    change_json(unquoted.book, "canonloom.json", narrative_state={"mode": "required"})
    assert "Skip or edit each" in bare("approve", 1, code=1).err
    assert unquoted.approve(skip=["f1"]).outcome == "settled"


def test_canon_that_changes_while_a_chapter_waits_stops_its_settlement(bare, stages, endpoint):
    settled(stages.book, *OPENING)
    script_chapter(endpoint, ("Her eyes were still grey.", fact("Orla", "trait", "grey", "eyes")))
    stages.number = 2
    stages.write()
    replace_in(stages.book, ORLA, "eyes: grey", "eyes: green")
    bare("sync")
    assert stages.approve().failed and stages.book.settled() == [1]
