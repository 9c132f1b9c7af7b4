"""A project that CanonLoom made opens in place, whole."""

import json
import re
import shutil
from pathlib import Path

import pytest

from activities.context.compiler import compile_context
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.authors import sync
from novel_store.story.narrative import check_narrative_state
from novel_store.upkeep.health import diagnose
from novel_store.upkeep.opening import open_book
from schemas.pipeline import pipeline_of
from tests.support.books import append_to, change_json, replace_in, snapshot
from tests.support.canonloom import (
    DRAFT,
    EVENTS,
    GATES,
    KNOWLEDGE,
    REVEALS,
    REVISED,
    event,
    lines,
    make_project,
    put,
)
from tests.support.command import Command
from tests.support.stages import Stages

SAMPLES = Path(__file__).parents[2].parent / "shared/samples/canonloom"
SHORT = {"chapter_length": {"min_cjk": 0, "max_cjk": 200}}


@pytest.fixture
def book(tmp_path):
    return make_project(tmp_path / "mill", **SHORT)


def statements(result, name):
    return [each["statement"] for each in result.json[name]]


def assert_nothing_is_lost(before, book):
    """A file that is the author's or an agent's is where it was, or else kept somewhere."""
    after = set(snapshot(book).values())
    derived = ("traces/", "index/", "memory/narrative-state/", "canon/entities/")
    assert [path for path, content in before.items() if content not in after and not path.startswith(derived)] == []
    for path in (path for path in before if path.startswith("canon/entities/") or path in (EVENTS, KNOWLEDGE)):
        assert before[path].decode().strip() in book.text(path)


@pytest.mark.parametrize("command", ["status", "diagnose", "show 3"])
def test_any_command_opens_it_by_adding_files(bare, book, command):
    before = snapshot(book)
    assert "2 chapters settled. Chapter 3 is under way" in bare(*command.split()).err
    opened = snapshot(book)
    assert opened.items() > before.items()
    assert bare("diagnose", "--json").json["problems"] == [] and not bare("status").err
    assert snapshot(book) == opened


def test_settled_chapters_are_adopted_with_the_authors_reason(bare, book):
    assert bare("status", "--json").json["settled"] == 2
    record = book.settlement(2)
    assert (record.origin, record.title, record.approval.why) == ("adopted", "Part 2", "chapter-002 stands.")
    assert record.delta.data() == {"summary": "", "arc": "", "volume": "", "items": [], "uses": []}
    note, written = bare("search", "weir", "--json").json["passages"]
    assert note["extra"] == "canon/entities/places/weir.md"
    assert written == {"chapter": 2, "paragraph": 1, "text": "They found Osric below the weir."}


def test_confirmed_state_holds_from_its_chapter(bare):
    assert statements(bare("state", "--at", 0, "--json"), "facts") == [
        "Bailiff Crake (character; also called Crake)",
        "Nell Harker (character; also called Nell)",
    ]
    assert "Osric · life: dead" in bare("state").out and "Osric" not in bare("state", "--at", 1).out
    assert "after chapter 1): Nell has no scales; Nell owes a toll" in bare("state", "Nell").out
    assert "keeps the tally" in bare("state", "Nell").out

    def knowers(at):
        [secret] = bare("who-knows", "hollow", "--at", at, "--json").json["secrets"]
        return secret["status"], [each["who"] for each in secret["who"]]

    assert knowers(1) == ("hidden", ["Nell Harker"])
    assert knowers(2) == ("partly_known", ["Nell Harker", "Bailiff Crake"])

    def entries(at):
        listed = bare("ledger", "--all", "--at", at, "--json").json["entries"]
        return {e["name"]: (e["ledger"], e["status"], e.get("due")) for e in listed if e["name"].startswith("R-")}

    assert entries(1)["R-limp"] == ("thread", "planted", None)
    assert entries(2) == {
        "R-sacks": ("secret", "hidden", None),
        "R-limp": ("thread", "paid", None),
        "R-flood": ("thread", "reinforced", 9),
    }
    [fact] = bare("why", "seizes", "--json").json["facts"]
    assert (fact["chapter"], fact["approval"]["by"]) == (1, "the author, in CanonLoom")


def test_a_proposal_is_unconfirmed_and_confirming_it_changes_its_own_record(bare, book):
    assert bare("status", "--json").json["unconfirmed"] == ["plan.p1", "plan.p2", "2.c1"]
    for word in ("burns", "flees", "key"):
        bare("why", word, code=1)
    bare("confirm", "--all")
    assert bare("why", "burns", "--json").json["facts"][0]["chapter"] == 2
    assert "Bailiff Crake knows «Nell has the key»" in bare("who-knows").out
    for path, expected in ((EVENTS, ["CONFIRMED"] * 3 + ["REJECTED"]), (KNOWLEDGE, ["CONFIRMED"] * 3)):
        assert [json.loads(line)["status"] for line in book.text(path).splitlines()] == expected
    assert diagnose(book) == []


def test_an_entry_that_moves_on_updates_its_reveal_and_adds_no_other(book):
    before = book.data(REVEALS)["reveals"]
    open_book(book.root)
    replace_in(book, "memory/ledgers/thread/r-flood.md", "reinforced", "paid")
    sync(book, "me")
    assert book.data(REVEALS)["reveals"] == [*before[:2], before[2] | {"status": "PAID_OFF"}]
    assert diagnose(book) == []


def test_the_context_has_state_rules_and_plan_notes(book):
    open_book(book.root)

    def shown(audience, contract):
        package = compile_context(book, 3, contract, pipeline_of("standard"))
        return "\n".join(source.text for source in package.shown_to(audience))

    writer, planner = shown("writer", load_chapter(book, 3).read_contract()), shown("planner", None)
    for part in ("never turns", "low water", "keeps the tally", "Crake seizes the scales", "weights are hollow"):
        assert part in writer
    assert "(unconfirmed) Nell burns the tally" in writer and "flees" not in writer
    assert "Crake moved the sacks" in planner and "Crake moved the sacks" not in writer
    assert "who moved the sacks" in planner and "harvest to the flood" in planner


@pytest.mark.parametrize("gate", GATES)
def test_a_chapter_goes_on_from_any_gate_without_paying_for_what_it_has(tmp_path, endpoint, gate):
    book = make_project(tmp_path / "mill", gate, **SHORT)
    before, stages = snapshot(book), Stages(open_book(book.root), endpoint, 3)
    assert stages.run().waiting_for == "approval"
    checkers = {"archivist", "auditor", "doubter", "reviewer"}
    assert set(endpoint.roles()) - checkers == ({"writer"} if gate == "S0" else set())
    assert "reviewer" in endpoint.roles()
    assert stages.progress.selection.why == "She must find it."
    assert stages.approve().outcome == "settled"
    if gate != "S0":
        assert book.text("manuscript/chapter-003.md") == (DRAFT if gate in ("S1", "S2") else REVISED)
    assert_nothing_is_lost(before, book)
    assert book.text(EVENTS).count("the scales") == 1 and len(book.data(REVEALS)["reveals"]) >= 3
    assert diagnose(book) == []


@pytest.mark.parametrize(("gate", "waits_for"), [("S4", "approval"), ("S6", "finding")])
def test_a_draft_is_repaired_unless_the_author_had_approved_it(tmp_path, endpoint, gate, waits_for):
    book = make_project(tmp_path / "mill", gate, **SHORT)
    change_json(book, "plan/chapter-contracts/chapter-003.json", forbidden_terms=["footprints"])
    assert Stages(open_book(book.root), endpoint, 3).run().waiting_for == waits_for
    assert ("editor" in endpoint.roles()) == (gate == "S4")


def test_a_choice_with_no_contract_yet_becomes_one(tmp_path):
    book = make_project(tmp_path / "mill", "S0")
    (book.root / "plan/chapter-contracts/chapter-003.json").unlink()
    contract = load_chapter(open_book(book.root), 3).read_contract()
    assert (contract.objective, contract.beats) == ("Nell searches alone", ["The loft"])


def test_a_settled_chapter_can_be_rewritten(book, endpoint):
    before, stages = snapshot(book), Stages(open_book(book.root), endpoint, 2)
    assert stages.decide("retry", stage="S0").waiting_for == "approval"
    assert "writer" in endpoint.roles() and "below the weir" not in stages.text()
    assert stages.approve().outcome == "settled" and [item.id for item in book.settlement(2).unconfirmed] == ["c1"]
    assert_nothing_is_lost(before, book)


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ({}, ("words", None, None, None)),
        ({"chapter_length": {"min_cjk": 0, "max_cjk": 700}}, ("words", None, 700, None)),
        ({"language": "zh-CN"}, ("han", None, None, None)),
        ({"language": "zh-CN", "chapter_length": {}, "dialogue_ratio": {}}, ("han", 10000, 14000, 0.16)),
    ],
)
def test_limits_are_those_that_canonloom_applied(tmp_path, setup, expected):
    limits = resolve_limits(open_book(make_project(tmp_path / "mill", **setup).root), None)
    assert (limits.rule, limits.min_length, limits.max_length, limits.max_dialogue) == expected


def test_a_limit_that_binds_only_in_words_is_told_of_and_cuts_nothing(tmp_path, capsys, endpoint):
    book = make_project(tmp_path / "mill", chapter_length={"min_cjk": 0, "max_cjk": 10})
    assert "chapter 3 has 18" in Command(capsys, book.root)("status").err
    stages = Stages(book, endpoint, 3)
    assert (stages.run().waiting_for, stages.text()) == ("finding", DRAFT)


@pytest.mark.parametrize("name", ["ch{}", "第{}章", "chapter-{:02d}-the-mill"])
def test_other_work_ids_are_read_by_their_numbers(tmp_path, capsys, name):
    book = make_project(tmp_path / "mill", name=name)
    put(book.root, "drafts/prologue.md", "Before it all.\n")
    result = Command(capsys, book.root)("status", "--json")
    assert "prologue has no chapter number" in result.err and "Edit the copies" in result.err
    assert (result.json["settled"], result.json["open"][0]["text"]) == (2, "drafts/chapter-003.md")
    assert book.settlement(1).approval.why == f"{name.format(1)} stands." and diagnose(book) == []


def test_a_broken_record_refuses_the_project_and_changes_nothing(bare, book):
    append_to(book, EVENTS, '{"event_id": "E9"\n')
    before = snapshot(book)
    assert f"{EVENTS}, line 5" in bare("repair", code=1).err
    assert snapshot(book) == before


def test_what_cannot_be_used_is_named(bare, book):
    append_to(book, EVENTS, lines(event("E8", 1, None, "", []), event("E9", 1, "Nell", "sings", 3, "MAYBE")))
    put(book.root, "canon/entities/broken.md", "---\nname: [\n---\n")
    told = bare("status").err
    assert "E8, E9" in told and "canon/entities/broken.md, line" in told
    assert "E8, E9" in book.text("logs/workflows/takeover.json")


def test_a_takeover_that_is_killed_at_any_write_ends_as_one_that_was_not(tmp_path, monkeypatch):
    def outcome(book):
        files = {path: text.decode() for path, text in snapshot(book).items()}
        timeless = re.sub(r"\d{8}T\d{12}Z|\d{4}-\S{14}Z|seal\W+\w+", "", json.dumps(sorted(files.items())))
        return json.loads(timeless)

    left, written = [0], []

    def write(partial, path):
        if left[0] == len(written):
            partial.unlink()
            raise KeyboardInterrupt
        written.append(path.name)
        partial.replace(path)

    monkeypatch.setattr("novel_store.disk.files.put_in_place", write)
    monkeypatch.setattr("os.fsync", lambda _: None)  # Thousands of writes, and no power cut.
    left[0] = -1
    expected, order = outcome(open_book(make_project(tmp_path / "whole", "S6").root)), list(written)
    assert order[-1] == "inkgate.toml"
    for point in (point for point, name in enumerate(order) if name != ".gitkeep"):
        book = make_project(tmp_path / str(point), "S6")
        written.clear()
        left[0] = point
        with pytest.raises(KeyboardInterrupt):
            open_book(book.root)
        left[0] = -1
        assert outcome(open_book(book.root)) == expected, order[point]


def test_a_book_that_loses_its_settings_is_not_taken_over_again(bare, book):
    bare("status")
    (book.root / "inkgate.toml").unlink()
    assert bare("repair", "--json").json["repaired"] == ["inkgate.toml"]


def test_continue_takes_it_from_canonloom_to_a_settled_chapter(inkgate, book, endpoint):
    assert inkgate("continue", "--json").json["open"][0]["waiting_for"] == "approval"
    assert sorted(endpoint.roles()) == ["archivist", "auditor", "doubter", "reviewer"]
    assert inkgate("approve", 3, "--json").json["settled"] == 3
    assert book.data("canonloom.json")["stage_id"] == "S6"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the CanonLoom samples in ../shared are absent")
@pytest.mark.parametrize("name", ["project-zh", "project-en"])
def test_the_projects_that_canonloom_itself_made(tmp_path, endpoint, name):
    book = Book(shutil.copytree(SAMPLES / name, tmp_path / name))
    before = snapshot(book)
    stages = Stages(open_book(book.root), endpoint, 3)
    assert snapshot(book).items() > before.items() and diagnose(book) == []
    begun = name == "project-zh"
    assert (stages.run() if begun else stages.write()).waiting_for == "approval"
    assert ("writer" in endpoint.roles()) != begun
    assert stages.approve().outcome == "settled"
    if begun:
        assert book.text("manuscript/chapter-003.md").encode() == before["drafts/chapter-003.md"]
    stages.settle()
    check_narrative_state(book)
    assert_nothing_is_lost(before, book)
    assert book.settled() == [1, 2, 3, 4] and diagnose(book) == []
