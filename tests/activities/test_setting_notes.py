"""Setting notes, from the file to the prompts, with no Temporal."""

import pytest

from activities.context.compiler import compile_context
from inkgate.operations import setting_notes
from inkgate.operations.questions import asking
from novel_store.chapters.unseen import unseen, unseen_in
from novel_store.notes.records import in_hand, keep_in_hand
from novel_store.story.index import story
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.pipeline import pipeline_of
from tests.support.books import bring, make_book
from tests.support.documents import docx, para
from tests.support.endpoint import claim
from tests.support.readings import extracted, eyes, go_on

NOTES = """# Setting

## Orla
Orla: The pilot of the ferry.
Eyes: grey
Secret: She drowned the harbourmaster.

## Bram
Bram: The cook.
Age: 19

## Guild
Ranks: deckhand < mate < pilot

## Weather
Fog lies on the estuary until the herons leave.
"""


@pytest.fixture
def give(book, endpoint, tmp_path):
    def give(text=NOTES, name="setting.md", *, skip=(), take=(), apply=True):
        (file := tmp_path / name).write_text(text, encoding="utf-8")
        setting_notes.hand_in(book, given := setting_notes.files_given(book, [file])[0])
        if parts := setting_notes.parts_to_read(book, given):
            keep_in_hand(book.writer("read", "reading"), in_hand(book).model_copy(update={"parts": parts}))
            assert go_on(book, endpoint, assignment=Assignment(task="notes", last=0, parts=len(parts))).ended
        return setting_notes.confirm(book, list(skip), list(take), apply=apply)

    return give


def reply(**lists):
    return {name: [] for name in ("hidden", "entities", "facts", "ledger")} | lists


def state(book):
    with story(book) as now:
        return [row.line("en") for row in now.rows()]


def changes(report):
    return [(change.standing, change.statement) for change in report.changes]


def package(book, **fields):
    usual = {"objective": "Cross.", "viewpoint": "Bram", "time": "dawn", "location": "the ferry", "exit_state": "Over."}
    contract = Contract(id="c", required_changes=[], **usual | {"cast": ["Bram", "Orla"]} | fields)
    return compile_context(book, book.next_chapter(), contract, pipeline_of("standard"))


def shown(book, role, **fields):
    return "\n".join(piece.text for piece in package(book, **fields).shown_to(role))


def test_each_proposal_has_its_sentence_and_each_sentence_its_fate(book, give):
    report = give(apply=False)
    assert not state(book) and not book.has("canon/notes")
    assert [(c.line, c.quote) for c in report.changes if "grey" in c.statement] == [(5, "Eyes: grey")]
    fates = {sentence.text: sentence.fate for sentence in report.files[0].sentences}
    assert len(fates) == len([line for line in NOTES.split("\n") if line])
    assert (fates["Age: 19"], fates["Secret: She drowned the harbourmaster."]) == ("recorded", "secret")
    give()
    assert "Ranks · rule(Ranks): deckhand < mate < pilot" in state(book)
    with asking(book, None) as ask:
        [hit] = ask.search(["herons"], 5)
        assert (hit["extra"], hit["paragraph"]) == ("canon/notes/setting.md", 16)
        assert ask.why(["grey"])[0]["quote"] == "Eyes: grey"


def test_a_changed_file_pays_for_its_changed_block_and_shows_only_what_changes(book, endpoint, give):
    give()
    assert not give().is_news and len(endpoint.roles()) == 1
    changed = NOTES.replace("Age: 19", "Age: 20").replace("Secret: She drowned the harbourmaster.\n", "")
    report = give(changed, "setting v2.md")
    assert [standing for standing, __ in changes(report)] == ["changed", "removed"]
    assert "herons" not in endpoint.prompts("setting")[1]
    assert "Bram · trait(Age): 20" in state(book) and not any("19" in line or "drowned" in line for line in state(book))
    assert book.names("canon/notes") == ["setting-v2.md"] and not book.names("memory/ledgers/secret")
    assert "drowned" not in book.text("memory/narrative-state/reveals.json")
    assert changes(give(NOTES.replace("Bram: The cook.\nAge: 19", "").replace("## Bram", ""))) == [
        ("new", "secret «Orla Secret» hidden: She drowned the harbourmaster (kept from the reader)"),
        ("removed", "Bram (character) The cook"),
        ("removed", "Bram · trait(Age): 20"),
    ]
    assert book.names("canon/entities") == ["orla.md"]


def test_an_unchanged_line_keeps_its_first_reading(book, endpoint, give):
    give()
    reworded = {
        "paragraph": 3,
        "quote": "19",
        "subject": "Bram",
        "aspect": "trait",
        "key": "years",
        "value": "nineteen",
    }
    endpoint.script("setting", reply(facts=[reworded]))
    assert changes(give(NOTES.replace("Age: 19", "Age: 19\nHe hums."))) == []


def test_what_is_skipped_stays_skipped_until_it_is_taken(book, give):
    [bram] = [change.id for change in give(apply=False).changes if change.statement.startswith("Bram (")]
    give(skip=[bram])
    assert not any("Bram" in line for line in state(book))
    again = give()
    assert [standing for standing, __ in changes(again)] == ["skipped", "skipped"] and not again.is_news
    give(take=[1, 2])
    assert "Bram · trait(Age): 19" in state(book)
    with pytest.raises(InkgateError, match="no number 9"):
        give(skip=[9])


def test_a_clash_with_canon_is_shown_and_reaches_no_role_unless_it_is_taken(book, endpoint, bare, give):
    extracted(book, endpoint, [[eyes("green")]])
    bare("confirm", "--all")
    [clash] = [change for change in give().changes if change.standing == "clash"]
    assert (clash.against.chapter, clash.against.quote) == (1, "Orla's eyes were green in the lamplight.")
    assert "grey" not in shown(book, "writer") + shown(book, "others") + "".join(state(book))
    give(take=[1])
    assert "Orla · trait(Eyes): grey" in state(book) and not give().changes


def test_a_clash_with_the_text_alone_is_shown_too(book, endpoint, give):
    bring(book, "No fog ever came to the estuary, and no heron.")
    seen = {"paragraph": 1, "quote": "Fog lies on the estuary"}
    endpoint.script(
        "setting", reply(clashes=[seen | {"earlier": "No fog ever came"}, seen | {"earlier": "It was dry"}])
    )
    [clash] = give("Fog lies on the estuary until the herons leave.").changes
    assert "No fog ever came" in endpoint.prompts("setting")[0]
    assert (clash.standing, clash.against.paragraph) == ("clash", 1)


def test_a_ladder_keeps_the_order_of_its_list_and_gains_no_rank(endpoint, give):
    ladder = {"paragraph": 1, "quote": "境界", "subject": "修行", "key": "境界"}
    ladders = [
        ladder | {"ranks": ["炼气", "金丹", "筑基", "元婴"]},
        ladder | {"key": "别的", "ranks": ["炼气", "化神"]},
    ]
    endpoint.script("setting", *[reply(ladders=ladders)] * 2)
    report = give("境界：\n1. 炼气：尚不能结金丹。\n2. 筑基\n3. 金丹\n4. 元婴", "境界.txt")
    assert changes(report)[0] == ("new", "修行 · rule(境界): 炼气 < 筑基 < 金丹 < 元婴")
    assert [(change.standing, change.taken) for change in report.changes[1:]] == [("unverified", False)]


def test_a_secret_reaches_the_writer_by_no_road_until_the_scene_needs_it(book, endpoint, give):
    seen, entry = {"paragraph": 1, "quote": "she fathered nobody, and is Bram's mother"}, "Orla's past"
    endpoint.script(
        "setting",
        reply(
            entities=[
                {
                    "paragraph": 1,
                    "quote": "Orla is forty",
                    "name": "Orla",
                    "type": "character",
                    "description": "A mother.",
                }
            ],
            facts=[
                seen | {"subject": "Bram", "aspect": "kin", "key": "Orla", "value": "parent"},
                {
                    "paragraph": 1,
                    "quote": "Orla is forty",
                    "subject": "Orla",
                    "aspect": "trait",
                    "key": "age",
                    "value": "forty",
                },
            ],
            ledger=[seen | {"ledger": "secret", "name": entry, "status": "hidden", "text": "Orla is Bram's mother."}],
            knowledge=[seen | {"who": "Orla", "secret": entry, "stance": "knows"}],
        ),
    )
    give("Orla is forty, she fathered nobody, and is Bram's mother. She rows well.")
    writer = shown(book, "writer", forbidden_changes=[f"{entry} comes out."])
    assert "forty" in writer and "rows well" in writer and "mother" not in writer and "parent" not in writer
    assert "mother" in shown(book, "others")
    assert "Kept from the writer" in unseen(package(book).left_out)[0].en
    assert "mother" in shown(book, "writer", viewpoint="Orla")
    assert "fathered" in shown(book, "writer", beats=[f"Bram learns of {entry}."])


@pytest.mark.parametrize(
    "text",
    [
        "沈砚是药堂长老。她其实是魔尊的女儿。",
        "沈砚是药堂长老。她是魔尊的女儿。此事无人知晓。",
        "沈砚是药堂长老。\n\n【秘密】\n她是魔尊的女儿。",
        "# 人物\n沈砚是药堂长老。\n# 伏笔\n## 沈砚\n她是魔尊的女儿。",
        "沈砚是药堂长老。她是魔尊的女儿（第三十章才揭开）。",
        "## 沈砚（实为魔尊的女儿）\n药堂长老。",
        "|姓名|身份|秘密|\n|-|-|-|\n|沈砚|药堂长老|魔尊的女儿|",
    ],
)
def test_a_free_file_keeps_its_secret_from_the_writer(tmp_path, text):
    book = make_book(tmp_path / "书", "zh")
    book.file("canon/设定.md").write_text(text, encoding="utf-8")
    writer = shown(book, "writer", cast=["沈砚"])
    assert "药堂长老" in writer and "魔尊" not in writer and "魔尊" in shown(book, "others", cast=["沈砚"])
    assert "魔尊" in shown(book, "writer", cast=["沈砚"], beats=["陆青得知沈砚是魔尊的女儿。"])


def long_notes(count):
    return "".join(
        f"## Isle {n}\nThe folk of isle{n} salt their catch and mend sail{n} all winter.\n\n" for n in range(count)
    )


def test_long_notes_are_read_in_parts_and_a_change_costs_one(endpoint, give):
    give(text := long_notes(1400))
    calls = len(endpoint.roles())
    assert len(text) > 100_000 and calls > 25
    give(text.replace("sail700 ", "nets "))
    assert len(endpoint.roles()) == calls + 1 and "isle699" not in endpoint.prompts("setting")[-1]


def test_a_free_file_over_the_budget_is_looked_up_and_a_finding_quotes_it(book, stages, endpoint):
    book.file("canon/world.md").write_text(long_notes(1400) + "## Law\nNo lantern burns on a kelp barge. Oars are ash.")
    assert "No lantern burns" in shown(book, "writer", beats=["They board a kelp barge."])
    assert not unseen(package(book).left_out)
    stages.settle()
    endpoint.script("doubter", {"doubts": [{"paragraph": 1, "question": "May it?", "words": ["kelp", "lantern"]}]})
    endpoint.script("auditor", claim(cites="canon/world#1401", earlier="No lantern burns", severity="MINOR"))
    stages.number = 2
    stages.write()
    assert "[canon/world#1401] (Law) No lantern" in endpoint.prompts("auditor")[-1]
    [finding] = [finding for finding in stages.progress.findings() if finding.raised_by == "auditor"]
    assert finding.verified and finding.against.quote.endswith("No lantern burns on a kelp barge.")


def test_what_a_role_was_not_shown_is_said(book):
    book.file("canon/rules/laws.md").write_text(long_notes(400))
    book.file("canon/map.pdf").write_bytes(b"%PDF-1.4")
    book.file("canon/cast.docx").write_bytes(docx(para("Bram cannot swim.")).read_bytes())
    assert "Bram cannot swim." in shown(book, "writer")
    budget, unreadable = (words.en for words in unseen(package(book).left_out))
    assert "canon/rules/laws.md" in budget and "context.writer" in budget and "canon/map.pdf" in unreadable


def test_a_long_plan_note_is_given_in_part_and_the_rest_is_told_of(book, stages, endpoint):
    book.file("plan/arcs/ideas.md").write_text(long_notes(600))
    stages.write(until="S1")
    assert "isle0 " in endpoint.prompts("planner")[0]
    [said] = unseen_in(book, [1])
    assert "Not shown to planner" in said and "plan/arcs/ideas.md" in said


def test_a_file_that_has_grown_under_a_new_name_replaces_the_old_and_another_does_not(book, give):
    give(long_notes(10), "isles.md")
    give(NOTES, "cast.md")
    assert give(long_notes(80), "all isles.md").files[0].replaces == "canon/notes/isles.md"
    assert book.names("canon/notes") == ["all-isles.md", "cast.md"]


def test_a_scene_that_only_asks_the_question_is_not_told_the_answer(book, give):
    give("## Orla\nOrla: The pilot.\nSecret: Orla drowned the old harbourmaster.")
    assert "drowned" not in shown(book, "writer", beats=["Bram asks who drowned the old harbourmaster."])
    assert "drowned" in shown(book, "writer", beats=["Orla admits that she drowned the old harbourmaster."])
