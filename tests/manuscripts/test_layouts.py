"""Layouts that published and downloaded books have, each in a few made-up lines."""

import textwrap

import pytest

from schemas.errors import InkgateError
from tests.support.manuscripts import novel, numbers, outline, prose, read, warnings

TITLES = ["THE DOOR", "THE SEARCH", "A QUIET DINNER", "THE WINDOW", "THE LAST NIGHT"]


def printed(*parts):
    """Wrapped, with a wide gap above each heading. None stands for a few pages of prose."""
    pages = ("\n\n".join(textwrap.fill(prose("en", f"{n}-{k}"), 72) for k in range(12)) for n in range(len(parts)))
    return "\n\n".join(f"\n\n{part}" if part else text for part, text in zip(parts, pages, strict=True))


def under(headings):
    return [part for heading in headings for part in (heading, None)]


def headings_of(manuscript):
    return [heading for _, heading in outline(manuscript)]


def test_a_pictures_brackets_and_a_lost_space_do_not_hide_a_heading():
    headings = ["[Illustration: A FERRY\n\nChapter I.]", "CHAPTERII.", "[Illustration: CHAPTER III.]", "CHAPTER IV."]
    assert headings_of(read(printed(*under(headings)))) == ["Chapter I.", "CHAPTERII.", "CHAPTER III.", "CHAPTER IV."]
    marked = read(novel(["## Chapter I.", "## “At the gate.” CHAPTER II.", "## The Post CHAPTERIII."]), "novel.md")
    assert (numbers(marked), marked.asides[0].lines[0]) == ([1, 2, 3], "“At the gate.” CHAPTER II.")


@pytest.mark.parametrize("worded", [1, 2, 4])
def test_stories_may_drop_their_word_part_way_through(worded):
    romans = ["I", "II", "III", "IV", "V"]
    headings = [f"{'ADVENTURE ' * (n < worded)}{romans[n]}. {title}" for n, title in enumerate(TITLES)]
    assert headings_of(read(printed(*under(headings)))) == headings


@pytest.mark.parametrize("contents", ["", "Contents\n\n" + "\n".join(TITLES).title()])
def test_numbered_sections_in_one_story_are_not_the_chapters(contents):
    text = contents + printed(TITLES[0], "I.", None, "II.", None, *under(TITLES[1:]))
    assert headings_of(read(text)) == TITLES


def test_numbered_chapters_are_not_lost_to_the_titles_of_their_scenes():
    parts = [part for n in "123" for part in (n, None, *under(f"{title} {'ABC'[int(n) - 1]}" for title in TITLES[:3]))]
    assert headings_of(read(printed(*parts))) == ["1", "2", "3"]


def test_numbers_that_run_on_through_the_parts_are_the_chapters():
    text = printed("— I —", *under(["[ 1 ]", "[ 2 ]"]), "— II —", *under(["[ 3 ]", "[ 4 ]", "[ 5 ]"]))
    assert numbers(read(text)) == [1, 2, 3, 4, 5]


def test_a_contents_list_may_have_a_column_head_and_word_an_entry_otherwise():
    entries = [f"{title.title():40}{page}" for page, title in enumerate(TITLES, 1)]
    contents = "\n".join(["CONTENTS", "", "PAGE", *entries]).replace("A Quiet", "The Quiet")
    assert headings_of(read(contents + "\n\n" + printed(*under(TITLES)))) == TITLES


def test_titles_with_no_list_are_known_by_their_spacing_and_the_author_is_told():
    manuscript = read(printed("THE BOOK\n\nby Nobody", *under(TITLES)))
    assert (headings_of(manuscript), "spacing alone" in warnings(manuscript)) == (TITLES, True)
    titles = ["渡口", "钟声", "薄冰"]
    text = "".join(f"{title}\n" + "".join(f"　　{prose('zh', f'{title}{n}')}\n" for n in range(8)) for title in titles)
    assert headings_of(read(text)) == headings_of(read(text.replace("。\n", "。\n\n"))) == titles


def test_a_refrain_that_is_set_apart_is_no_title():
    with pytest.raises(InkgateError, match="No chapter headings"):
        read(printed(*under(["NO WAY OUT"] * 4)))


@pytest.mark.parametrize(
    "second",
    ["二章 钟声", "第二 钟声", "弟二章 钟声", "第二张 钟声", "2章 钟声", "第二章回到渡口去", "第二章程家的钟声"],
)
def test_a_mistyped_heading_is_taken_only_where_its_number_is_missing(second):
    assert numbers(read(novel(["第一章 渡口", second, "第三章 薄冰"], "zh"))) == [1, 2, 3]
    manuscript = read(novel(["第一章 渡口", second, "第二章 钟声", "第三章 薄冰"], "zh"))
    assert (numbers(manuscript), manuscript.chapters[0].paragraphs[1]) == ([1, 2, 3], second)


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["第一章 渡口", "第二章上 钟声", "第二章下 钟声", "第三章（上）薄冰", "第三章（下）薄冰"], [1, 2, 2, 3, 3]),
        (["第一章 渡口", "第二、三章 钟声", "第四章 薄冰"], [1, 2, 4]),
        (["001章 渡口", "002章 钟声", "003章 薄冰"], [1, 2, 3]),
        (["一渡口夜雪", "二钟声", "三千里薄冰", "四归来", "五灯火"], [1, 2, 3, 4, 5]),
        (["八 渡口", "九 钟声", "十百年薄冰", "十一 归来", "十二 灯火"], [8, 9, 10, 11, 12]),
    ],
)
def test_halves_pairs_and_unspaced_numbers_are_chapters(headings, expected):
    assert numbers(read(novel(headings, "zh"))) == expected


def test_two_lines_of_verse_that_begin_with_numerals_are_no_headings():
    with pytest.raises(InkgateError, match="No chapter headings"):
        read(novel(["一江风雪", "二月灯火"], "zh"))


def test_a_sites_prefix_does_not_hide_an_extra():
    headings = ["正文 前言", "章节目录 第一章 渡口", "章节目录 请假一天", "VIP章节目录 第二章 钟声"]
    assert headings_of(read(novel(headings, "zh"))) == ["前言", "第一章 渡口", "请假一天", "第二章 钟声"]


def test_the_line_that_ends_a_chapter_does_not_begin_one():
    text = "".join(f"第{n}回 渡口雪，夜行船。\n{prose('zh', n)}\n第{n}回 完\n--(本章结束)-某书屋--\n" for n in "一二三")
    assert [(chapter.line, len(chapter.paragraphs)) for chapter in read(text).chapters] == [(1, 2), (5, 2), (9, 2)]


@pytest.mark.parametrize("between", ["　", "\n"])
def test_a_couplet_on_two_lines_is_one_title(between):
    headings = [f"第一回{between}老渡工雪夜撑船\n小和尚五更敲钟", f"第二回{between}过薄冰行人失路\n望灯火游子还乡"]
    assert headings_of(read(novel(headings, "zh"))) == [" ".join(heading.split()) for heading in headings]


def test_a_numbered_list_in_a_chapter_stays_in_it():
    rules = ["一、不可饮酒", "二、不可夜渡", "三、不可敲钟"]
    manuscript = read(novel(["一 渡口", "二 钟声", "\n".join(rules), "三 薄冰", "四 归来"], "zh"))
    assert (numbers(manuscript), manuscript.chapters[1].paragraphs[1:4]) == ([1, 2, 3, 4], rules)


@pytest.mark.parametrize(("above", "below"), [("船开了。", ""), ("", "天亮了，他走了。"), ("船开了。", "天亮了。")])
def test_a_missing_heading_is_freed_from_the_paragraph_that_it_ran_into(above, below):
    joined = f"{above}第二回 钟声 {below}" + prose("zh", 0) * bool(below)
    first, second, _ = read(novel(["第一回 渡口", joined, "第三回 薄冰"], "zh")).chapters
    assert (second.heading, second.line, first.paragraphs[1:]) == ("第二回 钟声", 6, [above] * bool(above))
    assert second.paragraphs[0].startswith(below)
    whole = read(novel(["第一回 渡口", joined, "第二回 钟声", "第三回 薄冰"], "zh"))
    assert whole.chapters[0].paragraphs[1] == joined.strip()


@pytest.mark.parametrize(
    "wording",
    [
        "第{0}回 渡口 诗曰：" + prose("zh", 0, 20),
        "雪夜行第{0}回 渡口",
        "第{0}回 渡口 更新时间:2009-3-1 12:00 本章字数:3000",
        "第{0}回 渡口（第1/2页）\n船开了。\n第{0}回 渡口（第2/2页）",
    ],
    ids=range(4),
)
def test_what_a_site_puts_on_every_headings_line_neither_hides_nor_doubles_it(wording):
    manuscript = read(novel([wording.format(n) for n in "一二三"], "zh"))
    assert [chapter.heading[:6] for chapter in manuscript.chapters] == ["第一回 渡口", "第二回 渡口", "第三回 渡口"]


def test_a_chinese_number_may_be_spaced_out_or_have_a_letter_for_its_zero():
    headings = ["第 九 十 九 回 渡口", "第一OO回 钟声", "第一０一回 薄冰"]
    assert numbers(read(novel(headings, "zh"))) == [99, 100, 101]


def test_titles_in_capitals_need_no_wide_gap_and_outweigh_one_stray_heading():
    text = printed(*under(TITLES)).replace("\n\n\n\n", "\n\n") + f"\n\nChapter 9\n\n{prose('en', 9)}"
    assert headings_of(read(text)) == TITLES


def test_one_short_chapter_among_many_with_titles_alone_is_kept():
    later = [f"{title} AGAIN" for title in TITLES]
    text = printed(*under(TITLES), f"A PAUSE\n\n{textwrap.fill(prose('en', 0), 72)}", *under(later), "THE END")
    assert headings_of(read(text)) == [*TITLES, "A PAUSE", *later]


def test_a_long_text_with_only_stray_look_alikes_has_no_headings():
    pages = [f"{n}: {prose('en', n)} " * 10 for n in range(1000)]
    pages[500:500] = ["CHAPTER I.", prose("en", "a"), "CHAPTER II."]
    with pytest.raises(InkgateError, match="No chapter headings"):
        read("\n\n".join(pages))
