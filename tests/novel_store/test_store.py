import codecs

import pytest

from manuscripts.decoding import decode
from manuscripts.prose import Prose, length
from novel_store.book.boundaries import BoundaryError
from novel_store.book.limits import first_bounds, resolve_limits
from novel_store.upkeep.health import diagnose, repair
from schemas.contract import Contract
from schemas.errors import InkgateError
from tests.support.books import CONTRACT, append_to, change_json, snapshot

SIMPLIFIED = "雪停了。他在门口站了一会儿，说：“这个人不是我们要找的。”\n第二天，船来了。\n"
TRADITIONAL = "雪停了。他在門口站了一會兒，說：「這個人不是我們要找的。」\n第二天，船來了。\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SIMPLIFIED, name) for name in ("utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16", "utf-16-le", "utf-16-be")),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gbk"),
        ("She said, “It’s the café on the corner — isn’t it?”\nHe nodded, and they went in.\n", "cp1252"),
    ],
)
def test_any_common_encoding_reads_as_clean_utf8(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "x") == text


@pytest.mark.parametrize("raw", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", codecs.BOM_UTF8 + b"\xff\xfe"])
def test_what_is_not_text_is_refused_by_name(raw):
    with pytest.raises(InkgateError, match=r"notes\.md is not text"):
        decode(raw, "notes.md")


@pytest.mark.parametrize(
    ("text", "rule", "count"),
    [
        ("It’s a well-known fact — 3,000 of them.", "words", 7),
        ("雪停了。 他说 OK", "characters", 8),
        ("雪停了。 他说 OK", "han", 5),
    ],
)
def test_length_follows_the_named_rule(text, rule, count):
    assert length(text, rule) == count


def test_front_matter_and_heading_are_not_paragraphs():
    prose = Prose("---\ntitle: x\n---\n\n# One\n\nMr. Hale left. She stayed!\n　　雪停了。“走吧。”他说。")
    assert prose.title == "One"
    assert [s.text for s in prose.sentences] == ["Mr. Hale left.", "She stayed!", "雪停了。", "“走吧。”", "他说。"]
    assert all(prose.text[s.start : s.end] == s.text for s in prose.sentences)


@pytest.mark.parametrize(
    ("ranges", "bounds"),
    [
        ([(None, None), (100, 200)], (100, 200)),
        ([(150, None), (100, 200)], (150, 200)),
        ([(0, None), (100, 200)], (None, 200)),
        ([(500, None), (100, 200)], (500, None)),
        ([(None, 50), (100, 200)], (None, 50)),
        ([(100, 100)], (100, 100)),
    ],
)
def test_each_bound_comes_from_the_first_source_that_sets_it(ranges, bounds):
    assert first_bounds(ranges) == bounds


def test_limits_go_contract_then_set_up_then_style_then_project(book):
    change_json(book, "intent/style-profile.json", dialogue={"min_ratio": 0.1, "max_ratio": 0.5})
    change_json(book, "intent/author-setup.json", dialogue_ratio={"max": 0.4}, chapter_length={"min_cjk": 900})
    limits = resolve_limits(book, Contract(**CONTRACT, min_chars=1000))
    assert (limits.min_length, limits.max_length, limits.min_dialogue, limits.max_dialogue) == (1000, 2500, 0.1, 0.4)


@pytest.mark.parametrize("kind", ["options", "decision", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "call", "halt"])
@pytest.mark.parametrize(
    "path",
    [
        "manuscript/chapter-001.md",
        "memory/deltas/chapter-001.json",
        "canon/rules/new.md",
        "intent/author-setup.json",
        "drafts/chapter-002.md",
        "runs/chapter-001/../../manuscript/chapter-001.md",
    ],
)
def test_no_stage_before_s6_can_write_the_story_or_the_set_up(book, kind, path):
    with pytest.raises(BoundaryError):
        book.writer(kind, 1).write(path, "x")


def test_a_link_out_of_the_book_is_neither_written_through_nor_read(stages, endpoint, tmp_path):
    book, outside = stages.book, tmp_path / "outside"
    outside.mkdir()
    (outside / "private.md").write_text("PRIVATE")
    (book.root / "canon/rules/linked.md").symlink_to(outside / "private.md")
    stages.write()
    assert not any("PRIVATE" in exchange.asked.user for exchange in endpoint.exchanges)
    (book.root / "runs/chapter-002").symlink_to(outside)
    with pytest.raises(BoundaryError):
        book.writer("call", 2).write("runs/chapter-002/x", "x")


def test_repair_restores_structure_and_leaves_the_story_alone(stages):
    book = stages.book
    stages.settle(2)
    append_to(book, "manuscript/chapter-002.md", "\nMine.\n")
    before = snapshot(book)
    lost = ["manuscript/chapter-001.md", "index/chapter-index.json", "memory/narrative-state/events.jsonl"]
    for path in [*lost, "issues/.gitkeep"]:
        (book.root / path).unlink()
    (book.root / "issues").rmdir()
    assert {problem.path for problem in diagnose(book)} == {*lost, "issues", "manuscript/chapter-002.md"}
    _, remaining = repair(book)
    assert [(problem.path, problem.notice) for problem in remaining] == [("manuscript/chapter-002.md", True)]
    after = snapshot(book)
    assert {path: after[path] for path in before} == before


def test_repair_does_not_guess_at_a_broken_file(book):
    (book.root / "intent/author-setup.json").write_text('{"project_title": "Three years of work",')
    before = snapshot(book)
    assert [problem.path for problem in repair(book)[1]] == ["intent/author-setup.json"]
    assert snapshot(book) == before
