"""Whatever is story stays in its chapter, and whatever is not is set aside, in any format."""

import textwrap
import time
from random import Random

import pytest

from manuscripts.prose import HAN
from manuscripts.readers.path import read_manuscript
from manuscripts.splitting.adverts import without_adverts
from tests.support.manuscripts import epub, novel, outline, prose, read, warnings


def language_of(lines):
    return "zh" if HAN.search("".join(lines)) else "en"


def around(lines, place, language=None):
    """A chapter's paragraphs, with these at its top, middle or foot."""
    paragraphs = [prose(language or language_of(lines), n, 6) for n in range(4)]
    at = {"top": 0, "middle": 2, "foot": 4}[place]
    return [*paragraphs[:at], *lines, *paragraphs[at:]]


def book_with(paragraphs, between="\n\n", chapter=2, **how):
    """Three chapters, of which one has these paragraphs."""
    language = language_of(paragraphs)
    heading = "第{}章 雪" if language == "zh" else "Chapter {}: Ice"
    bodies = [paragraphs if n == chapter else [prose(language, f"{n}-{m}") for m in range(4)] for n in (1, 2, 3)]
    text = "".join(f"{heading.format(n)}\n\n{between.join(body)}\n\n" for n, body in enumerate(bodies, 1))
    return read(text, **how)


def set_aside(manuscript):
    return "\n".join(line for aside in manuscript.asides for line in aside.lines)


STORY = [
    "第二部手机也没电了", "第一卷胶卷曝光了", "第三集播到一半", "第五季的稻子熟了", "下部已经锈穿", "第二篇 没有人读过",
    "第四章写完了", "第四回他没有来", "番外的事他没再提", "Act Two", "Part Two was worse", "Book One, then.",
    "他在网站上免费下载了全本电子书。", "陆青从 www.example.com 免费下载最新章节。", "老周在整理书籍。",
    "那家小说网的域名是 example.com，首发、免费、无弹窗，她全记得。", "本站是终点站，请到对面换乘。",
    "网页上写着：请记住本书首发域名：example.com", "“天才一秒记住本站地址。”她念道。", "这本书的版权早就卖给网站了。",
    "She read the latest chapters of a free novel on example.com.", "Visit example.com, the poster said.",
    "Mara found this chapter on example.com and read it twice.", "The firm sold this story on Amazon.",
    "他在章末写下“求月票”三个字。", "她天天在群里求月票。", "PS：钥匙在花盆底下。", "P.S. The key is under the pot.",
    "“谢谢大家的打赏！”主播鞠了一躬。", "感谢盟主救命之恩。", "作者的话没有人信。", "题外话说得太多，天都黑了。",
    "I checked my Patreon and went to bed.", "“Thanks for reading,” the poet said.", "An author's note lay there.",
    "AN OWL CALLED.", "（他没有说实话。）", "[Level up: 3]", "[1] Open the door", "①不许点灯。", "今晚三更，渡口见。",
    "老周说，本站的最新章节都在 example.com。", "求推荐信的人排到了门口。", "谢谢你的打赏，我会记得。", "三更送到。",
    "PS：各位叔伯安好。", "P.S. Give my love to you all.", "Thank you for reading this far, Tom.",
    "Read the file at example.org and report it.", "Editor's note: the rest of the diary is burned.",
    "Also by the door stood a boy", "那个天才一秒记住了棋谱。", "他们的故事，未完待续。",
]  # fmt: skip


@pytest.mark.parametrize("line", STORY)
def test_story_that_looks_like_something_else_stays_in_its_chapter(line):
    for place in ("middle", "foot"):
        for between, chapter in (("\n", 2), ("\n\n", 2), ("\n", 3), ("\n\n", 3)):
            if (line, place, chapter) in (
                ("Act Two", "foot", 2),
                ("第二篇 没有人读过", "foot", 2),
            ) and between == "\n\n":
                continue  # Set just as a volume's heading is, and straight above a chapter's.
            manuscript = book_with(paragraphs := around([line], place), between, chapter)
            assert [kind for kind, _ in outline(manuscript)] == ["chapter"] * 3, (place, between, chapter)
            assert manuscript.chapters[chapter - 1].paragraphs == paragraphs, (place, between, chapter)


@pytest.mark.parametrize(
    "lines", [["请假条", "老师，我病了。"], ["Conclusion"], ["他选了①。", "①开门"], ["Notes", "1. The butler lied."]]
)
def test_a_paper_that_a_character_reads_does_not_end_the_chapter(lines):
    assert book_with(paragraphs := around(lines, "middle"), "\n").chapters[1].paragraphs == paragraphs


def test_true_volumes_are_found_beside_prose_that_begins_like_one():
    text = novel(["第一部风起\n第一章 雪", "第二章 冰"], "zh") + "第三部电话响了\n" + prose("zh", 1) + "\n\n"
    manuscript = read(text + novel(["第二部潮落\n第三章 雨"], "zh", seed=1))
    assert [heading for kind, heading in outline(manuscript) if kind == "volume"] == ["第一部风起", "第二部潮落"]
    assert manuscript.chapters[1].paragraphs[1] == "第三部电话响了"


@pytest.mark.parametrize(
    "advert",
    [
        "请记住本书首发域名：example.net。笔趣阁手机版阅读网址：m.example.net",
        "一秒记住【某某小说网 www.example.net】，精彩小说无弹窗免费阅读！",
        "（本章未完，请翻页）",
        "(本章完)",
        "（未完待续。如果您喜欢这部作品，欢迎投票。）",
        "这章没有结束，请点击下一页继续阅读！",
        "手机用户请访问ｍ．ｅｘａｍｐｌｅ．ｎｅｔ阅读最新章节。",
        "喜欢我成了船夫请大家收藏：(www.example.net)",
        "Read the latest chapters at example.net!",
        "This chapter is updated by example.net.",
        "If you find this story on Amazon, it has been stolen. Please report it.",
    ],
)
def test_an_advert_goes_and_the_sentence_beside_it_stays(advert):
    sentence, space = ("老周在整理渔网。", "") if HAN.search(advert) else ("Mara read the report.", " ")
    assert without_adverts(advert) == ("", advert)
    for line in (f"{sentence}{space}{advert}", f"{advert} {sentence}"):
        assert without_adverts(line) == (sentence, advert)
        manuscript = book_with(around([line], "foot"), chapter=3)
        assert (manuscript.chapters[2].paragraphs, set_aside(manuscript)) == (around([sentence], "foot"), advert)


def test_a_sentence_that_ends_in_a_full_width_dot_stays_beside_an_advert():
    advert = "喜欢我成了船夫请大家收藏：(www.example.net)"
    assert without_adverts(f"老周在整理渔网．{advert}") == ("老周在整理渔网．", advert)


def test_taking_out_adverts_loses_no_character():
    pieces = (
        '本站|请收藏|www.a.com|b.net|。|，|（|）|【|“|”|"| |他|雪|Read |this chapter|.|[|]|一秒记住本站|本章完|\u3000|!'
    ).split("|")
    for seed in range(3000):
        text = "".join(Random(seed).choices(pieces, k=1 + seed % 12))
        assert sorted("".join("".join(without_adverts(text)).split())) == sorted("".join(text.split())), text


NOTES = [
    ("foot", ["作者有话要说：", "猫病了。", "小剧场：", "他问：“还有饭吗？”"]),
    ("foot", ["【作者有话说】感冒了。", "药很苦。"]),
    ("foot", ["------题外话------", "猫病了。"]),
    ("foot", ["ps：这章写得急，错别字明天改。"]),
    ("foot", ["PS：今天头疼，只有一更。"]),
    ("foot", ["Next chapter on Friday!"]),
    ("foot", ["……求月票！"]),
    ("foot", ["（第二更送到，求推荐票）"]),
    ("foot", ["——————", "感谢某某的打赏。", "明天两更。"]),
    ("top", ["求收藏，求推荐！"]),
    ("top", ["作者的话：今天只有一更。", "***"]),
    ("middle", ["（作者注：一里约五百米。）"]),
    ("top", ["A/N: Sorry for the wait!", "My cat was ill.", "---"]),
    ("top", ["Author's Note: This one was hard to write."]),
    ("top", ["Author’s note:", "Exams are over."]),
    ("middle", ["Author's note: a league is three miles."]),
    ("middle", ["(T/N: a kind of boat)"]),
    ("foot", ["* * *", "**A/N:** That was fun.", "The cat is better."]),
    ("foot", ["AN: late again", "See you next week!"]),
    ("foot", ["Thanks for reading! Let me know what you think."]),
    ("foot", ["---", "Read 10 chapters ahead on my Patreon!", "https://www.patreon.com/example"]),
    ("foot", ["If you enjoyed this chapter, please leave a rating."]),
    ("foot", ["P.S. No chapter on Friday."]),
    ("foot", ["Don't forget to vote and comment!"]),
]


@pytest.mark.parametrize(("place", "note"), NOTES)
def test_a_note_to_readers_is_set_aside_and_no_story_with_it(place, note):
    story, paragraphs = around([], place, language_of(note)), around(note, place)
    pages = {
        f"{n}.xhtml": f"<h1>Chapter {n}</h1><p>" + "</p><p>".join(paragraphs if n == 1 else story[1:]) + "</p>"
        for n in (1, 2)
    }
    for manuscript, chapter in (
        (book_with(paragraphs), 2),
        (book_with(paragraphs, "\n", 3), 3),
        (book_with(paragraphs, name="novel.md"), 2),
        (read_manuscript(epub(pages)), 1),
    ):
        assert (manuscript.chapters[chapter - 1].paragraphs, len(manuscript.chapters)) == (
            story,
            len(manuscript.sections),
        )
        assert all(line in set_aside(manuscript) for line in note)
        assert "Notes to readers" in warnings(manuscript)
    assert book_with(paragraphs, keep_notices=True).chapters[1].paragraphs == paragraphs


@pytest.mark.parametrize(
    ("line", "story"),
    [
        ("他走了。PS：求月票！", "他走了。"),
        ("他走了。作者有话说：猫病了。", "他走了。"),
        ("她划了三里（作者注：一里五百米）才停。", "她划了三里才停。"),
        ("She left. (A/N: sorry!) He stayed.", "She left. He stayed."),
        ("The tide turned. Thanks for reading!", "The tide turned."),
        ("I shut my eyes. Thanks for reading!", "I shut my eyes."),
    ],
)
def test_a_note_that_shares_a_line_leaves_the_story_in_it(line, story):
    assert book_with(around([line], "foot")).chapters[1].paragraphs == around([story], "foot")


def test_a_note_stops_where_a_story_in_the_first_person_goes_on():
    story = [f"I waited {n} days for the ferry." for n in range(2, 6)]
    manuscript = book_with(["A/N: Back at last.", *story, "* * *", "I left.", "Thanks for reading!"])
    assert manuscript.chapters[1].paragraphs == [*story, "* * *", "I left."]


def test_a_note_that_is_broken_at_the_margin_goes_whole():
    paragraphs = around(["A/N: " + prose("en", "note", 4)], "top")
    text = "Chapter 1\n\n" + "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs)
    assert read(text).chapters[0].paragraphs == paragraphs[1:]


@pytest.mark.parametrize(
    ("title", "note"),
    [("求几张推荐票", "新书期很重要，拜托各位。"), ("请个假", "发烧了，明天补更。"), ("Hiatus", "No chapters in May.")],
)
def test_a_note_that_was_posted_between_chapters_is_an_extra(title, note):
    manuscript = book_with(around([title, note], "foot"))
    assert (outline(manuscript)[2], manuscript.sections[2].paragraphs) == (("extra", title), [note])
    assert manuscript.chapters[1].paragraphs == around([], "foot", language_of([note]))


def test_a_numbered_note_is_an_extra_and_a_plea_is_no_part_of_a_title():
    text = (
        novel(["第1章 雪（求月票）", "第2章 请假（上）"], "zh")
        + "第3章 请假\n\n今天停更。\n\n"
        + novel(["第4章 冰【第三更】"], "zh", 1)
    )
    assert [heading for _, heading in outline(read(text))] == ["第1章 雪", "第2章 请假（上）", "请假", "第4章 冰"]


@pytest.mark.parametrize(
    ("line", "notes", "story"),
    [
        ("It cost a groat.[1]", ["[1] Four pence."], "It cost a groat."),
        ("It cost a groat[A] then.", ["[Footnote A: Four pence.", "Or so.]"], "It cost a groat then."),
        ("It cost a groat.¹", ["FOOTNOTES:", "¹ Four pence."], "It cost a groat."),
        ("It cost a groat.[1]", ["Notes", "1. Four pence."], "It cost a groat."),
        ("船钱是一吊①。", ["【注释】", "①一千文。"], "船钱是一吊。"),
        ("船钱是一吊[注1]。", ["[注1]：一千文。"], "船钱是一吊。"),
    ],
)
def test_a_footnote_goes_with_its_reference(line, notes, story):
    manuscript = book_with([*around([line], "middle"), *notes])
    assert (manuscript.chapters[1].paragraphs, set_aside(manuscript)) == (around([story], "middle"), "\n".join(notes))


@pytest.mark.parametrize(
    "back",
    [
        ["Notes", "Chapter 1: Ice", "1. A groat is four pence.", "Chapter 2: Ice", "1. A league is three miles."],
        ["Also by the Author", "The Long Rope", "Low Tide"],
        ["Join My Newsletter", "A letter every month."],
        ["Copyright © 2020", "All rights reserved."],
    ],
)
def test_endnotes_and_back_matter_are_no_part_of_the_last_chapter(back):
    manuscript = book_with(around(["THE END", *back], "foot"), chapter=3)
    assert (len(manuscript.sections), manuscript.chapters[2].paragraphs) == (3, around(["THE END"], "foot"))
    assert set_aside(manuscript) == "\n".join(back)


def test_an_accent_is_one_character_however_it_was_typed():
    assert (
        read("Chapter 1: Rene\u0301e\n\nNoe\u0308l left.").sections == read("Chapter 1: Renée\n\nNoël left.").sections
    )


@pytest.mark.parametrize(
    "piece", ["<!--", "%% a\n# b\n", "[", "[^", "![a](", "`a``", "~~a ", "{>>", "---\na: b\n",
     "本站，", "a.co.", "(", "A/N: a\n", "求月票。",
     "[Footnote: a\n", "Notes\n1. A.\n", "-", "请假\n\n停更\n\n", "[1]a[1]\n", "^[", "{--"]
)  # fmt: skip
def test_no_run_of_marks_takes_long(piece):
    started = time.process_time()
    read(f"# Chapter 1\n\nIce.\n\n{piece * 5_000}\n\n# Chapter 2\n\nSnow.", "novel.md")
    assert time.process_time() - started < 3
