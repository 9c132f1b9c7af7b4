"""A book that Inkgate wrote is a CanonLoom 0.2 project. The expectations here come from that protocol."""

import json
import re

import pytest

from tests.support.books import change_json, snapshot
from tests.support.canonloom import FOLDERS, GATES

W = "chapter-001"
REQUIRED = {
    "canonloom.json": "schema_version project_id phase mode work_id stage_id next_action updated_at",
    "intent/author-setup.json": "schema_version project_title author_confirmed",
    "intent/ai-recognition.json": "schema_version status source_refs extracted unresolved_questions",
    "intent/style-profile.json": "schema_version profile_id name narrative rhythm dialogue surface review_questions",
    f"plan/chapter-contracts/{W}.json": "id objective viewpoint time location exit_state required_changes",
    f"workspace/selections/{W}.json": "selected_option",
    f"workspace/context-packages/{W}.json": "schema_version context_id work_id included_files selection_reason "
    "compiled_at included_sources provenance",
    f"reviews/{W}.quick.json": "status findings",
    f"reviews/{W}.strict.json": "status findings",
    f"reviews/{W}.repair.json": "steps",
    f"reviews/{W}.independent.json": "status findings review_id run_id reviewer_mode source_sha256",
    f"reviews/{W}.cross-validation.json": "status first second matched first_count second_count matches "
    "unmatched_first unmatched_second",
    f"tasks/{W}.approval.json": "approval action",
    f"traces/{W}.settlement.json": "work_id source_draft",
    f"handoffs/{W}.json": "schema_version generated_at work_id source_stage status current_files next_action approval",
    "index/chapter-index.json": "schema_version generated_at chapter_count chapters",
    "memory/narrative-state/reveals.json": "reveals",
    "memory/narrative-state/state-policy.json": "mode",
    **{
        f"traces/{W}.{gate}.json": "workflow_id work_id run_id stage_id status actual_changes preserved_risks "
        "open_loops next_stage"
        for gate in GATES
    },
}


@pytest.fixture
def written(stages, endpoint):
    change_json(stages.book, "canonloom.json", someone_elses={"kept": True})
    endpoint.plant("audit", "split")
    stages.write()
    stages.decide("resolve", finding="F2", resolution="dismiss")
    stages.approve()
    return stages.book


def test_every_folder_file_and_required_field_is_there(written):
    assert len(FOLDERS) == 26
    for folder in FOLDERS:
        assert any((written.root / folder).iterdir()), f"{folder} would not survive git"
    for path, fields in REQUIRED.items():
        assert set(fields.split()) <= written.data(path).keys(), path
        assert "errors" not in written.data(path)
    for path in ("intent/author-intent.md", "intent/review-policy.md", "memory/narrative-state/knowledge.jsonl"):
        assert written.has(path)
    assert re.search(
        r"COMMAND: .+\nLANGUAGE: en\nCREATED_AT: \S+Z\n\n## Agent instruction", written.text("tasks/current.md")
    )
    assert list(written.root.glob(f"logs/repairs/settlement-{W}-????????T??????Z.json"))


def test_the_values_would_pass_canonlooms_gates(written):
    project, handoff = written.data("canonloom.json"), written.data(f"handoffs/{W}.json")
    assert [project[key] for key in ("schema_version", "work_id", "stage_id", "next_action")] == [
        "0.2",
        W,
        "S6",
        "STOP",
    ]
    assert project["someone_elses"] == {"kept": True}
    assert (handoff["status"], handoff["approval"], handoff["source_stage"]) == ("READY", "AUTHOR_APPROVED", "S6")
    quick, strict, independent, cross = (
        written.data(f"reviews/{W}.{kind}.json") for kind in ("quick", "strict", "independent", "cross-validation")
    )
    assert [report["status"] for report in (quick, strict, independent, cross)] == ["PASS", "PASS", "PASS", "AGREEMENT"]
    assert strict["review_id"] != independent["review_id"] and strict["run_id"] != independent["run_id"]
    [finding] = independent["findings"]
    assert all(finding[key] for key in "id severity category location evidence issue fix status".split())
    assert written.data(f"traces/{W}.S6.json")["next_stage"] == "STOP"
    assert written.text(f"manuscript/{W}.md") == written.text(f"drafts/{W}.revised.md")
    events = [json.loads(line) for line in written.text("memory/narrative-state/events.jsonl").splitlines()]
    assert len({event["event_id"] for event in events}) == len(events) > 0
    for event in events:
        assert {"chapter_id", "subject", "action", "object"} <= event.keys()
        assert event["status"] == "CONFIRMED" and event["source_ref"]


def test_the_manifest_holds_calls_tokens_latency_and_retries(written, endpoint):
    project = written.data("canonloom.json")
    assert re.fullmatch(rf"\d{{8}}T\d{{12}}Z-{W}", project["run_id"])
    manifest = written.data(f"{project['run_path']}/manifest.json")
    assert manifest["status"] == "COMPLETED"
    assert len(manifest["calls"]) == manifest["metrics"]["calls"] == len(endpoint.roles())
    assert all(manifest["metrics"][name] > 0 for name in ("input_tokens", "output_tokens", "latency_ms"))
    assert manifest["metrics"]["retries"] == 0


def test_no_file_names_where_the_book_is(written):
    assert not [path for path, content in snapshot(written).items() if str(written.root).encode() in content]
