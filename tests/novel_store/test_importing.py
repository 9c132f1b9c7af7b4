import pytest

from novel_store.book.folder import Book
from novel_store.disk import files
from tests.support.books import append_to, make_book, snapshot
from tests.support.command import Command
from tests.support.manuscripts import chapters, novel, prose, saved, story_of

YES = ("--yes", "--no-extract")


def test_a_dry_run_needs_no_book_and_counts_by_a_named_rule(capsys):
    path = saved("Prologue\n\nSnow.\n\nPART ONE\n\nChapter 7: Ice\n\n" + "word " * 410)
    report = Command(capsys, None)("import", path, "--dry-run", "--json").json
    shown = [
        [entry[key] for key in ("kind", "number", "heading", "line", "chapter", "length")]
        for entry in report["chapters"]
    ]
    assert shown == [["extra", None, "Prologue", 1, None, 1], ["chapter", 7, "Chapter 7: Ice", 7, 1, 410]]
    assert (report["encoding"], report["length_rule"], report["volumes"][0]["heading"]) == (
        "utf-8",
        "words",
        "PART ONE",
    )
    assert report["warnings"] == ["The first heading's number is 7."]


def test_without_approval_it_only_previews_and_names_the_command(bare, book):
    before = snapshot(book)
    result = bare("import", saved(chapters(2)), "--pattern", "Chapter //?|Chapter")
    assert "Chapter 2: Tide 2" in result.out
    assert result.out.endswith("novel.txt --pattern 'Chapter //?|Chapter' --yes\n")
    assert snapshot(book) == before


def test_an_imported_book_is_sound_and_keeps_all_of_its_source(bare, book):
    path = saved("For my mother.\n\n" + novel(["Prologue", "Part 1\n\n1. Ferry", "2. Bell", "Epilogue"]))
    report = bare("import", path, *YES, "--json").json
    assert sorted(story_of(book)) == [
        "chapter-001.md", "chapter-002.md",
        "extras/after-000-1-extra.md", "extras/after-000-2-volume.md", "extras/after-002-1-extra.md",
    ]  # fmt: skip
    assert book.text("manuscript/chapter-002.md") == f"# Chapter 2: Bell\n\n{prose('en', '0-2')}\n"
    assert book.settlement(2).origin == "adopted"
    assert (book.root / report["source"] / "original/novel.txt").read_bytes() == path.read_bytes()
    assert "For my mother." in book.text(f"{report['source']}/set-aside.md")
    assert bare("diagnose", "--json").json["problems"] == []
    assert bare("status", "--json").json["settled"] == 2
    assert bare("search", "harbour").out.startswith("2 ")


def test_importing_again_adds_only_what_is_new_and_keeps_the_authors_edits(bare, book):
    bare("import", saved(novel(["Prologue"], seed=1) + chapters(3)), *YES)
    append_to(book, "manuscript/chapter-002.md", "\nMy own line.\n")
    append_to(book, "manuscript/extras/after-000-1-extra.md", "\nAnd another.\n")
    before = snapshot(book)
    assert bare("import", "novel.txt", *YES, "--json").json["new"] == []
    assert snapshot(book) == before
    longer = novel(["Prologue"], seed=1) + chapters(5).replace("Tide 1\n\n", "Tide 1\n\nA new opening.\n\n")
    report = bare("import", saved(longer, "longer.txt", "utf-16"), *YES, "--json").json
    assert report["new"] == [4, 5]
    assert "another version of chapter 1," in report["warnings"][0]
    assert all(snapshot(book)[path] == content for path, content in before.items() if path.startswith("manuscript"))
    assert len(story_of(book)) == 6


def test_a_sequel_goes_on_from_the_book_and_a_stranger_must_be_asked_for(bare, book):
    bare("import", saved(chapters(2)), *YES)
    sequel = saved(novel(["Chapter 3", "Chapter 4"], seed="sequel"), "sequel.txt")
    stranger = saved(novel(["# Ferry", "# Bell"], seed="stranger"), "stranger.md")
    assert [bare("import", sequel, *YES, "--json").json["new"] for _ in range(2)] == [[3, 4], []]
    assert "--append" in bare("import", stranger, *YES, code=1).err
    assert [bare("import", stranger, *YES, "--append", "--json").json["new"] for _ in range(2)] == [[5, 6], []]
    assert book.settlement(6).title == "Chapter 6: Bell"
    forked = chapters(2) + sequel.read_text() + novel(["Chapter 5", "Chapter 6", "Chapter 7"], seed="fork")
    assert "part ways" in bare("import", saved(forked), *YES, code=1).err


def test_a_file_in_the_manuscript_folder_is_replaced_only_if_it_is_the_source(bare, book):
    saved("My only copy.", "book/manuscript/chapter-001.md")
    assert "is there already" in bare("import", saved(chapters(2)), *YES, code=1).err
    bare("import", book.root / "manuscript", *YES)
    assert book.text("manuscript/chapter-001.md").endswith("\n\nMy only copy.\n")
    assert bare("diagnose", "--json").json["problems"] == []


def test_the_author_is_told_when_the_manuscript_is_in_another_language(bare):
    assert "The manuscript is in Chinese" in bare("import", saved(novel(["第一章"], "zh")), *YES).out


class Killed(BaseException):
    pass


def test_an_import_killed_at_any_write_leaves_whole_chapters_and_can_be_finished(capsys, tmp_path, monkeypatch):
    path, write = saved(novel(["Prologue"], seed=1) + chapters(2)), files.put_in_place
    Command(capsys, make_book(tmp_path / "whole").root)("import", path, *YES)
    whole = story_of(Book(tmp_path / "whole"))
    for survived in range(10):
        book, left = make_book(tmp_path / f"book-{survived}"), iter(range(survived))
        inkgate = Command(capsys, book.root)

        def dying(*arguments, left=left):
            if next(left, None) is None:
                raise Killed
            write(*arguments)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(files, "put_in_place", dying)
            inkgate("import", path, *YES)
        assert inkgate("status", "--json").json["settled"] == sum("chapter" in name for name in story_of(book))
        assert story_of(book).items() <= whole.items()
        assert inkgate("diagnose", "--json").json["problems"] == []
        inkgate("import", path, *YES)
        assert story_of(book) == whole


def test_the_next_chapter_follows_the_imported_ones_and_an_open_one_is_never_displaced(inkgate, book):
    inkgate("import", saved(chapters(2)), *YES)
    inkgate("work", "--auto")
    assert (inkgate.open()["chapter"], inkgate.open()["waiting_for"]) == (3, "approval")
    exported = [inkgate("export", "-o", "out.md", *flag, "--json").json["chapters"] for flag in ([], ["--drafts"])]
    assert exported == [[1, 2], [1, 2, 3]]
    assert "reject 3" in inkgate("import", saved(chapters(3)), *YES, code=1).err
    inkgate("reject", 3, "--why", "I wrote it myself.")
    inkgate("import", "novel.txt", *YES)
    assert inkgate("diagnose", "--json").json["problems"] == []
    assert prose("en", "0-2")[:40] in inkgate("show", 3).out
    assert inkgate("status", "--json").json["open"] == []
