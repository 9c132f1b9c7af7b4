from random import Random

import pytest

from manuscripts.readers.notes import as_text, note_lines, sentences_of
from tests.support.documents import docx, heading, para


def lines(text, name="notes.txt"):
    return [(" / ".join(line.headings), line.text) for line in note_lines(text, name) if not line.is_heading]


def test_plain_text_has_headings_too():
    text = "一、人物\n【陆青】\n性别：男\n- 年龄：十六\n\n【沈砚】\n性别：女\n\n"
    text += "二、境界\n共三重：\n1. 炼气\n2. 筑基\n3. 金丹\n\n越级者少。"
    assert lines(text) == [
        ("一、人物 / 【陆青】", "性别：男"),
        ("一、人物 / 【陆青】", "年龄：十六"),
        ("一、人物 / 【沈砚】", "性别：女"),
        *(("二、境界 / 共三重", rank) for rank in ("1. 炼气", "2. 筑基", "3. 金丹")),
        ("二、境界", "越级者少。"),
    ]


def word_table(rows):
    cells = ("".join(f"<w:tc>{para(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


ROWS = [["Name", "Age", "Post"], ["Orla", "40", "pilot"], ["Bram", "", "cook"]]


@pytest.mark.parametrize("name", ["cast.md", "cast.txt", "cast.csv", "cast.docx"])
def test_a_row_names_its_columns_in_any_format(name):
    raw = {
        "cast.md": "| Name | Age | Post |\n|---|:-:|---|\n| **Orla** | 40 | pilot |\n| Bram | | cook |".encode,
        "cast.txt": lambda: "\r\n".join(map("\t".join, ROWS)).encode("utf-16"),
        "cast.csv": "\n".join(map(";".join, ROWS)).encode,
        "cast.docx": lambda: docx(heading("Cast") + word_table(ROWS)).read_bytes(),
    }[name]()
    rows = [text for __, text in lines(as_text(raw, name)[0], name if name.endswith("txt") else "cast.md")]
    assert rows == ["Name: Orla | Age: 40 | Post: pilot", "Name: Bram | Post: cook"]
    assert sentences_of(rows[1]) == ["Name: Bram", "Post: cook"]


def test_front_matter_is_a_note_and_a_comment_is_told_of():
    text, [warning] = as_text(b"---\nage: 19\n---\n# Orla\nShe rows. <!-- cut? -->\n", "orla.md")
    assert {"age: 19", "She rows."} <= {text for __, text in lines(text, "orla.md")}
    assert "Comments" in warning.en


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_lost(seed):
    random, words = Random(seed), [f"w{number}x" for number in range(400)]
    joints = ["\n", "\n\n", "\n- ", "\n## ", ". ", "。", "；", " | ", ": ", ":\n", " ", " ", " ", "\n1. ", "\t"]
    text = "".join(word + random.choice(joints[: 15 if seed % 2 else 7] * 1 + [" "] * seed * 9) for word in words)
    found = " ".join(sentence for line in note_lines(text, "notes.txt") for sentence in sentences_of(line.text))
    assert [word for word in words if word not in found] == []
