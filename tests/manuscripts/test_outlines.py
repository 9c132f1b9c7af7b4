import random
import re

import docx
import pytest

from manuscripts.outlines.reading import read_outline
from schemas.errors import InkgateError


@pytest.fixture
def read(tmp_path):
    def read(text, name="outline.md", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return shape(tmp_path / name)

    return read


def shape(path):
    return [(s.kind[0], s.first, s.last, s.title, s.points) for s in read_outline(path).stretches]


TWO = [("c", 1, 1, "逐出", ["阿禾被赶下山。", "她带走了药炉。"]), ("c", 2, 2, "夜市", ["她卖掉第一炉药。"])]


@pytest.mark.parametrize(
    "text",
    [
        "第1章 逐出\n阿禾被赶下山。她带走了药炉。\n第2章 夜市\n她卖掉第一炉药。",
        "第一章：逐出：阿禾被赶下山。她带走了药炉。\r\n\r\n第二章：夜市：她卖掉第一炉药。\r\n",
        "第１章　逐出　阿禾被赶下山。她带走了药炉。\n第２章　夜市　她卖掉第一炉药。",
        "## 第1章 逐出\n1. 阿禾被赶下山。\n2. 她带走了药炉。\n## 第2章 夜市\n1. 她卖掉第一炉药。",
        "## 逐出\n1. 阿禾被赶下山。\n2. 她带走了药炉。\n## 夜市\n1. 她卖掉第一炉药。",
        "- **第1章** 逐出\n  - 阿禾被赶下山。\n  - 她带走了药炉。\n- **第2章** 夜市\n  - 她卖掉第一炉药。",
        "- 逐出\n  - 阿禾被赶下山。\n  - 她带走了药炉。\n- 夜市\n  - 她卖掉第一炉药。",
        "1. 逐出\n   1. 阿禾被赶下山。\n   2. 她带走了药炉。\n2. 夜市\n   1. 她卖掉第一炉药。",
        "一、逐出\n（1）阿禾被赶下山。\n（2）她带走了药炉。\n二、夜市\n（1）她卖掉第一炉药。",
        "【第1章】逐出——阿禾被赶下山。她带走了药炉。\n---\n【第2章】夜市——她卖掉第一炉药。",
        "第1章 逐出：阿禾被赶下山。她带走了药炉。第2章 夜市：她卖掉第一炉药。",
        "|章|标题|内容|\n|-|-|-|\n|1|逐出|阿禾被赶下山。<br>她带走了药炉。|\n|2|夜市|她卖掉第一炉药。|",
        "|标题|章节|情节|\n|-|-|-|\n|逐出|第1章|阿禾被赶下山。她带走了药炉。|\n|夜市|第2章|她卖掉第一炉药。|",
        "第1章 逐出\n第2章 夜市\n\n第1章 逐出\n阿禾被赶下山。她带走了药炉。\n第2章 夜市\n她卖掉第一炉药。",
    ],
)
def test_every_layout_gives_the_same_chapters(read, text):
    assert read(text) == TWO
    assert read(text, "大纲.txt", "gbk") == TWO


@pytest.mark.parametrize(
    "label",
    "第3-5章/第3章-第5章/第三至五章/第三章到第五章/3~5章/第3、4、5章/3-5./Chapters 3-5:/Ch. 3–5/Chapters three to five:"
    "/Chapters 3, 4 and 5:/Chapter 3 - Chapter 5:".split("/"),
)
def test_a_range_however_it_is_written(read, label):
    assert read(f"第2章 She packs.\n{label} She sails.")[1] == ("c", 3, 5, "", ["She sails."])


def test_grains_are_mixed(read):
    text = (
        "# 药炉\n一个药童的故事。\n## 第一卷 下山（第1-30章）\n她在山下立足。\n1. 阿禾被赶下山。\n2. 她卖药。\n"
        "### 夜市风波（第3-5章）\n她被人盯上。\n## 第二卷 进城（约40章）\n她开了药铺。\n## 第三卷\n她回山。\n"
        "## 结局\n师父是凶手。"
    )
    assert read(text) == [
        ("b", None, None, "", ["药炉：一个药童的故事。"]),
        ("v", 1, 30, "第一卷 下山", ["她在山下立足。"]),
        ("c", 1, 1, "", ["阿禾被赶下山。"]),
        ("c", 2, 2, "", ["她卖药。"]),
        ("c", 3, 5, "夜市风波", ["她被人盯上。"]),
        ("v", 31, 70, "第二卷 进城（约40章）", ["她开了药铺。"]),
        ("v", 71, None, "第三卷", ["她回山。"]),
        ("b", None, None, "", ["结局：师父是凶手。"]),
    ]


def test_what_follows_the_last_chapter_is_not_one_of_its_points(read):
    for ending in ("结局：师父是凶手。", "人物设定\n师父是凶手。", "后续剧情：\n师父是凶手。"):
        found = read(f"第1章 她下山。\n第2章 她卖药。\n{ending}", "a.txt")
        assert found[1][4] == ["她卖药。"] and found[2][0] == "b"


def test_a_reference_to_another_chapter_opens_none(read):
    found = read("Chapter 1: Salt\nOrla hides the key.\nChapter 9 will say where.\nChapter 2: Ice\nShe sails.")
    assert [(s[1], s[4]) for s in found] == [
        (1, ["Orla hides the key.", "Chapter 9 will say where."]),
        (2, ["She sails."]),
    ]


def test_volumes_that_count_from_one_are_numbered_through(read):
    found = read("第一卷\n第1章 甲。\n第2章 乙。\n第二卷\n第1章 丙。")
    assert [s[:3] for s in found] == [("v", 1, 2), ("c", 1, 1), ("c", 2, 2), ("v", 3, None), ("c", 3, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "阿禾被赶下山。她卖药为生，最后回山。",
        "一、故事背景\n山上有个药门。\n二、主要人物\n1. 阿禾，药童。\n2. 师父，掌门。\n三、主线\n她下山又回山。",
        "# Salt\n## Characters\n- Orla, a pilot.\n- Bram, her brother.\n## Synopsis\nShe sails north.",
    ],
)
def test_no_chapters_are_made_up(read, text):
    assert {s[0] for s in read(text)} == {"b"}


def test_wrapped_lines_and_speech_stay_whole_sentences(read):
    text = (
        "Chapter 40\nOrla takes the ferry across at night, although her brother has told\nher not to. "
        "She says, “Go home. Now.” Dr. Vane\nChapter 41\nHook:\nThe ice breaks."
    )
    assert [s[4] for s in read(text, "a.txt")] == [
        [
            "Orla takes the ferry across at night, although her brother has told her not to.",
            "She says, “Go home. Now.”",
            "Dr. Vane",
        ],
        ["Hook: The ice breaks."],
    ]


@pytest.mark.parametrize("layout", ["headings", "table", "numbers"])
def test_word_files(tmp_path, layout):
    document = docx.Document()
    table = document.add_table(1, 3) if layout == "table" else None
    for cell, name in zip(table.rows[0].cells if table else (), ("章节", "标题", "主要内容"), strict=False):
        cell.text = name
    for __, number, __, title, points in TWO:
        if table:
            cells = table.add_row().cells
            cells[0].text, cells[1].text, cells[2].text = str(number), title, points[0]
            for point in points[1:]:
                cells[2].add_paragraph(point)
            continue
        document.add_paragraph(title, "Heading 2" if layout == "headings" else "List Number")
        for point in points:
            document.add_paragraph(point, "List Bullet 2")
    document.save(tmp_path / "a.docx")
    assert shape(tmp_path / "a.docx") == TWO


def test_a_range_that_runs_backward_is_refused(read):
    with pytest.raises(InkgateError, match="Line 2"):
        read("第1章 她下山。\n第5-3章 她卖药。")


def test_no_sentence_is_dropped_whatever_the_layout(read):
    shapes = (
        "第{n}章 {s}/第{n}章/{s}/{s}{t}/- {s}/  - {s}/{n}. {s}/## {s}/### 第{n}章 {s}/第{n}卷 {s}/第{n}-99章：{s}"
        "/人物：{s}/|{n}|{s}|{t}|/|{s}|{t}|/|章|标题|内容|/**{s}**/{s}：/Chapter {n}: {s}/第0章 {s}/\n"
    ).split("/")
    for seed in range(300):
        rng = random.Random(seed)
        lines = [rng.choice(shapes).format(n=rng.randint(1, 6), s=f"事s{n}x。", t=f"事t{n}x。") for n in range(12)]
        found = str(read(text := "\n".join(lines)))
        assert [word for word in re.findall(r"[st]\d+x", text) if word not in found] == [], text
