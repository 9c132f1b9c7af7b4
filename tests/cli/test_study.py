import json

from tests.activities.test_study import links, notes, novel
from tests.support.books import append_to, snapshot
from tests.support.command import eventually


def test_a_study_is_estimated_read_reported_adopted_and_dropped(inkgate, book, endpoint, tmp_path):
    novel(tmp_path / "ref.txt", 8)
    inkgate("status")
    before = snapshot(book)
    offer = inkgate("study", "ref.txt", "--first", 4, "--json").json
    assert offer["next"] == "inkgate study ref.txt --first 4 --yes" and offer["to_read"] == [1, 2, 3, 4]
    assert offer["estimate"]["calls"] == 5 and offer["estimate"]["tokens"] and offer["estimate"]["seconds"]
    assert snapshot(book) == before and not endpoint.roles()
    assert "4 of 8 (1–4)" in inkgate("study", "ref.txt", "--first", 4, "--yes").out and len(endpoint.roles()) == 5
    assert inkgate("study", "ref.txt", "--first", 2, "-o", "ref.html", "--json").json["done"]
    assert "Zorvath" in (tmp_path / "ref.html").read_text("utf-8") and len(endpoint.roles()) == 5

    assert "Dialogue is about" in inkgate("study", "--adopt").out and not book.has("plan/patterns.md")
    inkgate("study", "--adopt", "--yes")
    append_to(book, "plan/patterns.md", "- My own rule.\n")
    assert "My own rule" in inkgate("study", "--drop").out and book.has("plan/patterns.md")
    inkgate("study", "--drop", "--yes")
    assert not book.has("plan/patterns.md")
    assert "Zorvath" not in inkgate("search", "astrolabe").out + inkgate("state").out
    inkgate("diagnose")


def test_an_agent_does_the_reading(inkgate, tmp_path, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    tasks = inkgate("study", novel(tmp_path / "ref.txt", 2), "--yes", "--json").json["reading"]["tasks"]
    assert len(tasks) == 2 and inkgate("study", "ref.txt", "--yes", "--json").json["reading"]["tasks"] == tasks
    assert "Another study" in inkgate("study", novel(tmp_path / "other.txt", 3), code=1).err

    def submit(task, answer):
        (tmp_path / "answer").write_text(json.dumps(answer))
        inkgate("submit", task.rpartition("/")[2].removesuffix(".md"), "answer")

    for task in tasks:
        submit(task, notes())
    [task] = eventually(lambda: [t for t in inkgate("status", "--json").json["reading"]["tasks"] if t not in tasks])
    submit(task, links())
    assert eventually(lambda: (report := inkgate("study", "--json").json)["done"] and report)["linked"] == 2


def test_what_cannot_be_studied_is_refused_with_the_cause(bare, tmp_path):
    novel(tmp_path / "ref.txt", 3)
    assert "No novel" in bare("study", code=1).err
    assert "missing" in bare("study", "none.txt", code=1).err
    assert "ends at chapter 3" in bare("study", "ref.txt", "--chapters", "5-9", code=1).err
    assert "No pattern shows" in bare("study", "ref.txt", "--adopt", "--yes", code=1).err
    bare("study", "ref.txt", "--first", 2, "--sample", 2, code=2)
