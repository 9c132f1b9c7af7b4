import shutil
from pathlib import Path

import pytest
from docx import Document

from evals.benchmarks.long_book import write_record
from manuscripts.prose import Prose
from schemas.delta import Delta
from tests.support.books import append_to, change_json, make_book, snapshot
from tests.support.command import Command
from tests.support.epubcheck import passes_epubcheck
from tests.support.manuscripts import chapters, novel, prose, saved, story_of

YES = ("--yes", "--no-extract")
AWKWARD = (
    'A <b> & "B" ]]> &amp; 😀 𠮷, *so* _very_ **cold**, 2*3*4, a_b and  two spaces.\n\n* * *\n\n#### A scene\n\n'
    "| Level | 3 |\n|---|---|\n\nChapter 1 was short.\n\n{{ 7 * 7 }}\n\n"
)
BOOKS = {
    "en": novel(["## Prologue", "# Coast\n\nAn epigraph.\n\n## Ferry", "## 1984"])
    + AWKWARD
    + novel(["## Interlude: Ice", "# Inland\n\n## Bell", "## Epilogue"], seed=1),
    "zh": novel(["楔子", "第一卷 风起\n第一章 渡", "第二章 钟"], "zh")
    + AWKWARD
    + novel(["番外一", "第二卷\n第一章", "尾声"], "zh", seed=1),
}


@pytest.fixture
def imported(bare):
    bare("import", saved(BOOKS["en"], "novel.md"), *YES)
    return bare


def headings(inkgate, *flags):
    inkgate("export", "-o", path := saved("", "out.md"), *flags)
    return [
        line.lstrip("# ") for line in path.read_text(encoding="utf-8").split("\n") if line.startswith(("## ", "### "))
    ]


@pytest.mark.parametrize("language", BOOKS)
def test_every_format_imports_again_as_the_same_book(capsys, tmp_path, language):
    first = make_book(tmp_path / "first", language)
    Command(capsys, first.root)("import", saved(BOOKS[language], "novel.md"), *YES)
    assert len(story_of(first)) == 8
    for format in ("txt", "md", "epub", "docx"):
        Command(capsys, first.root)("export", "--format", format, "-o", f"out.{format}")
        again = make_book(tmp_path / format, language)
        Command(capsys, again.root)("import", f"out.{format}", *YES)
        assert story_of(again) == story_of(first), format
        assert Command(capsys, first.root)("import", f"out.{format}", *YES, "--json").json["new"] == []


def test_txt_is_laid_out_as_serial_platforms_take_it(bare, book):
    bare("import", saved("# 渡口\n雪停了。\n\n天亮了。\n# 钟声\n他走了。", "novel.md"), *YES)
    report = bare("export", "--json").json
    assert report["path"] == str(book.root / "exports/The-Ferry.txt")
    assert (
        book.text("exports/The-Ferry.txt")
        == "第1章 渡口\n\n　　雪停了。\n　　天亮了。\n\n\n第2章 钟声\n\n　　他走了。\n"
    )


def test_a_volume_or_a_range_comes_with_its_own_extras(imported):
    coast, inland = ["Volume 1: Coast", "Chapter 1: Ferry", "Chapter 2: 1984"], ["Volume 2: Inland", "Chapter 3: Bell"]
    assert headings(imported, "--volume", 1) == ["Prologue", *coast, "Interlude: Ice"]
    assert headings(imported, "--volume", 2) == [*inland, "Epilogue"]
    assert headings(imported, "--chapters", "2") == [coast[0], coast[2]]
    assert headings(imported, "--chapters", "2-9") == [coast[0], coast[2], "Interlude: Ice", *inland, "Epilogue"]
    assert "the book has 2" in imported("export", "--volume", 3, code=1).err
    assert "ends at chapter 3" in imported("export", "--chapters", "7-9", code=1).err


def test_volumes_come_from_the_plan_when_the_import_had_none(bare):
    bare("import", saved(chapters(3)), *YES)
    parts = "".join(f"  - title: {title}\n    chapters: 2\n" for title in ("Coast", "Inland", "Unwritten"))
    saved(f"---\nparts:\n{parts}---\n", "book/plan/project.md")
    assert headings(bare, "--volume", 2) == ["Volume 2: Inland", "Chapter 3: Tide 3"]


def test_an_edit_that_is_not_settled_is_left_out_and_told(imported, book):
    append_to(book, "manuscript/chapter-001.md", "\nMy new line.\n")
    path = saved("", "out.txt")
    assert "inkgate sync" in imported("export", "-o", path).out
    assert "My new line." not in path.read_text(encoding="utf-8")
    imported("export", "-o", path, "--drafts")
    assert "My new line." in path.read_text(encoding="utf-8")


def test_an_export_never_replaces_a_books_own_file(imported, book, tmp_path):
    (tmp_path / "link.md").symlink_to(book.root / "manuscript/chapter-001.md")
    before = snapshot(book)
    for path in ("book/manuscript/chapter-001.md", "book/x/../inkgate.toml", "book/Canon/new.md", "link.md"):
        assert "own files" in imported("export", "--format", "md", "-o", path, code=1).err
    assert "not a file" in imported("export", "-o", "book", code=1).err
    assert "--format" in imported("export", "-o", "out.pdf", code=1).err
    assert snapshot(book) == before


@pytest.mark.parametrize(
    "command", [("export", "-o", "mine.txt"), ("graph", "-o", "mine.xml"), ("audit", "--dry-run", "-o", "mine.html")]
)
def test_no_command_replaces_a_file_of_the_authors(imported, command):
    mine = saved("Ten years of work.", command[-1])
    assert "is left as it is" in imported(*command, code=1).err
    assert mine.read_text(encoding="utf-8") == "Ten years of work."


def test_an_export_does_not_replace_the_manuscript_that_was_imported(imported, tmp_path):
    (tmp_path / "link.md").symlink_to("novel.md")
    for name in ("novel.md", "link.md"):
        assert "novel.md is left as it is" in imported("export", "-o", name, code=1).err
    assert (tmp_path / "novel.md").read_text(encoding="utf-8") == BOOKS["en"]


@pytest.mark.parametrize("flags", [(), ("-o", "out.md"), ("-o", "out.epub"), ("-o", "out.docx")])
def test_an_export_replaces_its_own_earlier_one_until_that_is_changed(imported, book, flags):
    path = Path(imported("export", *flags, "--json").json["path"])
    first = path.read_bytes()
    append_to(book, "manuscript/chapter-001.md", "\nMy new line.\n")
    shutil.rmtree(book.root / ".inkgate")
    again = ("export", *flags, "--drafts")
    imported(*again)
    assert path.read_bytes() != first
    path.write_bytes(marked := path.read_bytes() + b"Proofread to here.")
    assert "has changed since" in imported(*again, code=1).err
    assert path.read_bytes() == marked


def test_a_graph_replaces_its_own_earlier_one_and_no_other_commands_file(imported):
    for _ in range(2):
        imported("graph", "-o", "story.xml")
    assert "is left as it is" in imported("export", "--format", "txt", "-o", "story.xml", code=1).err


def test_an_empty_book_has_nothing_to_export(bare):
    assert "No chapter is settled" in bare("export", code=1).err


@pytest.fixture
def hostile(imported, book):
    change_json(book, "intent/author-setup.json", project_title="<A & B>\x07")
    write_record(
        book, 4, Prose("No title. \x08\x0b\x1b\x85\ufffe\uffff\ufdd0\U0001ffff\ue000 <p>e\u0301\n\n# </h1>"), Delta()
    )
    return imported


def test_word_finds_the_chapters_by_their_styles(hostile):
    hostile("export", "-o", "out.docx")
    styled = [(paragraph.style.name, paragraph.text) for paragraph in Document("out.docx").paragraphs]
    assert styled[:3] == [("Title", "<A & B>"), ("Heading 2", "Prologue"), ("Body Text", prose("en", "0-0"))]
    assert {("Heading 1", "Volume 2: Inland"), ("Heading 2", "Chapter 4")} <= set(styled)


def test_an_epub_passes_epubcheck_whatever_its_text_holds(hostile):
    hostile("export", "-o", "out.epub")
    assert passes_epubcheck("out.epub")
