"""What the author is told when a stage cannot go on."""

from collections.abc import Collection
from typing import Literal

from activities.llm.failures import AwaitingAgent, CallFailed, Cause, OverBudget
from novel_store.book import paths
from novel_store.chapters.work import Work
from novel_store.disk.files import to_json
from novel_store.story.ahead import Parked
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.steps import Halted
from schemas.user_config import Retries
from schemas.words import Words, _, ngettext

_ADVICE: dict[Cause, tuple[Words, Words]] = {
    "transient": (
        _("keeps failing"),
        _("Inkgate will try again by itself. If the address is wrong, mend it."),
    ),
    "billing": (_("says that the account is out of credit"), _("Top it up.")),
    "content_block": (
        _("refused the content"),
        _("Change the contract or the text, or give this role another model."),
    ),
    "overflow": (
        _("cannot hold the prompt"),
        _(
            "Enlarge the model's context, or lower [context] in {settings} and run `inkgate retry S0`.",
            settings=paths.SETTINGS,
        ),
    ),
    "configuration": (
        _("cannot be used as it is set up"),
        _("Check the key, address and model name with `inkgate models --check`."),
    ),
    "unusable": (
        _("gave three replies that could not be used"),
        _("Let it try again, or give this role a stronger model."),
    ),
}


def halt_for(error: Exception, stage: Stage, retries: Retries) -> Halted:
    if isinstance(error, AwaitingAgent):
        return _awaiting(stage, error.tasks)
    if isinstance(error, CallFailed):
        what, usual = _ADVICE[error.cause]
        advice = error.advice or usual
        message = _(
            "The model {model} {what} ({detail}). {advice}",
            model=error.model,
            what=what,
            detail=error.words,
            advice=advice,
        )
        rest = max(retries.rest_seconds, error.retry_after or 0) if error.cause == "transient" else None
        return Halted(stage=stage, waiting_for="model", cause=error.cause, message=message, retry_in=rest)
    if isinstance(error, InkgateError):
        cause = "budget" if isinstance(error, OverBudget) else "parked" if isinstance(error, Parked) else "book"
        waiting_for: Literal["budget"] | None = "budget" if cause == "budget" else None
        return Halted(
            stage=stage, waiting_for=waiting_for, cause=cause, message=error.words, next_command=error.next_command
        )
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
