"""The checks that decisions about a chapter, a plan and a reading have in common."""

from novel_store.chapters.work import Work
from schemas.decision import Decision
from schemas.words import Words


def resumes_anything(work: Work, *, delegated: bool) -> bool:
    progress = work.progress
    newly_delegated = delegated and not (progress.delegated or progress.selection)
    return bool(progress.outcome or work.position().cause or newly_delegated)


def check_under_way(work: Work, decision: Decision) -> None:
    # Recording it would cancel a call that is being paid for.
    if not resumes_anything(work, delegated=decision.delegated):
        raise work.refusal("is already under way", "已在进行中")


def check_seen(work: Work, decision: Decision) -> None:
    at = work.position()
    if at.seen is None or at.runnable:
        raise work.refusal("is not waiting for a decision", "现在没有等待决定的事项")
    if decision.seen != at.seen:
        raise work.refusal("has changed since you saw it. Look at it again", "在你看过之后有了变化，请重新查看")


def check_choice(work: Work, decision: Decision, letters: list[str]) -> None:
    if work.progress.selection or not letters:
        raise work.refusal("is not waiting for a choice of direction", "现在不在选择方向的阶段")
    check_seen(work, decision)
    enough = len(set(decision.options)) >= 2 if decision.kind == "merge" else len(decision.options) == 1
    if not enough or not set(decision.options) <= set(letters):
        count = Words("two or more", "至少两个") if decision.kind == "merge" else Words("one", "一个")
        raise work.refusal(
            f"needs {count.en} of its options: {', '.join(letters)}", f"须从 {'、'.join(letters)} 中指定{count.zh}方向"
        )
    if decision.kind == "edit" and not (decision.contract or decision.why.strip()):
        raise work.refusal(
            "has no edit to apply. Give --set FIELD=VALUE, --file FILE, or a note for the planner in --why",
            "没有可用的修改。请给出 --set 字段=值、--file 文件，或用 --why 写下给策划的意见",
        )
