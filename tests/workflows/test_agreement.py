"""The workflow decides by itself what comes next. Whatever happens, the files alone must say the same."""

import asyncio
import random
from contextlib import suppress

import pytest
from temporalio.client import WorkflowExecutionStatus

from evals.sim.server import error
from inkgate.operations import choices
from inkgate.operations.driver import Driver
from novel_store.rewrites.adoption import adopt_text
from novel_store.settlement.loading import load_chapter
from schemas.errors import InkgateError
from schemas.workflow import Position
from tests.support.books import append_to, change_json
from tests.support.endpoint import claim
from workers.home import Home
from workers.identity import workflow_id

STAGES = ["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"]


def misbehave(endpoint, rng):
    """Reviewers find up to two faults, some of them unverified; arbiters toss a coin; and now and then a call fails."""

    def review(exchange):
        unfound = {"quote": "Words that are nowhere in it."} if rng.random() < 0.15 else {}
        places = rng.sample(sorted(exchange.asked.paragraphs), rng.choice([0, 0, 0, 1, 1, 2]))
        found = [claim(place, **unfound)(exchange)["findings"][0] for place in places]
        return error(401, "No") if rng.random() < 0.04 else {"findings": found}

    def rule(_):
        return {"upheld": rng.random() < 0.5, "reason": "So it seems.", "paragraph": 0, "quote": ""}

    def edit(_):
        return {"edits": [{"action": "insert_after", "paragraph": 1, "text": f"Gull {rng.random()} cried."}]}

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


@pytest.mark.parametrize(("seed", "mode"), [(1, "standard"), (2, "economy"), (3, "deep")])
async def test_the_workflow_and_the_files_always_agree(inkgate, book, endpoint, seed, mode):
    change_json(book, "intent/author-setup.json", automation_mode=mode, chapter_length={"min_cjk": 100, "max_cjk": 900})
    misbehave(endpoint, random.Random(seed))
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
