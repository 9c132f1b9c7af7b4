"""From the author's corrections to standing rules, and on to the roles that need them."""

import json
import shutil

import pytest

from activities.learning import take_in
from inkgate.operations.lessons import decide_lessons, gather, view_lessons
from inkgate.operations.status import book_status
from novel_store.book import paths
from novel_store.book.tasks import open_tasks, task_path
from novel_store.lessons.corrections import corrections_of
from novel_store.lessons.learning import learning_of
from novel_store.rewrites.adoption import adopt_text
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.lessons import MOST_LESSONS, Correction, Learning, Lesson
from schemas.replies import Learned
from schemas.user_config import UserConfig
from tests.support.books import append_to, bring, make_book, replace_in
from tests.support.endpoint import claim
from tests.support.readings import go_on
from tests.support.stages import Stages

MORAL = "And so she learned that nothing lasts."
RULE = f"No more of «{MORAL}»."


def write_with_moral(stages, endpoint, *, cut=True):
    """The writer ends on a moral, which the author cuts before approving."""
    stages.number = stages.book.next_chapter()
    endpoint.script("writer", lambda exchange: f"{endpoint.usual(exchange)}\n\n{MORAL}")
    stages.write()
    if cut:
        replace_in(stages.book, stages.chapter.text_path, MORAL, "")
        stages.run()
    assert stages.approve().outcome == "settled"


def learn(book, endpoint):
    assert gather(book)
    assert go_on(book, endpoint, assignment=Assignment(task="lessons", last=0)).ended


def add(book, rule, roles=""):
    return decide_lessons(book, "add", [], rule=rule, roles=roles, apply=True)


def said(book, number):
    return [(each.kind, each.before, each.after, each.why) for each in corrections_of(book, number)]


def test_a_correction_in_two_chapters_is_a_lesson_before_the_third(stages, endpoint, book):
    write_with_moral(stages, endpoint)
    assert not gather(book)
    write_with_moral(stages, endpoint, cut=False)
    replace_in(book, "manuscript/chapter-002.md", MORAL, "")
    adopt_text(book, 2, "author", "")
    shutil.rmtree(book.root / "runs")
    assert "lessons learn" in book_status(book).lessons[0]

    learn(book, endpoint)
    [lesson] = view_lessons(book).proposed
    assert (lesson.text, lesson.roles) == (RULE, ["writer"])
    assert [(each.chapter, each.before, each.after) for each in lesson.evidence] == [(1, MORAL, ""), (2, MORAL, "")]
    assert "1 lesson is proposed" in book_status(book).lessons[0]
    assert not gather(book) and not book.has(paths.LESSONS)

    decide_lessons(book, "confirm", ["l1"], apply=True)
    stages.settle()
    assert RULE in endpoint.prompts("writer")[-1]
    [lesson] = view_lessons(book).in_force
    assert (lesson.since, lesson.corrected.before.per_chapter, lesson.corrected.since.per_chapter) == (3, 1, 0)
    assert lesson.corrected.trend == "too_early"
    stages.settle(4)
    assert view_lessons(book).in_force[0].corrected.trend == "rarer"

    write_with_moral(stages, endpoint)
    assert view_lessons(book).in_force[0].corrected.since.chapters == 5  # The eighth's correction is unread.
    learn(book, endpoint)
    shown = view_lessons(book)
    assert not shown.proposed and shown.in_force[0].corrected.since.corrections == 1


def test_every_kind_of_correction_outlives_the_runs(stages, endpoint, book):
    stages.decide("work")
    summary = stages.progress.options.options[0].summary
    stages.decide("reject", "Too quiet.")
    stages.decide("select", options=["a"])
    stages.decide("reject", "No dreams.")
    assert [(kind, why) for kind, _, _, why in said(book, 1)] == [
        ("rejection", "Too quiet."),
        ("rejection", "No dreams."),
    ]
    assert summary[:40] in said(book, 1)[0][1]

    endpoint.script("reviewer", claim(issue="A fragment."))
    stages.write()
    stages.decide("resolve", "It is my style.", finding=stages.progress.splits()[0].id, resolution="dismiss")
    first = stages.chapter.stored(stages.progress.current.text).paragraphs[0].text
    endpoint.script("editor", {"edits": [{"action": "replace", "paragraph": 1, "text": f"Rain fell. {first}"}]})
    stages.decide("revision", "Open on weather.")
    item = stages.progress.current.delta.items[-1]
    assert stages.approve(skip=[item.id], edits=["summary.text=She crosses."]).outcome == "settled"
    shutil.rmtree(book.root / "runs")

    __, __, dismissal, note, edited, skipped = said(book, 1)
    assert (
        dismissal[0] == "dismissal" and dismissal[1].startswith("A fragment. «") and dismissal[3] == "It is my style."
    )
    assert note == ("note", "", "Rain fell.", "Open on weather.")
    assert (edited[0], edited[2], skipped[0], skipped[2]) == ("state", "text=She crosses.", "state", "")


def test_an_edit_that_is_put_back_is_none_and_the_authors_own_text_teaches_nothing(stages, endpoint, book):
    bring(book, "She waited. The boat came.")
    replace_in(book, "manuscript/chapter-001.md", "waited", "slept")
    adopt_text(book, 1, "author", "")
    assert not said(book, 1)

    write_with_moral(stages, endpoint, cut=False)
    for old, new, net in (("nothing", "little", "little"), ("little", "much", "much"), ("much", "nothing", None)):
        replace_in(book, "manuscript/chapter-002.md", f"{old} lasts", f"{new} lasts")
        adopt_text(book, 2, "author", "")
        assert said(book, 2) == ([("edit", MORAL, MORAL.replace("nothing", net), "")] if net else [])


def test_the_tool_asks_by_itself_once_in_ten_chapters_and_only_with_new_corrections(stages, endpoint, book):
    for _ in range(2):
        write_with_moral(stages, endpoint)
    bring(book, *["The river ran."] * 7)
    stages.settle()
    assert "learner" not in endpoint.roles()
    write_with_moral(stages, endpoint)
    assert endpoint.roles().count("learner") == 1 and view_lessons(book).proposed

    decide_lessons(book, "decline", ["L1"], apply=True)
    write_with_moral(stages, endpoint)
    bring(book, *["The river ran."] * 7)
    stages.settle()
    assert endpoint.roles().count("learner") == 1
    stages.settle()
    assert endpoint.roles().count("learner") == 2 and not view_lessons(book).proposed
    bring(book, *["The river ran."] * 10)
    stages.settle()
    assert endpoint.roles().count("learner") == 2


def test_a_chapter_goes_on_when_no_lesson_can_be_had(stages, endpoint, book):
    for _ in range(2):
        write_with_moral(stages, endpoint)
    bring(book, *["The river ran."] * 8)
    endpoint.script("learner", "Sorry.", "Sorry.", "Sorry.")
    stages.settle(2)
    assert endpoint.roles().count("learner") == 3 and view_lessons(book).unread == 2


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_role_is_given_its_own_lessons_after_all_that_is_shared(tmp_path, endpoint, language):
    stages = Stages(book := make_book(tmp_path / "book", language), endpoint)
    stages.settle()
    for role in ("writer", "planner", "reviewer", "archivist"):
        add(book, f"Rule {{{{ of }}}} the {role}.", role)
    endpoint.exchanges.clear()
    endpoint.plant("upheld")
    stages.settle()

    def given(job):
        material, __, task = endpoint.prompts(job)[0].rpartition("<task ")
        assert "Rule {{" not in material
        return [
            role for role in ("writer", "planner", "reviewer", "archivist") if f"Rule {{{{ of }}}} the {role}" in task
        ]

    assert {job: given(job) for job in set(endpoint.roles())} == {
        "planner": ["planner"],
        "writer": ["writer"],
        "editor": ["writer"],
        "doubter": [],
        "archivist": ["archivist"],
        **{job: ["writer", "reviewer"] for job in ("auditor", "reviewer", "arbiter")},
    }


def test_a_breach_of_a_writers_lesson_is_repaired_as_a_breach_of_the_authors_limits(stages, endpoint, book):
    add(book, "Never open on the weather.")
    endpoint.script("auditor", claim(cites="writer-lesson-1", breach="limits", category="prose"))
    assert stages.write(until="S5").stage == "S5"
    [finding] = stages.progress.repair.targets
    assert finding.blocking and finding.cites.text == "Never open on the weather."


def test_a_lesson_reaches_a_chapter_that_waits_for_its_draft_and_leaves_a_drafted_one_alone(stages, book):
    stages.decide("work")
    simulated, stages.config = stages.config, UserConfig(models={"default": "agent"})
    assert stages.decide("select", options=["a"]).waiting_for == "agent"
    add(book, "Never open on the weather.")
    assert "The lessons have changed" in book_status(book).open[0].detail
    assert stages.run().waiting_for == "agent"
    [task] = open_tasks(book)
    assert "Never open on the weather." in book.text(task_path(task))

    stages.config = simulated
    assert stages.decide("resume").waiting_for == "approval"
    add(book, "Never close on a moral.")
    assert stages.chapter.position().waiting_for == "approval"
    assert [lesson.since for lesson in view_lessons(book).in_force] == [1, 2]


def test_a_lesson_reaches_a_chapter_that_was_stopped_before_its_draft(stages, endpoint, book):
    stages.write(until="S1")
    add(book, "Never open on the weather.")
    assert stages.run().waiting_for == "approval"
    [prompt] = endpoint.prompts("writer")
    assert "Never open on the weather." in prompt


def test_the_call_is_no_larger_after_two_thousand_corrected_chapters(tmp_path, endpoint):
    for chapters in (50, 2000):
        book = make_book(tmp_path / str(chapters))
        (book.root / paths.CORRECTIONS).mkdir()
        for n in range(1, chapters + 1):
            cuts = [{"id": f"{n}-{k}", "chapter": n, "kind": "edit", "before": f"{k} {MORAL}"} for k in range(20)]
            (book.root / paths.chapter_paths(n).corrections).write_text(json.dumps({"corrections": cuts}))
        learn(book, endpoint)
    short, long = endpoint.prompts("learner")
    assert len(long) < 1.05 * len(short) and "chapter 2000, edit" in long


SHOWN = {
    "c1": Correction(id="a", chapter=1, kind="edit", before="她不禁笑了。", after="她笑了。"),
    "c2": Correction(id="b", chapter=1, kind="edit", before="他不禁一愣。", after="他一愣。"),
    "c3": Correction(id="c", chapter=2, kind="edit", before="老周不禁叹气。", after="老周叹气。"),
    "c4": Correction(id="d", chapter=1, kind="dismissal", before="句子太短。"),
    "c5": Correction(id="e", chapter=2, kind="dismissal", before="短句太多。"),
}


def proposals(*evidence, roles=("writer",), known=(), again=()):
    learning, cited = (
        Learning(lessons=list(known)),
        [{"correction": label, "quote": quote} for label, quote in evidence],
    )
    reply = {"lessons": [{"evidence": cited, "rule": "不要用“不禁”。", "roles": list(roles)}]}
    take_in(
        learning, Learned.model_validate(reply | {"again": [{"lesson": n, "evidence": cited} for n in again]}), SHOWN
    )
    return [lesson.roles for lesson in learning.lessons if lesson.status == "proposed"]


def test_code_verifies_the_evidence_and_the_roles():
    assert proposals(("c1", "不禁"), ("[c3]", "不禁叹气")) == [["writer"]]
    assert not proposals(("c1", "不禁"), ("c2", "不禁"))  # One chapter.
    assert not proposals(("c1", "不禁"), ("c3", "忍不住"))  # Not there.
    assert not proposals(("c1", "不禁"), ("c3", "老周"))  # Not what was changed.
    assert not proposals(("c1", "不禁"), ("c9", "不禁"))
    assert not proposals(("c1", "不禁"), ("c5", "短句"))  # No role has two chapters.
    assert proposals(("c1", "不禁"), ("c3", "不禁"), roles=["Editor", "archivist"]) == [["writer"]]
    assert proposals(("c4", "太短"), ("c5", "短句")) == [["reviewer"]]


def test_a_declined_lesson_is_not_proposed_again_in_the_same_words_or_in_others():
    evidence = ("c1", "不禁"), ("c3", "不禁")
    same, other = (
        Lesson(id="L1", text=text, roles=["writer"], status="declined") for text in ("不要用「不禁」", "少写不由自主")
    )
    assert not proposals(*evidence, known=[same])
    assert not proposals(*evidence, known=[other], again=["L1"])


def test_the_authors_file_says_what_holds_and_keeps_their_own_lines(book):
    add(book, "No morals.")
    add(book, "No dreams.", "planner")
    replace_in(book, paths.LESSONS, "No morals.", "No closing morals.")
    replace_in(book, paths.LESSONS, "- L2 [planner] No dreams.\n", "<!-- mine -->\n- Short paragraphs.\n")
    assert [(each.id, each.text, each.status) for each in learning_of(book).lessons] == [
        ("L1", "No closing morals.", "confirmed"),
        ("L2", "No dreams.", "retired"),
        ("L3", "Short paragraphs.", "confirmed"),
    ]
    decide_lessons(book, "retire", ["L1"], apply=True)
    decide_lessons(book, "edit", ["3"], roles="写手、策划", apply=True)
    assert book.text(paths.LESSONS).endswith("<!-- mine -->\n- L3 [writer, planner] Short paragraphs.\n")
    (book.root / paths.LEARNING).unlink()
    assert [each.id for each in view_lessons(book).in_force] == ["L3"]


def test_lessons_are_few_and_what_is_left_out_is_said(book):
    for number in range(MOST_LESSONS):
        add(book, f"Rule {number}.")
    for rule, roles, refusal in (("More.", "", "Retire one"), ("x" * 201, "", "200"), ("More.", "cook", "planner")):
        with pytest.raises(InkgateError, match=refusal):
            add(book, rule, roles)
    append_to(book, paths.LESSONS, f"- [planer] One more.\n- {'x' * 201}\n")
    assert len(view_lessons(book).in_force) == MOST_LESSONS
    assert [words in " ".join(book_status(book).lessons) for words in ("planer", "over 200", "first 12")] == [True] * 3


def test_from_the_command_line(inkgate, stages, endpoint, book):
    assert "lessons add" in inkgate("lessons").out
    for _ in range(2):
        write_with_moral(stages, endpoint)
    learned = inkgate("lessons", "learn").out
    assert f"Chapter 2: «{MORAL}» (cut)" in learned and "Next: inkgate" in learned
    assert "1 lesson is proposed" in inkgate("status").out
    assert "nothing new" in inkgate("lessons", "learn").out and endpoint.roles().count("learner") == 1

    preview = inkgate("lessons", "edit", "L1", "End on an action.", "--json").json
    assert preview["next"] == "inkgate lessons edit L1 'End on an action.' --yes" and not book.has(paths.LESSONS)
    inkgate("lessons", "edit", "L1", "End on an action.", "--yes")
    assert inkgate("lessons", "--json").json["in_force"][0]["text"] == "End on an action."
    assert "proposed" not in inkgate("status").out
    assert "no lesson L7" in inkgate("lessons", "retire", "L7", code=1).err
    inkgate("lessons", "confirm", code=2)
