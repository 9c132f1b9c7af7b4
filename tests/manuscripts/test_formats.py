import struct
from pathlib import Path
from random import Random

import pytest
from docx import Document

from manuscripts.readers.path import read_manuscript
from tests.support.books import snapshot
from tests.support.manuscripts import chapters, epub, novel, numbers, outline, prose, saved, warnings, zipped


def paragraph(seed):
    return f"<p>{prose('en', seed)}</p>"


def test_an_epub_is_read_in_the_order_of_its_spine_with_several_chapters_to_a_page():
    pages = {
        "z.xhtml": f"<h2>Chapter 1</h2><h3>The Ferry</h3>{paragraph(1)}<hr/>"
        "<p>It was <i>very</i>\n <b>cold</b>&nbsp;now.</p>",
        "a.xhtml": f"{paragraph(2)}<h2>Chapter 2<br/>The Bell</h2><p>One<br>two<p>三\n四<img src='x.png'>",
    }
    manuscript = read_manuscript(epub(pages))
    assert outline(manuscript) == [("chapter", "Chapter 1: The Ferry"), ("chapter", "Chapter 2 The Bell")]
    assert manuscript.chapters[0].paragraphs[1:] == ["* * *", "It was _very_ **cold**\xa0now.", prose("en", 2)]
    assert manuscript.chapters[1].paragraphs == ["One", "two", "三四"]
    assert "Pictures, left only in the kept source: 1." in warnings(manuscript)


def test_an_epubs_contents_name_the_chapters_that_its_pages_do_not_mark():
    pages = {"1.xhtml": f"<p><b>Ferry</b></p>{paragraph(1)}<a id='b'/>{paragraph(2)}", "2.xhtml": paragraph(3)}
    by_ncx = read_manuscript(epub(pages, ncx=[("Ferry", "1.xhtml"), ("Bell", "1.xhtml#b"), ("Ice", "2.xhtml")]))
    assert [(c.heading, c.paragraphs) for c in by_ncx.chapters] == [
        (title, [prose("en", n)]) for n, title in enumerate(["Ferry", "Bell", "Ice"], 1)
    ]
    nav = (
        '<li><a href="1.xhtml">Coast</a><ol><li><a href="1.xhtml">Ferry</a></li><li><a href="1.xhtml#b">Bell</a></li>'
        '</ol></li><li><a href="2.xhtml">Inland</a><ol><li><a href="2.xhtml">Ice</a></li></ol></li>'
    )
    by_nav = read_manuscript(epub(pages, nav=nav))
    assert [heading for _, heading in outline(by_nav)] == ["Coast", "Ferry", "Bell", "Inland", "Ice"]
    assert [c.paragraphs for c in by_nav.chapters] == [c.paragraphs for c in by_ncx.chapters]


@pytest.mark.parametrize("titles", [["The Ferry", "The Bell"], ["Chapter 1", "Chapter 2"]])
@pytest.mark.parametrize("marked_by", ["style", "bold"])
def test_a_docx_is_split_at_heading_styles_or_bold_titles(titles, marked_by):
    document = Document()
    for title in titles:
        document.add_heading(title) if marked_by == "style" else setattr(
            document.add_paragraph().add_run(title), "bold", True
        )
        body = document.add_paragraph(prose("en", title) + " It was ")
        body.add_run("cold").italic = True
        document.add_paragraph().add_run("Stop.").bold = True
        document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.save("novel.docx")
    manuscript = read_manuscript(Path("novel.docx"))
    assert [(c.heading, c.paragraphs) for c in manuscript.chapters] == [
        (title, [prose("en", title) + " It was *cold*", "**Stop.**", "In a table."]) for title in titles
    ]


def word(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'


def test_headings_that_word_numbers_by_itself_are_chapters():
    heading = '<w:p><w:pPr><w:pStyle w:val="Heading1"/><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:p>'
    body = "".join(f"{heading}<w:p><w:r><w:t>{prose('en', n)}</w:t></w:r></w:p>" for n in range(3))
    assert numbers(read_manuscript(zipped({"word/document.xml": word(body)}, "novel.docx"))) == [1, 2, 3]


def test_a_publishers_pages_are_no_chapters_though_the_contents_list_them():
    texts = {"The Book": "By Orla.", "Copyright": "All rights reserved.", "Ferry": 1, "Bell": 2, "Also by Orla": "Ice."}
    pages = {
        f"{n}.xhtml": f"<p>{prose('en', text) if text in (1, 2) else text}</p>" * 2
        for n, text in enumerate(texts.values())
    }
    manuscript = read_manuscript(epub(pages, ncx=list(zip(texts, pages, strict=True))))
    assert outline(manuscript) == [("chapter", "Ferry"), ("chapter", "Bell"), ("extra", "Also by Orla")]


def test_tracked_changes_are_read_as_accepted_and_told():
    body = (
        "<w:p><w:r><w:t>Chapter 1</w:t></w:r></w:p><w:p><w:del><w:r><w:delText>Old</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>New</w:t></w:r></w:ins><w:r><w:t> rope.</w:t></w:r></w:p>"
    )
    manuscript = read_manuscript(zipped({"word/document.xml": word(body)}, "novel.docx"))
    assert manuscript.chapters[0].paragraphs == ["New rope."]
    assert "Tracked deletions, left only in the kept source: 1." in warnings(manuscript)


@pytest.mark.parametrize("name", ["{}.txt", "ch{}.md", "book_{}.txt", "第{}章.txt", "{} - Tide.txt"])
@pytest.mark.parametrize("headed", [True, False])
def test_a_folder_is_read_in_numeric_order(name, headed):
    for number in range(1, 31):
        heading = f"Chapter {number}\n\n" if headed and number != 30 else ""
        folder = saved(heading + prose("en", number), "novel/" + name.format(number)).parent
    saved("Buy rope.", "novel/notes.txt")
    manuscript = read_manuscript(folder)
    assert numbers(manuscript) == list(range(1, 31))
    assert [chapter.paragraphs for chapter in manuscript.chapters] == [[prose("en", n)] for n in range(1, 31)]
    assert warnings(manuscript) == "Not read, as not chapter files: notes.txt."


def test_folders_in_a_folder_are_volumes_and_extras_go_to_its_ends():
    names = ["楔子", "第一卷/第二章 钟", "第一卷/第十章 冰", "第二卷/第十一章 归", "番外一"]
    for name in names:
        saved(prose("zh", name), f"novel/{name}.txt", "gbk")
    manuscript = read_manuscript(saved("", "novel/.hidden").parent)
    assert [heading for _, heading in outline(manuscript)] == [
        "楔子", "第一卷", "第二章 钟", "第十章 冰", "第二卷", "第十一章 归", "番外一",
    ]  # fmt: skip


def test_files_that_hold_several_chapters_are_split_as_one_text():
    saved(novel(["Chapter 1", "Chapter 2"]), "novel/part1.txt")
    folder = saved("---\ntitle: x\n---\n" + novel(["Chapter 3", "Chapter 4"], seed=1), "novel/part2.md").parent
    manuscript = read_manuscript(folder)
    assert [(c.number, c.file, len(c.paragraphs)) for c in manuscript.chapters][1:3] == [
        (2, "part1.txt", 1),
        (3, "part2.md", 1),
    ]


def sparse(size):
    with (path := saved(chapters(2))).open("r+b") as file:
        file.truncate(size)
    return path


def understated():
    """Its directory says that the text is small, and it is not."""
    raw = bytearray(zipped({"word/document.xml": b" " * 2**24}, "novel.docx").read_bytes())
    struct.pack_into("<I", raw, raw.rindex(b"PK\x01\x02") + 24, 100)
    return saved(bytes(raw), "novel.docx")


LAUGHS = '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;"><!ENTITY c SYSTEM "novel.txt">]>'
PAGE = {"1.xhtml": "<h1>Chapter 1</h1><p>Rope.</p>"}
BAD = {
    "no headings": (lambda: saved(prose("en", 1)), "No chapter headings"),
    "only a list": (
        lambda: saved(f"{prose('en', 1)}\n\n1. Rope\n2. Tar\n3. Oil\n\n{prose('en', 2)}"),
        "No chapter headings",
    ),
    "empty": (lambda: saved(" \n"), "no text"),
    "missing": (lambda: "nowhere.txt", "is missing"),
    "empty folder": (lambda: saved("", "novel/cover.png").parent, "holds no"),
    "a book": (lambda: "book", "is a book already"),
    "binary": (lambda: saved(Random(1).randbytes(5000)), "binary"),
    "zeros": (lambda: saved(bytes(5000)), "binary"),
    "pdf": (lambda: saved(b"%PDF-1.7 Chapter 1", "novel.pdf"), "PDF"),
    "over the limit": (lambda: sparse(101 * 2**20), "limit of 100 MB"),
    "not an archive": (lambda: saved(chapters(2), "novel.epub"), "is broken"),
    "cut short": (lambda: saved(epub(PAGE).read_bytes()[:-40], "novel.epub"), "is broken"),
    "no body": (lambda: zipped({"a": "b"}, "novel.docx"), "is missing from it"),
    "bad xml": (lambda: zipped({"word/document.xml": "<w:"}, "novel.docx"), "not valid XML"),
    "bomb": (lambda: epub(PAGE, more={"OEBPS/1.xhtml": b" " * 2**25}), "expands hugely"),
    "understated": (understated, "is damaged"),
    "member outside": (lambda: epub(PAGE, more={"../evil": "x"}), "outside itself"),
    "absolute member": (lambda: epub(PAGE, more={"C:\\evil": "x"}), "outside itself"),
    "link outside": (lambda: epub(PAGE, ncx=[("One", "../../novel.txt")]), "outside itself"),
    "entities": (lambda: zipped({"word/document.xml": LAUGHS + word("&b;&c;")}, "novel.docx"), "XML entities"),
    "entities in utf-16": (
        lambda: epub(PAGE, more={"OEBPS/1.xhtml": f"{LAUGHS}<p>&c;</p>".encode("utf-16")}),
        "XML entities",
    ),
    "drm": (lambda: epub(PAGE, more={"META-INF/encryption.xml": '<e><r URI="OEBPS/1.xhtml"/></e>'}), "DRM"),
}


@pytest.mark.parametrize(("make", "cause"), BAD.values(), ids=BAD)
def test_bad_input_is_refused_by_its_cause_and_changes_nothing(bare, book, make, cause):
    before = snapshot(book)
    assert cause in bare("import", make(), "--yes", "--no-extract", code=1).err
    assert snapshot(book) == before
