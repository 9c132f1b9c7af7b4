"""What each stage does with what models send back, and where the chapter goes next."""

import json

import pytest

from evals.sim.model import FLAWS
from evals.sim.server import completion
from manuscripts.prose import Prose, length
from schemas.errors import InkgateError
from tests.support.books import append_to, change_json, make_book, replace_in, write_contract
from tests.support.endpoint import claim, extraction
from tests.support.stages import Stages

CLEAN = ["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b"]


def sentences(count, start=0):
    return "\n\n".join(f"Orla carried crate number {n} down to the quay." for n in range(start, start + count))


def rewrite(number, text="Orla tied the boat up."):
    return {"edits": [{"action": "replace", "paragraph": number, "text": text}]}


@pytest.mark.parametrize("language", ["en", "zh-CN"])
@pytest.mark.parametrize(
    ("mode", "options", "calls"),
    [
        ("economy", 2, ["planner", "writer", "joint_auditor", "reviewer"]),
        ("standard", 3, ["planner", "writer", "archivist", "auditor", "reviewer"]),
        ("deep", 5, ["planner", "writer", "self_review", "archivist", "auditor", *["reviewer"] * 4]),
    ],
)
def test_a_clean_chapter_makes_only_the_calls_of_its_mode(tmp_path, endpoint, language, mode, options, calls):
    stages = Stages(make_book(tmp_path / "b", language, automation_mode=mode), endpoint)
    stages.decide("work")
    assert len(stages.progress.options.options) == options
    assert stages.decide("select", options=["a"]).waiting_for == "approval"
    assert stages.steps() == CLEAN
    assert sorted(endpoint.roles()) == sorted(calls)
    assert stages.progress.frozen.package.budgets["writer"] == (4800 if mode == "economy" else 8000)


def test_only_deep_mode_repairs_minor_findings(tmp_path, endpoint):
    endpoint.script("self_review", claim(2, severity="MINOR", breach="none", category="prose"))
    stages = Stages(make_book(tmp_path / "b", automation_mode="deep"), endpoint)
    stages.write()
    assert [finding.severity for finding in stages.progress.repair.targets] == ["MINOR"]
    assert stages.progress.revised != stages.progress.draft


def test_a_blocking_finding_in_s4_goes_back_to_s3(stages, endpoint):
    endpoint.plant("audit")
    assert stages.write().waiting_for == "approval"
    assert stages.steps() == [*CLEAN[:6], "S3", "S4", "S5", "S5b"]
    assert FLAWS["audit"].en in stages.book.text("drafts/chapter-001.md")
    assert FLAWS["audit"].en not in stages.text()


def test_after_two_returns_the_author_decides(stages, endpoint):
    endpoint.script("auditor", claim(2), claim(2), claim(2))
    at = stages.write()
    assert (at.stage, at.waiting_for) == ("S4", "finding")
    assert endpoint.roles().count("editor") == 2
    [finding] = stages.progress.findings()
    assert stages.decide("resolve", finding=finding.id, resolution="accept").waiting_for == "approval"
    assert stages.book.data("reviews/chapter-001.strict.json")["findings"][0]["status"] == "accepted_risk"


def test_the_author_can_order_one_more_repair(stages, endpoint):
    endpoint.script("auditor", claim(2), claim(2), claim(2))
    stages.write()
    assert (
        stages.decide("resolve", finding=stages.progress.findings()[0].id, resolution="fix").waiting_for == "approval"
    )
    assert endpoint.roles().count("editor") == 3


def test_when_repairs_run_out_the_candidate_with_fewest_findings_is_kept(stages, endpoint):
    def two(exchange):
        return {"findings": claim(2)(exchange)["findings"] + claim(2, category="causal")(exchange)["findings"]}

    endpoint.script("auditor", claim(2), two, two)
    assert stages.write().waiting_for == "finding"
    assert stages.steps()[-1] == "fallback"
    assert stages.text() == stages.book.text("drafts/chapter-001.md")
    assert len(stages.book.data("reviews/chapter-001.strict.json")["findings"]) == 1


def test_a_breach_that_is_first_seen_after_a_repair_blocks_wherever_it_stands(stages, endpoint):
    endpoint.script("auditor", claim(2), claim(4, severity="BLOCKER"), claim(5, severity="BLOCKER"))
    assert stages.write().waiting_for == "finding"
    [late] = stages.progress.findings()
    assert (late.severity, late.span.paragraph, endpoint.roles().count("editor")) == ("BLOCKER", 5, 2)
    assert "changed paragraphs are: 2." in endpoint.prompts("auditor")[1]


def test_an_earlier_candidate_is_not_kept_for_having_been_read_less_well(stages, endpoint):
    def two(exchange):
        return {"findings": claim(5)(exchange)["findings"] + claim(6)(exchange)["findings"]}

    endpoint.script("auditor", claim(2), claim(3), two)
    assert stages.write().waiting_for == "finding"
    assert [finding.span.paragraph for finding in stages.progress.awaiting_author()] == [5, 6]


def test_the_words_given_with_a_fix_reach_the_editor(stages, endpoint):
    endpoint.plant("split")
    stages.write()
    stages.decide("resolve", "Make it a gong.", finding="F1", resolution="fix")
    [said] = [line for line in endpoint.prompts("editor")[0].split("\n") if line.startswith("- The author says")]
    assert said.endswith("Make it a gong.") and "The bell" in said


def test_taste_never_blocks(stages, endpoint):
    endpoint.script("reviewer", claim(severity="BLOCKER", breach="none", category="prose"))
    assert stages.write().waiting_for == "approval"
    assert stages.steps() == CLEAN


def test_an_upheld_s5_finding_goes_back_to_s3(stages, endpoint):
    endpoint.plant("upheld")
    assert stages.write().waiting_for == "approval"
    assert stages.steps() == [*CLEAN, "S3", "S4", "S5", "S5b"]


@pytest.mark.parametrize(("resolution", "stays"), [("dismiss", True), ("accept", True), ("fix", False)])
def test_a_disputed_s5_finding_is_a_split_for_the_author(stages, endpoint, resolution, stays):
    endpoint.plant("split")
    assert stages.write().waiting_for == "split"
    assert stages.book.data("reviews/chapter-001.cross-validation.json")["status"] == "DISAGREEMENT"
    with pytest.raises(InkgateError, match="has not passed every gate"):
        stages.approve()
    assert stages.decide("resolve", finding="F1", resolution=resolution).waiting_for == "approval"
    assert (FLAWS["split"].en in stages.text()) == stays


def test_a_setting_sends_disagreements_straight_to_the_author(stages, endpoint):
    replace_in(stages.book, "inkgate.toml", 'disagreements = "auditor"', 'disagreements = "author"')
    endpoint.plant("upheld")
    assert stages.write().waiting_for == "split"
    assert "arbiter" not in endpoint.roles()


def test_a_dismissed_finding_does_not_return(stages, endpoint):
    endpoint.plant("split")
    stages.write()
    stages.decide("resolve", finding="F1", resolution="dismiss")
    assert stages.decide("review").waiting_for == "approval"


def test_reports_are_matched_by_span_and_category(stages, endpoint):
    endpoint.script("auditor", claim(2, severity="MINOR"))
    endpoint.script(
        "reviewer",
        lambda e: {
            "findings": [
                claim(n, severity="MINOR", category=c)(e)["findings"][0]
                for n, c in [(3, "continuity"), (2, "causal"), (2, "continuity")]
            ]
        },
    )
    stages.write()
    assert stages.progress.current.cross.matches == [("F1", "F4")]


def test_the_reviewer_sees_nothing_of_s4(stages, endpoint):
    endpoint.script("auditor", claim(2, issue="AUDITOR-ONLY"), claim(2, issue="AUDITOR-ONLY", severity="MINOR"))
    stages.write()
    [prompt] = endpoint.prompts("reviewer")
    assert "AUDITOR-ONLY" not in prompt
    assert stages.progress.current.delta.summary not in prompt
    assert Prose(stages.text()).numbered() in prompt


def test_a_quote_that_is_not_there_is_asked_for_again_then_kept_unverified(stages, endpoint):
    invented = claim(quote="The dragon ate the harbourmaster whole.", severity="BLOCKER")
    endpoint.script("auditor", invented, invented)
    assert stages.write().waiting_for == "finding"
    assert endpoint.roles().count("auditor") == 2
    assert "editor" not in endpoint.roles()
    assert stages.book.data("reviews/chapter-001.strict.json")["findings"][0]["status"] == "unverified"


@pytest.mark.parametrize("role", ["auditor", "reviewer"])
@pytest.mark.parametrize("resolution", ["fix", "accept", "dismiss"])
def test_an_unverified_blocker_holds_up_approval_until_it_is_decided(stages, endpoint, role, resolution):
    endpoint.script(role, *[claim(quote="The dragon ate the harbourmaster whole.")] * 2)
    stages.write()
    assert stages.chapter.written
    with pytest.raises(InkgateError, match="F1 waits for you"):
        stages.approve()
    assert stages.decide("resolve", finding="F1", resolution=resolution).waiting_for == "approval"
    assert stages.approve().outcome == "settled"


def test_deciding_one_unverified_blocker_does_not_decide_another(stages, endpoint):
    def two(exchange):
        return {
            "findings": [claim(quote="", issue=issue)(exchange)["findings"][0] for issue in ("No oars.", "No sail.")]
        }

    endpoint.script("auditor", two, two)
    stages.write()
    assert stages.decide("resolve", finding="F1", resolution="dismiss").waiting_for == "finding"


def test_a_blocker_cannot_be_lost_by_asking_again(stages, endpoint):
    def one_true_one_not(exchange):
        return {
            "findings": claim(2)(exchange)["findings"]
            + claim(quote="Not in the text at all.", category="causal")(exchange)["findings"]
        }

    endpoint.script("auditor", one_true_one_not, {"findings": []})
    stages.write(until="S5")
    assert endpoint.roles().count("editor") == 1


def test_a_missing_scene_cites_the_contract_and_is_redrafted_once(stages, endpoint):
    missing = claim(paragraph=0, quote="", cites="beat-2", breach="contract", category="structure", severity="BLOCKER")
    endpoint.script("auditor", missing, missing)
    assert stages.write().waiting_for == "approval"
    assert [role for role in endpoint.roles() if role in ("writer", "editor")] == ["writer", "writer", "editor"]


def test_an_unquoted_state_change_does_not_enter_canon(stages, endpoint):
    event = {
        "paragraph": 1,
        "quote": "Nothing like this is written.",
        "subject": "Orla",
        "action": "dies",
        "object": "",
    }
    endpoint.script("archivist", *[extraction(events=[event])] * 2)
    stages.write()
    stages.approve()
    record = stages.book.settlement(1)
    assert (record.delta.items, [item.action for item in record.unconfirmed]) == ([], ["dies"])
    assert stages.book.text("memory/narrative-state/events.jsonl") == ""


def test_reasoning_and_remarks_never_reach_a_chapter(stages, endpoint):
    endpoint.script(
        "writer", f"<think>plan it</think>Sure! Here is the chapter:\n\n# One\n\n{sentences(16)}\n\n(Word count: 144)"
    )
    stages.write()
    assert Prose(stages.text()).body.strip() == sentences(16)


@pytest.mark.parametrize("role", ["planner", "writer", "archivist", "auditor", "reviewer"])
def test_a_blank_reply_is_retried_and_never_passes(stages, endpoint, role):
    endpoint.script(role, "", "   ", "<think>hm</think>")
    at = stages.write()
    assert (at.waiting_for, at.cause) == ("model", "unusable")
    assert endpoint.roles().count(role) == 3
    assert stages.book.has("drafts/chapter-001.md") == (role not in ("planner", "writer"))
    assert stages.decide("resume").waiting_for == "approval"
    assert len(endpoint.roles()) == 5 + 3


def test_json_that_lacks_a_field_is_asked_for_again_with_the_error(stages, endpoint):
    endpoint.script("auditor", {"passed": True})
    assert stages.write().waiting_for == "approval"
    assert "findings: Field required" in endpoint.prompts("auditor")[1]


def test_json_cut_by_the_token_limit_is_never_a_pass(stages, endpoint):
    endpoint.script("auditor", lambda exchange: completion(exchange, '{"findings": []}', "length"))
    stages.write()
    first, second = (e.body["max_tokens"] for e in endpoint.exchanges if e.asked.role == "auditor")
    assert second > first


@pytest.mark.parametrize("finish", ["length", None])
def test_a_draft_that_stops_mid_sentence_is_continued(stages, endpoint, finish):
    endpoint.script("writer", lambda e: completion(e, sentences(8) + " Then she turned and", finish), sentences(8, 8))
    stages.write()
    assert Prose(stages.text()).body.strip() == sentences(16)
    assert "crate number 7" in endpoint.prompts("writer")[1]


def test_a_repair_that_stops_mid_sentence_is_discarded(stages, endpoint):
    endpoint.plant("audit")
    endpoint.script("editor", *[rewrite(2, "Orla went down to the")] * 3)
    assert stages.write().cause == "unusable"
    assert stages.text() == stages.book.text("drafts/chapter-001.md")


def test_a_repair_that_makes_things_worse_is_discarded(stages, endpoint):
    change_json(stages.book, "intent/style-profile.json", surface={"forbidden_terms": ["suddenly"]})
    endpoint.plant("audit")
    endpoint.script("editor", rewrite(2, "Suddenly it rained. Suddenly it stopped."))
    assert stages.write().waiting_for == "approval"
    assert "uddenly" not in stages.text()
    assert endpoint.roles().count("auditor") == 2


@pytest.mark.parametrize(("count", "method"), [(4, "redraft"), (11, "patch"), (34, "patch"), (70, "redraft")])
def test_a_draft_of_the_wrong_length_is_brought_into_range(stages, endpoint, count, method):
    endpoint.script("writer", sentences(count))
    assert stages.write().waiting_for == "approval"
    assert stages.progress.repair.method == method
    assert 120 <= length(Prose(stages.text()).body, "words") <= 260


def test_english_in_a_chinese_book_is_a_blocker_that_no_model_is_paid_to_read(tmp_path, endpoint):
    endpoint.script("writer", sentences(10), sentences(10, 10))
    endpoint.script("editor", rewrite(1), rewrite(2, "Orla bailed."))
    stages = Stages(make_book(tmp_path / "b", "zh-CN"), endpoint)
    assert stages.write().waiting_for == "finding"
    assert [(f.rule, f.severity) for f in stages.progress.findings()] == [("language", "BLOCKER")]
    assert "auditor" not in endpoint.roles()


def test_a_long_chapter_is_written_beat_by_beat(tmp_path, endpoint):
    stages = Stages(make_book(tmp_path / "b", "zh-CN", chapter_length={"min_cjk": 9000, "max_cjk": 11000}), endpoint)
    assert stages.write().waiting_for == "approval"
    assert endpoint.roles().count("writer") == 3
    assert stages.steps() == CLEAN


def test_a_plan_that_waves_its_hand_is_asked_for_again(stages, endpoint):
    def vague(exchange):
        answer = json.loads(endpoint.usual(exchange))
        answer["options"][0]["beats"][-1] = "The rest goes on likewise."
        return answer

    endpoint.script("planner", vague)
    stages.write(until="S0")
    assert "leaves a gap" in endpoint.prompts("planner")[1]


def test_the_authors_style_policy_and_boundaries_reach_the_right_roles(stages, endpoint):
    book = stages.book
    change_json(book, "intent/author-setup.json", content_boundaries=["No harm to the dog."], premise="{{ 7 * 7 }}")
    change_json(
        book,
        "intent/style-profile.json",
        narrative={"register": "salty"},
        surface={"forbidden_terms": ["quay"]},
        review_questions=["Is the tide right?"],
    )
    append_to(book, "intent/review-policy.md", "Count the oars.")
    (book.root / "canon/rules/river.md").write_text("The river runs north.")
    stages.write()
    for role in ("planner", "writer", "auditor", "reviewer"):
        [prompt] = endpoint.prompts(role)
        assert all(part in prompt for part in ("No harm to the dog.", "salty", "runs north", "{{ 7 * 7 }}"))
        assert all((part in prompt) == (role in ("auditor", "reviewer")) for part in ("Count the oars.", "tide right"))
    assert "Never use: quay" in endpoint.prompts("writer")[0]


def test_the_next_chapter_is_given_the_last_ending_and_the_approved_summary(stages, endpoint):
    replace_in(stages.book, "inkgate.toml", "window = 32000", "window = 0")
    stages.write()
    stages.approve(skip=["e1"], edits=["summary=Orla bought a goat.", "e2.action=regrets that"])
    ending = Prose(stages.text()).sentences[-1].text
    stages.settle(2)
    assert ending in endpoint.prompts("writer")[1] and "Orla bought a goat." in endpoint.prompts("writer")[2]
    events = [item for item in stages.book.settlement(1).delta.items if item.kind == "event"]
    assert [(event.id, event.action) for event in events] == [("e2", "regrets that"), ("e3", "notes that")]


def test_the_authors_own_contract_needs_no_planner(stages, endpoint):
    write_contract(stages.book, min_chars=300, max_chars=400, house_style="kept")
    assert stages.decide("work").waiting_for == "approval"
    assert "planner" not in endpoint.roles()
    assert length(Prose(stages.text()).body, "words") >= 300
    assert stages.book.data("plan/chapter-contracts/chapter-001.json")["house_style"] == "kept"


def test_a_chapter_waits_rather_than_pass_its_token_cap(stages, endpoint):
    replace_in(stages.book, "inkgate.toml", "chapter_tokens = 2500000", "chapter_tokens = 2000")
    assert stages.write().waiting_for == "budget"
    replace_in(stages.book, "inkgate.toml", "chapter_tokens = 2000", "chapter_tokens = 90000")
    assert stages.decide("resume").waiting_for == "approval"
    assert len(endpoint.roles()) == 5


def test_pinned_context_that_does_not_fit_is_said_so(stages):
    replace_in(stages.book, "inkgate.toml", "others = 5000", "others = 20")
    assert stages.write().failed
    assert "context.others" in stages.progress.halt.message.en


def test_context_that_does_not_fit_is_listed_with_the_reason(stages):
    (stages.book.root / "canon/timeline/long.md").write_text("The flood came. " * 1300)
    stages.write(until="S1")
    package = stages.book.data("workspace/context-packages/chapter-001.json")
    [left] = package["excluded_files"]
    assert (left["path"], left["audiences"]) == ("canon/timeline/long.md", ["others"])
    assert all(len(source["sha256"]) == 64 and source["reason"] for source in package["included_sources"])


def test_each_role_can_have_its_own_model(stages, endpoint):
    replace_in(stages.book, "inkgate.toml", "[models]", '[models]\nwriter = "default/big"\nreviewer = "org/sharp"')
    stages.write()
    used = {exchange.asked.role: exchange.body["model"] for exchange in endpoint.exchanges}
    assert (used["writer"], used["reviewer"], used["auditor"]) == ("big", "org/sharp", "sim")
