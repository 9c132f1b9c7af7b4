"""The chapter workflow.

options → [author selects] → S0 → S1 → S2 → S3 → S4 → S5 → S5b → [guests vote] → [author approves] → S6
                                             ↑____|__________|  a few times, then the author decides
"""

import asyncio
from contextlib import suppress
from typing import Any

from temporalio import workflow

from workflows import timeline
from workflows.staged import Interrupted, MakeCall, StagedWorkflow

with workflow.unsafe.imports_passed_through():
    from schemas.stages import Stage
    from schemas.workflow import (
        AUDITOR,
        CHAPTER_WORKFLOW,
        DOUBTER,
        LOOK_UP_CALLS,
        SECOND_LOOK,
        VOTE_SIGNAL,
        Position,
        Verdict,
        WorkInput,
    )


@workflow.defn(name=CHAPTER_WORKFLOW)
class ChapterWorkflow(StagedWorkflow):
    @workflow.init
    def __init__(self, chapter: WorkInput) -> None:
        super().__init__(chapter)

    @workflow.run
    async def run(self, chapter: WorkInput) -> Position:
        """A retry, a hand edit or a failed call interrupts the process, and the files say where to enter it again."""
        while entry := await self.enter():
            with suppress(Interrupted):
                match entry.verdict.task:
                    case "write":
                        await self.write()
                    case "adopt":
                        await self.adopt_the_authors_edit()
                    case "restore":
                        await self.run_stage("S6")
        return self.position()

    @workflow.signal(name=VOTE_SIGNAL)
    def vote(self, *_ignored: Any) -> None:
        """A guest has voted. Anyone can send this, so the votes are counted from the files, and never from it."""
        self.read_files_again("Count the votes")

    async def write(self) -> None:
        verdict = await self.gate("options")
        while not verdict.chosen:
            verdict = await self.wait_for("selection")
        await self.gate("S0")  # Freeze the contract and the context.
        await self.gate("S1")  # Draft.
        await self.gate("S2")  # Check by code.
        verdict = await self.gate("S3")  # Repair what S2 found, or act on the author's notes.
        while verdict.versions:
            verdict = await self.wait_for("version")

        while True:
            verdict = await self.gate("S4")  # The archivist, side by side with the look-up and the auditor.
            if not (verdict.blocking or verdict.fixes):
                await self.gate("S5")  # The independent reviewers, side by side.
                verdict = await self.gate("S5b")  # A fresh auditor for each finding that only S5 raised.

            if verdict.blocking and verdict.repairs < verdict.repair_limit:
                await self.run_stage("S3", timeline.repair(verdict))
            elif verdict.blocking and verdict.better_candidate:
                await self.run_stage("S3", timeline.fallback(verdict))
            elif verdict.blocking:
                await self.wait_for("finding")
            elif verdict.splits:
                await self.wait_for("split")
            elif verdict.unverified:
                await self.wait_for("finding")
            elif verdict.fixes:
                await self.run_stage("S3", timeline.ordered_fix(verdict))
            elif verdict.votes < verdict.votes_required:
                await self.wait_for("votes")
            elif not verdict.approved:
                await self.wait_for("approval")
            else:
                break

        await self.run_stage("S6")  # Settle.

    async def adopt_the_authors_edit(self) -> None:
        """The author's own text passes no gate. Only its state changes are read, and approved."""
        await self.gate("S0")
        verdict = await self.gate("S4")
        while not verdict.approved:
            verdict = await self.wait_for("approval")
        await self.run_stage("S6")

    async def make_calls(self, names: list[str], call: MakeCall) -> None:
        """In S4, one call says what to look up. It goes first, so that the others find the draft in the cache."""
        if DOUBTER in names:
            audit = [self.audit_on_evidence(call)] if (await call(DOUBTER)).done else []
            await asyncio.gather(*(call(name) for name in names if name not in LOOK_UP_CALLS), *audit)
        else:
            await super().make_calls(names, call)

    async def audit_on_evidence(self, call: MakeCall) -> None:
        """The auditor judges against what was found, and may ask once for more."""
        if (await call(AUDITOR)).looks_again:
            await call(SECOND_LOOK)

    async def gate(self, stage: Stage) -> Verdict:
        """Run a stage, unless this very text has passed it."""
        verdict = self.position().verdict
        return verdict if stage in verdict.passed else await self.run_stage(stage)
