"""A file that an author edits means the same however their editor saves it, or is refused with the cause."""

import json
import re
import subprocess
import sys

import pytest

from manuscripts.decoding import decode
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.story.edits import hand_edits
from novel_store.story.index import story
from schemas.errors import InkgateError
from schemas.words import language_of
from tests.support.authors_files import CARD, ENTRY, OWN, files, meaning
from tests.support.story import OPENING, settled

UNICODE = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
SCRIPTS = {
    "simplified": ("沈青禾", "渡口的钟不响，船就不开。", ["gbk", "gb18030"]),
    "traditional": ("陸硯", "渡口的鐘不響，船就不開。", ["big5", "gbk"]),
    "latin": ("Zoë Finn", "She kept the café’s ferry — alone.", ["cp1252"]),
}


@pytest.fixture
def folder(tmp_path):
    """These readers need no more of a book than the file itself."""
    return Book(tmp_path)


def meaning_of(book, path, content):
    (book.root / path).parent.mkdir(parents=True, exist_ok=True)
    (book.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return meaning(book, path)


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_file_means_the_same_in_any_encoding_and_with_any_line_ending(book, script):
    name, words, legacy = SCRIPTS[script]
    for path, text in files(name, words).items():
        expected = meaning_of(book, path, text)
        assert name in str(expected) or words in str(expected), path
        for encoding in UNICODE + legacy:
            for form in (text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.rstrip(), text + "\n \n"):
                assert meaning_of(book, path, form.encode(encoding)) == expected, (path, encoding, form)
        (book.root / path).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(name, "gbk") for name in ("沈青禾", "陆砚", "周伯", "白鹭渡", "红泥", "林黛玉")]
    + [(name, "big5") for name in ("沈青禾", "陸硯", "周伯", "白鷺渡", "紅泥", "林黛玉")]
    + [(name, "cp1252") for name in ("Zoë Finn", "Renée", "Orla’s ferry", "Müller")]
    + [("渡口的钟不响，船就不开。", encoding) for encoding in ("utf-16-le", "utf-16-be")],
)
def test_too_little_text_to_tell_by_is_read_rightly_or_refused(text, encoding):
    card = text if encoding.startswith("utf") else f"---\nname: {text}\n---\n"
    try:
        assert decode(card.encode(encoding), "card.md") == card
    except InkgateError as error:
        assert "Save it as UTF-8" in str(error)


@pytest.mark.parametrize("text", ["# Zoë Finn\n\nShe kept the ferry — alone.\0\n", "name: Orla\n\nShe kept it.\0\n"])
def test_a_stray_nul_does_not_turn_a_file_into_utf16(text):
    for padded in (text, f" {text}"):
        with pytest.raises(InkgateError):
            decode(padded.encode(), "rule.md")


@pytest.mark.parametrize("path", [CARD, ENTRY, "plan/project.md"])
@pytest.mark.parametrize(
    ("old", "new"), [(": ", ":\xa0"), (": ", "："), ("\n  ", "\n\xa0\xa0"), ("\n  ", "\n\u3000"), ("ë", "e\u0308")]
)
def test_front_matter_may_be_typed_with_an_input_method_or_pasted(folder, path, old, new):
    text = files("Zoë", "She kept the ferry.")[path]
    assert meaning_of(folder, path, text.replace(old, new)) == meaning_of(folder, path, text)


@pytest.mark.parametrize("path", [paths.SETUP, paths.STYLE, OWN.contract, paths.SETTINGS])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (",\n", "，\n"),
        ('": ', '"：'),
        (" = ", "\xa0＝ "),
        (r'"(.*?)"', r"“\1”"),
        (r'"(.*?)"', r'"\1”'),
        (r"(?s)\[(.*?)\]", r"【\1】"),
        (r"(?m)^  ", "\u3000"),
        (r"\n}", ",\n}"),
    ],
)
def test_json_and_toml_may_be_typed_with_an_input_method(book, path, old, new):
    text = files("青禾", "她说：“船，不开。”，就走了。")[path]
    assert meaning_of(book, path, re.sub(old, new, text)) == meaning_of(book, path, text)


def test_any_other_character_that_only_looks_right_is_named(folder):
    with pytest.raises(InkgateError, match=f"{paths.SETUP}.*line.*FULLWIDTH SEMICOLON"):
        meaning_of(folder, paths.SETUP, files("Orla", "She kept it.")[paths.SETUP].replace("1200,", "1200；"))


@pytest.mark.parametrize("tag", [" en ", "ｅｎ", "EN-gb"])
def test_english_however_it_is_typed(tag):
    assert language_of(tag) == "en"


def test_a_card_is_found_whatever_the_case_of_its_suffix(book):
    (book.root / "canon/entities/Orla.MD").write_text("# Orla\n")
    with story(book) as state:
        assert [sheet.path for sheet in hand_edits(book, state)] == ["canon/entities/Orla.MD"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_records_are_never_added_in_another_encoding_than_the_rest_of_their_file(book, encoding):
    own = {"knowledge_id": "K1", "holder": "青禾", "proposition": "钟不响，船就不开。", "status": "PROPOSED"}
    (book.root / paths.KNOWLEDGE).write_bytes(json.dumps(own, ensure_ascii=False).encode(encoding))
    settled(book, *OPENING)
    first, added = (book.root / paths.KNOWLEDGE).read_text(encoding="utf-8").splitlines()
    assert (json.loads(first), json.loads(added)["holder"]) == (own, "Bram")


def test_a_book_in_utf8_is_read_without_loading_the_detector(book):
    script = "import sys, pathlib, novel_store.book.folder as b; b.Book(pathlib.Path(sys.argv[1])).setup()"
    script += "; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, book.root], capture_output=True, text=True, check=True)
    assert {"manuscripts.decoding", "chardet"} & set(loaded.stdout.split()) == {"manuscripts.decoding"}


@pytest.mark.parametrize("encoding", ["gb18030", "cp950", "cp1252"])
def test_english_keeps_its_quotation_marks_whichever_windows_saved_it(encoding):
    text = "“Go on,” said Orla. She didn’t wait, for the tide was turning.\n" * 5
    assert decode(text.encode(encoding), "draft.md") == text
