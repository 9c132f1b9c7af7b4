"""EPUBs, as publishers and converters really make them."""

import zipfile

import pytest

from manuscripts.readers.path import read_manuscript
from tests.support.manuscripts import epub, novel, outline, prose, read, warnings, zipped

TITLES = ["The Ferry", "Thin Ice", "A Bell Rings"]
LEFT, CAME = "<p>She left.</p>", "<p>Winter came.</p>"
SHEET = """
@import url(more.css);
p { margin: 0; text-indent: 1em }   p::unknown { color: red }   @font-face { src: url(a.otf) }
.letter, span.c4 { font-style: italic }   .letter em { font-style: normal }   #firm { font-style: normal !important }
.cut { text-decoration: line-through }   .gone { display: none }   @media amzn-mobi { .kept { display: none } }
.cap { float: left; font-weight: bold }   .up { vertical-align: super }
.c7 { margin: 2em 0 0 }   .c8 { border-bottom: 1px solid }   .c9::before { content: "\\2042" }
.verse { margin: 1em 2em }   .c10 { font-size: 150%; text-align: center }
"""


def story(seed, count=4):
    return "".join(f"<p>{prose('en', f'{seed}-{n}', 4)}</p>" for n in range(count))


def styled_epub(pages, edits=(), **how):
    """With a style sheet, and with these replacements in its package."""
    sheets = {"OEBPS/css/a.css": SHEET, "OEBPS/css/more.css": ".c5 { font: italic 1em serif }"}
    with zipfile.ZipFile(epub(pages, more=sheets | how.pop("more", {}), **how)) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    head = ("<title/>", '<title/><link rel="stylesheet" href="css/a.css"/>')
    namespace = ("<html", '<html xmlns:epub="http://www.idpf.org/2007/ops"')
    for old, new in (head, namespace, *edits):
        members = {name: text.replace(old, new) for name, text in members.items()}
    return read_manuscript(zipped(members, "novel.epub"))


def with_passage(passage, last="", **how):
    pages = {"1.xhtml": f"<h1>Chapter 1</h1>{story(1)}{passage}{story(2)}", "2.xhtml": f"<h1>Chapter 2</h1>{story(3)}"}
    manuscript = styled_epub(pages | {"3.xhtml": last}, **how)
    assert [len(section.paragraphs) for section in manuscript.sections[1:]] == [4]
    return manuscript


def read_as(passage, last="", **how):
    return with_passage(passage, last, **how).chapters[0].paragraphs[4:-4]


WORDS = {
    "italic by class": ('<p>It <span class="c4">held</span>.</p>', "It *held*."),
    "by an imported sheet": ('<p>It <span class="c5">held</span>.</p>', "It *held*."),
    "inline": ('<p>It <span style="FONT-STYLE: Italic">held</span>.</p>', "It *held*."),
    "inherited, and upright inside": ('<div class="letter"><p>It <em>held</em></p></div>', "*It* held"),
    "important": ('<p id="firm" style="font-style: italic">It held.</p>', "It held."),
    "struck": ('<p>It <s>broke</s> <del>bent</del> <span class="cut">gave</span> held.</p>', "It held."),
    "hidden": (
        '<p class="gone">No.</p><p hidden="">No.</p><p>It<span class="gone"> never</span> held.</p>',
        "It held.",
    ),
    "hidden only on another device": ('<p class="kept">It held.</p>', "It held."),
    "drop cap": ('<p><span class="cap">I</span>t held.</p>', "It held."),
    "drop cap apart": ('<div class="cap">I</div><p>t held.</p>', "It held."),
    "drop cap as a picture": ('<p><img src="i.png" alt="I"/>t held.</p>', "It held."),
    "page number": ('<p>It <span role="doc-pagebreak">12</span>held.</p>', "It held."),
    "a link in a sentence": ('<p id="a">Turn to <a href="#b">12</a>.</p>', "Turn to 12."),
    "a note in the story": ('<p class="note">It held.</p>', "It held."),
    "not well formed": ("<p>It <span class=c4>held</span>.<a epub:type=noteref>1</a>", "It *held*."),
}


@pytest.mark.parametrize(("passage", "text"), WORDS.values(), ids=WORDS)
def test_a_paragraph_reads_as_a_reading_system_shows_it(passage, text):
    assert read_as(passage) == [text]


NOTES = {
    "typed": (
        '<a epub:type="noteref" href="#n">1</a>',
        '<aside epub:type="footnote" id="n"><p>A coin.</p></aside>',
        "",
    ),
    "by role": ('<a role="doc-noteref">*</a>', '<hr/><ol role="doc-endnotes"><li>A coin.</li></ol>', ""),
    "by class": ('<a class="fnanchor" href="#n">[A]</a>', '<div class="footnote"><p>A coin.</p></div>', ""),
    "by a picture": (
        '<a class="duokan-footnote" href="#n"><img src="n.png" alt="注"/></a>',
        '<ol class="duokan-footnote-content"><li id="n">A coin.</li></ol>',
        "",
    ),
    "by links": (
        '<sup><a id="r" href="#n">[a]</a></sup>',
        '<p>Notes:</p><div><p><a id="n" href="#r">[a]</a>A coin.</p><p>Of silver.</p></div>',
        "",
    ),
    "in brackets": ('[<a href="#n">1</a>]', '<p id="n">1. A coin.</p>', ""),
    "on a page of their own": (
        '<a class="up" href="3.xhtml#n">1</a>',
        "",
        '<h1>Notes</h1><h2>Chapter 1</h2><p id="n"><a href="1.xhtml#r">1</a> A coin.</p>',
    ),
}


@pytest.mark.parametrize(("mark", "below", "last"), NOTES.values(), ids=NOTES)
def test_notes_are_set_aside_and_their_marks_left_out(mark, below, last):
    manuscript = with_passage(f"<p>He paid.{mark} She left.</p>{below}", last)
    assert manuscript.chapters[0].paragraphs[4:-4] == ["He paid. She left."]
    assert any("A coin." in line for aside in manuscript.asides for line in aside.lines)
    assert "Footnotes and endnotes" in warnings(manuscript)


BREAKS = {
    "blank paragraph": f"{LEFT}<p>&nbsp;</p>{CAME}",
    "line break": f"{LEFT}<p><br/></p>{CAME}",
    "empty and named": f'{LEFT}<div class="implicit-break"/>{CAME}',
    "named paragraph": f'{LEFT}<p class="sceneBreak">Winter came.</p>',
    "margin": f'{LEFT}<p class="c7">Winter came.</p>',
    "border": f'<p class="c8">She left.</p>{CAME}',
    "generated": f'{LEFT}<p class="c9">Winter came.</p>',
    "picture": f'{LEFT}<p><img src="a.png" alt=""/></p>{CAME}',
    "picture with hidden text": f'{LEFT}<div><p class="gone">* * *</p><img src="a.png" alt="* * *"/></div>{CAME}',
    "drawing": f'{LEFT}<div><svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0"/></svg></div>{CAME}',
    "rule and stars": f"{LEFT}<hr/><p>* * *</p><p>&nbsp;</p>{CAME}",
}


@pytest.mark.parametrize("passage", BREAKS.values(), ids=BREAKS)
def test_a_scene_break_leaves_one_mark(passage):
    assert read_as(passage) == ["She left.", "* * *", "Winter came."]


NO_BREAKS = {
    "verse": f'<p class="verse">She left.</p>{CAME}',
    "quotation": f"<p>&nbsp;</p><blockquote>{LEFT}</blockquote><p>&nbsp;</p>{CAME}",
    "figure": f'{LEFT}<figure><img src="a.png"/></figure>{CAME}',
    "large picture": f'{LEFT}<p><img src="large.png"/></p>{CAME}',
    "anchor": f'{LEFT}<p><a id="page12"/></p><div/>{CAME}',
}


@pytest.mark.parametrize("passage", NO_BREAKS.values(), ids=NO_BREAKS)
def test_other_spacing_is_no_scene_break(passage):
    assert read_as(passage, more={"OEBPS/large.png": "x" * 50_000}) == ["She left.", "Winter came."]


PAGES = {
    "non-linear": ("<p>Buy more.</p>", [('idref="p2"', 'idref="p2" linear="no"')]),
    "non-linear and headed": ("<h1>Chapter 3</h1><p>Buy more.</p>", [('idref="p2"', 'idref="p2" linear="no"')]),
    "typed": ('<section epub:type="backmatter"><h1>Stay in Touch</h1><p>Buy more.</p></section>', []),
    "in the guide": ("<p>Buy more.</p>", [("</spine>", '</spine><reference type="colophon" href="3.xhtml"/>')]),
    "links": ("""<p><a href="1.xhtml">Buy more.</a></p>""" * 3, []),
    "rights": ("<p>Buy more.</p><p>Copyright © 2020</p>", []),
    "worded": ("<p>Thanks for reading!</p><p>Buy more.</p>", []),
}


@pytest.mark.parametrize(("last", "edits"), PAGES.values(), ids=PAGES)
def test_a_page_that_is_no_part_of_the_story_is_set_aside(last, edits):
    assert "Buy more." in with_passage("", last, edits=edits).asides[0].lines


def test_an_epilogue_and_the_rest_of_a_split_chapter_are_story():
    pages = {
        "1.xhtml": f"<h1>Chapter 1</h1>{story(1)}",
        "2.xhtml": f"<h1>Chapter 2</h1>{story(2)}",
        "2b.xhtml": f"<p>“Cover!”</p>{story(3, 3)}",
        "3.xhtml": f'<section epub:type="backmatter"><h1>Epilogue</h1>{story(4)}</section>',
    }
    assert [len(section.paragraphs) for section in styled_epub(pages).sections] == [4, 8, 4]


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("back", [["Acknowledgements", "Stay in Touch"], ["Leave a Review", "Books by Orla Finn"]])
def test_what_follows_the_story_is_no_chapter(numbered, back):
    titles = [f"Chapter {n}" for n in (1, 2, 3)] if numbered else TITLES
    every = ["Praise for Orla Finn", *titles, *back]
    pages = {f"{n}.xhtml": f"<h1>{t}</h1>{story(t, 8 if t in titles else 3)}" for n, t in enumerate(every)}
    manuscript = styled_epub(pages, ncx=list(zip(every, pages, strict=True)))
    assert outline(manuscript) == [("chapter" if title in titles else "extra", title) for title in every]


@pytest.mark.parametrize("opening", ["Notes", "Sneak Peek: The Next River", "注释"])
@pytest.mark.parametrize("mark", ["", "# "])
def test_chapter_headings_inside_back_matter_begin_no_chapters(opening, mark):
    titles = [f"{mark}Chapter {n}" for n in range(1, 9)]
    manuscript = read(novel(titles) + f"{mark}{opening}\n\n" + novel(titles[:2], seed=1), "novel.md")
    assert [kind for kind, _ in outline(manuscript)] == [*["chapter"] * 8, "extra"]


def test_an_advert_at_the_end_is_no_chapter_whatever_its_heading():
    pages = {f"{n}.xhtml": f"<h1>{title}</h1>{story(title)}" for n, title in enumerate(TITLES)}
    pages["ad.xhtml"] = "<h1>The Next River</h1><p>Available now.</p>"
    assert [kind for kind, _ in outline(styled_epub(pages))] == [*["chapter"] * 3, "extra"]


@pytest.mark.parametrize(
    ("top", "listed"),
    [
        ('<p class="c10">Chapter {n}</p><p class="c10">{title}</p>', "{title}"),
        ("<h1>Chapter {n}</h1><h1>{title}</h1>", "Chapter {n}"),
        ("<div>Chapter {n}</div><h1>{title}</h1>", "{n}. {title}"),
        ("<p>{title}</p>", "Chapter {n}: {title}"),
        ('<h1 class="gone">Chapter {n}: {title}</h1><img src="a.png"/>', ""),
    ],
)
def test_a_number_and_a_title_make_one_heading_wherever_each_stands(top, listed):
    pages = {f"{n}.xhtml": top.format(n=n, title=title) + story(n) for n, title in enumerate(TITLES, 1)}
    ncx = [(listed.format(n=n, title=title), f"{n}.xhtml") for n, title in enumerate(TITLES, 1)]
    assert [(section.heading, len(section.paragraphs)) for section in styled_epub(pages, ncx=ncx).sections] == [
        (f"Chapter {n}: {title}", 4) for n, title in enumerate(TITLES, 1)
    ]


def test_a_chapter_may_have_a_title_like_a_publishers():
    titles = ["The Ferry", "Notes", "Cover", "Thin Ice"]
    pages = {f"{n}.xhtml": f"<h1>{title}</h1>{story(title)}" for n, title in enumerate(titles)}
    assert outline(styled_epub(pages)) == [("chapter", title) for title in titles]


def test_titles_that_only_a_style_sheet_marks_are_found():
    page = "".join(f'<p class="c10">{title}</p>{story(title)}' for title in TITLES)
    assert outline(styled_epub({"1.xhtml": page})) == [("chapter", title) for title in TITLES]


@pytest.mark.parametrize("volume", ['<a href="{page}.xhtml">{name}</a>', "<span>{name}</span>"])
@pytest.mark.parametrize("names", [("Part One", "Part Two"), ("Coast", "Inland")])
@pytest.mark.parametrize("headed", ["Chapter {}", "{}"])
def test_volumes_that_only_the_contents_name_are_kept(volume, names, headed):
    pages = {f"{n}.xhtml": f"<h2>{headed.format(n)}</h2>{story(n)}" for n in range(1, 5)}
    links = [f'<li><a href="{n}.xhtml">Chapter {n}</a></li>' for n in range(1, 5)]
    nav = "".join(
        f"<li>{volume.format(page=n + 1, name=name)}<ol>{''.join(links[n : n + 2])}</ol></li>"
        for n, name in zip((0, 2), names, strict=True)
    )
    manuscript = styled_epub(pages, nav=nav)
    assert [section.heading for section in manuscript.sections if section.kind == "volume"] == list(names)
    assert [len(section.paragraphs) for section in manuscript.sections] == [0, 4, 4] * 2
