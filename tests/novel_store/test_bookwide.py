"""`rename`, `insert`, `remove` and `undo`, on the files."""

import json
import os
import random
import shutil

import pytest

from inkgate.operations import bookwide
from inkgate.operations.impact import reach_of
from inkgate.operations.show import view
from inkgate.operations.status import book_status
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.calls.spending import spent
from novel_store.lessons.learning import learning_of, save_learning
from novel_store.plans.tree import descend, outline_of, render_outline
from novel_store.rewrites.adoption import adopt_text
from novel_store.story.authors import sync
from novel_store.story.index import story
from novel_store.story.recaps import summary_of
from novel_store.upkeep.health import repair
from novel_store.upkeep.opening import open_book
from schemas.bookwide import Renaming
from schemas.errors import InkgateError
from schemas.lessons import Case, Correction, Learning, Lesson
from schemas.plans import Outline, Part
from tests.support.books import append_to, bring, make_book, replace_in
from tests.support.bookwide import assert_sound, files, rows, runs_kept, standing_files
from tests.support.canonloom import make_project
from tests.support.stages import Stages
from tests.support.story import OPENING, entity, fact, move, script_chapter, settled, use


def rename(book, old, new, **more):
    return bookwide.rename(book, Renaming(old=old, new=new, **more), apply=True)


def state_of(book):
    return "\n".join(row.line("en") for row in rows(book))


def plan(book, *arcs):
    """One volume of these arcs, each a list of its chapters' goals."""
    levels, first = {}, 1
    for number, goals in enumerate(arcs, 1):
        levels[f"arcs/arc-{number}"] = Outline(first_chapter=first, parts=[Part(goal=goal) for goal in goals])
        first += len(goals)
    levels["project"] = Outline(parts=[Part(chapters=first - 1)])
    levels["volumes/volume-1"] = Outline(parts=[Part(chapters=len(goals)) for goals in arcs])
    for name, outline in levels.items():
        book.file(f"plan/{name}.md").write_text(render_outline(outline), encoding="utf-8")


def goal_of(book, chapter):
    return next(part.goal for span, part in descend(book, chapter)[1][1].spans() if chapter in span)


@pytest.fixture
def ferry(book):
    settled(book, *OPENING)
    settled(
        book,
        ("Idris came with a lamp.", entity("Idris"), entity("lamp", "item"), fact("lamp", "holder", "Idris")),
        ("Bram swore to pay Idris.", move("cost", "Bram's debt", "incurred", debtor="Bram", creditor="Idris", due=4)),
    )
    settled(book, ("Idris raised the lamp, and Bram ran past a bramble.", use("Idris", "handles", "lamp"), use("Bram")))
    plan(book, ["Bram hides", "Idris comes"], ["Bram runs"], ["Orla asks", "Bram pays"])
    assert not repair(book)[1]
    return book


@pytest.fixture
def serial(tmp_path):
    book = make_book(tmp_path / "serial", "zh-CN")
    settled(
        book,
        ("林默推开门，看见了林默然。", entity("林默", "character", "默哥"), fact("林默", "trait", "男", "性别")),
        ("林默欠赵三十块灵石。", move("cost", "林默欠赵三灵石", "incurred", debtor="林默", creditor="赵三", due=5)),
        ("林默的剑挂在墙上。", entity("林默的剑", "item"), fact("林默的剑", "holder", "林默")),
    )
    settled(book, ("森林默默无声，林默还了三块。", move("cost", "林默欠赵三灵石", "part_paid")))
    assert not repair(book)[1]
    return book


def test_a_renamed_person_stays_a_person_with_one_debt(serial):
    append_to(serial, "canon/entities/林默.md", "\n林默怕水。\n")
    report = rename(serial, "林默", "陈远")
    assert {form.form: form.left for form in report.left} == {"林默然": "name", "森林默默无声": "word"}
    assert report.other_names == ["默哥"]
    assert "陈远推开门，看见了林默然。" in serial.text("manuscript/chapter-001.md")
    assert serial.names("canon/entities") == sorted(["赵三.md", "陈远.md", "陈远的剑.md"])
    assert serial.names("memory/ledgers/cost") == ["陈远欠赵三灵石.md"]
    assert "陈远怕水" in serial.text("canon/entities/陈远.md")
    with story(serial) as state:
        [debt] = state.entries()
        assert (debt.value, debt.details["debtor"]) == ("part_paid", "陈远")
        assert state.get("entity", "陈远").key == "character"
        assert not state.resolve("林默")
    assert_sound(serial)


def test_a_new_name_by_way_of_an_alias_keeps_the_person_and_the_debt(serial):
    serial.file("canon/entities/陈远.md").write_text("---\nname: 陈远\naliases: [林默]\n---\n", encoding="utf-8")
    sync(serial, "me")
    with story(serial) as state:
        assert state.get("entity", "陈远").key == "character"
        assert [row.details["debtor"] for row in state.entries()] == ["陈远"]
    settled(serial, ("陈远还清了。", move("cost", "陈远欠赵三灵石", "settled")))
    with story(serial) as state:
        assert [row.value for row in state.entries()] == ["settled"]
    repair(serial)
    rename(serial, "林默", "陈远")
    with story(serial) as state:
        assert [(row.subject, row.value) for row in state.entries()] == [("陈远欠赵三灵石", "settled")]
    assert_sound(serial)


def test_a_quote_that_ends_inside_a_look_alike_stays_as_the_text_has_it(serial):
    settled(serial, ("来的是林默然。", ("events", {"subject": "林默然", "action": "来", "quote": "来的是林默"})))
    repair(serial)
    rename(serial, "林默", "陈远")
    assert serial.settlement(3).delta.items[0].span.quote == "来的是林默"
    assert_sound(serial)


def test_a_preview_writes_nothing(ferry):
    before = files(ferry)
    assert bookwide.rename(ferry, Renaming(old="Bram", new="Osk")).places
    assert bookwide.insert(ferry, 2).due == {"the cut rope": (9, 10), "ten crowns": (2, 3), "Bram's debt": (4, 5)}
    assert bookwide.remove(ferry, 2).breaks
    assert files(ferry) == before


def test_a_name_needs_no_card_and_changes_in_files_as_authors_save_them(book):
    bring(book, "Will said he will go. “Will you?”")
    book.file("canon/rules/cast.txt").write_bytes("Will is tall.\r\nSo is Zoë.\r\n".encode("utf-16"))
    rename(book, "Will", "Tom")
    assert "Tom said he will go. “Will you?”" in book.text("manuscript/chapter-001.md")
    assert book.file("canon/rules/cast.txt").read_bytes() == "Tom is tall.\r\nSo is Zoë.\r\n".encode()
    assert_sound(book)


def test_the_parts_of_a_full_name(book):
    settled(
        book,
        ("Orla Finn met Bram Finn.", entity("Orla Finn"), entity("Bram Finn")),
        ("Orla waved, and Mrs Finn went home.", fact("Orla Finn", "place", "home")),
    )
    report = rename(book, "Orla Finn", "Tess Marsh")
    assert {form.form: form.left for form in report.left} == {"Bram Finn": "name", "Finn": "part"}
    assert book.prose("manuscript/chapter-001.md").body.split("\n")[1::2][:2] == [
        "Tess Marsh met Bram Finn.",
        "Tess waved, and Mrs Finn went home.",
    ]
    bookwide.undo(book, apply=True)
    rename(book, "Orla Finn", "Tess Marsh", also=["Finn"])
    assert "met Bram Finn.\n\nTess waved, and Mrs Marsh went" in book.text("manuscript/chapter-001.md")


def test_a_given_name_follows_the_full_one_unless_it_is_a_word(tmp_path):
    bring(book := make_book(tmp_path / "zh", "zh-CN"), "沈青榆来了，青榆问李青榆。林默然默然不语。")
    rename(book, "沈青榆", "苏晚舟")
    rename(book, "林默然", "陈守拙")
    assert "苏晚舟来了，晚舟问李青榆。陈守拙默然不语。" in book.text("manuscript/chapter-001.md")


@pytest.mark.parametrize(
    ("old", "new", "more", "said"),
    [
        ("Bram", "Idris", {"merge": True}, "name of another card"),
        ("Bram", "the ferrywoman", {}, "name of another card"),
        ("Bram", "Osk", {"also": ["Brams"]}, "not in the book"),
        ("Bram", "March", {}, "in the book already"),
        ("Orla Finn", "Idris Marsh", {}, "name of another card"),
        ("Brom", "Osk", {}, "nowhere in the book"),
        ("Bram", "Bram", {}, "the same"),
        ("Bram", "a: b", {}, "cannot be used"),
        ("Bram", " ", {}, "cannot be used"),
        ("place", "spot", {}, "cannot be used"),
    ],
)
def test_a_rename_that_cannot_be_right_is_refused(ferry, old, new, more, said):
    before = files(ferry)
    with pytest.raises(InkgateError, match=said):
        rename(ferry, old, new, **more)
    assert files(ferry) == before


def test_an_unsynced_edit_stays_one_and_an_earlier_version_has_the_new_name(ferry, endpoint):
    replace_in(ferry, "manuscript/chapter-003.md", "ran past", "walked past")
    adopt_text(ferry, 3, "me", "")
    append_to(ferry, "manuscript/chapter-002.md", "\nBram sighed.\n")
    rename(ferry, "Bram", "Osk")
    assert book_status(ferry).edited == [2, 3]
    assert "Osk sighed." in ferry.text("manuscript/chapter-002.md")
    Stages(ferry, endpoint, 3).decide("restore")
    assert "Osk ran past a bramble" in ferry.text("manuscript/chapter-003.md")


def test_chapters_that_wait_keep_their_reviews_and_need_no_model(stages, endpoint):
    book = stages.book
    script_chapter(endpoint, *OPENING)
    stages.settle()
    script_chapter(endpoint, ("Bram lit a lamp.", entity("lamp", "item"), fact("lamp", "holder", "Bram")))
    stages.write_ahead(2)
    script_chapter(endpoint, ("Bram swung the lamp.", use("Bram", "handles", "lamp")))
    stages.write_ahead(3)
    before, calls = files(book), spent(book).calls
    rename(book, "Bram", "Oskander")
    bookwide.insert(book, 1, apply=True)
    assert_sound(book)
    assert runs_kept(before, files(book))
    live = {p: raw for p, raw in files(book).items() if not p.startswith(("runs/", "logs/", "memory/archive/"))}
    assert [path for path, raw in live.items() if b"Bram" in raw] == []
    for stages.number in (3, 4):
        assert stages.approve().outcome == "settled"
    assert spent(book).calls == calls
    assert "Oskander swung the lamp." in book.text("manuscript/chapter-004.md")
    assert book.settlement(4).title.startswith("Chapter 4")
    assert_sound(book)


def test_a_chapter_under_way_is_waited_for(stages, monkeypatch):
    stages.write(until="S4")
    monkeypatch.setattr(bookwide, "engine_is_up", lambda *__: True)
    with pytest.raises(InkgateError, match="under way"):
        bookwide.insert(stages.book, 1)


def test_a_chapter_whose_engine_has_stopped_goes_on_where_it_stood(stages, endpoint):
    script_chapter(endpoint, *OPENING)
    stages.write()
    stages.approve(until="S6")
    rename(stages.book, "Bram", "Osk")
    assert stages.run().outcome == "settled"
    assert "Osk (character)" in state_of(stages.book)


def test_later_chapters_move_with_their_state_plans_and_dates(ferry):
    ferry.file("manuscript/extras").mkdir()
    ferry.file("manuscript/extras/after-002-1-extra.md").write_text("# Aside\n\nAn aside.\n")
    replace_in(ferry, "plan/arcs/arc-3.md", "parts:", "# keep it short\nparts:")
    bookwide.insert(ferry, 2, apply=True)
    assert "# keep it short" in ferry.text("plan/arcs/arc-3.md")
    assert [goal_of(ferry, n) for n in range(1, 7)] == [
        *("Bram hides", "", "Idris comes", "Bram runs", "Orla asks", "Bram pays")
    ]
    assert ferry.names("manuscript/extras") == ["after-003-1-extra.md"]
    with story(ferry) as state:
        debt = state.get("ledger", "Bram's debt", "cost")
        assert (debt.chapter, debt.ref[:2], debt.details["due"]) == (3, "3.", 5)
    assert "due: 5" in ferry.text("memory/ledgers/cost/brams-debt.md")
    assert_sound(ferry)


@pytest.mark.parametrize(
    ("before", "after"),
    [([1, 2, 3], [1, 2, 3, 4]), ([101, 102, 103], [101, 102, 103, 104]), ([1, 2, 1, 2], [1, 2, 3, 1, 2])],
)
def test_headings_follow_as_far_as_their_numbering_runs(book, before, after):
    for place, number in enumerate(before, 1):
        bring(book, "Text.")
        book.file(f"manuscript/chapter-{place:03d}.md").write_text(Prose.of(f"Chapter {number}", ["Text."]).text)
        adopt_text(book, place, "me", "")
    bookwide.insert(book, 2, apply=True)
    assert [book.settlement(n).title for n in book.settled()] == [f"Chapter {number}" for number in after]


def test_a_removal_says_what_breaks_and_keeps_who_goes_on(ferry):
    report = bookwide.remove(ferry, 2, apply=True)
    assert report.cards_kept == ["Idris", "lamp"]
    reach = reach_of(ferry, 2)
    assert (reach.change, [(f.chapter, f.was) for f in reach.findings]) == ("removed", [(2, "lamp · holder: Idris")])
    assert "Idris came with a lamp." in ferry.text(f"{report.set_aside}/manuscript/chapter-002.md")
    assert "Idris (character)" in state_of(ferry)
    assert ferry.names("memory/ledgers/cost") == ["ten-crowns.md"]
    assert_sound(ferry)


def test_the_authors_outline_moves_with_its_chapters(ferry):
    stretches = [("volume", 1, 5), ("chapters", 1, 1), ("chapters", 2, 2), ("chapters", 3, 5)]
    outline = {"stretches": [{"kind": kind, "first": first, "last": last} for kind, first, last in stretches]}
    ferry.file("plan/outline.json").write_text(json.dumps(outline))

    def spans():
        return [(each["first"], each["last"]) for each in ferry.data("plan/outline.json")["stretches"]]

    bookwide.insert(ferry, 1, apply=True)
    assert spans() == [(1, 6), (2, 2), (3, 3), (4, 6)]
    bookwide.remove(ferry, 3, apply=True)
    assert spans() == [(1, 5), (2, 2), (3, 5)]


def test_an_arc_that_had_only_that_chapter_goes(ferry):
    bookwide.remove(ferry, 3, apply=True)
    assert [goal_of(ferry, n) for n in range(1, 5)] == ["Bram hides", "Idris comes", "Orla asks", "Bram pays"]
    assert not outline_of(ferry, "arc-3")
    assert_sound(ferry)


def test_what_a_removed_chapter_cost_still_counts(stages):
    stages.settle(2)
    before, cost = files(stages.book), spent(stages.book)
    bookwide.remove(stages.book, 1, apply=True)
    assert spent(stages.book) == cost
    assert runs_kept(before, files(stages.book))
    stages.number = 1
    assert stages.decide("retry", stage="S0").waiting_for == "approval"
    assert stages.approve().outcome == "settled"
    stages.settle()
    assert_sound(stages.book)


def test_a_change_near_the_end_does_not_index_the_whole_book_again(ferry, monkeypatch):
    for day in range(6):
        settled(ferry, (f"Day {day} was wet.", fact("Bram", "status", f"wet {day}", "coat")))
    settled(ferry, ("Nan came.", entity("Nan")))
    repair(ferry)
    with monkeypatch.context() as patch:
        patch.setattr("novel_store.story.index.Index._rebuild", None)
        bookwide.insert(ferry, 9, apply=True)
        rename(ferry, "Nan", "Isa")
        bookwide.remove(ferry, 10, apply=True)
    assert_sound(ferry)


def test_recaps_stay_in_use(stages):
    stages.settle(10)

    def recap():
        with story(stages.book) as state:
            return summary_of(state, 10, 10)

    before = recap()
    assert before == stages.book.settlement(10).delta.arc
    bookwide.insert(stages.book, 4, apply=True)
    assert recap() == before
    with story(stages.book) as state:
        name = next(name for name, __ in state.names if name in stages.book.settlement(2).delta.summary)
    rename(stages.book, name, "Zed Quill")
    assert recap() == stages.book.settlement(10).delta.arc
    bookwide.remove(stages.book, 2, apply=True)
    assert recap() != stages.book.settlement(10).delta.arc


def test_undo_after_later_work_keeps_that_work(ferry):
    before = state_of(ferry)
    rename(ferry, "Bram", "Osk")
    bookwide.remove(ferry, 2, apply=True)
    settled(ferry, ("Osk slept.", fact("Osk", "status", "asleep", "rest")))
    repair(ferry)
    assert [bookwide.undo(ferry, apply=True).exact for __ in range(2)] == [False, False]
    assert "Bram slept." in ferry.text("manuscript/chapter-004.md")
    assert set(state_of(ferry).split("\n")) - set(before.split("\n")) == {"Bram · status(rest): asleep"} | {
        line.replace("chapter 2", "chapter 3") for line in before.split("\n") if "by chapter 2" in line
    }
    assert goal_of(ferry, 2) == "Idris comes"
    assert not book_status(ferry).affected
    assert_sound(ferry)
    with pytest.raises(InkgateError, match="no `rename`"):
        bookwide.undo(ferry)


def test_a_rename_onto_a_name_in_use_cannot_be_undone_after_later_work(book):
    bring(book, "Bram ran.", "Osk ran too.")
    rename(book, "Bram", "Osk", merge=True)
    bring(book, "Osk slept.")
    with pytest.raises(InkgateError, match="cannot be told apart"):
        bookwide.undo(book, apply=True)


def test_a_project_from_canonloom(tmp_path):
    book = open_book(make_project(tmp_path / "mill", "S3").root)
    rename(book, "Crake", "Stroud")
    bookwide.insert(book, 2, apply=True)
    assert '"chapter_id": "chapter-003", "subject": "Osric"' in book.text("memory/narrative-state/events.jsonl")
    assert "Crake" not in state_of(book) + book.text("memory/narrative-state/reveals.json")
    assert_sound(book)


@pytest.mark.parametrize("seed", range(4))
def test_there_and_back_is_the_same_book(tmp_path, endpoint, seed):
    chance, language = random.Random(seed), ("en", "zh-CN")[seed % 2]
    stages = Stages(book := make_book(tmp_path / "book", language), endpoint)
    stages.settle(count := chance.randint(2, 4))
    stages.write_ahead(count + 1)
    plan(book, ["a", "b"], ["c", "d", "e", "f"])
    with story(book) as state:
        name = chance.choice([row.subject for row in state.rows("r.kind = 'entity' AND r.key = 'character'")])
    before, standing, place = files(book), standing_files(book), chance.randint(1, count + 1)
    rename(book, name, new := "Zed Quill" if language == "en" else "欧阳镜")
    assert_sound(book)
    bookwide.remove(book, place, apply=True)
    assert_sound(book)
    assert [bookwide.undo(book, apply=True).exact for __ in range(2)] == [True, True]
    assert files(book) == before
    bookwide.insert(book, place, apply=True)
    assert_sound(book)
    bookwide.remove(book, place, apply=True)
    rename(book, name, new)
    rename(book, new, name)
    assert standing_files(book) == standing
    assert runs_kept(before, files(book))


class Killed(BaseException):
    pass


CHANGES = {
    "rename": lambda book: rename(book, "Bram", "Osk"),
    "insert": lambda book: bookwide.insert(book, 2, apply=True),
    "remove": lambda book: bookwide.remove(book, 2, apply=True),
    "undo": lambda book: bookwide.undo(book, apply=True),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_kill_at_any_write_leaves_it_undone_or_lets_it_be_finished(ferry, tmp_path, monkeypatch, name):
    for number in (1, 2, 3):
        ferry.file(f"runs/chapter-00{number}").mkdir()
        ferry.file(f"runs/chapter-00{number}/note.txt").write_text(str(number))
    if name == "undo":
        CHANGES["remove"](ferry)
    for module in ("novel_store.rewrites.adoption", "novel_store.bookwide.chapters"):
        monkeypatch.setattr(f"{module}.now", lambda: "2030-01-01T00:00:00Z")
    monkeypatch.setattr("novel_store.rewrites.adoption.new_run_id", lambda __: "run")
    left = [float("inf")]

    def mortal(act):
        def acting(*arguments, **more):
            if ".inkgate" + os.sep not in str(arguments[0]):
                left[0] -= 1
                if left[0] < 0:
                    raise Killed
            return act(*arguments, **more)

        return acting

    def copy(turn):
        return Book(shutil.copytree(ferry.root, tmp_path / str(turn)))

    def whole(book):
        return {path: raw for path, raw in files(book).items() if not path.endswith(".inkgate-partial")}

    before = files(ferry)
    CHANGES[name](done := copy("done"))
    for act in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, act, mortal(getattr(os, act)))
    for turn in range(1000):
        book, left[0] = copy(turn), turn
        try:
            CHANGES[name](book)
            break
        except Killed:
            left[0] = float("inf")
        assert whole(open_book(book.root)) == (files(done) if turn else before), turn
        assert not list(book.root.glob("memory/archive/changes/*/kept"))
    left[0] = float("inf")
    assert turn > 10


def test_an_edit_between_a_kill_and_the_next_opening_is_kept(ferry, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("novel_store.bookwide.history.unpack", lambda *__: (_ for _ in ()).throw(Killed))
        rename(ferry, "Bram", "Osk")
    append_to(ferry, "manuscript/chapter-003.md", "\nA new line.\n")
    open_book(ferry.root)
    assert "A new line." in ferry.text("memory/archive/changes/001/kept/manuscript/chapter-003.md")


def test_notes_that_cannot_be_rewritten_are_named(ferry):
    ferry.file("canon/cast.csv").write_text("Name,Note\nBram,Leaves in chapter 3\n", encoding="utf-8")
    ferry.file("canon/places.csv").write_text("Name,Note\nQuay,Brambles\n", encoding="utf-8")
    assert bookwide.rename(ferry, Renaming(old="Bram", new="Tom")).by_hand == ["canon/cast.csv"]
    assert bookwide.insert(ferry, 2).notes_naming_chapters == ["canon/cast.csv"]


def test_a_lesson_loses_the_evidence_of_a_removed_chapter_and_the_rest_moves(ferry):
    made = [Correction(id=f"c{n}", chapter=n, kind="note", why="Let Bram speak.") for n in (1, 2, 3)]
    cases = [Case(id=each.id, chapter=each.chapter) for each in made]
    lesson = Lesson(id="L1", text="Let Bram speak.", roles=["writer"], chapter=4, evidence=made, cases=cases)
    save_learning(ferry, Learning(lessons=[lesson]))
    bookwide.remove(ferry, 2, apply=True)
    rename(ferry, "Bram", "Tom")
    [lesson] = learning_of(ferry).lessons
    assert (lesson.chapter, lesson.evidence[0].why) == (3, "Let Tom speak.")
    for kept in (lesson.evidence, lesson.cases):
        assert [(each.id, each.chapter) for each in kept] == [("c1", 1), ("c3", 2)]


def test_a_rename_in_the_notes_is_no_change_since_the_review(stages):
    stages.book.file("canon/boats.md").write_text("Wenna built the ferry.\n", encoding="utf-8")
    stages.write()
    rename(stages.book, "Wenna", "Morwen")
    assert view(stages.chapter).changed_sources == []
    append_to(stages.book, "canon/boats.md", "It leaks.\n")
    assert view(stages.chapter).changed_sources == ["canon/boats.md"]
