"""The files that say where a chapter stands: trace, handoff, run manifest, cursor and current task."""

from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.book.tasks import move_cursor, write_current_task
from novel_store.calls.log import CallLog, totals
from novel_store.chapters.progress import Progress
from novel_store.disk.files import to_json
from schemas.base import now
from schemas.stages import STAGES
from schemas.steps import Decided, Entry, Halted
from schemas.words import Words, _
from schemas.workflow import Position, Verdict


def next_command(chapter: int, progress: Progress, at: Position) -> str:
    """The one command that moves a chapter on."""
    if at.ended:
        return "inkgate work" if at.outcome == "settled" else f"inkgate work {chapter}"
    match at.waiting_for:
        case "selection" if progress.options:
            return f"inkgate select {chapter} {progress.options.recommended}"
        case "version":
            return f"inkgate select {chapter} a"
        case "votes":
            return f"inkgate comments {chapter}"
        case "approval":
            return f"inkgate approve {chapter}"
        case "finding" | "split":
            undecided = progress.awaiting_author()
            return f"inkgate resolve {chapter} {undecided[0].id} --fix"
        case "agent" if progress.halt:
            return f"inkgate submit {progress.halt.tasks[0]} FILE"
    return (progress.halt.next_command if progress.halt and at.cause else None) or "inkgate continue"


def waiting_for_votes(verdict: Verdict) -> Words:
    return _(
        "Waiting for votes in favour: {count} of {required}.", count=verdict.votes, required=verdict.votes_required
    )


def write_bookkeeping(book: Book, writer: Writer, chapter: int, progress: Progress, at: Position) -> None:
    own, entry = chapter_paths(chapter), progress.entries[-1]
    command = next_command(chapter, progress, at)
    passed = STAGES[STAGES.index(at.stage) - 1] if at.stage not in ("options", "S0") else None
    passed = "S6" if at.outcome == "settled" else passed
    action = "STOP" if at.ended else "HUMAN_DECISION" if not at.runnable else at.stage.replace("options", "work")

    if entry.step.kind in STAGES[1:]:
        trace = {
            "workflow_id": book.root.name,
            "work_id": own.work_id,
            "run_id": entry.run,
            "stage_id": entry.step.kind,
            "status": "COMPLETED",
            "actual_changes": f"{own.run(entry.run)}/steps/{entry.number:03d}-{entry.step.kind}.json",
            "preserved_risks": [finding.id for finding, __ in progress.waived] or "NONE",
            "open_loops": "UNCHANGED",
            "next_stage": "STOP" if at.ended else at.stage,
        }
        writer.write(own.trace(entry.step.kind), to_json(trace), may_lag=True)
    # These three are for whoever takes over, so they are written when a chapter sets off and when it comes to rest.
    if not at.runnable or _sets_off(progress, at):
        writer.write(own.handoff, to_json(_handoff(chapter, progress, at, passed, command)), may_lag=True)
        manifest = _manifest(book, chapter, progress, at)
        writer.write(f"{own.run(entry.run)}/manifest.json", to_json(manifest), may_lag=True)
        write_current_task(book, writer, command)
    elif at.local:
        return  # The next step, which is a moment away, moves the cursor.
    cursor = {
        "phase": "settlement" if at.stage == "S6" else "production",
        "work_id": own.work_id,
        "stage_id": passed,
        "next_action": action,
        "run_id": entry.run,
        "run_path": own.run(entry.run),
        **({"mode": progress.frozen.pipeline.name} if progress.frozen else {}),
    }
    move_cursor(book, writer, cursor)


def _sets_off(progress: Progress, at: Position) -> bool:
    *before, step = (entry.step for entry in progress.entries[-2:])
    if before and isinstance(before[0], Halted):
        return True
    # A delegated choice is made on the way, and an approval is settled at once.
    chosen_on_the_way = isinstance(step, Decided) and step.decision.kind == "select" and step.decision.delegated
    return isinstance(step, Decided) and not chosen_on_the_way and at.stage != "S6"


def _handoff(chapter: int, progress: Progress, at: Position, passed: str | None, command: str) -> dict[str, Any]:
    own = chapter_paths(chapter)
    files = ((own.contract, progress.contract), (own.draft, progress.draft), (own.revised, progress.revised))
    if progress.version and progress.version.approval:
        approval = "AUTHOR_APPROVED"
    elif at.outcome == "rejected":
        approval = "AUTHOR_REJECTED"
    else:
        approval = "AUTHOR_PENDING" if at.waiting_for in ("votes", "approval") else "NONE"
    return {
        "schema_version": "0.2",
        "generated_at": now(),
        "work_id": own.work_id,
        "source_stage": passed or "S0",
        "status": "FAILED" if at.failed else "BLOCKED" if at.cause else "NEEDS_REVIEW" if at.waiting_for else "READY",
        "current_files": [path for path, present in files if present],
        "next_action": command,
        "approval": approval,
    }


def _manifest(book: Book, chapter: int, progress: Progress, at: Position) -> dict[str, Any]:
    entries = [entry for entry in progress.entries if entry.run == progress.run]
    assert isinstance(entries[0].step, Decided), "only a decision opens a run"
    opening = entries[0].step.decision
    calls = CallLog(book, chapter, progress.run).calls()
    return {
        "schema_version": "0.1",
        "run_id": progress.run,
        "work_id": paths.work_id(chapter),
        "started_at": entries[0].at,
        "status": "COMPLETED" if at.outcome == "settled" else (at.outcome or "running").upper(),
        "kind": "work" if opening.kind in ("work", "check") else "retry",
        "start_stage": opening.stage or "S0",
        "reason": opening.why,
        "mode": progress.frozen.pipeline.name if progress.frozen else None,
        "metrics": totals(calls),
        "calls": [call.model_dump(mode="json", exclude_none=True, exclude={"reply": {"text"}}) for call in calls],
        "events": [_event(entry) for entry in entries],
    }


def _event(entry: Entry) -> dict[str, str]:
    match step := entry.step:
        case Decided():
            return {"at": entry.at, "status": "DECIDED", "decision": step.decision.kind, "by": step.decision.by}
        case Halted():
            return {"at": entry.at, "status": "WAITING", "stage": step.stage, "cause": step.cause}
    return {"at": entry.at, "status": "COMPLETED", "stage": step.kind}
