"""The awkward text and Markdown files in ../shared, each against its stated result."""

import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.books import make_book
from tests.support.command import Command
from tests.support.manuscripts import story_of

SAMPLES = Path(__file__).parents[2].parent / "shared/samples/files"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files in ../shared are absent")
EVERY = json.loads((SAMPLES / "cases.json").read_text(encoding="utf-8")) if SAMPLES.is_dir() else []
CASES = [
    case for case in EVERY if case["command"].startswith("inkgate import") and case["file"].endswith((".txt", ".md"))
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_sample_gives_its_stated_result(capsys, tmp_path, case):
    book = make_book(tmp_path / "book", case["language"][:2])
    inkgate = Command(capsys, book.root)
    report = inkgate("import", SAMPLES / case["file"], "--yes", "--no-extract", "--json").json
    chapters = [text for name, text in story_of(book).items() if name.startswith("chapter-")]
    assert len(chapters) == case["chapters"]
    assert [words for words in case["must_hold"] if words not in "".join(chapters)] == []
    assert [words for words in case["must_not_hold"] if words in "".join(chapters)] == []
    if case["kind"] == "wrong count":
        assert {chapter["length"] for chapter in report["chapters"]} == {int(case["expected"].split()[0])}
    if case["kind"] == "export":
        exported = Path(inkgate("export", "--format", "md", "--json").json["path"]).read_text(encoding="utf-8")
        parts = [part for block in MarkdownIt().parse(exported) for part in block.children or [block]]
        shown = "".join(part.content for part in parts if part.type == "text")
        assert all(words in shown for words in case["must_hold"])
