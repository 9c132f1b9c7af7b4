"""What the author is told when a stage cannot go on."""

from collections.abc import Collection

from activities.llm.failures import AwaitingAgent, CallFailed, OverBudget
from activities.llm.troubles import explain
from novel_store.chapters.work import Work
from novel_store.disk.files import to_json
from novel_store.story.ahead import Parked
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.steps import Halted
from schemas.user_config import Retries
from schemas.words import _, ngettext


def halt_for(error: Exception, stage: Stage, retries: Retries, *, rests: bool = True) -> Halted:
    """Work that `rests` is tried again by itself, some time after a passing failure."""
    if isinstance(error, AwaitingAgent):
        return _awaiting(stage, error.tasks)
    if isinstance(error, CallFailed):
        rest = max(retries.rest_seconds, error.retry_after or 0) if rests and error.cause == "transient" else None
        told = explain(error, will_retry=rest is not None)
        return Halted(
            stage=stage,
            waiting_for="model",
            cause=error.cause,
            message=told.whole,
            plain=told.plain,
            details=told.details,
            retry_in=rest,
        )
    if isinstance(error, OverBudget):
        return Halted(
            stage=stage,
            waiting_for="budget",
            cause="budget",
            message=error.words,
            plain=error.limit.words if error.limit else error.words,
            limit=error.limit,
            next_command=error.next_command,
        )
    if isinstance(error, InkgateError):
        cause = "parked" if isinstance(error, Parked) else "book"
        return Halted(stage=stage, waiting_for=None, cause=cause, message=error.words, next_command=error.next_command)
    name = type(error).__name__
    message = _(
        "Inkgate hit a fault of its own ({name}). Nothing is lost; `inkgate engine logs` has the details.", name=name
    )
    return Halted(stage=stage, waiting_for=None, cause="fault", message=message)


def keep_call_halt(work: Work, call: str, halt: Halted) -> None:
    """A stage halts once all of its calls have ended. Until then, each one's cause waits beside the run."""
    work.book.writer("halt", work.target).write(
        _path(work, call), to_json(halt.data() | {"waiting_for": halt.waiting_for})
    )


def forget_call_halts(work: Work, calls: list[str]) -> None:
    for path in filter(work.book.has, (_path(work, call) for call in calls)):
        work.book.writer("halt", work.target).remove(path)


def call_halts(work: Work, calls: list[str]) -> dict[str, Halted]:
    return {call: work.book.read(Halted, path) for call in calls if work.book.has(path := _path(work, call))}


def gravest(halts: Collection[Halted]) -> Halted | None:
    """The cause that most needs the author or, if all that wait are an agent's tasks, all of those."""
    first = min(halts, key=lambda halt: (halt.cause == "agent", halt.cause == "transient"), default=None)
    if first and first.cause == "agent":
        return _awaiting(first.stage, [task for halt in halts for task in halt.tasks])
    return first


def _awaiting(stage: Stage, tasks: list[str]) -> Halted:
    message = ngettext("{count} task waits for an answer.", "{count} tasks wait for an answer.", len(tasks))
    return Halted(stage=stage, waiting_for="agent", cause="agent", message=message, tasks=tasks)


def _path(work: Work, call: str) -> str:
    name = f"{len(work.progress.entries):03d}-{call.replace(' ', '-')}"
    return f"{work.paths.run(work.progress.run)}/halts/{name}.json"
