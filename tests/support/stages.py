"""Runs a chapter's stages with no Temporal, for tests of what the stages do rather than of how they are scheduled."""

import asyncio

from activities.llm.models import Models
from activities.stage_runner import StageRunner
from inkgate.operations import choices
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_work
from schemas.user_config import Endpoint, UserConfig
from schemas.workflow import StageInput, StageResult, WorkInput
from workflows.chapter import ChapterWorkflow


async def run_stage(book, models, target, *, may_retry=False):
    """The stage that is due, in the activities that the workflow would run."""
    runner, at = StageRunner(book, models), load_work(book, target).position()
    given = StageInput(target=target, stage=at.stage, steps=at.steps, local=at.local or bool(at.calls))
    failures = []

    async def call(name):
        try:
            return await runner.call(given.model_copy(update={"call": name}), may_retry=may_retry)
        except Exception as failure:  # The calls beside it run to their end.
            failures.append(failure)
            return StageResult()

    await ChapterWorkflow(WorkInput(book="", target=target)).make_calls(at.calls, call)
    if failures:
        raise failures[0]
    return (await runner.run(given, may_retry=may_retry)).at


class Stages:
    def __init__(self, book, endpoint, number=1):
        self.book = book
        self.number = number
        self.config = UserConfig(models={"default": "sim"}, endpoints={"default": Endpoint(base_url=endpoint.url)})

    @property
    def chapter(self):
        return load_work(self.book, self.number)

    @property
    def progress(self):
        return self.chapter.progress

    def steps(self):
        return [entry.step.kind for entry in self.progress.entries if entry.step.kind != "decision"]

    def text(self):
        return self.book.text(self.chapter.text_path)

    def run(self, until=None):
        async def run():
            models, at = Models(self.book, self.config), self.chapter.position()
            for _ in range(60):
                if not at.runnable or at.stage == until:
                    await models.close()
                    return at
                at = await run_stage(self.book, models, self.number)
            raise AssertionError("the chapter loops")

        return asyncio.run(run())

    def record(self, decision):
        with self.book.lock():
            record_decision(self.chapter, decision)

    def decide(self, kind, why="", until=None, **fields):
        self.record(choices.decision(self.chapter, kind, why, **fields))
        return self.run(until)

    def write(self, until=None):
        return self.decide("work", delegated=True, until=until)

    def approve(self, skip=(), edits=(), until=None):
        self.record(choices.approve(self.chapter, skip=list(skip), edits=list(edits), text_hash=None, why=""))
        return self.run(until)

    def write_ahead(self, *numbers):
        for self.number in numbers:
            assert self.write().waiting_for == "approval"

    def settle(self, chapters=1):
        for _ in range(chapters):
            self.number = self.book.next_chapter()
            self.write()
            assert self.approve().outcome == "settled"
