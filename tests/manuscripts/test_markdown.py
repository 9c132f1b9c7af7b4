import html
import re
from random import Random

import pytest
from markdown_it import MarkdownIt

from manuscripts.manuscript import Section
from manuscripts.readers.path import read_manuscript
from manuscripts.writers.edition import Edition
from manuscripts.writers.text import write_markdown
from tests.support.manuscripts import novel, outline, read, saved, warnings


def between(text):
    """The manuscript, and what it has of this text, which stands in the middle of a chapter."""
    manuscript = read(f"# Chapter 1\n\nBefore.\n\n{text}\n\nAfter.\n\n# Chapter 2\n\nIce.\n", "novel.md")
    first, second = manuscript.chapters
    assert (first.paragraphs[0], first.paragraphs[-1], second.line) == ("Before.", "After.", 9 + text.count("\n"))
    return manuscript, first.paragraphs[1:-1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("She <!-- secret --> left.", ["She left."]),
        ("She <!-- a\nsecret --> left.", ["She left."]),
        ("<!--\n# Chapter 9\n\nA secret.\n-->", []),
        ("She left. %%secret%%", ["She left."]),
        ("%%\nOne.\n\nA secret.\n%%", []),
        ("[//]: # (secret)", []),
        ("[comment]: <> (secret)", []),
        ("She {>>secret<<}{--never --}left{++ early++}.", ["She left early."]),
        ("She ~~kept the secret~~ left.", ["She left."]),
        ("A groat.[^g]\n\n[^g]: Four pence.\n\n    A secret.", ["A groat."]),
        ("A groat.^[A secret.]", ["A groat."]),
        ("The [map](https://example.com/secret) burned.", ["The map burned."]),
        ("![][image1]\n\n[image1]: <data:image/png;base64,secret>", []),
        ("![A secret](maps/coast.png)", []),
    ],
)
def test_what_no_reader_sees_is_set_aside_and_told(text, shown):
    manuscript, paragraphs = between(text)
    assert paragraphs == shown
    assert "secret" in str(manuscript.asides)
    assert "set aside, from line" in warnings(manuscript)


@pytest.mark.parametrize(
    "text",
    [
        "[Status]: Poisoned", "[Fireball](rank 3)", "<Open the hatch>", "<a voice speaks>", "~~~", "%%%",
        "%%\n\nLater.\n\n%%", "“好~~走吧~~”", "Up 5%% or 6%%.", "<!-- never closed", "`<!-- x -->`", "C:\\Users",
        "AT&T; R&D", "1984. A year.", "---\nName: Orla\nLevel: 3\n---", "    Set in from the margin.",
    ],
)  # fmt: skip
def test_story_that_looks_like_markup_stays(text):
    assert between(text)[1] == [line.strip() for line in text.split("\n") if line]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"Go\! 3 \< 4 \- \[sic\] &amp; so&nbsp;on\\", ["Go! 3 < 4 - [sic] & so\xa0on\\"]),
        ("Rope,\\\nAnd lamp.<br>Tide.", ["Rope,", "And lamp.", "Tide."]),
        ('<p align="center"><i>Gone.</i></p>', ["*Gone.*"]),
        ("\\newpage\n\n<hr/>\n\n&nbsp;", ["* * *"]),
    ],
)
def test_escapes_and_tags_become_what_they_show(text, shown):
    assert between(text)[1] == shown


@pytest.mark.parametrize(
    "form",
    ["# {} {{#id .big}}", "# **{}**", "# *{}* {{-}}", '# <a id="x"></a>{}', "# {} <!-- redo -->", "{} {{#id}}\n==="],
)
def test_a_title_has_no_markup(form):
    manuscript = read(novel([form.format(title) for title in ("Rope", "Lamp")]), "novel.md")
    assert outline(manuscript) == [("chapter", "Rope"), ("chapter", "Lamp")]


@pytest.mark.parametrize(
    "form",
    [
        "---\nPOV: Orla\ntags:\n  - draft\n---\n# {}",
        "+++\ndraft = true\n+++\n\n# {}",
        "# {}\n\n---\nstatus: draft\n---",
    ],
)
def test_front_matter_is_set_aside_at_each_chapter_of_a_file_or_a_folder(form):
    headings = [form.format(f"Chapter {number}") for number in (1, 2)]
    for number, heading in enumerate(headings):
        folder = saved(novel([heading], seed=number), f"novel/{number}.md").parent
    for manuscript in (read(novel(headings), "novel.md"), read_manuscript(folder)):
        assert [len(chapter.paragraphs) for chapter in manuscript.chapters] == [1, 1]
        assert str(manuscript.asides).count("draft") == 2
        assert warnings(manuscript).count("front matter") == 1


PIECES = (
    "<|>|<b>|</b>|<!--|-->|<br>|&|&amp;|&#65;|\\|`|```|~|~~|%%|[|]|(|)|[^1]|:|!|^|{|}|{#a}|#|"
    "+|-|1|12|.|=|https://a.example| | |ice|雪"
).split("|")


def test_a_viewer_shows_every_character_of_an_export_and_it_imports_as_it_was():
    viewer = MarkdownIt().enable("strikethrough")
    for seed in range(1500):
        text = " ".join("".join(Random(seed).choices(PIECES, k=1 + seed % 8)).split())
        if re.match(r">|#+ |[-= ]*$", text):
            continue  # A quotation, a heading or a scene break.
        sections = [Section("chapter", f"Chapter {n}: Ice {text} Age", ["Before.", text, "After."], n) for n in (1, 2)]
        exported = write_markdown(Edition("Ferry", "en", sections, []))
        shown = html.unescape(re.sub("<[^>]*>", "", viewer.render(exported.decode()))).split("\n")
        assert shown[1:5] == [sections[0].heading, "Before.", text, "After."], seed
        again = read(exported, "novel.md", keep_notices=True).chapters[0]
        assert (again.heading, again.paragraphs) == (sections[0].heading, sections[0].paragraphs), seed
