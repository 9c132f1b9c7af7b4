import textwrap
from pathlib import Path

import pytest

from evals.benchmarks.manuscripts import TRUTH, true_lines
from manuscripts.headings import label_of
from manuscripts.readers.path import read_manuscript
from schemas.errors import InkgateError
from tests.support.manuscripts import chapters, novel, numbers, outline, prose, read, saved, warnings


@pytest.mark.parametrize(
    ("heading", "number"),
    {
        "第 1 章": 1, "＃ 第２章": 2, "第001章": 1, "第两百一十八章": 218, "第壹章": 1, "第一百一回": 101,
        "第一一零回": 110, "【第三章】": 3, "卷二 第一章": 1, "第一百十一回　甲　乙": 111, "第廿三回": 23,
        "第一千零二十章 你是谁？": 1020, "正文 第十章 雪": 10, "12.第12章 雪": 12, "第一万零三章：雪": 10003,
        "☆、第五章 雪": 5, "Chapter One": 1, "CHAPTER XII.": 12, "Chapter Twenty-Three: The Bell": 23,
        "CHAPTER THE FOURTH": 4, "Chapter One Hundred and Six": 106, "**Chapter 7 — Ice**": 7, "chapter 9": 9,
        "Book II, Chapter 3": 3, "Ch. 14 - Rope": 14, "Chapter Ⅻ": 12, "Chapter Sixteen": 16,
    }.items(),
)  # fmt: skip
def test_a_heading_is_read_with_its_number(heading, number):
    assert numbers(read(novel([heading], "en" if "h" in heading.lower() else "zh"))) == [number]


@pytest.mark.parametrize(
    "headings",
    [
        ["I. The Ferry", "II. The Bell", "III. Ice", "IV. The Ferry Again"],
        ["1\n\nThe Ferry", "2\n\nThe Bell", "3\n\nIce", "4\n\nHome"],
        ["I", "II", "III", "IV"],
        ["ONE", "TWO", "THREE", "FOUR"],
        ["1. Ferry", "2. Bell", "3. Ice", "4. Home"],
        ["STAVE I: MARLEY", "STAVE II: THE BELL", "STAVE III: ICE", "STAVE IV: HOME"],
        ["一、渡口", "二、钟声", "三、薄冰", "四、归来"],
        ["（一）", "（二）", "（三）", "（四）"],
        ["001渡口", "002钟声", "003薄冰", "004归来"],
        ["第一章渡口", "第二章钟声", "第三章薄冰", "第四章归来"],
        ["第一节：渡口", "第二节：钟声", "第三节：薄冰", "第四节：归来"],
        ["雪夜行 第一章 渡口", "雪夜行 第二章 钟声", "雪夜行 第三章 薄冰", "雪夜行 第四章 归来"],
        ["Part One", "Part Two", "Part Three", "Part Four"],
        ["第一章 渡口", "2 钟声", "第三章 薄冰", "第四回 归来"],
        ["Chapter 1", "Chapter 2", "Chapter 3 the ice", "Chapter 4"],
    ],
)
def test_each_family_of_headings_splits_a_book(headings):
    manuscript = read(novel(headings, "en" if headings[0].isascii() else "zh"))
    assert numbers(manuscript) == [1, 2, 3, 4]
    assert [len(chapter.paragraphs) for chapter in manuscript.chapters] == [1] * 4


@pytest.mark.parametrize(
    "line",
    [
        "第一封信是三天后到的。", "第二回合", "第三章写完的那天，他病了。", "第二节课",
        "序幕刚刚拉开", "尾声将近，众人散去。",
        "第一部分", "他翻到第三章", "1. 买米", "Chapter 6 was the one she could not read.", "Chapter 3 was short",
        "Introduction Day came round again", "Prologue to a war, he called it.",
        "Part of her knew", "Letter 5 was lost.",
        "Book one for me.", "1999", "Extra! Extra!", "Epilogue--I did not tell you that he,",
    ],
)  # fmt: skip
@pytest.mark.parametrize("wording", ["第{}章 雪", "第{}回 雪", "Chapter {}"])
def test_prose_that_begins_like_a_heading_stays_prose(line, wording):
    language = "en" if wording.isascii() else "zh"
    text = "".join(
        f"{wording.format(n)}\n\n{prose(language, n)}\n\n{line}\n\n{prose(language, -n)}\n\n\n" for n in (1, 2)
    )
    manuscript = read(text)
    assert [section.paragraphs[1:2] for section in manuscript.sections] == [[line]] * 2


def test_extras_and_volumes_keep_their_places_and_numbers_may_restart():
    headings = [
        "楔子",
        "第一卷 风起\n序章",
        "第一章 渡",
        "第二章 钟",
        "上架感言",
        "第二卷 云涌\n第一章 冰",
        "番外一",
        "尾声",
    ]
    manuscript = read(novel(headings, "zh"))
    assert [kind for kind, _ in outline(manuscript)] == (
        "extra volume extra chapter chapter extra volume chapter extra extra".split()
    )
    assert (numbers(manuscript), manuscript.warnings) == ([1, 2, 1], [])
    english = read(novel(["Prologue", "Letter 1", "BOOK ONE\n\nThe Coast\n\nChapter 1", "Interlude: Ice", "Chapter 2"]))
    assert [heading for _, heading in outline(english)] == [
        "Prologue", "Letter 1", "BOOK ONE: The Coast", "Chapter 1", "Interlude: Ice", "Chapter 2",
    ]  # fmt: skip


def test_a_volume_that_is_named_at_every_chapter_is_one_volume():
    headings = ["第一卷 风起 第一章 渡", "第一卷 风起 第二章 钟", "第二卷 云涌\n第三章 冰", "第二卷 云涌\n第四章 归"]
    assert [heading for _, heading in outline(read(novel(headings, "zh")))] == [
        "第一卷 风起", "第一章 渡", "第二章 钟", "第二卷 云涌", "第三章 冰", "第四章 归",
    ]  # fmt: skip


def test_chapters_that_start_again_under_a_side_story_are_extras():
    manuscript = read(novel(["第一章 渡", "第二章 钟", "第三章 冰", "番外\n第一章 旧事", "第二章 新事"], "zh"))
    assert outline(manuscript)[3:] == [("extra", "番外 第一章 旧事"), ("extra", "番外 第二章 新事")]


@pytest.mark.parametrize(
    "contents",
    [
        "Contents\n\nPrologue\nChapter 1\nChapter 2\nChapter 3\nEpilogue\n\n",
        "Chapter 1 ..... 3\nChapter 2 ..... 9\nChapter 3 ..... 14\n\n" + prose("en", "blurb") + "\n\n",
        "Chapter 1\nThe Ferry\nChapter 2\nThe Bell\nChapter 3\nIce\n\n",
        "Chapter 1\nChapter 2\nChapter 3\nChapter 4\nChapter 5\nChapter 6\nChapter 7\n\n",
    ],
)
@pytest.mark.parametrize("first", [["Prologue"], []])
def test_a_contents_list_is_not_the_book(contents, first):
    headings = [*first, "Chapter 1", "Chapter 2", "Chapter 3", "Epilogue"]
    manuscript = read(contents + novel(headings))
    assert [heading for _, heading in outline(manuscript)] == headings
    assert manuscript.sections[0].line == contents.count("\n") + 1


def test_a_contents_list_at_the_end_is_set_aside():
    manuscript = read(chapters(3) + "Contents\nChapter 1: Tide 1\nChapter 2: Tide 2\nChapter 3: Tide 3\n")
    assert [len(chapter.paragraphs) for chapter in manuscript.chapters] == [1, 1, 1]
    assert "Contents list: 4 lines" in warnings(manuscript)


def test_chapters_of_one_sentence_that_restart_are_no_contents_list():
    text = "".join(f"第{v}卷\n第一章 甲\n雪停了{v}。\n第二章 乙\n天亮了{v}。\n" for v in "一二")
    assert numbers(read(text)) == [1, 2, 1, 2]
    assert numbers(read("Chapter 1\n\nShe left.\n\nChapter 2\n\nHe stayed.\n\n" * 2)) == [1, 2, 1, 2]


def test_a_copy_is_taken_once_in_its_fuller_text_and_odd_numbers_are_told():
    two, other = prose("en", 2), prose("en", "other")
    manuscript = read(
        f"Chapter 1\n\n{prose('en', 1)}\n\nChapter 2\n\n{two[:300]}.\n\nChapter 3\n\n{prose('en', 3)}\n\n"
        f"Chapter 2\n\n{two}\n\nChapter 6\n\n{prose('en', 6)}\n\nChapter 6: More\n\n{other}\n"
    )
    assert numbers(manuscript) == [1, 2, 3, 6, 6]
    assert manuscript.chapters[1].paragraphs == [two]
    assert manuscript.asides[0].lines == ["Chapter 2", two[:300] + "."]
    for told in ("Duplicate chapter,", "Missing chapter numbers: 4–5.", "A number is used twice"):
        assert told in warnings(manuscript)


def test_a_heading_that_the_story_quotes_is_left_in_it_and_told():
    manuscript = read(novel(["Chapter 1", "Chapter 2", "Chapter 5", "Chapter 3", "Chapter 4", "Chapter 5"]))
    assert numbers(manuscript) == [1, 2, 3, 4, 5]
    assert "Line 11 looks like a heading" in warnings(manuscript)
    assert "Line 6 looks like" in warnings(read(novel(["第一章 渡", "第九回 戏文", "第二章 钟"], "zh")))


@pytest.mark.parametrize(
    "marker", ["[Page {}]", "- {} -", "{}", "THE FERRY\n\n{}", "{}  THE FERRY", "Chapter {c}: Ice"]
)
def test_page_markers_and_running_titles_come_out_of_the_sentences_that_they_break(marker):
    texts, lines, page = [prose("en", n, 60) for n in range(3)], [], 0
    for number, text in enumerate(texts, 1):
        lines += ["", "", f"Chapter {number}: Ice", ""]
        for place, line in enumerate(textwrap.wrap(text, 70)):
            if place % 10 == 9 and line[0].islower():
                lines += ["", marker.format(page := page + 1, c=number), ""]
            lines.append(line)
    manuscript = read("\n".join(lines))
    assert [chapter.paragraphs for chapter in manuscript.chapters] == [[text] for text in texts]
    assert len(manuscript.asides[0].lines) >= page


@pytest.mark.parametrize(("language", "margin"), [("en", 45), ("zh", 22)])
def test_a_refrain_is_no_running_title(language, margin):
    refrain = prose(language, 1)
    manuscript = read("".join(f"Chapter {n}\n\n{textwrap.fill(refrain, margin)}\n\n" for n in range(1, 6)))
    assert ([chapter.paragraphs for chapter in manuscript.chapters], manuscript.asides) == ([[refrain]] * 5, [])


def test_a_sites_notices_are_set_aside_unless_they_are_asked_for():
    story = [
        "她打开 www.example.com，下载了照片。",
        "“本站的最新章节在 www.example.com。”他说。",
    ]
    notices = ["更新时间:2007-1-12 本章字数:5906", "请记住本书首发域名：www.example.com。手机版网址", "(本章完)"]
    text = "".join(f"第{n}章 雪\n第{n}章 雪\n" + "\n".join([notices[0], *story, *notices[1:]]) + "\n" for n in (1, 2))
    assert [chapter.paragraphs for chapter in read(text).chapters] == [story] * 2
    assert "".join(read(text, keep_notices=True).chapters[1].paragraphs) == "".join([notices[0], *story, *notices[1:]])


@pytest.mark.parametrize(
    ("language", "indent", "between"), [("en", "", "\n\n"), ("en", "  ", "\n"), ("zh", "　　", "\n")]
)
def test_hard_wrapped_lines_are_joined(language, indent, between):
    paragraphs = [prose(language, n) for n in range(4)]
    wrapped = [textwrap.fill(text, 72 if language == "en" else 38, initial_indent=indent) for text in paragraphs]
    assert read("Chapter 1\n\n" + between.join(wrapped)).chapters[0].paragraphs == paragraphs


@pytest.mark.parametrize(("language", "margin"), [("en", 72), ("zh", 40)])
def test_a_letter_that_is_set_in_from_the_margin_is_joined_too(language, margin):
    story, letter = prose(language, 1, 30), prose(language, 2)
    inset = textwrap.indent(textwrap.fill(letter, margin * 2 // 3), " " * 8)
    assert read(f"Chapter 1\n\n{textwrap.fill(story, margin)}\n\n{inset}").chapters[0].paragraphs == [story, letter]


def test_a_tag_that_a_page_marker_broke_is_not_left_in_the_text():
    text = "第一章\n　　雪停了。<b\n\n_分节阅读_2\n\nr/>　　天亮了，他\n_分节阅读_3\n走了。"
    assert read(text).chapters[0].paragraphs == ["雪停了。", "天亮了，他走了。"]


def test_verse_and_short_paragraphs_keep_their_lines():
    verse = ["The tide goes out", "and takes the bell"]
    text = f"Chapter 1\n\n{textwrap.fill(prose('en', 1), 72)}\n\n    {verse[0]}\n    {verse[1]}\n"
    assert read(text).chapters[0].paragraphs[1:] == verse
    lines = [
        prose("zh", 1),
        "雪停了",
        "混沌未分天地乱，茫茫渺渺无人见，",
        "自从盘古破鸿蒙，开辟从兹清浊辨，",
        prose("zh", 2),
    ]
    assert read("第一章\n" + "\n".join(lines)).chapters[0].paragraphs == lines


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["# The Book\n\n## The Ferry", "### A Scene", "## 10 Downing Street", "## Epilogue"], "chapter chapter extra"),
        (["# Coast\n\n## Ferry", "## Bell", "# Inland\n\n## Ice"], "volume chapter chapter volume chapter"),
        (["# Ferry\n\n## 1", "## 2", "# Bell\n\n## 1", "## 2"], "chapter chapter"),
        (
            ["## Night", "## Chapter 1", "## Chapter 2", "## Ice", "## Chapter 4", "## Maps"],
            "extra" + " chapter" * 4 + " extra",
        ),
        (["Ferry\n=====", "Bell\n===="], "chapter chapter"),
    ],
)
def test_markdown_is_split_at_the_level_that_holds_its_chapters(headings, expected):
    assert [kind for kind, _ in outline(read(novel(headings), "novel.md"))] == expected.split()


def laid_out(*parts):
    """As Project Gutenberg sets a book: wrapped, with a wide gap above each heading. None stands for prose."""
    blocks = [f"\n\n{part}" if part else textwrap.fill(prose("en", n, 40), 72) for n, part in enumerate(parts)]
    return "\n\n".join(blocks)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            laid_out("Book the First--Life", "I. The Period", None, "II. The Mail", None, "Book the Second--Thread",
                     "I. Five Years Later", None, "II. A Sight", None),
            ["Book the First--Life", "I. The Period", "II. The Mail", "Book the Second--Thread", "I. Five Years Later",
             "II. A Sight"],
        ),
        (
            laid_out("ADVENTURE I. A SCANDAL", "I.", None, "II.", None, "ADVENTURE II. THE LEAGUE", None),
            ["ADVENTURE I. A SCANDAL", "ADVENTURE II. THE LEAGUE"],
        ),
        (
            laid_out("I. A SCANDAL", "I.", None, "II.", None, "III.", None, "II. THE LEAGUE", None,
                     "III. A CASE", None),
            ["I. A SCANDAL", "II. THE LEAGUE", "III. A CASE"],
        ),
        (
            laid_out("I.\nIntroduction", None, "II.\nThe Machine", None, "III.\nConclusion", None, "Epilogue", None),
            ["I. Introduction", "II. The Machine", "III. Conclusion", "Epilogue"],
        ),
        (
            laid_out("CHAPTER I.", None, "CHAPTER II.", None, "CHAPTER THE LAST", None),
            ["CHAPTER I.", "CHAPTER II.", "CHAPTER THE LAST"],
        ),
        (
            laid_out("Contents\n\n THE DOOR\n\n THE SEARCH\n\n THE LAST NIGHT", "THE DOOR", None, "THE SEARCH", None,
                     "THE LAST NIGHT", None),
            ["THE DOOR", "THE SEARCH", "THE LAST NIGHT"],
        ),
        (
            laid_out("CHAPTER 1. Loomings.", None, "CHAPTER 2. Whales.", None).replace(
                "Whales.", "Whales.\n\nBOOK I. (Folio), CHAPTER I. (Sperm Whale).--This whale, among the English of\n"
                "old vaguely known, is the largest."
            ) + laid_out("CHAPTER 3. The Ship, and How She Came to Be Fitted Out for the Long\nVoyage.", None),
            ["CHAPTER 1. Loomings.", "CHAPTER 2. Whales.",
             "CHAPTER 3. The Ship, and How She Came to Be Fitted Out for the Long Voyage."],
        ),
        (
            laid_out("CHAPTER I", None, "CHAPTER II", None, "FIRST EPILOGUE: 1813", "CHAPTER I", None),
            ["CHAPTER I", "CHAPTER II", "FIRST EPILOGUE: 1813", "CHAPTER I"],
        ),
        (
            laid_out("CHAPTER I.", "1", None, "2", None, "CHAPTER II.", "1", None, "2", None, "3", None),
            ["CHAPTER I.", "CHAPTER II."],
        ),
        (
            laid_out("PART ONE", "1", None, "2", None, "PART TWO", "1", None, "2", None),
            ["PART ONE", "1", "2", "PART TWO", "1", "2"],
        ),
    ],
    ids=range(10),
)  # fmt: skip
def test_the_layouts_of_printed_books_are_understood(text, expected):
    assert [heading for _, heading in outline(read(text))] == expected


def test_a_look_alike_or_a_short_chapter_above_a_heading_makes_no_contents_list():
    """Found by fuzzing: the chapter below was lost in the one before."""
    volume = novel(["Chapter 1"]) + "Chapter 3 was the worst.\n\nChapter 2\n\nNo.\n\n" + novel(["Chapter 3"], seed=1)
    assert numbers(read(f"BOOK 1\n\n{volume}BOOK 2\n\n{volume}")) == [1, 2, 3] * 2


def test_a_prefix_that_is_taken_off_a_heading_is_kept_aside():
    """Found by fuzzing."""
    manuscript = read(novel(["雪夜行 第一章 渡口", "雪夜行 第二章 钟声"], "zh"))
    assert (manuscript.chapters[0].heading, manuscript.asides[0].lines[0]) == ("第一章 渡口", "雪夜行 第一章 渡口")


def test_the_author_can_say_what_a_heading_looks_like():
    text = novel(["Day 1 at sea", "Day 2 at sea", "Epilogue"])
    with pytest.raises(InkgateError, match="--pattern"):
        read(text)
    assert (numbers(found := read(text, pattern=r"Day \d+")), outline(found)[2]) == ([1, 2], ("extra", "Epilogue"))
    for pattern, cause in (("(", "not a valid regular expression"), ("Night", "No heading")):
        with pytest.raises(InkgateError, match=cause):
            read(text, pattern=pattern)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "gb18030", "big5", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_encoding_and_line_ending_gives_the_same_chapters(encoding):
    text = "第一章 下山\n\n　　他不在了，我也不去。\n\n第二章 上山\n\n　　她在山上，一人一刀。\n"
    found = read_manuscript(saved(text.replace("\n", "\r\n"), encoding=encoding))
    assert found.sections == read(text).sections
    assert found.encoding == {"gbk": "gb18030", "utf-8-sig": "utf-8"}.get(encoding, encoding)


@pytest.mark.parametrize(
    ("encoding", "bad", "named"), [("big5", b"\x92\x76", "big5"), ("utf-8", b"\xff", None), ("gbk", b"\xff", "gbk")]
)
def test_a_few_bad_bytes_cost_one_character_each_and_a_warning(encoding, bad, named):
    before, after = "第一章\n他不在了，我也不去。\n她在", "山上，一人一刀。\n"
    manuscript = read(before.encode(encoding) + bad + after.encode(encoding), encoding=named)
    assert manuscript.chapters[0].paragraphs[1] == "她在\ufffd山上，一人一刀。"
    assert "on line 3" in warnings(manuscript)


def test_a_damaged_file_that_is_not_utf8_is_refused_until_its_encoding_is_named():
    with pytest.raises(InkgateError, match="--encoding"):
        read(b"\xff".join([chapters(2, language="zh").encode("gbk")] * 2))


def test_an_encoding_that_cannot_be_told_is_asked_for_by_its_flag():
    raw = ("Chapter 1\n\n" + "Паром ушёл на рассвете. " * 20).encode("koi8-r")
    for encoding, cause in ((None, "--encoding"), ("utf-8", "is not in utf-8"), ("rot13", "no text encoding called")):
        with pytest.raises(InkgateError, match=cause):
            read(raw, encoding=encoding)
    assert read(raw, encoding="koi8-r").chapters[0].paragraphs[0].startswith("Паром")
    assert (
        read("Chapter 1\n\n“Café,” she said, and shut the door of the shop behind her.".encode("cp1252")).encoding
        == "cp1252"
    )


@pytest.mark.parametrize(
    "line", ["第万章", "Chapter ſix", "第٣章", "Book", "第 章", "chapter ı", "#", "卷", "Ⅻ", "Act"]
)
def test_odd_lines_never_break_the_reader_of_headings(line):
    assert (label := label_of(line)) is None or label.heading


SAMPLES = Path(__file__).parents[3] / "shared/samples/manuscripts"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample manuscripts are not beside the checkout")
def test_the_real_manuscripts_split_at_their_true_lines():
    for name, truth in TRUTH.items():
        manuscript = read_manuscript(SAMPLES / name)
        assert numbers(manuscript) == list(range(1, truth.chapters + 1)), name
        assert sum(section.kind == "extra" for section in manuscript.sections) == truth.extras, name
        assert not truth.heading or [chapter.line for chapter in manuscript.chapters] == true_lines(SAMPLES / name)
