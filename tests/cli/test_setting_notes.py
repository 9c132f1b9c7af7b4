import json

from tests.activities.test_setting_notes import NOTES, long_notes
from tests.support.command import eventually


def test_notes_are_previewed_confirmed_and_told_of_after_a_chapter_and_a_batch(inkgate, book, endpoint, tmp_path):
    (tmp_path / "setting.md").write_text(NOTES)
    assert inkgate("notes", "setting.md", "--dry-run", "--json").json["estimate"]["tokens"] and not endpoint.roles()
    preview = inkgate("notes", "setting.md", "--skip", "2").out
    assert "✗   2  Orla · trait(Eyes): grey" in preview and " notes --skip 2 --yes" in preview
    assert inkgate("status", "--json").json["next"] == "inkgate notes"
    assert inkgate("notes", "--skip", "2", "--yes", "--json").json["done"] and endpoint.roles() == ["setting"]
    assert "grey" not in inkgate("state", "Orla").out and "herons" in inkgate("search", "fog").out

    book.file("canon/rules/laws.md").write_text(long_notes(400))
    told = "writer, the editor and reviewers, for want of room"
    assert told in inkgate("work", "--auto").out and told in inkgate("show", 1).out
    inkgate("approve", 1)
    assert told in inkgate("batch", "--chapters", 1, "--approve-clean").out
    assert not any("harbourmaster" in prompt for prompt in endpoint.prompts("writer"))


def test_an_agent_reads_the_notes(inkgate, book, tmp_path, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    (tmp_path / "cast.txt").write_text("Orla keeps the ferry.")
    [task] = inkgate("notes", "cast.txt", "--json").json["reading"]["tasks"]
    assert inkgate("notes", "cast.txt", "--json").json["reading"]["tasks"] == [task]
    card = {"paragraph": 1, "quote": "Orla keeps", "name": "Orla", "type": "character"}
    (tmp_path / "answer").write_text(json.dumps({"hidden": [], "entities": [card], "facts": [], "ledger": []}))
    inkgate("submit", task.rpartition("/")[2].removesuffix(".md"), "answer")
    eventually(lambda: inkgate("status", "--json").json["next"] == "inkgate notes")
    inkgate("notes", "--yes")
    assert book.has("canon/entities/orla.md")


def test_bad_files_are_refused_with_the_cause(bare, book, tmp_path):
    (tmp_path / "blank.txt").write_text("\n---\n")
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0")
    (tmp_path / "huge.txt").write_text("tide " * 200_001)
    for name, cause in {
        "none.txt": "missing",
        "blank.txt": "no text",
        "old.doc": "Word 97",
        "huge.txt": "1,000,000",
    }.items():
        assert cause in bare("notes", name, code=1).err
    assert "No setting notes" in bare("notes", "--yes", code=1).err and not book.has("memory/draft/notes.json")
