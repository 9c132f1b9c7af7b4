"""The pen name, blurb and cover of an export, and a chapter that is ready to paste."""

import io
import zipfile

import pytest
from docx import Document
from lxml import etree
from PIL import Image

from manuscripts.readers.path import read_manuscript
from manuscripts.writers.cover import read_cover
from manuscripts.writers.pasting import as_pasted
from tests.support.books import bring, make_book, snapshot
from tests.support.command import Command
from tests.support.epubcheck import passes_epubcheck

NAME = "R & <J> 墨客"
BLURB = "Chapter 1 opens on a <b>ferry</b> & a debt.\n\n第二章 见分晓"


def picture(path, kind="JPEG", mode="RGB", **saving):
    Image.effect_noise((60, 90), 40).convert(mode).save(path, kind, **saving)
    return path


@pytest.fixture
def written(bare, book):
    bring(book, "Orla kept the *ferry*.\n\n* * *\n\nShe owed well-nigh 3,000 — or more.", "Wenna came at dusk.")
    return bare


def story(path):
    return [(section.kind, section.heading, section.paragraphs) for section in read_manuscript(path).sections]


@pytest.mark.parametrize("format", ["epub", "docx"])
@pytest.mark.parametrize("blurb", [BLURB, "Chapter 1\nA ferry.", "Prologue\nA ferry.", "第一卷 渡口\n第一章 雾"])
def test_an_export_with_a_title_page_imports_as_the_same_chapters(written, tmp_path, format, blurb):
    written("export", "-o", before := tmp_path / f"before.{format}")
    written("setup", "--pen-name", NAME, "--blurb", blurb, "--cover", picture(tmp_path / "c.png", "PNG"))
    written("export", "-o", after := tmp_path / f"after.{format}")
    assert story(after) == story(before) and len(story(after)) == 2


def test_they_are_set_once_and_go_into_both_formats(written, book, tmp_path):
    setup, cover = book.text("intent/author-setup.json"), picture(tmp_path / "misnamed.png")
    (tmp_path / "blurb.txt").write_bytes(BLURB.encode("utf-16"))
    written("setup", "--pen-name", NAME, "--cover", cover)
    assert NAME in written("setup", "--blurb-file", "blurb.txt").out
    assert book.text("intent/author-setup.json") == setup
    for format in ("epub", "docx"):
        written("export", "-o", f"out.{format}")
    with zipfile.ZipFile("out.epub") as epub:
        package = etree.fromstring(epub.read("EPUB/package.opf"))
        item = package.find(".//{*}item[@properties='cover-image']")
        assert (epub.read(f"EPUB/{item.get('href')}"), item.get("media-type")) == (cover.read_bytes(), "image/jpeg")
    assert package.findtext(".//{*}creator") == NAME
    assert package.findtext(".//{*}description") == BLURB.replace("\n\n", "\n")
    word = Document("out.docx")
    assert word.core_properties.author == NAME and len(word.inline_shapes) == 1
    assert [paragraph.text for paragraph in word.paragraphs[2:5]] == [NAME, *BLURB.split("\n\n")]
    cleared = written("setup", "--pen-name", "", "--no-cover", "--json").json["publishing"]
    assert (cleared["pen_name"], cleared["cover"]) == ("", None) and cleared["blurb"]


def test_an_epub_with_a_cover_passes_epubcheck(written, tmp_path):
    written("setup", "--pen-name", NAME, "--blurb", BLURB + "\x0b\x01", "--cover", picture(tmp_path / "c.jpg"))
    written("export", "-o", "out.epub")
    assert passes_epubcheck("out.epub")


def test_a_printers_or_a_cameras_cover_is_made_plain(written, tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    for path, size in (
        (picture(tmp_path / "print.jpg", mode="CMYK"), (60, 90)),
        (picture(tmp_path / "phone.jpg", exif=turned), (90, 60)),
    ):
        made = Image.open(io.BytesIO(read_cover(path).content))
        assert (made.mode, made.size, dict(made.getexif())) == ("RGB", size, {})
        written("setup", "--cover", path)
        written("export", "--format", "docx")


def test_a_bad_cover_is_refused_with_the_cause_and_changes_nothing(bare, book, tmp_path):
    (tmp_path / "words.jpg").write_text("no picture")
    (tmp_path / "cut.jpg").write_bytes(picture(tmp_path / "whole.jpg").read_bytes()[:1500])
    picture(tmp_path / "web.jpg", "WEBP")
    Image.new("1", (8000, 8000)).save(tmp_path / "huge.png")
    bare("setup")
    before = snapshot(book)
    causes = {"none.jpg": "missing", "words.jpg": "JPEG or PNG", "web.jpg": "JPEG or PNG", "cut.jpg": "cut short"}
    for name, cause in (causes | {"huge.png": "too large"}).items():
        assert cause in bare("setup", "--pen-name", NAME, "--cover", name, code=1).err
    assert "4,000" in bare("setup", "--blurb", "x" * 4001, code=1).err
    assert snapshot(book) == before


def test_a_chapter_to_paste_is_its_text_alone(written, tmp_path):
    printed = written("export", "--paste", 1)
    assert printed.out == "Orla kept the ferry.\n\n• • •\n\nShe owed well-nigh 3,000 — or more.\n"
    assert "Title: Chapter 1" in printed.err and "14 words" in printed.err
    assert "Title: Chapter 1" in written("export", "--paste", 1, "-o", "one.txt").out
    assert (tmp_path / "one.txt").read_text("utf-8") == printed.out
    assert "ends at chapter 2" in written("export", "--paste", 3, code=1).err
    written("export", "--paste", "1-2", code=2)
    written("export", "--paste", 1, "-o", "one.docx", code=2)


def test_a_chinese_chapter_is_indented_and_counted_with_its_punctuation(capsys, tmp_path):
    bring(book := make_book(tmp_path / "zh", "zh-CN"), "他说**“走。”**然后走了。\n\n> 船已开。")
    pasted = Command(capsys, book.root)("export", "--paste", "第1章", "--json").json
    assert (pasted["text"], pasted["length"]) == ("　　他说“走。”然后走了。\n　　船已开。", 15)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("**Go *now*, she** said, _twice_, __loudly__.", "Go now, she said, twice, loudly."),
        ("***All*** of `it`, ~~gone~~.", "All of it, gone."),
        ("## Later", "Later"),
        ("See [the map](maps/a.png).![x](b.png)<!-- cut this -->", "See the map."),
        ("| rank | 3 |", "rank  3"),
        ("|---|:-:|", ""),
        ("---", "• • •"),
        (r"A \*real\* star.", "A *real* star."),
        *((same, same) for same in ("f**k, s**t", "2*3*4 in snake_case_name", "[Skill](rare) <Level 2>", ">_< 啊~~~")),
    ],
)
def test_marks_go_and_what_only_looks_like_them_stays(typed, plain):
    assert as_pasted([typed], "en") == plain
