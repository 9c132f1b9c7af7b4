"""A signal decides nothing without a proof, and a proof that has been seen in a history is of no further use."""

import json
import shutil
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from typing import get_args

import pytest
from structlog.testing import capture_logs

from activities.decide import decide
from evals.sim.server import error
from inkgate.operations import batches
from inkgate.operations.proofs import offers, prove
from novel_store.book.folder import Book
from novel_store.plans.batch_file import save_batch
from schemas.decision import DecisionKind
from schemas.workflow import DecisionInput
from tests.support.books import append_to, snapshot


def signal(book, payload, target=1):
    """Return what was logged. Unless the decision was recorded, the book must be as it was."""
    before = snapshot(book)
    with capture_logs() as logged:
        decide(book, DecisionInput(target=target, payload=json.dumps(payload), receipt=uuid.uuid4().hex))
    [event] = [line["event"] for line in logged]
    assert event == "decision recorded" or snapshot(book) == before
    return event.split()[-1]


def offered(book, target=1):
    return {offer.name: offer.signal for offer in offers(book, target)}


@pytest.mark.parametrize("target", [1, 2, "idea", "reading"])
def test_no_kind_of_decision_is_taken_on_what_temporal_publishes(stages, book, target):
    stages.write()
    at = stages.chapter.position()
    public = {"by": "Eve", "seen": at.seen, "seen_delta": at.seen_delta, "delegated": True, "stage": "S1", "why": "No."}
    for kind in get_args(DecisionKind):
        for claim in ({}, {"proof": at.seen[:16]}, {"standing": "batch"}, {"standing": "rest"}):
            assert signal(book, public | claim | {"kind": kind}, target) == "unproven"


def test_show_offers_what_can_be_decided_now_and_the_sender_signs_it(stages, book):
    stages.decide("work")
    assert list(offered(book)) == ["select a", "select b", "select c", "reject", "defer", "cancel"]
    assert offered(book) == offered(book)
    assert signal(book, offered(book)["select b"] | {"by": "Ada", "why": "The boat."}) == "recorded"
    chosen = stages.progress.selection
    assert (chosen.options, chosen.by, chosen.why) == (["b"], "Ada", "The boat.")
    stages.run()
    assert signal(book, offered(book)["revision"] | {"why": "More rain."}) == "recorded"
    assert stages.progress.notes == ["More rain."]


@pytest.mark.parametrize(
    "other", [{"kind": "reject"}, {"skip": ["n1"]}, {"edits": {"summary": {"text": "No."}}}, {"delegated": True}]
)
def test_a_proof_is_of_one_decision_and_is_spent_by_being_seen(stages, book, other):
    stages.write()
    signals = offered(book)
    assert signal(book, signals["approve"] | other) == "unproven"
    assert signal(book, signals["approve"]) == "unproven"
    assert offered(book)["defer"] == signals["defer"]
    assert signal(book, offered(book)["approve"]) == "recorded"


def test_a_proof_in_a_malformed_signal_is_spent_too(stages, book):
    stages.write()
    for spoil in (json.dumps, lambda good: good | {"whyy": "A slip."}, lambda good: good | {"why": "x" * 20_001}):
        good = offered(book)["approve"]
        assert (signal(book, spoil(good)), signal(book, good)) == ("malformed", "unproven")


def test_a_proof_is_of_no_use_later_or_elsewhere(stages, book, tmp_path):
    stages.write_ahead(1, 2)
    stages.number, signals = 1, offered(book)
    copy = Book(shutil.copytree(book.root, tmp_path / "copy"))
    assert signal(copy, signals["cancel"]) == signal(book, signals["cancel"], 2) == "unproven"
    assert signal(copy, offered(copy)["approve"]) == "recorded"
    append_to(book, stages.chapter.text_path, "\nIt rained.\n")
    assert signal(book, signals["review"]) == "unproven"
    stages.run()
    assert signal(book, signals["cancel"]) == "unproven"


def test_a_spent_proof_stays_spent_when_git_takes_the_book_back(stages, book):
    def git(*words):
        command = ["git", "-C", book.root, "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    stages.write()
    (book.root / ".gitignore").unlink()
    cancel = offered(book)["cancel"]
    git("init")
    git("add", "--all")
    git("commit", "--message", "Waiting")
    assert "proofs" not in git("ls-files") and not (book.root / ".inkgate/proofs").stat().st_mode & 0o007
    assert signal(book, cancel) == "recorded"
    git("reset", "--hard")
    git("clean", "--force", "-d")
    assert (stages.chapter.position().waiting_for, signal(book, cancel)) == ("approval", "unproven")


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda folder: (folder / "chapter-001.json").write_text("[broken")])
def test_lost_proofs_are_made_again(stages, book, lose):
    stages.write()
    old = offered(book)["approve"]
    lose(book.root / ".inkgate/proofs")
    assert (signal(book, old), signal(book, offered(book)["approve"])) == ("unproven", "recorded")


def test_any_decision_can_be_proved_and_its_words_stay_in_the_book(stages, book, bare):
    assert signal(book, bare("prove", 1, '{"kind": "work", "delegated": true}').json) == "recorded"
    stages.run()
    revision = '{"kind": "revision", "why": "More rain."}'
    assert signal(book, prove(book, 1, revision) | {"why": "Less rain."}) == "unproven"
    assert set(sent := prove(book, 1, revision)) == {"kind", "proof"} and signal(book, sent) == "recorded"
    assert stages.progress.notes == ["More rain."]
    for wrong, said in (("{", "not valid JSON"), ("[]", "DECISION"), ('{"kind": "restore"}', "no settled version")):
        assert said in bare("prove", 1, wrong, code=1).err


@pytest.mark.parametrize("approve_clean", [False, True])
def test_a_batch_decides_only_what_its_file_allows(stages, book, approve_clean):
    work, approve = ({"kind": kind, "standing": "batch"} for kind in ("work", "approve"))
    save_batch(book, batches.draft_batch(book, 1, approve_clean=approve_clean))
    assert signal(book, work) == signal(book, approve, "idea") == "unproven"
    assert signal(book, work, "idea") == "recorded"
    stages.write()
    batches.pause(book)
    assert signal(book, approve) == "unproven"
    batches.resume(book, None, None)
    assert signal(book, approve | {"skip": ["n1"]}) == ("recorded" if approve_clean else "unproven")
    assert not approve_clean or stages.progress.current.approval.skip == []


def test_work_resumes_by_itself_only_once_the_model_has_had_its_rest(stages, book, endpoint, monkeypatch):
    endpoint.script("planner", error(503, "Down"))
    rest, resume = stages.write().retry_in, {"kind": "resume", "standing": "rest"}
    assert signal(book, resume) == "unproven"
    later = datetime.now(UTC) + timedelta(seconds=rest)
    clock = SimpleNamespace(now=lambda _: later, fromisoformat=datetime.fromisoformat)
    monkeypatch.setattr("activities.decide.datetime", clock)
    assert (signal(book, resume), signal(book, resume)) == ("recorded", "unproven")
