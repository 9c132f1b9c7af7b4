import pytest

from manuscripts.opening import with_heading
from manuscripts.prose import Prose

STORY = "　　林默把丹瓶放在柜上。\n\n\n　　掌柜没有抬头。\n"


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("第3章 卖丹", "第3章 卖丹"),
        ("　　第三章：卖丹", "第三章：卖丹"),
        ("第三章卖丹", "第三章卖丹"),
        ("第１２章　卖丹", "第１２章　卖丹"),
        ("**第3章 卖丹**", "第3章 卖丹"),
        ("#第3章 卖丹", "第3章 卖丹"),
        ("【第3章】卖丹", "【第3章】卖丹"),
        ("第3章\n卖丹", "第3章 卖丹"),
        ("第一卷 下山\n第3章 卖丹", "第3章 卖丹"),
        ("# 丹道\n\n## 第3章 卖丹", "第3章 卖丹"),
        ("丹道\n\n第3章 卖丹", "第3章 卖丹"),
        ("# 第3章 卖丹\n\n第三章 卖丹", "第三章 卖丹"),
        ("# 第3章 卖丹\n\n卖丹", "第3章 卖丹"),
        ("三、卖丹", "三、卖丹"),
        ("003 卖丹", "003 卖丹"),
        ("标题：卖丹", "卖丹"),
        ("《卖丹》", "卖丹"),
        ("卖丹", "卖丹"),
        ("CHAPTER THREE\n\nThe Pill Seller", "CHAPTER THREE: The Pill Seller"),
        ("Chapter 3 — The Pill Seller\n=========", "Chapter 3 — The Pill Seller"),
        ("III.", "III."),
        ("<h1>Chapter 3</h1>", "Chapter 3"),
    ],
)
def test_a_heading_in_any_style_is_no_paragraph(typed, title):
    marked = with_heading(Prose(f"{typed}\n\n{STORY}"), 3)
    assert marked.text == f"# {title}\n\n{STORY}"
    assert with_heading(marked, 3).text == marked.text


@pytest.mark.parametrize(
    "opening",
    [
        "第三章写的是他父亲，他不敢看。",
        "第三回合，他输了。",
        "三年后",
        "“卖丹”",
        "砰！",
        "Chapter 3 was the one she hated.",
        "Three Years Later",
        "3 men came down the road.",
        "# 第3章 卖丹\n\n三",
        "# 卖丹\n\n一、坊市",
        "# 第3章 卖丹\n\n青云坊",
        "# 第3章 卖丹\n\n* * *",
    ],
)
def test_a_first_paragraph_that_looks_like_a_heading_stays(opening):
    prose = Prose(f"{opening}\n\n{STORY}")
    assert with_heading(prose, 3).text == prose.text
