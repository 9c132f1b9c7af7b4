"""No path reaches manuscript/ without every gate passed on that exact text, and an approval of that hash."""

import json
import shutil
from contextlib import suppress
from random import Random

import pytest

from inkgate.operations import choices
from inkgate.operations.show import show
from inkgate.operations.status import book_status
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.disk import files
from novel_store.upkeep.health import diagnose, repair
from novel_store.upkeep.opening import open_book
from schemas.base import sha256
from schemas.errors import InkgateError
from schemas.stages import STAGES
from tests.support.books import append_to, change_json, replace_in, snapshot
from tests.support.endpoint import claim, extraction
from tests.support.stages import Stages
from tests.support.story import fact, script_chapter

REVISED, MANUSCRIPT = "drafts/chapter-001.revised.md", "manuscript/chapter-001.md"
ADDED = "\nOrla went home by the long road.\n"


@pytest.mark.parametrize("path", [REVISED, "drafts/chapter-001.md"])
def test_a_text_edited_after_review_is_refused_and_checked_again(stages, endpoint, path):
    stages.write()
    append_to(stages.book, path, ADDED)
    assert book_status(stages.book).open[0].state == "stale"
    with pytest.raises(InkgateError, match="has changed since it was reviewed"):
        stages.approve()
    assert stages.run().waiting_for == "approval"
    assert ADDED.strip() in endpoint.prompts("change_auditor")[0]
    assert ADDED.strip() in endpoint.prompts("change_reviewer")[0]
    stages.approve()
    assert stages.book.text(MANUSCRIPT).endswith(ADDED)


def test_a_text_edited_after_approval_loses_the_approval(stages):
    stages.write()
    stages.approve(until="S6")
    append_to(stages.book, REVISED, ADDED)
    assert stages.run().waiting_for == "approval"
    assert not stages.book.has(MANUSCRIPT)
    assert not stages.book.has("tasks/chapter-001.approval.json")


def test_an_edited_contract_voids_the_reviews_and_keeps_the_text(stages, endpoint):
    stages.write()
    text = stages.text()
    change_json(stages.book, "plan/chapter-contracts/chapter-001.json", exit_state="Orla has drowned.")
    with pytest.raises(InkgateError, match="has changed"):
        stages.approve()
    stages.run()
    assert "Orla has drowned." in endpoint.prompts("auditor")[1]
    assert stages.text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_saving_a_text_in_another_encoding_is_no_edit(stages, encoding):
    stages.write()
    text = stages.text()
    (stages.book.root / REVISED).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    stages.approve()
    assert (stages.book.root / MANUSCRIPT).read_bytes() == text.encode()


def test_the_authors_own_words_are_not_repaired_without_asking(stages, endpoint):
    stages.write()
    append_to(stages.book, REVISED, ADDED)
    endpoint.script("change_auditor", lambda exchange: extraction() | claim(max(exchange.asked.paragraphs))(exchange))
    assert stages.run().waiting_for == "finding"
    assert "editor" not in endpoint.roles()


def test_an_edit_made_while_the_editor_works_is_not_overwritten(stages, endpoint):
    endpoint.plant("audit")
    endpoint.script("editor", lambda _: append_to(stages.book, REVISED, ADDED))
    stages.write()
    assert stages.text().endswith(ADDED)


def test_an_empty_chapter_cannot_be_waved_through(stages):
    stages.write()
    (stages.book.root / REVISED).write_text("")
    assert stages.run().waiting_for == "finding"
    with pytest.raises(InkgateError, match="is empty"):
        stages.decide("resolve", finding=stages.progress.findings()[0].id, resolution="accept")


def test_approval_is_of_what_was_shown(stages):
    stages.write()
    show(stages.book, 1)
    stages.decide("revision", "Make it rain.")
    with pytest.raises(InkgateError, match="no longer the text"):
        stages.approve()
    assert book_status(stages.book).next == "inkgate show 1"
    show(stages.book, 1)
    assert stages.approve().outcome == "settled"


def test_approval_is_also_of_the_state_changes_that_were_shown(stages, endpoint):
    stages.write()
    shown = show(stages.book, 1)
    endpoint.script("archivist", extraction(summary="Something else."))
    assert stages.decide("retry", stage="S4").seen == shown.hash
    with pytest.raises(InkgateError, match="no longer the text, or the state changes"):
        stages.approve()


def test_editing_a_report_resolves_nothing(stages, endpoint):
    endpoint.script("auditor", claim(2), claim(2), claim(2))
    stages.write()
    change_json(stages.book, "reviews/chapter-001.strict.json", status="PASS", findings=[])
    with pytest.raises(InkgateError, match="has not passed every gate"):
        stages.approve()
    assert stages.run().waiting_for == "finding"


def test_editing_the_journal_is_noticed_and_repair_goes_back_to_before_it(stages, endpoint):
    endpoint.plant("split")
    stages.write()
    [path] = stages.book.root.glob("runs/*/*/steps/*-S5.json")
    replace_in(stages.book, path.relative_to(stages.book.root).as_posix(), '"MAJOR"', '"MINOR"')
    with pytest.raises(InkgateError, match="cannot be edited"):
        stages.approve()
    calls = len(endpoint.roles())
    assert repair(stages.book)[1] == []
    assert stages.run().waiting_for == "split"
    assert len(endpoint.roles()) == calls


@pytest.mark.parametrize("until", ["S1", "S4", "S5", "S5b"])
def test_retry_s6_is_refused_before_the_reviews(stages, until):
    stages.write(until=until)
    with pytest.raises(InkgateError, match="has not passed every gate"):
        stages.decide("retry", stage="S6")


def test_a_deleted_report_holds_up_settlement_until_it_is_restored(stages):
    stages.write()
    (stages.book.root / "reviews/chapter-001.independent.json").unlink()
    with pytest.raises(InkgateError, match=r"independent\.json is missing"):
        stages.approve()
    repair(stages.book)
    assert stages.approve().outcome == "settled"


def test_a_forged_approval_file_approves_nothing(stages):
    at = stages.write()
    approval = {"approval": "AUTHOR_APPROVED", "action": "approve_settlement", "source_sha256": at.seen}
    (stages.book.root / "tasks/chapter-001.approval.json").write_text(json.dumps(approval))
    assert stages.run().waiting_for == "approval"


def test_a_manuscript_that_is_already_there_is_not_overwritten(stages):
    stages.write()
    (stages.book.root / MANUSCRIPT).write_text("Mine.")
    with pytest.raises(InkgateError, match="will not be overwritten"):
        stages.approve()


def test_a_chapter_number_in_the_prose_does_not_move_the_next_chapter(stages):
    stages.write()
    append_to(stages.book, REVISED, "\nShe had read as far as chapter 80.\n")
    stages.run()
    stages.approve()
    assert stages.book.next_chapter() == 2


class Killed(BaseException):
    pass


@pytest.fixture
def left(monkeypatch):
    """Set its one item to N, and the Nth write from now is never made."""
    write, count = files.put_in_place, [0]

    def dying(partial, path):
        count[0] -= 1
        if count[0] == 0:
            raise Killed
        write(partial, path)

    monkeypatch.setattr(files, "put_in_place", dying)
    return count


def test_death_at_any_write_of_a_rewrites_settlement_leaves_one_version_whole(stages, endpoint, tmp_path, left):
    stages.settle(2)
    stages.number, old = 1, stages.book.text(MANUSCRIPT)
    script_chapter(endpoint, ("Wenna had red hair.", fact("Wenna", "trait", "red", "hair")))
    stages.decide("retry", stage="S0")
    stages.approve(until="S6")
    for fatal in range(1, 1000):
        root, left[0] = shutil.copytree(stages.book.root, tmp_path / f"copy-{fatal}"), fatal
        with suppress(Killed):
            Stages(Book(root), endpoint).run()
        survived, left[0] = left[0] > 0, 0
        book = open_book(root)
        assert book.has("canon/entities/wenna.md") == (book.text(MANUSCRIPT) != old), fatal
        Stages(book, endpoint).run()
        assert "Wenna had red hair." in book.text(MANUSCRIPT) and diagnose(book) == [], fatal
        assert [finding.id for finding in book_status(book).affected][:1] == ["I1"], fatal
        if survived:
            break
    assert fatal > 10


def test_death_before_any_single_write_loses_and_doubles_nothing(book, endpoint, tmp_path, left):
    """Dies before each write of a whole chapter in turn, from the first decision to the end of settlement."""

    def finish(stages):
        if stages.progress.outcome == "unstarted":
            stages.write()
        if stages.run().waiting_for == "approval":
            stages.approve()

    expected = None
    for fatal in range(1000):
        root = shutil.copytree(book.root, tmp_path / "copy")
        left[0], endpoint.exchanges = fatal, []
        with suppress(Killed):
            finish(Stages(Book(root), endpoint))
        survived, left[0] = left[0] > 0, 0
        recorded = len(list(root.glob("runs/*/*/calls/*.json")))
        reopened, endpoint.exchanges = open_book(root), []
        assert reopened.has(MANUSCRIPT) == bool(reopened.settled()), fatal
        finish(Stages(reopened, endpoint))
        assert len(endpoint.roles()) == 5 - recorded, fatal
        result = [reopened.text(path) for path in (MANUSCRIPT, "memory/narrative-state/events.jsonl")]
        expected = expected or result
        assert result == expected, fatal
        assert reopened.data("index/chapter-index.json")["chapter_count"] == 1
        assert (diagnose(reopened), book_status(reopened).open) == ([], []), fatal
        shutil.rmtree(root)
        if survived:
            break
    assert fatal > 50


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_author_does_only_reviewed_and_approved_text_is_settled(stages, endpoint, seed):
    random, book, approved = Random(seed), stages.book, set()
    endpoint.model = type(endpoint.model)(seed=seed, plant=0.6)

    def approve():
        stages.record(choices.approve(stages.chapter, skip=[], edits=[], text_hash=None, why=""))
        approved.add(sha256(stages.text()))

    def decide(kind, **fields):
        stages.record(choices.decision(stages.chapter, kind, "Because.", **fields))

    def resolve():
        names = [finding.id for finding in stages.progress.findings()] or ["F1"]
        decide("resolve", finding=random.choice(names), resolution=random.choice(["fix", "accept", "dismiss"]))

    actions = [
        approve,
        approve,
        resolve,
        resolve,
        lambda: decide("work", delegated=True),
        lambda: decide("work", delegated=True),
        lambda: decide("retry", stage=random.choice(STAGES)),
        lambda: decide(random.choice(["review", "revision", "cancel", "defer", "reject", "resume"])),
        lambda: append_to(book, stages.chapter.text_path or REVISED, f"\nIt was day {random.random()}.\n"),
    ]
    for _ in range(300):
        before = snapshot(book)
        try:
            random.choice(actions)()
        except InkgateError:
            assert snapshot(book) == before
        assert not stages.run(until=random.choice([None, None, *STAGES])).failed
        if book.has(MANUSCRIPT):
            break
    prose = Prose(book.text(MANUSCRIPT))
    assert prose.sha256 in approved
    for role in ("auditor", "reviewer"):  # Each has read every paragraph, in a whole text or in a change to one.
        asked = [exchange.asked for exchange in endpoint.exchanges if exchange.asked.role in (role, f"change_{role}")]
        assert {each.text for each in prose.paragraphs} <= {text for one in asked for text in one.paragraphs.values()}
