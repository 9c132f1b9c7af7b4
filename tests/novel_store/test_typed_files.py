"""What an author plainly typed is read, what nothing reads is named, and none of it is ever erased."""

import json
import random
import shutil
from pathlib import Path

import pytest

from activities.context.brief import _SETUP_LABELS
from novel_store.book import paths
from novel_store.book.limits import resolve_limits
from novel_store.disk.front_matter import lines_of, read_fields, yaml_lines
from novel_store.plans.tree import outline_of
from novel_store.story.authors import sync
from novel_store.story.cards import fields_of
from novel_store.story.index import story
from schemas.intent import AuthorSetup
from schemas.spellings import meant
from tests.support.books import append_to, bring, change_json, make_book, replace_in, snapshot
from tests.support.command import Command
from tests.support.stages import Stages
from tests.support.story import OPENING, entity, fact, move, settled

SAMPLES = Path(__file__).parents[3] / "shared/samples/files"
ORLA, ROPE = "canon/entities/orla-finn.md", "memory/ledgers/secret/the-cut-rope.md"
WENNA = "canon/entities/w.md"
CARD = """---
name: Wenna Roe
type: character
aliases: [Wen, the widow]
life: alive
traits:
  hair: red
kin:
  Idris: son
---
She counts the boats.
"""


def put(book, path, text):
    (book.root / path).parent.mkdir(parents=True, exist_ok=True)
    (book.root / path).write_text(text, encoding="utf-8")


def shown(book, name, shelf="entity"):
    with story(book) as state:
        fields, notes, _ = fields_of(state, (shelf, name))
    return {key: value for key, value in (fields | {"notes": notes}).items() if value}


def taken(book, text, name="Wenna Roe"):
    put(book, WENNA, text)
    sync(book, "me")
    return shown(book, name)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("name:", "NAME:"),
        ("name: ", "姓名："),
        ("name: ", "name:"),
        ("name:", "**Name**:"),
        ("type: character", "Kind: Person"),
        ("type: character", "类型：人物"),
        ("life: alive", "生死: 在世"),
        ("aliases", "Also-Known-As"),
        ("traits", "特征"),
        ("Wenna Roe", "“Wenna Roe”"),
        ("Wenna Roe", "「Wenna Roe」"),
        ("[Wen, the widow]", "[Wen，the widow]"),
        ("[Wen, the widow]", "【Wen、the widow】"),
        ("[Wen, the widow]", "［‘Wen’；‘the widow’］"),
        ("[Wen, the widow]", '["Wen"，"the widow"]'),
        ("[Wen, the widow]", "Wen, the widow,"),
        ("[Wen, the widow]", "[Wen,\n  the widow]"),
        (" [Wen, the widow]", "\n– Wen\n– the widow"),
        (" [Wen, the widow]", "\n  • “Wen”\n  • the widow"),
        (" [Wen, the widow]", "\n  Wen\n  the widow"),
        ("[Wen, the widow]", "[Wen]\nAliases: [the widow]"),
        ("\n  hair: red", " ｛hair：red｝"),
        ("  hair", "\thair"),
        ("  hair", "  - hair"),
        ("life: alive", "traits:\nlife: alive"),
        ("---", "—"),
        ("---", "–––"),
        ("---", "——"),
        ("---", "—-"),
        ("---", "-----  "),
        ("---\nname", "name"),
        ("---\nname", "\n\n---\nname"),
        ("\n", "  \n"),
    ],
)
def test_a_card_means_the_same_however_it_is_typed(book, old, new):
    expected = {
        "name": "Wenna Roe",
        "type": "character",
        "aliases": ["Wen", "the widow"],
        "life": "alive",
        "traits": {"hair": "red"},
        "kin": {"Idris": "son"},
        "notes": "She counts the boats.",
    }
    assert old in CARD and taken(book, CARD.replace(old, new)) == expected
    append_to(book, WENNA, "\n\nAnd the gulls.")
    sync(book, "me")
    assert shown(book, "Wenna Roe") == expected | {"notes": "She counts the boats.\n\nAnd the gulls."}


@pytest.mark.parametrize(
    "value",
    [
        *"007 5.10 #4 no 5:30 0x1F 1e3 1_000 1925-3-1 null #ff0000".split(),
        *"*starred* @home 50% &c !loud [redacted] 【天阶】".split(),
        *("Pier #4", "she said: go", '"Red" Jack', "'tis so", "> 6 feet", "“a” or “b”", "灰色，很亮", "- none"),
    ],
)
def test_a_value_is_what_was_typed(book, value):
    assert taken(book, CARD.replace("red", f"{value}  # my remark"))["traits"] == {"hair": value}
    settled(book, ("Wenna went to the weir.", fact("Wen", "place", "the weir")))
    replace_in(book, WENNA, "the boats", "the barges")
    assert [change.aspect for change in sync(book, "me").values()] == ["note"]
    assert "# my remark" in book.text(WENNA)


def test_whatever_inkgate_writes_is_read_back():
    chance, pieces = random.Random(7), [*"a青 :：#,，-'\"“”[]{}|>\\\n4", " #", ": ", "null"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(1, 6)))

    for _ in range(400):
        fields = {"name": text(), "aliases": [text(), text()], "traits": {text(): text(), "b": text()}}
        assert read_fields(lines_of("".join(yaml_lines(fields)))) == fields


def test_a_ledger_entry_and_a_plan_in_chinese(book):
    entry = "—\n名称：断绳\n状态：已暗示\n内容：是他割的\n到期：第１２章\n读者已知：是\n"
    entry += "知情者：\n　老周：误信：是磨断的\n—\n"
    put(book, "memory/ledgers/secret/x.md", entry)
    sync(book, "me")
    assert shown(book, "断绳", "secret") == {
        "name": "断绳",
        "status": "hinted",
        "text": "是他割的",
        "reader_knows": True,
        "due": 12,
        "who": {"老周": "believes: 是磨断的"},
    }
    put(
        book,
        "plan/project.md",
        "——\n标题：007\nFirst Chapter: 3\n各部分：\n- 目标：过河\n  章数：30章\n  了结：【甲，乙】\n——\n",
    )
    outline = outline_of(book, "project")
    assert (outline.title, outline.last_chapter, outline.parts[0].closes) == ("007", 32, ["甲", "乙"])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("type: character", "类型：妖怪", "第 3 行：type: 只能是"),
        ("hair: red", "hair: red\n  hair: black", "hair 写了两次"),
        ("traits:\n  hair: red", "Traits: [tall, kind]", "第 6 行：traits: 应当在它下面缩进"),
        ("hair: red", "hair: red\n     eyes: grey", "第 8 行"),
        ("son\n---", "son", "缺少结尾"),
    ],
)
def test_what_is_not_plain_is_refused_by_line_in_the_books_language(capsys, tmp_path, old, new, said):
    put(book := make_book(tmp_path / "zh", "zh"), WENNA, CARD.replace(old, new))
    assert said in Command(capsys, book.root)("sync", code=1).err


def test_the_set_up_the_style_and_the_settings_are_read_under_any_spelling(bare, book):
    own = {
        "Content-Boundaries": "No gore, ever",
        "基调": "dry，warm",
        "chapter_length": None,
        "Chapter Length": "3,000–4千",
    }
    change_json(book, paths.SETUP, **own, dialogue_ratio={"Max": "30%"}, automation_mode="Deep", mine={"a": 1})
    change_json(book, paths.STYLE, Surface={"Forbidden Terms": ["suddenly"]})
    put(book, paths.SETTINGS, "Format = 1\n【模型】\n写手 ＝ “big”\n[Spending]\nChapter-Tokens = '50万'\n")
    bare("setup", "--genre", "mystery")
    setup, limits, settings = book.setup(), resolve_limits(book, None), book.settings()
    assert (setup.content_boundaries, setup.tone, setup.automation_mode) == (["No gore, ever"], ["dry", "warm"], "deep")
    assert (limits.min_length, limits.max_length, limits.max_dialogue) == (3000, 4000, 0.3)
    assert limits.forbidden_terms == ["suddenly"] and book.data(paths.SETUP)["mine"] == {"a": 1}
    assert (settings.models, settings.spending.chapter_tokens) == ({"writer": "big"}, 500_000)


def test_a_key_that_is_in_json_twice_loses_neither_value(book):
    replace_in(book, paths.SETUP, '"genre"', '"content_boundaries": ["No gore"], "genre"')
    assert book.setup().content_boundaries == ["No gore"]


def test_each_label_that_is_printed_for_the_set_up_can_be_typed():
    for field, label in _SETUP_LABELS.items():
        assert [meant(word, AuthorSetup.model_fields) for word in label] == [field, field]


def test_a_contract_in_the_authors_spelling_is_written_to_and_settled(stages):
    typed = (
        '{"ID": "chapter-001", "目标": "Cross.", "POV": "Orla", "Time": "Dawn", "地点": "Quay", "必须": "They land.",'
    )
    put(
        stages.book,
        paths.chapter_paths(1).contract,
        typed + ' "Exit State": “Landed.”， "Forbidden-Terms": ["zounds"]}',
    )
    stages.settle()
    assert stages.progress.frozen.package.limits.forbidden_terms == ["zounds"]


def test_every_key_that_nothing_reads_is_named_and_kept(bare, book):
    change_json(book, paths.SETUP, content_limits=["No gore"], review_profile="deep", chapter_length={"least": 9})
    change_json(book, paths.STYLE, dialogue={"dialogue_must_change": True}, surface={"banned": ["x"]})
    put(book, WENNA, CARD.replace("  hair", "hair"))
    put(book, "memory/ledgers/thread/x.md", "---\ntext: A knock.\ndebtor: Bram\n---\n")
    put(book, "plan/project.md", "---\nparts:\n  - chapters: 3\n    mood: dark\n---\n")
    named = ["content_limits, chapter_length.least", "surface.banned", "hair", "debtor", "parts.mood"]
    for said in (bare("sync").out, bare("diagnose").out):
        assert all(f"nothing reads {keys}:" in said for keys in named), said
    assert all(named[0] in bare(command).out for command in ("status", "setup"))
    settled(book, ("Wenna went to the weir.", fact("Wen", "place", "the weir")))
    assert "\nhair: red\n" in book.text(WENNA) and "place: the weir" in book.text(WENNA)


def test_a_plan_that_is_made_again_keeps_the_authors_own_keys(book, endpoint):
    put(book, "plan/idea.md", "---\ntitle: First try\nmood: 007\n---\n")
    plan = Stages(book, endpoint, "idea")
    plan.decide("work")
    plan.decide("select", options=["a"])
    outline = outline_of(book, "idea")
    assert outline.title != "First try" and outline.model_extra == {"mood": "007"}


def test_two_files_for_one_card_are_refused(bare, book):
    settled(book, *OPENING)
    put(book, "canon/entities/mine.md", book.text(ORLA).replace("eyes: grey", "eyes: red"))
    assert f"{ORLA} is about Orla Finn too" in bare("sync", code=1).err


def test_a_new_file_for_a_known_name_adds_to_its_notes(book):
    taken(book, CARD)
    put(book, "canon/entities/more.md", "# Wen\n\nShe cannot swim.")
    sync(book, "me")
    assert shown(book, "Wenna Roe")["notes"] == "She counts the boats.\n\n# Wen\n\nShe cannot swim."


@pytest.mark.parametrize(("path", "page"), [(ORLA, ("Orla Finn",)), (ROPE, ("the cut rope", "secret"))])
def test_words_typed_anywhere_in_a_file_are_never_erased(book, path, page):
    """At the end of each line in turn, and on a line after it: as a comment in the front matter, else as a note."""
    settled(book, *OPENING)
    typed, notes = [], []
    for place in range(len(book.text(path).split("\n")) - 1, -2, -1):
        for joint in (" ", "\n"):
            lines, words = book.text(path).split("\n"), f"remark {len(typed)}!"
            first, last = [at for at, line in enumerate(lines) if line == "---"]
            if (at := min(first + place, len(lines) - 1)) < first:
                lines.insert(0, words)
            elif joint == " " and at in (first, last):
                continue
            else:
                lines[at] += joint + "# " * (at < last) + words
            typed.append(words)
            notes += [] if first <= at < last else [words]
            put(book, path, "\n".join(lines))
            sync(book, "me")
    settled(
        book,
        ("Her eyes had turned green.", fact("Orla", "trait", "green", "eyes", changed=True)),
        ("Idris owned up.", move("secret", "the cut rope", "revealed")),
    )
    assert [words for words in typed if book.text(path).partition("<!--")[0].count(words) != 1] == []
    kept = shown(book, *page)["notes"]
    assert all(words in kept for words in notes) and "«" not in kept and "inkgate" not in kept


def test_the_history_is_no_note_though_its_divider_is_deleted(book):
    settled(book, *OPENING)
    put(book, ORLA, "\n".join(line for line in book.text(ORLA).split("\n") if "<!--" not in line) + "- 1.5 m tall\n")
    sync(book, "me")
    assert shown(book, "Orla Finn")["notes"] == "- 1.5 m tall"


def test_a_note_stays_though_a_later_one_outranks_it(book):
    settled(book, *OPENING)
    for note, chapter in (("Later.", 2), ("Earlier.", 1)):
        append_to(book, ORLA, note)
        sync(book, "me", holds_from=chapter)
    assert "Later.\n\nEarlier." in book.text(ORLA)


def test_a_card_with_a_comment_stays_when_it_turns_out_to_be_someone_else(book):
    settled(book, ("A stranger came.", entity("Stranger")), ("So did Bram.", entity("Bram")))
    replace_in(book, "canon/entities/stranger.md", "type:", "# Is he Bram?\ntype:")
    sync(book, "me")
    settled(book, ("The stranger was Bram.", entity("Bram", "character", "Stranger")))
    assert "# Is he Bram?" in book.text("canon/entities/stranger.md")


CONFLICT = "<<<<<<< HEAD\nShe stayed.\n=======\nShe left.\n>>>>>>> other\n"


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (ORLA, ["sync"]),
        (ROPE, ["sync"]),
        ("canon/rules/tide.md", ["context", 3]),
        (paths.INTENT, ["context", 3]),
        (paths.SETTINGS, ["status"]),
        ("manuscript/chapter-002.md", ["sync"]),
        ("manuscript/chapter-002.md", ["export"]),
    ],
)
def test_conflict_markers_are_refused_by_file_and_line(bare, book, path, command):
    settled(book, *OPENING)
    bring(book, "The tide turned.")
    put(book, path, (text := book.text(path) if book.has(path) else "") + CONFLICT)
    before, where = snapshot(book), f"{path}, line {text.count(chr(10)) + 1}:"
    assert where in bare(*command, code=1).err
    assert where in bare("diagnose", code=1).out
    assert snapshot(book) == before


def test_conflict_markers_in_a_draft_or_an_import_go_no_further(bare, stages, tmp_path):
    (tmp_path / "old.txt").write_text(f"Chapter 1\n\nRain.\n\nChapter 2\n\n{CONFLICT}")
    assert "old.txt, line 7:" in bare("import", tmp_path / "old.txt", "--yes", "--no-extract", code=1).err
    stages.write()
    append_to(stages.book, path := stages.chapter.text_path, CONFLICT)
    for command in (["approve", 1], ["review", 1], ["export", "--drafts"]):
        assert f"{path}, line" in bare(*command, code=1).err


def test_decoration_is_no_conflict_marker(book):
    notes = "Habits\n=======\n\n>>>>>>> LEVEL UP <<<<<<<\n\n<<<<<<<<<<"
    assert taken(book, CARD.replace("She counts the boats.", notes))["notes"] == notes


needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the shared sample files are not beside this checkout")
_ORLA = {"name": "Orla Finn", "type": "character", "aliases": ["Orla", "the ferrywoman"], "kin": {"Bram": "brother"}}
_GREY, _LU = _ORLA | {"traits": {"eyes": "grey"}}, {"name": "陆青", "type": "character", "aliases": ["阿青", "青姑娘"]}
_AS_TYPED = {"eyes": "grey", "married": "no", "badge": "007", "wakes": "5:30", "berth": "#4", "height": "5.10"}


@needs_samples
@pytest.mark.parametrize(
    ("name", "fields", "said"),
    [
        *((f"en-card-{kind}", _GREY, "") for kind in ("capital-keys", "capital-traits", "capital-type")),
        *((f"en-card-{kind}", _GREY, "") for kind in ("curly-quotes", "em-dash-fence")),
        *((f"zh-card-{kind}", _LU, "") for kind in ("fullwidth-comma", "fullwidth-brackets", "chinese-type")),
        ("en-card-yaml-values", _ORLA | {"traits": _AS_TYPED}, ""),
        ("en-card-unindented-trait", _ORLA, "nothing reads eyes"),
    ],
)
def test_a_sample_card(bare, book, name, fields, said):
    bring(book, "陆青上了岸。")
    shutil.copy(SAMPLES / f"{name}.md", book.root / WENNA)
    assert said in bare("sync").out
    assert shown(book, fields["name"]).items() >= fields.items()
    assert fields is not _LU or "陆青上了岸" in bare("search", "青姑娘").out


@needs_samples
def test_the_sample_set_ups_and_settings(bare, book):
    shutil.copy(SAMPLES / "en-setup-capital-key.json", book.root / paths.SETUP)
    [boundary] = json.loads(book.text(paths.SETUP))["Content_Boundaries"]
    assert boundary in bare("setup").out and boundary in bare("context", 1).out
    shutil.copy(SAMPLES / "en-setup-min-max-keys.json", book.root / paths.SETUP)
    assert "3000–4000" in bare("setup").out
    shutil.copy(SAMPLES / "toml-capital-role.toml", book.root / paths.SETTINGS)
    [notice] = bare("status", "--json").json["notices"]  # Of the sample's old spending limit, and none of its role.
    assert "chapter_tokens = 400000" in notice and book.settings().models == {"writer": "big"}
