"""What a draft takes for granted is looked up in the whole book, and the reviewers judge it against what is found."""

import json
import re

import pytest

from evals.sim.server import error
from inkgate.operations.audit import audit_report
from tests.support.books import append_to, bring, change_json, make_book, replace_in
from tests.support.endpoint import claim
from tests.support.readings import contradiction, read
from tests.support.stages import Stages
from tests.support.temporal import history_of, labels

PLUMS = "At the Lantern Fair old Tansy had sold Orla a paper of pickled plums."
PEARS = "Orla could still taste the pickled pears that Tansy sold her at the Lantern Fair."
KITE = "Bram flew a green kite from the weir."
LATEST = "The toll had gone up to ninepence since the flood."
QUIET = " ".join(f"On day {n} it rained, and nobody came down to the water." for n in range(20))
FAIR = {"paragraph": 2, "question": "What did Tansy sell?", "words": ["Tansy", "pickled", "fair"]}
WEIR = {"paragraph": 3, "question": "What flew at the weir?", "words": ["kite", "weir"]}


def imported(book, first=f"{QUIET}\n\n{PLUMS}\n\n{QUIET}\n\n{KITE}\n\n{QUIET}", last=LATEST):
    """Four chapters with empty ledgers. The first lies before the window, and the last in it."""
    filler = "\n\n".join(f"The river rose by {n} inches, and the ropes were looked to." for n in range(150))
    bring(book, first, filler, filler.replace("rose", "fell"), f"Morning came.\n\n{last}")
    settings = re.sub(r"(?m)^#? ?window = .*\n", "", book.text("inkgate.toml"))
    (book.root / "inkgate.toml").write_text(settings.replace("[context]\n", "[context]\nwindow = 1000\n"))


def drafting(endpoint, sentence=PEARS):
    """The next draft has this as its second paragraph."""

    def draft(exchange):
        first, *rest = endpoint.usual(exchange).split("\n\n")
        return "\n\n".join([first, sentence, *rest])

    endpoint.script("writer", draft)


def with_changes(endpoint, reply):
    """For the one call that is both archivist and auditor."""
    return lambda exchange: json.loads(endpoint.usual(exchange)) | (reply(exchange) if callable(reply) else reply)


def caught(**fields):
    return claim(2, **{"quote": "the pickled pears", "cites": "1.p2", "earlier": "a paper of pickled plums"} | fields)


def evidence(endpoint, role, nth=0):
    return [exchange.asked for exchange in endpoint.exchanges if exchange.asked.role == role][nth].section("evidence")


@pytest.fixture
def fifth(book, endpoint):
    imported(book)
    drafting(endpoint)
    endpoint.script("doubter", {"doubts": [FAIR]})
    return Stages(book, endpoint, 5)


def test_a_far_slip_in_a_book_with_empty_ledgers_is_caught_and_both_sentences_are_quoted(inkgate, book, endpoint):
    def judge(exchange):
        """It can quote only what it has been shown."""
        shown = re.search(r"^\[(\S+)\] .*(pickled plums)", exchange.asked.section("evidence"), re.MULTILINE)
        return caught(cites=shown[1], earlier=shown[2])(exchange)

    imported(book)
    replace_in(book, "inkgate.toml", "repairs = 2", "repairs = 0")
    drafting(endpoint)
    endpoint.script("doubter", {"doubts": [WEIR]})
    endpoint.script("auditor", {"findings": [], "look_again": [FAIR]})
    endpoint.script("second_look", judge)
    assert inkgate("work", "--auto", "--json").json["open"][0]["waiting_for"] == "finding"
    assert PLUMS not in endpoint.prompts("auditor")[0]
    shown = inkgate("show", 5).out
    assert f"[2] «{PEARS}»" in shown and f"against chapter 1, paragraph 2: «{PLUMS}»" in shown
    calls = [label.removeprefix("S4 call • ") for label in labels(history_of(book, 5)) if label.startswith("S4 call")]
    assert calls == ["what to look up", "archivist", "auditor", "auditor looks again"]


@pytest.mark.parametrize(("mode", "state"), [("standard", "disabled"), ("economy", "optional"), ("deep", "optional")])
def test_every_mode_pays_one_call_and_all_who_judge_read_the_same_passages(fifth, book, endpoint, mode, state):
    change_json(book, "intent/author-setup.json", automation_mode=mode)
    change_json(book, "canonloom.json", narrative_state={"mode": state})
    endpoint.script("reviewer", caught())
    assert fifth.write().waiting_for == "split"
    assert fifth.progress.frozen.package.state_mode == state
    assert endpoint.roles().count("doubter") == 1 and "second_look" not in endpoint.roles()
    shown = evidence(endpoint, "joint_auditor" if mode == "economy" else "auditor")
    assert shown.startswith("? [2] What did Tansy sell?\n[1.p2] ") and PLUMS in shown
    assert evidence(endpoint, "reviewer") == evidence(endpoint, "arbiter") == shown


def test_the_editor_is_shown_the_earlier_sentence_and_only_what_it_changed_is_asked_about_again(fifth, endpoint):
    endpoint.script("doubter", {"doubts": [FAIR | {"paragraph": 3}, WEIR | {"paragraph": 9}]})
    endpoint.script("auditor", caught(issue="Only the auditor says so."))
    edits = [("insert_after", 0, "A gull cried."), ("replace", 2, PEARS.replace("pears", "plums"))]
    endpoint.script("editor", {"edits": [dict(zip(("action", "paragraph", "text"), e, strict=True)) for e in edits]})
    assert fifth.write().waiting_for == "approval"
    assert f"([1.p2] «{PLUMS}»)" in endpoint.prompts("editor")[0]
    assert "only about these paragraphs: 1, 3." in endpoint.prompts("doubter")[1]
    assert [(query.paragraph, query.words) for query in fifth.progress.current.queries] == [(3, FAIR["words"])]
    assert "Only the auditor" not in endpoint.prompts("reviewer")[0]


def test_a_repair_that_only_cuts_pays_for_no_new_queries(book, endpoint):
    imported(book)
    drafting(endpoint)
    endpoint.script("doubter", {"doubts": [FAIR, WEIR]})
    endpoint.script("auditor", caught())
    endpoint.script("editor", {"edits": [{"action": "cut", "paragraph": 2, "text": ""}]})
    assert Stages(book, endpoint, 5).write().waiting_for == "approval"
    assert endpoint.roles().count("doubter") == 1
    shown = evidence(endpoint, "auditor", 1)
    assert shown.startswith("? [2] What flew at the weir?\n[1.p4] ") and KITE in shown and PLUMS not in shown


def test_a_passage_is_sent_once_and_one_in_the_window_is_pointed_at(book, endpoint):
    imported(book)
    endpoint.script("doubter", {"doubts": [FAIR, FAIR, WEIR | {"words": ["toll", "ninepence"]}]})
    Stages(book, endpoint, 5).write()
    [prompt] = endpoint.prompts("auditor")
    assert prompt.count(PLUMS) == prompt.count(LATEST) == 1
    assert "[chapter-4] ↑ " in evidence(endpoint, "auditor") and "[1.p2] ↑ " in evidence(endpoint, "auditor")


@pytest.mark.parametrize(
    ("cites", "earlier", "expected"),
    [
        ("1.p2", "paper of Pickled plums", (1, 2, PLUMS)),
        ("[2.p9]", "a paper of pickled plums", (1, 2, PLUMS)),
        ("chapter-4", "gone up to ninepence", (4, 2, LATEST)),
        ("", "gone up to ninepence", (4, 2, LATEST)),
        ("1.p2", "a paper of salted almonds", None),
        ("chapter-4", "", None),
        ("1.p2", "", None),
        ("chapter-1", "as everyone knows, they were plums", None),
        ("", "the pickled pears", None),
    ],
)
def test_the_earlier_quote_is_located_or_asked_for_once_more(fifth, book, endpoint, cites, earlier, expected):
    replace_in(book, "inkgate.toml", "repairs = 2", "repairs = 0")
    endpoint.script("auditor", *[caught(cites=cites, earlier=earlier)] * 2)
    assert fifth.write().waiting_for == "finding"
    [finding] = [each for each in fifth.progress.findings() if each.raised_by == "auditor"]
    against = finding.against
    assert (against and (against.chapter, against.paragraph, against.quote)) == expected
    assert finding.verified == bool(expected) and endpoint.roles().count("auditor") == (1 if expected else 2)


def test_a_remark_on_craft_may_name_a_chapter_without_a_second_call(fifth, endpoint):
    endpoint.script("reviewer", caught(cites="chapter-4", earlier="", breach="none", severity="MINOR"))
    assert fifth.write().waiting_for == "approval"
    [remark] = [each for each in fifth.progress.findings() if each.raised_by == "reviewer"]
    assert remark.verified and endpoint.roles().count("reviewer") == 1


def test_a_chapter_can_contradict_itself(book, endpoint):
    replace_in(book, "inkgate.toml", "repairs = 2", "repairs = 0")
    drafting(endpoint, f"{PEARS}\n\n{PLUMS}")
    endpoint.script("auditor", caught(cites=""))
    (stages := Stages(book, endpoint)).write()
    [finding] = stages.progress.awaiting_author()
    assert (finding.span.quote, finding.against.ref, finding.against.quote) == (PEARS, "1.p3", PLUMS)
    assert "doubter" not in endpoint.roles() and "look_again" not in endpoint.prompts("auditor")[0]


def test_a_second_look_that_finds_nothing_new_is_not_paid_for(fifth, endpoint):
    endpoint.script("auditor", {"findings": [], "look_again": [FAIR, WEIR | {"words": ["zeppelin"]}]})
    assert fifth.write().waiting_for == "approval" and "second_look" not in endpoint.roles()


@pytest.mark.parametrize("failing", ["doubter", "joint_auditor", "second_look"])
def test_whichever_call_fails_no_reply_is_paid_for_twice(book, endpoint, failing):
    imported(book)
    change_json(book, "intent/author-setup.json", automation_mode="economy")
    endpoint.script(failing, error(402, "No credit."))
    endpoint.script("doubter", {"doubts": [FAIR]})
    endpoint.script("joint_auditor", with_changes(endpoint, {"look_again": [WEIR]}))
    stages, in_turn = Stages(book, endpoint, 5), ["doubter", "joint_auditor", "second_look"]
    assert stages.write().cause == "billing" and endpoint.roles()[-1] == failing
    book.cache.__init__(100)  # as in a new worker
    assert stages.decide("resume").waiting_for == "approval"
    assert [endpoint.roles().count(role) - (role == failing) for role in in_turn] == [1, 1, 1]
    assert evidence(endpoint, "second_look").startswith(evidence(endpoint, "joint_auditor"))
    assert KITE in evidence(endpoint, "reviewer")


def test_a_chapter_that_waits_for_approval_is_evidence_for_those_written_ahead(book, endpoint):
    imported(book, first="It rained.")
    drafting(endpoint, PLUMS)
    (stages := Stages(book, endpoint)).write_ahead(5, 6, 7)
    drafting(endpoint)
    endpoint.script("doubter", {"doubts": [FAIR]})
    endpoint.script("auditor", caught(cites="5.p2"))
    stages.write_ahead(8)
    assert PLUMS in evidence(endpoint, "auditor", 3) and f"([5.p2] «{PLUMS}»)" in endpoint.prompts("editor")[0]


def test_the_authors_own_words_are_looked_up_and_not_repaired_unasked(book, endpoint):
    imported(book)
    (stages := Stages(book, endpoint, 5)).write()
    append_to(book, stages.chapter.text_path, f"\n{PEARS}\n")
    endpoint.script("doubter", {"doubts": [FAIR]})
    endpoint.script("auditor", caught())
    assert stages.decide("review").waiting_for == "finding" and "editor" not in endpoint.roles()
    assert PLUMS in evidence(endpoint, "auditor", 1) and stages.progress.awaiting_author()[0].against.quote == PLUMS


def test_a_chinese_slip_is_caught_with_both_sentences(tmp_path, endpoint):
    early, late = "灯会那晚，阿梅在桥头买了一包糖山楂。", "阿梅还记得灯会那晚在桥头买的糖山药。"
    imported(book := make_book(tmp_path / "b", "zh-CN"), first=f"下雨了。\n\n{early}")
    drafting(endpoint, late)
    endpoint.script(
        "doubter", {"doubts": [{"paragraph": 2, "question": "买了什么？", "words": ["灯会", "桥头", "糖"]}]}
    )
    endpoint.script("auditor", caught(quote="买的糖山药", earlier="买了一包糖山楂"))
    Stages(book, endpoint, 5).write()
    assert early in evidence(endpoint, "auditor")
    assert f"«{late}»" in endpoint.prompts("editor")[0] and f"«{early}»" in endpoint.prompts("editor")[0]


def test_the_audit_of_a_written_book_may_look_again_too(book, endpoint):
    bring(book, f"It rained.\n\n{PLUMS}", PEARS)
    slip = contradiction(quote="the pickled pears", earlier="a paper of pickled plums")
    asking = {"findings": [], "look_again": [FAIR | {"paragraph": 1}]}

    def judge(exchange):
        return (
            (slip if PLUMS in exchange.asked.section("evidence") else asking) if exchange.asked.chapter == 2 else None
        )

    endpoint.script("book_auditor", judge, judge, judge)
    read(book, endpoint, "audit")
    [finding] = audit_report(book, range(1, 3)).findings
    assert (finding.quote, finding.against.quote) == (PEARS, PLUMS)


def test_a_small_model_gets_fewer_passages_and_some_for_every_query(book, endpoint):
    imported(book)
    asked = [{"paragraph": 2, "question": "How far?", "words": ["river", str(n)]} for n in range(10, 150, 10)]
    endpoint.script("doubter", {"doubts": asked}, {"doubts": asked})
    (stages := Stages(book, endpoint, 5)).write()
    stages.config.endpoints["default"].context_size = 16_000
    stages.decide("retry", stage="S4")
    large, small = evidence(endpoint, "auditor"), evidence(endpoint, "auditor", 1)
    assert len(small) < len(large) and small.count("How far?\n[") == len(asked)


def test_a_prologue_is_evidence_too(bare, book, endpoint, tmp_path):
    (novel := tmp_path / "novel.txt").write_text(f"Prologue\n\n{PLUMS}\n\nChapter 1\n\n{KITE}", encoding="utf-8")
    bare("import", novel, "--yes", "--no-extract")
    drafting(endpoint)
    endpoint.script("doubter", {"doubts": [FAIR]})
    endpoint.script("auditor", caught(cites="extra-0.p1"))
    Stages(book, endpoint, 2).write()
    assert f"[extra-0.p1] [Prologue] {PLUMS}" in evidence(endpoint, "auditor")
    assert f"([extra-0.p1] «{PLUMS}»)" in endpoint.prompts("editor")[0]
