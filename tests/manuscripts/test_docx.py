"""Word documents, as authors and their programs really make them."""

from random import Random

import pytest
from cn2an import an2cn
from roman import toRoman

from manuscripts.numerals import in_english, value_of
from manuscripts.readers.path import read_manuscript
from tests.support.documents import docx, heading, para, run, story, style, styled
from tests.support.manuscripts import outline, prose, warnings

TITLES = ["The Ferry", "Thin Ice", "A Bell Rings", "Home"]
CENTRED, NEW_PAGE, BOLD, ITALIC = '<w:jc w:val="center"/>', "<w:pageBreakBefore/>", "<w:b/>", "<w:i/>"
LARGE, PAGE_BREAK = '<w:sz w:val="32"/>', para('<w:r><w:br w:type="page"/></w:r>')
LEFT, CAME = para("She left."), para("Winter came.")
STYLES = (
    style("Slanted", font=ITALIC)
    + style("Thought", based_on="Slanted")
    + style("Secret", font="<w:vanish/>")
    + style("Scene Break")
    + style("Chapter Name")
    + style("Mine", CENTRED, BOLD + LARGE)
    + style("footnote reference")
)


def book(titles, language="en", **parts):
    body = "".join(title + story(n, language) for n, title in enumerate(titles))
    return read_manuscript(docx(body, parts.pop("styles", STYLES), **parts))


def with_passage(passage):
    body = heading("Chapter 1") + story(1) + passage + story(2) + heading("Chapter 2") + story(3)
    return read_manuscript(docx(body, STYLES))


def read_as(passage):
    return with_passage(passage).chapters[0].paragraphs[4:-4]


def titles_of(manuscript):
    return [chapter.heading for chapter in manuscript.chapters]


def field(instruction, result=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{at}"/></w:r>' for at in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


def picture(points):
    return para(f'<w:r><w:drawing><w:extent cy="{points * 12700}"/></w:drawing></w:r>')


def border(*sides, kind="single"):
    return "<w:pBdr>" + "".join(f'<w:{side} w:val="{kind}"/>' for side in sides) + "</w:pBdr>"


RAISED = '<w:vertAlign w:val="superscript"/>'
NOT_STORY = {
    "hidden": run(" (fix this)", "<w:vanish/>"),
    "hidden by style": run(" (fix this)", '<w:rStyle w:val="Secret"/>'),
    "struck": run(" twice", "<w:strike/>"),
    "struck doubly": run(" ") + run("twice", "<w:dstrike/>"),
    "deleted": f"<w:del>{run(' twice')}</w:del>",
    "moved away": f"<w:moveFrom>{run(' twice')}</w:moveFrom>",
    "footnote": '<w:r><w:footnoteReference w:id="2"/></w:r>',
    "own note mark": '<w:r><w:endnoteReference w:customMarkFollows="1"/><w:t>†</w:t></w:r>',
    "note mark by style": run("3", '<w:rStyle w:val="footnote reference"/>'),
    "typed note mark": run("[", RAISED) + run("3]", RAISED),
    "note cross-reference": field("NOTEREF _Ref1", "3"),
    "comment": '<w:r><w:commentReference w:id="1"/></w:r>',
}


@pytest.mark.parametrize("runs", NOT_STORY.values(), ids=NOT_STORY)
def test_what_is_not_story_leaves_its_sentence_whole(runs):
    assert read_as(para(run("He rang") + runs + run(" for her."))) == ["He rang for her."]


@pytest.mark.parametrize(("font", "told"), [("<w:strike/>", "Struck-out text"), ("<w:vanish/>", "Hidden text")])
def test_a_paragraph_that_is_left_out_is_kept_and_told_and_is_no_scene_break(font, told):
    manuscript = with_passage(LEFT + para("He died.", font=font) + CAME)
    assert manuscript.chapters[0].paragraphs[4:-4] == ["She left.", "Winter came."]
    assert [(aside.what.en, aside.lines) for aside in manuscript.asides] == [(told, ["He died."])]
    assert f"{told}: 1 line set aside, from line 7: He died." in warnings(manuscript)


@pytest.mark.parametrize(
    "notes",
    [
        para(run("1", RAISED) + run(" A coin.")),
        para("[1] A coin."),
        para("", border("bottom")) + para("1. A coin."),
        para("Notes", font=BOLD) + para("1. A coin."),
    ],
)
def test_notes_that_were_typed_by_hand_are_set_aside(notes):
    assert read_as(para(run("He paid a groat") + run("1", RAISED) + run(".")) + notes) == ["He paid a groat."]


WORDS = {
    "switched off": (para("It held.", font='<w:strike w:val="0"/><w:vanish w:val="false"/>'), "It held."),
    "joined": (para("It ", "<w:rPr><w:del/></w:rPr>") + para("held."), "It held."),
    "joined by a move": (para("It ", "<w:rPr><w:moveFrom/></w:rPr>") + para("held."), "It held."),
    "deleted whole": (para(f"<w:del>{run('No.')}</w:del>", "<w:rPr><w:del/></w:rPr>") + para("It held."), "It held."),
    "moved here": (para(f"<w:moveTo>{run('It held.')}</w:moveTo>"), "It held."),
    "deleted row": (f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{LEFT}</w:tc></w:tr></w:tbl>{CAME}", "Winter came."),
    "drop cap": (para("“I", '<w:framePr w:dropCap="drop"/>', BOLD + LARGE) + para("t held.”"), "“It held.”"),
    "large initial": (para(run("I", BOLD + LARGE) + run(" held.")), "I held."),
    "italic by inheritance": (para(run("It ") + run("held", '<w:rStyle w:val="Thought"/>')), "It *held*"),
    "upright in italics": (para(run("It ") + run("held", '<w:i w:val="0"/>'), styled("Thought")), "*It* held"),
    "italics in italics": (
        para(run("It ") + run("held", '<w:rStyle w:val="Slanted"/>'), styled("Thought")),
        "*It* held",
    ),
    "no longer italic": (para("It held.", font=f"<w:rPrChange><w:rPr>{ITALIC}</w:rPr></w:rPrChange>"), "It held."),
    "power": (para(run("Ten m") + run("2", RAISED) + run(".")), "Ten m²."),
    "symbol": (para(run("Ray ") + '<w:r><w:sym w:font="Symbol" w:char="F067"/></w:r>'), "Ray γ"),
    "pinyin": (para(field(r"EQ \* jc2 \o\ad(\s\up 9(xuě),雪)") + run("停了。")), "雪停了。"),
    "emoji": (
        para(
            run("Hi ")
            + "<w:r><mc:AlternateContent><mc:Fallback><w:t>😀</w:t></mc:Fallback></mc:AlternateContent></w:r>"
        ),
        "Hi 😀",
    ),
}


@pytest.mark.parametrize(("passage", "text"), WORDS.values(), ids=WORDS)
def test_a_paragraph_reads_as_word_shows_it(passage, text):
    assert read_as(passage) == [text]


BREAKS = {
    "empty paragraph": LEFT + para() + CAME,
    "several, with spaces": LEFT + para("\xa0") + para(" ") + CAME,
    "line breaks": para(run("She left.") + "<w:r><w:br/><w:br/></w:r>" + run("Winter came.")),
    "border below": para("She left.", border("bottom")) + CAME,
    "border above": LEFT + para("Winter came.", border("top")),
    "empty border": LEFT + para("", border("bottom")) + CAME,
    "symbol": LEFT + para('<w:r><w:sym w:font="Wingdings" w:char="F076"/></w:r>') + CAME,
    "symbol font": LEFT + para("vvv", font='<w:rFonts w:ascii="Wingdings"/>') + CAME,
    "ornament": LEFT + picture(20) + CAME,
    "drawn line": LEFT + para('<w:r><w:pict><w:rect style="width:0;height:1.5pt"/></w:pict></w:r>') + CAME,
    "style": LEFT + para("", styled("Scene Break")) + CAME,
    "space above": LEFT + para("Winter came.", '<w:spacing w:before="480"/>'),
    "typed, with space around": LEFT + para() + para("* * *", CENTRED) + para() + CAME,
}


@pytest.mark.parametrize("passage", BREAKS.values(), ids=BREAKS)
def test_a_scene_break_leaves_one_mark(passage):
    assert read_as(passage) == ["She left.", "* * *", "Winter came."]


NO_BREAKS = {
    "illustration": LEFT + picture(300) + CAME,
    "page break": LEFT + PAGE_BREAK + CAME,
    "box": para("She left.", border("top", "bottom", "left", "right")) + CAME,
    "borders that are off": para("She left.", border("bottom", kind="nil")) + CAME,
    "letter": para() + para("She left.", '<w:ind w:left="720"/>') + para() + CAME,
    "pasted paragraph": para("She left.", '<w:spacing w:before="240" w:after="240"/>') + CAME,
}


@pytest.mark.parametrize("passage", NO_BREAKS.values(), ids=NO_BREAKS)
def test_other_spacing_is_no_scene_break(passage):
    assert read_as(passage) == ["She left.", "Winter came."]


@pytest.mark.parametrize("seed", range(12))
def test_scene_breaks_are_the_gaps_that_are_wider_than_the_authors_habit(seed):
    random, body, expected = Random(seed), "", []
    habit = random.randint(0, 2)
    for number in range(1, 4):
        texts, at = [prose("en", f"{number}-{n}", 2) for n in range(12)], random.randint(1, 11)
        body += para() * random.randint(0, 4) + (heading if seed % 2 else para)(f"Chapter {number}")
        body += para() * random.randint(0, 2)
        body += "".join(para() * (n == at) + para(text) + para() * habit for n, text in enumerate(texts))
        expected.append([*texts[:at], "* * *", *texts[at:]])
    assert [chapter.paragraphs for chapter in read_manuscript(docx(body)).chapters] == expected


LOOKS = {
    "centred": lambda title: para(title, CENTRED),
    "large": lambda title: para(title, font=LARGE),
    "after a page break": lambda title: PAGE_BREAK + para(title),
    "after a section break": lambda title: para("", "<w:sectPr/>") + para(title),
    "own style": lambda title: para(title, styled("Mine")),
    "style that has only a name": lambda title: para(title, styled("Chapter Name")),
}


@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
@pytest.mark.parametrize(("language", "titles"), [("en", TITLES), ("zh", ["过河", "薄冰", "钟声", "回家"])])
def test_titles_are_known_by_their_looks(look, language, titles):
    manuscript = book(map(look, titles), language)
    assert outline(manuscript) == [("chapter", title) for title in titles]
    assert {len(chapter.paragraphs) for chapter in manuscript.chapters} == {4}


@pytest.mark.parametrize("usual", [heading, LOOKS["own style"]], ids=["heading", "own style"])
@pytest.mark.parametrize("odd", range(4))
@pytest.mark.parametrize("made", [("", BOLD + LARGE), (CENTRED + NEW_PAGE, "")], ids=["large", "new page"])
def test_a_title_that_was_made_by_hand_is_found_and_told(usual, odd, made):
    manuscript = book([para(title, *made) if n == odd else usual(title) for n, title in enumerate(TITLES)])
    assert titles_of(manuscript) == TITLES
    assert f"set unlike the others: “{TITLES[odd]}”" in warnings(manuscript)


@pytest.mark.parametrize(
    "titles",
    [
        [heading(TITLES[0]), heading(TITLES[1]), heading(TITLES[2], 2), heading(TITLES[3])],
        [heading(TITLES[0]), heading(TITLES[1]), para(TITLES[2], font=BOLD), heading(TITLES[3])],
        [heading(TITLES[0]), *(para(title, font=LARGE) for title in TITLES[1:])],
        [
            heading(TITLES[0]),
            para(TITLES[1], styled("Mine")),
            para(TITLES[2], CENTRED, BOLD),
            para(TITLES[3], font=LARGE),
        ],
        [para(title, CENTRED, BOLD) + para("London", CENTRED, BOLD) for title in TITLES],
        [heading(title) + story(title) + heading("* * *") for title in TITLES],
    ],
    ids=["wrong level", "only bold", "only one styled", "each its own way", "with datelines", "stars as headings"],
)
def test_titles_that_are_set_carelessly_give_the_same_chapters(titles):
    assert outline(book(titles)) == [("chapter", title) for title in TITLES]


@pytest.mark.parametrize("part", [heading, LOOKS["own style"]])
def test_titles_straight_below_larger_ones_are_the_chapters_of_volumes(part):
    titles = [
        above + para(title, CENTRED)
        for above, title in zip([part("Coast"), "", part("Inland"), ""], TITLES, strict=True)
    ]
    assert [kind for kind, _ in outline(book(titles))] == ["volume", "chapter", "chapter"] * 2


def test_a_sign_that_is_set_as_the_numbered_titles_are_stays_in_its_chapter():
    manuscript = book(para(text, CENTRED, BOLD) for text in ("Chapter 1", "Chapter 2", "NO ENTRY", "Chapter 3"))
    assert [len(section.paragraphs) for section in manuscript.sections] == [4, 9, 4]


def test_signs_do_not_divide_a_file_that_holds_one_chapter():
    manuscript = book([heading("The Ferry"), para("No Entry", CENTRED), para("Keep Out", CENTRED)])
    assert [(section.heading, len(section.paragraphs)) for section in manuscript.sections] == [("The Ferry", 14)]


def test_a_folder_of_documents_keeps_its_scene_breaks_and_tells_what_is_left_out():
    for number in (1, 2):
        body = story(number) + LEFT + para() + CAME + para("He died.", font="<w:strike/>")
        folder = docx(body, name=f"novel/{number}.docx").parent
    manuscript = read_manuscript(folder)
    assert [chapter.paragraphs[4:] for chapter in manuscript.chapters] == [["She left.", "* * *", "Winter came."]] * 2
    assert "Struck-out text: 2 lines set aside, from line 1.docx:8" in warnings(manuscript)


def test_a_line_that_may_be_a_title_is_told():
    manuscript = book([heading("The Ferry"), para("Thin Ice", font=BOLD), heading("Home")])
    assert "looks like a title: “**Thin Ice**”" in warnings(manuscript)


@pytest.mark.parametrize("sign", [para("No Entry", CENTRED), para("Level Up", font=BOLD)])
@pytest.mark.parametrize("title", [lambda title: para(title, CENTRED + NEW_PAGE), LOOKS["own style"], heading])
def test_signs_and_a_title_page_are_no_chapters(title, sign):
    front = para("The Long River", CENTRED, '<w:sz w:val="56"/>') + para("Orla Finn", CENTRED)
    body = "".join(title(text) + story(text) + sign + story(text, count=1) + sign + LEFT for text in TITLES)
    assert outline(read_manuscript(docx(front + body + para("THE END", CENTRED), STYLES))) == [
        ("chapter", title) for title in TITLES
    ]


def test_typed_styled_and_bold_headings_mix():
    titles = [para("Prologue", font=BOLD), heading("Chapter 1"), para("Chapter 2"), heading("Chapter 3")]
    titles += [para("Thin Ice", font=BOLD), heading("Chapter 5"), para("About the Author", CENTRED, BOLD)]
    assert [kind for kind, _ in outline(book(titles))] == ["extra", *["chapter"] * 5, "extra"]


def test_a_title_on_the_line_below_its_number_has_no_marks():
    titles = [para(f"Chapter {n}", CENTRED, BOLD) + para(title, CENTRED, BOLD) for n, title in enumerate(TITLES, 1)]
    assert titles_of(book(titles)) == [f"Chapter {n}: {title}" for n, title in enumerate(TITLES, 1)]


@pytest.mark.parametrize("text", [prose("en", 0), "She did not answer.", "“Who goes there?”", "雪停了。"])
def test_prose_that_was_left_in_a_headings_style_is_prose(text):
    manuscript = book([heading(title) for title in (*TITLES[:2], text, *TITLES[2:])])
    assert titles_of(manuscript) == TITLES
    assert manuscript.chapters[1].paragraphs[4] == text
    assert "read as a paragraph" in warnings(manuscript)


def test_titles_may_all_be_sentences():
    titles = ["In which she leaves.", "In which it snows.", "In which she comes home."]
    assert titles_of(book(map(heading, titles))) == titles


def test_headings_that_recur_in_every_chapter_are_scenes():
    scenes = heading("Orla", 2) + story("a") + heading("Finn", 2)
    manuscript = book([heading(title) + scenes for title in TITLES])
    assert outline(manuscript) == [("chapter", title) for title in TITLES]
    assert manuscript.chapters[0].paragraphs[0] == "## Orla"


def test_two_levels_of_plain_titles_are_told_with_the_way_to_choose():
    body = "".join(heading(t) + heading(f"{t} Dawn", 2) + story(t) + heading(f"{t} Dusk", 2) + story(1) for t in TITLES)
    assert "--pattern '# '" in warnings(read_manuscript(docx(body)))
    assert titles_of(read_manuscript(docx(body), pattern="# ")) == TITLES


def scheme(*levels, more=""):
    each = (
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (text, format, start) in enumerate(levels)
    )
    first = '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    second = f'<w:num w:numId="2"><w:abstractNumId w:val="7"/>{more}</w:num>'
    return f'<w:abstractNum w:abstractNumId="7">{"".join(each)}</w:abstractNum>{first}{second}'


def listed(key=1, level=0):
    return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>'


@pytest.mark.parametrize(
    ("level", "titles"),
    [
        (("Chapter %1", "cardinalText", 20), ["Chapter Twenty: Ice", "Chapter Twenty-One"]),
        (("CHAPTER %1.", "upperRoman", 3), ["CHAPTER III. Ice", "CHAPTER IV."]),
        (("第%1回", "chineseCountingThousand", 109), ["第一百零九回 Ice", "第一百一十回"]),
        (("第%1章", "japaneseCounting", 10), ["第十章 Ice", "第十一章"]),
    ],
)
@pytest.mark.parametrize("by", [styled("Heading1") + listed(), listed(), styled("Counted")])
def test_the_numbers_that_word_supplies_are_read(level, titles, by):
    styles = style("Base", listed()) + style("Counted", based_on="Base")
    assert titles_of(book([para("Ice", by), para("", by)], numbering=scheme(level), styles=styles)) == titles


def test_lists_of_one_scheme_go_on_or_start_again_as_word_has_it():
    levels = ("Part %1", "upperRoman", 1), ("Chapter %2", "decimal", 1)
    part, first, second = heading("", 1, listed()), heading("", 2, listed(1, 1)), heading("", 2, listed(2, 1))
    titles = [part + first, second, part + first, heading("Epilogue", 2, listed(0))]
    assert [title for _, title in outline(book(titles, numbering=scheme(*levels)))] == [
        "Part I", "Chapter 1", "Chapter 2", "Part II", "Chapter 1", "Epilogue",
    ]  # fmt: skip
    again = '<w:lvlOverride w:ilvl="1"><w:startOverride w:val="7"/></w:lvlOverride>'
    manuscript = book([first, second, second], numbering=scheme(*levels, more=again))
    assert titles_of(manuscript) == ["Chapter 1", "Chapter 7", "Chapter 8"]


def test_a_numbered_list_in_a_chapter_stays_in_it():
    items = "".join(para(item, listed()) for item in ("Rope", "Tar", "Oil"))
    body = "".join(heading(title) + story(title) + items * (title == "Thin Ice") + LEFT for title in TITLES)
    manuscript = read_manuscript(docx(body, numbering=scheme(("%1.", "decimal", 1))))
    assert titles_of(manuscript) == TITLES
    assert manuscript.chapters[1].paragraphs[4:] == ["1. Rope", "2. Tar", "3. Oil", "She left."]


def test_a_number_that_is_written_out_reads_back():
    for number in range(1, 1000):
        written = an2cn(9 * number), toRoman(4 * number), in_english(number), in_english(number, ordinal=True)
        assert list(map(value_of, written)) == [9 * number, 4 * number, number, number]


@pytest.mark.parametrize("name", ["novel.docx", "novel"])
def test_the_main_part_is_found_whatever_it_is_called(name):
    assert titles_of(book(map(LOOKS["own style"], TITLES), main="document2.xml", name=name)) == TITLES


def test_a_contents_list_that_has_no_style_is_set_aside():
    links = "".join(para(f'<w:hyperlink w:anchor="_Toc1">{run(title, BOLD)}</w:hyperlink>') for title in TITLES)
    manuscript = book([links + heading(TITLES[0]), *map(heading, TITLES[1:])])
    assert [(aside.what.en, aside.lines) for aside in manuscript.asides] == [("Contents list", TITLES)]


def test_styles_that_are_based_on_each_other_are_read():
    styles = style("A", font=ITALIC, based_on="B") + style("B", based_on="A")
    manuscript = book([heading("Chapter 1") + para("It held.", styled("B"))], styles=styles)
    assert manuscript.chapters[0].paragraphs[0] == "*It held.*"
