"""Renaming, inserting and removing as an author does, with the engine and the simulated model."""

from tests.support.books import bring
from tests.support.bookwide import assert_sound, files
from tests.support.story import OPENING, answer_for, fact, script_chapter, use

DEATH = ("That night Bram died.", fact("Bram", "life", "dead"))


def two_chapters(stages, endpoint):
    script_chapter(endpoint, *OPENING)
    stages.settle()
    script_chapter(endpoint, ("Bram rowed home.", use("Bram")))
    stages.settle()


def test_a_rename_is_previewed_made_and_undone_with_no_engine(bare, book, isolated):
    bring(book, "Will met William. “Will you stay?”")
    before = files(book)
    shown = bare("rename", "Will", "Tom Reed", "--also", "William").out
    assert "Will you ×1  (an ordinary word)" in shown
    assert shown.endswith("rename Will 'Tom Reed' --also William --yes\n")
    assert files(book) == before
    assert bare("rename", "Will", "Tom", "--yes", "--json").json["places"] == 1
    assert "Tom met William. “Will you" in book.text("manuscript/chapter-001.md")
    assert bare("undo", "--json").json["next"] == "inkgate undo --yes"
    bare("undo", "--yes")
    assert files(book) == before
    assert "There is no chapter 9" in bare("remove", 9, code=1).err
    assert not isolated.state.exists()


def test_an_inserted_chapter_is_written_through_the_gates(inkgate, stages, endpoint):
    two_chapters(stages, endpoint)
    assert inkgate("insert", 2, "--yes", "--json").json["next"] == "inkgate work 2"
    assert inkgate("status", "--json").json["next"] == "inkgate work 2"
    script_chapter(endpoint, DEATH)
    inkgate("work", 2, "--auto")
    assert "The next chapter is already written" in inkgate("context", 2, "--json").out
    assert [(f["chapter"], f["quote"]) for f in inkgate("impact", 2, "--json").json["findings"]] == [
        (3, "Bram rowed home.")
    ]
    inkgate("approve", 2)
    assert inkgate("status", "--json").json["next"] == "inkgate resolve 3 I1 --fix"
    assert_sound(stages.book)


def test_an_inserted_chapter_is_handed_in(inkgate, stages, endpoint, tmp_path):
    two_chapters(stages, endpoint)
    (own := tmp_path / "own.txt").write_text("Chapter 7: The Wake\n\nThat night Bram died.\n")
    assert inkgate("insert", 2, own, "--yes", "--json").json["next"] == "inkgate sync"
    endpoint.script("archivist", answer_for([DEATH]))
    inkgate("sync")
    inkgate("approve", 2)
    assert stages.book.settlement(2).title == "Chapter 2: The Wake"
    assert [f["chapter"] for f in inkgate("impact", 2, "--json").json["findings"]] == [3]
    assert_sound(stages.book)


def test_waiting_workflows_and_a_batch_go_on_after_a_move(inkgate, book):
    inkgate("batch", "--chapters", 4, "--ahead", 2)
    inkgate("approve", 1)
    inkgate("continue")
    inkgate("remove", 1, "--yes")
    status = inkgate("status", "--json").json
    assert ([c["chapter"] for c in status["open"]], status["batch"]["last"]) == ([1, 2], 3)
    inkgate("continue")
    inkgate("approve", "1-2")
    inkgate("continue")
    inkgate("approve", 3)
    assert book.settled() == [1, 2, 3]
    assert_sound(book)


def test_a_task_that_waits_for_an_agent_is_set_again_with_the_new_name(inkgate, stages, endpoint, monkeypatch):
    two_chapters(stages, endpoint)
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    inkgate("work")
    assert inkgate("rename", "Bram", "Osk", "--yes", "--json").json["done"]
    assert inkgate("status", "--json").json["next"] == "inkgate continue"
    inkgate("continue")
    [task] = inkgate.open()["tasks"]
    assert "Osk" in stages.book.text(task)
    assert "Bram" not in stages.book.text(task)


def test_a_moved_and_renamed_chapter_can_still_be_asked_about(bare, stages, endpoint):
    two_chapters(stages, endpoint)
    stages.settle(2)
    calls = bare("calls", 2, "--json").json
    bare("rename", "Bram", "Osk", "--yes")
    bare("insert", 1, "--yes")
    bare("remove", 4, "--yes")
    assert bare("calls", 3, "--json").json["calls"] == calls["calls"]
    assert "Osk rowed home." in (shown := bare("show", 3, "--all", "--json").out)
    assert "Bram" not in shown + bare("show", 2, "--all").out + bare("state").out + bare("ledger").out
    assert 3 in [found["chapter"] for found in bare("search", "Osk", "rowed", "--json").json["passages"]]
    for command in (["context", 3], ["context", 4], ["context", 5], ["cost"], ["show", 1], ["why", "2.f1"]):
        assert bare(*command).out
    assert "only its heading" in bare("export", "-o", "book.txt").out


def test_a_chapter_goes_in_before_one_that_waits(inkgate, stages):
    stages.settle()
    stages.write_ahead(2)
    inkgate("insert", 2, "--yes")
    assert inkgate("status", "--json").json["next"] == "inkgate work 2"
    inkgate("work", "--auto")
    inkgate("approve", 2)
    assert "ending of chapter 2 has changed" in inkgate("approve", 3, code=1).err
    inkgate("continue")
    inkgate("approve", 3)
    assert_sound(stages.book)


def test_an_outlined_book_keeps_each_point_with_its_chapter(inkgate, book, tmp_path):
    points = ["Orla finds the bell.", "Orla sells the bell.", "Orla buys it back."]
    (outline := tmp_path / "outline.txt").write_text("".join(f"Chapter {n}\n{p}\n\n" for n, p in enumerate(points, 1)))
    inkgate("outline", outline, "--yes")
    inkgate("work", "--auto")
    inkgate("approve", 1)
    inkgate("work", "--auto")
    inkgate("rename", "Orla", "Tessaly", "--yes")
    inkgate("insert", 1, "--yes")
    inkgate("approve", 3)
    inkgate("work", "--auto")
    held = [book.data(f"plan/chapter-contracts/chapter-00{n}.json")["points"] for n in (2, 3, 4)]
    assert held == [[point.replace("Orla", "Tessaly")] for point in points]
    assert inkgate("work", 1, "--auto", "--json").json["open"][0]["waiting_for"] == "approval"
    assert_sound(book)
