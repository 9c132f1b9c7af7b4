"""Each Word and EPUB file among the shared samples gives the result that is stated for it."""

import json
from pathlib import Path

import pytest

from tests.support.books import make_book
from tests.support.command import Command

SAMPLES = Path(__file__).parents[3] / "shared/samples/files"
LISTED = json.loads((SAMPLES / "cases.json").read_text(encoding="utf-8")) if SAMPLES.is_dir() else []
CASES = [case for case in LISTED if case["file"].endswith((".docx", ".epub"))]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files in ../shared are absent")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_sample_gives_its_stated_result(capsys, tmp_path, case):
    book = make_book(tmp_path / "book", case["language"][:2])
    Command(capsys, book.root)("import", SAMPLES / case["file"], "--yes", "--no-extract")
    chapters = sorted(book.root.glob("manuscript/chapter-*.md"))
    text = "\n".join(chapter.read_text(encoding="utf-8") for chapter in chapters)
    assert len(chapters) == case["chapters"]
    assert len(list(book.root.glob("manuscript/extras/*-volume.md"))) == case.get("volumes", 0)
    assert [words for words in case["must_hold"] if words not in text] == []
    assert [words for words in case["must_not_hold"] if words in text] == []
