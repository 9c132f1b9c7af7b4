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
