"""The few state changes that are put before the author, at every entrance."""

import pytest

from inkgate.mcp.questions import read_chapter
from novel_store.story.attention import FEW, needing_a_look
from novel_store.story.index import story
from novel_store.story.rows import start_of
from tests.support.readings import extracted
from tests.support.story import OPENING, chapter, entity, fact, knows, move, script_chapter, settled


def looks(book, *lines):
    __, delta = chapter(*lines)
    with story(book, start_of(2)) as state:
        return needing_a_look(delta.items, state, "en")


@pytest.mark.parametrize(
    ("record", "why"),
    [
        (fact("Bram", "life", "dead"), "death"),
        (fact("Bram", "life", "dead", frame="dream"), None),
        (fact("Corin", "life", "alive", changed=True), "replaces"),
        (knows("Orla", "the cut rope"), "secret"),
        (move("secret", "the cut rope", "revealed"), "secret"),
        (move("cost", "ten crowns", "settled"), "debt"),
        (fact("brass key", "holder", "lost"), "loss"),
        (fact("brass key", "holder", "Orla", changed=True), "replaces"),
        (fact("the ferrywoman", "trait", "green", "eyes"), "replaces"),
        (fact("Orla", "trait", "Grey", "eyes"), None),
        (fact("Orla", "trait", "red", "hair"), None),
        (entity("Bram", "character", "Corin"), "replaces"),
        (entity("Orla", "character", "the ferrywoman", "Miss Finn"), None),
        (entity("Wenna"), "person"),
        (fact("story", "time", "6", "6 March"), "moves"),
        (fact("story", "time", "4", "4 March"), "replaces"),
        (move("thread", "the locket", "planted"), "promise"),
    ],
)
def test_why_a_change_needs_a_look(book, record, why):
    settled(book, *OPENING)
    assert [look.why for look in looks(book, ("So it was.", record))] == ([why] if why else [])


@pytest.mark.parametrize("deaths", [0, 3, FEW + 4])
def test_the_grave_come_first_and_are_never_cut_to_keep_to_the_few(book, deaths):
    people = [(f"Stranger {n} came.", entity(f"Stranger {n}")) for n in range(12)]
    dead = [(f"Sailor {n} drowned.", fact(f"Sailor {n}", "life", "dead")) for n in range(deaths)]
    assert [look.why for look in looks(book, *people, *dead)] == ["death"] * deaths + ["person"] * (FEW - deaths)


NEWS = (
    ("Wenna had red hair.", entity("Wenna"), fact("Wenna", "trait", "red", "hair")),
    ("Bram handed Wenna the key.", fact("brass key", "holder", "Wenna", changed=True)),
    ("Bram died at dawn.", fact("Bram", "life", "dead")),
)


def test_a_chapter_shows_the_few_and_counts_the_rest(bare, stages, endpoint):
    settled(stages.book, *OPENING)
    script_chapter(endpoint, *NEWS)
    stages.number = 2
    stages.write()
    shown = bare("show", 2).out.partition("State changes")[2]
    assert shown.index("f3  Bram") < shown.index("f2  brass key") < shown.index("n1  Wenna")
    assert "replaces: brass key · holder: Bram" in shown
    assert "hair): red" not in shown and "Other changes: 1 (`inkgate show 2 --all`)" in shown
    for whole in (bare("show", 2, "--all").out, bare("approve", 2, "--dry-run").out):
        assert whole.index("f3  Bram") < whole.index("hair): red")
    view = bare("show", 2, "--json").json
    assert [item["id"] for item in view["delta"]["items"]] == ["n1", "f1", "f2", "f3"]
    assert [look["id"] for look in view["needs_a_look"]] == ["f3", "f2", "n1"]
    assert [look.id for look in read_chapter(stages.book, 2).needs_a_look] == ["f3", "f2", "n1"]


def test_a_range_shows_the_few_of_each_chapter_against_the_one_before(bare, stages, endpoint):
    script_chapter(endpoint, ("Bram had the key.", fact("brass key", "holder", "Bram")))
    script_chapter(endpoint, *NEWS)
    stages.write_ahead(1, 2)
    shown = bare("approve", "1-2", "--dry-run")
    assert "replaces: brass key · holder: Bram" in shown.out and " approve 1-2" in shown.out
    assert stages.book.settled() == []


@pytest.mark.parametrize("before", [0, 4])
def test_an_import_shows_the_grave_however_long_it_is(bare, book, endpoint, before):
    quiet = [[(f"Rain fell on day {n}.", fact("story", "time", str(n), f"day {n}"))] for n in range(1, before + 1)]
    extracted(book, endpoint, [*quiet, NEWS])
    shown, last = bare("confirm").out, before + 1
    assert f"{last}.f3  Bram" in shown and "hair): red" not in shown and "Other changes: " in shown
    assert "hair): red" in bare("confirm", last, "--dry-run").out
    assert bare("confirm", "--json").json["needs_a_look"][-2]["id"] == f"{last}.f3"
