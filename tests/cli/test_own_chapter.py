import pytest

from manuscripts.readers.chapter import read_chapter
from schemas.errors import InkgateError
from tests.support.books import make_book, replace_in, snapshot

STORY = [
    "林默天没亮就到了青云坊，怀里揣着三枚回气丹。",
    "坊门还关着。",
    "对街的烟囱冒起了烟。",
    "有人在炸油条。",
    "门外落起雨来。",
]


def chapter(heading="第1章 卖丹"):
    return "\r\n".join([heading, *(f"　　{paragraph}" for paragraph in STORY)])


@pytest.fixture
def book(tmp_path):
    return make_book(tmp_path / "book", "zh-CN")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(("name", "mark"), [("a.txt", ""), ("a.md", "## ")])
def test_a_chapter_reads_the_same_however_it_was_saved(tmp_path, encoding, name, mark):
    (tmp_path / name).write_bytes((mark + chapter()).encode(encoding))
    prose, __ = read_chapter(tmp_path / name, 1)
    assert (prose.title, [each.text for each in prose.paragraphs]) == ("第1章 卖丹", STORY)


def test_numbered_scenes_are_one_chapter_and_a_heading_alone_is_none(tmp_path):
    (file := tmp_path / "a.txt").write_text("\n".join(["第3章 卖丹", "一", *STORY[:2], "二", *STORY[2:]]), "utf-8")
    assert [each.text for each in read_chapter(file, 3)[0].paragraphs] == ["一", *STORY[:2], "二", *STORY[2:]]
    file.write_text("第3章 卖丹\n", "utf-8")
    with pytest.raises(InkgateError, match="no text"):
        read_chapter(file, 3)


def test_several_chapters_are_for_import_and_a_wrong_number_is_asked_about(bare, book, tmp_path):
    before = snapshot(book)
    (file := tmp_path / "a.txt").write_text(chapter() + "\n" + chapter("第2章 还债").replace("。", "！"), "utf-8")
    assert f"import {file}" in bare("check", file, code=1).err
    file.write_text(chapter("第7章 卖丹"), "utf-8")
    assert bare("check", file, "--json").json["next"].endswith("--chapter 1 --yes")
    assert snapshot(book) == before


def test_from_an_import_to_a_checked_revised_and_exported_chapter(inkgate, endpoint, book, tmp_path):
    (tmp_path / "old.txt").write_text("第1章 下山\n林默下了山。\n第2章 进城\n城门很高。\n", "utf-8")
    inkgate("import", tmp_path / "old.txt", "--yes")
    assert inkgate("work", "--json").json["open"][0]["waiting_for"] == "selection"
    (file := tmp_path / "new.txt").write_text(chapter("第3章 卖丹"), "gb18030")
    assert "已经开始" in inkgate("check", file).out
    assert "篇幅不足" in inkgate("check", file, "--yes").out
    assert inkgate.open()["waiting_for"] == "approval"

    endpoint.script("reviser", {"versions": ["林默看见烟囱是冷的。", "林默闻到了烟味。"]})
    offered = inkgate("revision", 3, "--paragraphs", "3-4", "--why", "冷清些").out
    assert any("烟囱是冷的" in line and "闻到了烟味" in line for line in offered.splitlines())
    inkgate("rename", "林默", "陈默", "--yes")
    assert {"select a", "select b", "reject"} <= set(inkgate("show", 3, "--json").json["signals"])
    assert "改动的段落：3\n" in inkgate("select", 3, "b").out
    inkgate("show", 3)
    inkgate("approve", 3)

    replace_in(book, "manuscript/chapter-003.md", "落起雨来", "下起雪来")
    assert "改动的段落：4\n" in inkgate("sync").out
    inkgate("show", 3)
    inkgate("approve", 3)
    inkgate("export", "--format", "docx", "--chapters", "3", "--output", tmp_path / "out.docx")
    prose, __ = read_chapter(tmp_path / "out.docx", 3)
    told = [STORY[0].replace("林", "陈"), STORY[1], "陈默闻到了烟味。", "门外下起雪来。"]
    assert (prose.title, [each.text for each in prose.paragraphs]) == ("第3章 卖丹", told)


def test_limits_are_made_exact_by_a_flag(bare):
    assert bare("setup", "--exact-limits", "--json").json["limits"]["exact"] is True
    assert not bare("setup", "--no-exact-limits", "--json").json["limits"].get("exact")
