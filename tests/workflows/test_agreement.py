"""The workflow decides by itself what comes next. Whatever happens, the files alone must say the same."""

import asyncio
import json
import random
from contextlib import suppress

import pytest
from temporalio.client import WorkflowExecutionStatus

from activities.llm.models import Models
from activities.stage_runner import StageRunner
from evals.sim.server import error
from inkgate.operations import choices
from inkgate.operations.driver import Driver
from inkgate.operations.voting import require_votes
from novel_store.chapters.decision_checks import resumes_anything
from novel_store.decisions.checks import record_decision
from novel_store.rewrites.adoption import adopt_text
from novel_store.settlement.open_chapters import load_chapter
from schemas.errors import InkgateError
from schemas.workflow import Position, WorkInput
from tests.support.books import append_to, change_json
from tests.support.endpoint import claim
from tests.support.feedback import MEI, vote
from workers.home import Home
from workers.identity import workflow_id
from workflows.chapter import ChapterWorkflow

STAGES = ["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"]
NOWHERE = "Words that are nowhere in it."


def finds(*places, **fields):
    return lambda exchange: {"findings": [claim(place, **fields)(exchange)["findings"][0] for place in places]}


def rules(upheld):
    return {"upheld": upheld, "reason": "So it seems.", "paragraph": 0, "quote": ""}


def inserts(words):
    return {"edits": [{"action": "insert_after", "paragraph": 1, "text": words}]}


def misbehave(book, endpoint, rng, mode):
    """Reviewers find up to two faults, some of them unverified; arbiters toss a coin; and now and then a call fails."""

    def review(exchange):
        unfound = {"quote": NOWHERE} if rng.random() < 0.15 else {}
        places = rng.sample(sorted(exchange.asked.paragraphs), rng.choice([0, 0, 0, 1, 1, 2]))
        reply = json.loads(endpoint.usual(exchange)) | finds(*places, **unfound)(exchange)
        return error(401, "No") if rng.random() < 0.04 else reply

    def rule(_):
        return rules(rng.random() < 0.5)

    def edit(_):
        return inserts(f"Gull {rng.random()} cried.")

    change_json(book, "intent/author-setup.json", automation_mode=mode, chapter_length={"min_cjk": 100, "max_cjk": 900})
    # An editor that changes nothing leaves the text with the reports that it had.
    for role, replies in (("auditor", [review]), ("reviewer", [review]), ("arbiter", [rule]), ("editor", [edit, None])):
        endpoint.script(role, *(rng.choice(replies) for _ in range(400)))


async def act(driver, book, rng):
    chapter = load_chapter(book, 1)
    at, findings = chapter.position(), chapter.progress.findings()

    async def decide(kind, why="", **fields):
        await driver.decide(1, choices.decision(chapter, kind, why, **fields))

    if at.outcome == "settled" and rng.random() < 0.6:
        append_to(book, chapter.paths.manuscript, f"\nBell {rng.random()} rang.\n")
        adopt_text(book, 1, "author", "")
        await decide("adopt")
    elif at.cause or at.outcome in ("unstarted", "rejected", "cancelled"):
        await driver.go_on(1, delegated=rng.random() < 0.5)
    elif at.waiting_for == "selection":
        await decide(rng.choice(["select", "select", "reject", "defer"]), options=["a"])
    elif at.waiting_for == "approval" and rng.random() < 0.5:
        await decide("approve", seen_delta=at.seen_delta)
    elif findings and rng.random() < 0.8:
        finding = rng.choice(chapter.progress.awaiting_author() or findings)
        await decide("resolve", finding=finding.id, resolution=rng.choice(["fix", "accept", "dismiss", "dismiss"]))
    elif chapter.text_path and not at.ended and rng.random() < 0.2:
        append_to(book, chapter.paths.revised, f"\nRain {rng.random()} fell.\n")
        await driver.go_on(1)
    else:
        kind = rng.choice(["retry", "retry", "revision", "review", "cancel", "restore"])
        await decide(kind, "Again.", stage=rng.choice(STAGES) if kind == "retry" else None)


class Waiting(Exception):
    pass


class WithoutTemporal(ChapterWorkflow):
    """The workflow's own code, which raises if it would do anything but what the files say. It stops at each wait."""

    def __init__(self, book, config):
        super().__init__(WorkInput(book="", target=1))
        self.book, self.config, self.branches = book, config, []

    async def follow(self):
        """Enter from the files, as on an empty database, and return the branches that it takes."""
        self.models, self.branches, self._woken = Models(self.book, self.config), [], True
        with suppress(Waiting):
            self.branches.append((await self.run(None)).outcome)
        await self.models.close()
        return self.branches

    async def decide(self, _, decision):
        with self.book.lock():
            record_decision(load_chapter(self.book, 1), decision)

    async def go_on(self, _, delegated=False):
        if resumes_anything(chapter := load_chapter(self.book, 1), delegated=delegated):
            await self.decide(1, choices.decision(chapter, "work", delegated=delegated))

    async def after(self, kind, **fields):
        chapter = load_chapter(self.book, 1)
        if kind == "resolve":
            fields["finding"] = chapter.progress.awaiting_author()[0].id
        if kind == "approve":
            fields["seen_delta"] = chapter.position().seen_delta
        await self.decide(1, choices.decision(chapter, kind, "So.", **fields))
        return await self.follow()

    async def _wait(self):
        self.branches.append(self._at.waiting_for)
        raise Waiting

    async def _activity(self, name, given, summary):
        self.branches += [summary] if "→" in summary else []
        runner = StageRunner(self.book, self.models)
        return await (runner.call if given.call else runner.run)(given, may_retry=False)

    async def _unless_overtaken(self, activities):
        return await activities

    async def _read_files(self, *_):
        self._at = load_chapter(self.book, 1).position()

    def _move(self, at):
        self._at = at


@pytest.fixture
def chapter(book, stages, monkeypatch):
    monkeypatch.setattr("workflows.staged._history_is_long", lambda: False)
    return WithoutTemporal(book, stages.config)


async def test_s4_sends_a_text_back_twice_and_then_the_best_goes_to_the_author(chapter, endpoint):
    endpoint.script("auditor", finds(3), finds(2, 4), finds(2, 3))
    endpoint.script("editor", *(inserts(f"Gull {number} cried.") for number in range(3)))
    assert await chapter.after("work") == ["selection"]
    assert await chapter.after("select", options=["a"]) == [
        "S4: 1 blocking → S3, repair 1 of 2",
        "S4: 2 blocking → S3, repair 2 of 2",
        "S4: 2 blocking, no repair left → keep the best candidate",
        "finding",
    ]
    assert await chapter.after("resolve", resolution="fix") == ["The author asks for 1 fixed → S3", "approval"]
    assert await chapter.after("approve") == ["settled"]


async def test_s5b_sends_a_text_back_and_leaves_a_split_and_then_an_unverified_finding_to_the_author(chapter, endpoint):
    def one_of_each(exchange):
        return {"findings": finds(3)(exchange)["findings"] + finds(4, quote=NOWHERE)(exchange)["findings"]}

    endpoint.script("reviewer", finds(3), one_of_each, one_of_each)
    endpoint.script("arbiter", rules(True), rules(False))
    endpoint.script("editor", inserts("A gull cried."))
    assert await chapter.after("work", delegated=True) == ["S5b: 1 blocking → S3, repair 1 of 2", "split"]
    assert await chapter.after("resolve", resolution="dismiss") == ["finding"]
    assert await chapter.after("resolve", resolution="dismiss") == ["approval"]


async def test_required_votes_come_before_approval_and_are_waited_for_again_if_one_is_taken_back(chapter, book):
    require_votes(book, 1)
    assert await chapter.after("work", delegated=True) == ["votes"]
    vote(book, MEI)
    assert await chapter.follow() == ["approval"]
    approval = choices.approve(load_chapter(book, 1), skip=[], edits=[], text_hash=None, why="")
    await chapter.decide(1, approval)
    vote(book, MEI, "against")
    assert await chapter.follow() == ["votes"]
    vote(book, MEI)
    assert await chapter.follow() == ["settled"]


async def test_the_authors_edit_waits_only_for_approval_and_a_restored_text_for_nothing(chapter, book, endpoint):
    await chapter.after("work", delegated=True)
    await chapter.after("approve")
    append_to(book, "manuscript/chapter-001.md", "\nA bell rang.\n")
    adopt_text(book, 1, "author", "")
    assert await chapter.after("adopt") == ["approval"]
    assert await chapter.after("approve") == ["settled"]
    assert await chapter.after("restore") == ["settled"]
    assert endpoint.roles()[5:] == ["archivist"]


@pytest.mark.parametrize(("seed", "mode"), [(4, "economy"), (3, "deep")])
async def test_wherever_the_workflow_enters_it_does_what_the_files_say(chapter, book, endpoint, seed, mode):
    misbehave(book, endpoint, random.Random(seed), mode)
    rng, taken = random.Random(seed), set()
    for _ in range(25):
        with suppress(InkgateError):  # Not every decision may be taken at every point.
            await act(chapter, book, rng)
        taken.update(await chapter.follow())
        assert not load_chapter(book, 1).position().runnable
    assert {"approval", "finding"} <= taken


async def test_under_temporal_the_workflow_and_the_files_always_agree(inkgate, book, endpoint):
    misbehave(book, endpoint, random.Random(seed := 1), "standard")
    rng, driver, waits = random.Random(seed), Driver(book, Home.current(), lambda _: None), set()
    handle = (await driver.engine()).client.get_workflow_handle(workflow_id(book, 1))
    for _ in range(25):
        with suppress(InkgateError):  # Not every decision may be taken at every point.
            await act(driver, book, rng)
        at = (await driver.follow(1)).position()
        while (await handle.query("position", result_type=Position)).model_copy(update={"tokens": 0}) != at:
            assert (await handle.describe()).status == WorkflowExecutionStatus.RUNNING
            await asyncio.sleep(0.02)
        # One that would have waited for something else has failed, and still answers the query.
        assert (await handle.describe()).status in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.COMPLETED)
        waits.add(at.waiting_for)
        if not at.ended and rng.random() < 0.25:
            await handle.terminate()  # as good as a lost database
            await driver.wake(1)
    assert {"approval", "finding"} <= waits
