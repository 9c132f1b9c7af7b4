"""What the author is told when a stage cannot go on."""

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
from schemas.words import Words

_ADVICE: dict[Cause, tuple[Words, Words]] = {
    "transient": (
        Words("keeps failing", "连续出错"),
        Words(
            "Inkgate will try again by itself. If the address is wrong, mend it.",
            "稍后会自动重试。若是地址有误，请改正。",
        ),
    ),
    "billing": (Words("says that the account is out of credit", "提示账户余额不足"), Words("Top it up.", "请先充值。")),
    "content_block": (
        Words("refused the content", "拦截了内容"),
        Words(
            "Change the contract or the text, or give this role another model.",
            "请修改契约或正文，或给这个角色换一个模型。",
        ),
    ),
    "overflow": (
        Words("cannot hold the prompt", "装不下提示词"),
        Words(
            f"Enlarge the model's context, or lower [context] in {paths.SETTINGS} and run `inkgate retry S0`.",
            f"请加大模型的上下文，或调低 {paths.SETTINGS} 的 [context] 后运行 inkgate retry S0。",
        ),
    ),
    "configuration": (
        Words("cannot be used as it is set up", "按现在的设置无法使用"),
        Words(
            "Check the key, address and model name with `inkgate models --check`.",
            "请用 inkgate models --check 检查密钥、地址和模型名。",
        ),
    ),
    "unusable": (
        Words("gave three replies that could not be used", "三次回复都无法使用"),
        Words("Let it try again, or give this role a stronger model.", "可以让它再试，或给这个角色换一个更强的模型。"),
    ),
}


def halt_for(error: Exception, stage: Stage, retries: Retries) -> Halted:
    if isinstance(error, AwaitingAgent):
        return _awaiting(stage, error.tasks)
    if isinstance(error, CallFailed):
        what, usual = _ADVICE[error.cause]
        advice = error.advice or usual
        message = Words(
            f"The model {error.model} {what.en} ({error.detail}). {advice.en}",
            f"模型 {error.model} {what.zh}（{error.detail}）。{advice.zh}",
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
    message = Words(
        f"Inkgate hit a fault of its own ({name}). Nothing is lost; `inkgate engine logs` has the details.",
        f"Inkgate 自身出错（{name}）。没有丢失任何内容，详情见 inkgate engine logs。",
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


def halt_of_calls(work: Work, calls: list[str]) -> Halted | None:
    """The cause that most needs the author or, if all that wait are an agent's tasks, all of those."""
    halts = [work.book.read(Halted, path) for call in calls if work.book.has(path := _path(work, call))]
    gravest = min(halts, key=lambda halt: (halt.cause == "agent", halt.cause == "transient"), default=None)
    if gravest and gravest.cause == "agent":
        return _awaiting(gravest.stage, [task for halt in halts for task in halt.tasks])
    return gravest


def _awaiting(stage: Stage, tasks: list[str]) -> Halted:
    message = Words(f"{len(tasks)} task(s) wait for an answer.", f"有 {len(tasks)} 个任务等待答复。")
    return Halted(stage=stage, waiting_for="agent", cause="agent", message=message, tasks=tasks)


def _path(work: Work, call: str) -> str:
    name = f"{len(work.progress.entries):03d}-{call.replace(' ', '-')}"
    return f"{work.paths.run(work.progress.run)}/halts/{name}.json"
