"""Whether a decision may be taken now. The command asks first, and the workflow asks again before recording it."""

from novel_store.approval import approved_delta
from novel_store.chapter import Chapter
from novel_store.files import to_json
from novel_store.gates import check_gates, check_unedited
from novel_store.journal import new_run_id
from novel_store.limits import check_ready_to_write
from novel_store.progress import EMPTY_RULE
from novel_store.reading import parse, validate
from novel_store.route import due
from schemas.base import digest, now
from schemas.contract import Contract
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.stages import STAGE_TITLES, STAGES
from schemas.steps import Decided
from schemas.words import Words


def check_decision(chapter: Chapter, decision: Decision) -> Decided:
    """Raise with the reason, or return the step that would record the decision."""
    number, outcome = chapter.number, chapter.progress.outcome
    if chapter.book.has(chapter.paths.settlement):
        raise InkgateError(
            f"Chapter {number} is already settled.", f"第 {number} 章已经定稿。", next_command="inkgate work"
        )
    if decision.kind == "work":
        return Decided(decision=decision, contract=_check_work(chapter, decision))
    if outcome in ("unstarted", "rejected"):
        raise InkgateError(
            f"Chapter {number} has not been started.",
            f"第 {number} 章尚未开始。",
            next_command=f"inkgate work {number}",
        )
    match decision.kind:
        case "select" | "merge" | "edit":
            return Decided(decision=decision, contract=_check_choice(chapter, decision))
        case "reject" | "defer":
            _check_seen(chapter, decision)
        case "resolve":
            _check_resolve(chapter, decision)
        case "approve":
            _check_approve(chapter, decision)
        case "review" | "revision":
            _check_rework(chapter, decision)
        case "retry":
            _check_retry(chapter, decision)
        case "resume":
            _check_resume(chapter, decision)
        case "cancel" if outcome:
            raise _refusal(chapter, "is cancelled already", "已经取消")
    return Decided(decision=decision)


def record_decision(chapter: Chapter, decision: Decision) -> None:
    """The caller has held the book's lock since loading the chapter."""
    step = check_decision(chapter, decision)
    opens_run = decision.kind in ("retry", "review") or chapter.progress.outcome in ("unstarted", "rejected")
    chapter.record(step, new_run_id(chapter.number) if opens_run else None)


def was_recorded(chapter: Chapter, decision_id: str) -> bool:
    steps = (entry.step for entry in chapter.progress.entries)
    return any(isinstance(step, Decided) and step.decision.id == decision_id for step in steps)


def refusal_path(chapter: Chapter, decision_id: str) -> str:
    return f"{chapter.paths.runs}/refused/{digest(decision_id)[:16]}.json"


def record_refusal(chapter: Chapter, decision_id: str, error: InkgateError) -> None:
    refusal = {"at": now(), "id": decision_id, **error.words._asdict(), "next": error.next_command}
    chapter.book.writer("halt", chapter.number).write(refusal_path(chapter, decision_id), to_json(refusal))


def _refusal(chapter: Chapter, en: str, zh: str) -> InkgateError:
    number = chapter.number
    return InkgateError(f"Chapter {number} {en}.", f"第 {number} 章{zh}。", next_command=f"inkgate show {number}")


def _check_work(chapter: Chapter, decision: Decision) -> Contract | None:
    book, number = chapter.book, chapter.number
    check_ready_to_write(book)
    if chapter.progress.outcome in (None, "cancelled"):
        _check_resume(chapter, decision)
        return None
    if number != (expected := book.next_chapter()):
        raise InkgateError(
            f"Chapter {number} cannot be started: the next chapter is {expected}.",
            f"现在不能写第 {number} 章：下一章是第 {expected} 章。",
            next_command=f"inkgate work {expected}",
        )
    return chapter.read_contract() if book.has(chapter.paths.contract) else None


def resumes_anything(chapter: Chapter, *, delegated: bool) -> bool:
    progress = chapter.progress
    newly_delegated = delegated and not (progress.delegated or progress.selection)
    return bool(progress.outcome or chapter.position().cause or newly_delegated)


def _check_resume(chapter: Chapter, decision: Decision) -> None:
    _check_contract_file(chapter)
    # Recording it would cancel a call that is being paid for.
    if not resumes_anything(chapter, delegated=decision.delegated):
        raise _refusal(chapter, "is already under way", "已在进行中")


def _check_contract_file(chapter: Chapter) -> None:
    if chapter.progress.selection:
        chapter.read_contract()


def _check_seen(chapter: Chapter, decision: Decision) -> None:
    at = chapter.position()
    if at.seen is None or at.runnable:
        check_unedited(chapter)
        raise _refusal(chapter, "is not waiting for a decision", "现在没有等待决定的事项")
    if decision.seen != at.seen:
        raise _refusal(chapter, "has changed since you saw it. Look at it again", "在你看过之后有了变化，请重新查看")


def _check_choice(chapter: Chapter, decision: Decision) -> Contract | None:
    offered = chapter.progress.options
    if chapter.progress.selection or not offered:
        raise _refusal(chapter, "is not waiting for a choice of direction", "现在不在选择方向的阶段")
    _check_seen(chapter, decision)
    letters = [option.option_id for option in offered.options]
    enough = len(set(decision.options)) >= 2 if decision.kind == "merge" else len(decision.options) == 1
    if not enough or not set(decision.options) <= set(letters):
        count = Words("two or more", "至少两个") if decision.kind == "merge" else Words("one", "一个")
        raise _refusal(
            chapter,
            f"needs {count.en} of its options: {', '.join(letters)}",
            f"须从 {'、'.join(letters)} 中指定{count.zh}方向",
        )
    if decision.kind == "edit" and decision.contract:
        name = chapter.paths.text(decision.contract)
        contract = validate(Contract, parse(chapter.stored(decision.contract).text, name), name)
        chapter.check_contract(contract, name)
        return contract
    if decision.kind == "edit" and not decision.why.strip():
        raise _refusal(
            chapter,
            "has no edit to apply. Give --set FIELD=VALUE, --file FILE, or a note for the planner in --why",
            "没有可用的修改。请给出 --set 字段=值、--file 文件，或用 --why 写下给策划的意见",
        )
    return None


def _check_resolve(chapter: Chapter, decision: Decision) -> None:
    progress = chapter.progress
    finding = progress.finding(decision.finding or "")
    if not finding or not decision.resolution:
        names = ", ".join(other.id for other in progress.findings()) or "-"
        raise _refusal(
            chapter,
            f"needs one of its findings ({names}) and one of fix, accept or dismiss",
            f"须指定一个现有问题（{names}），以及 fix、accept、dismiss 之一",
        )
    _check_seen(chapter, decision)
    if finding.rule == EMPTY_RULE and decision.resolution != "fix":
        raise _refusal(
            chapter, "is empty, and cannot pass. Write it, or use --fix", "是空的，不能放行。请补写，或用 --fix"
        )
    waiver = progress.waiver(finding)
    if decision.resolution == (waiver.resolution if waiver else "fix" if finding in progress.ordered else None):
        raise _refusal(chapter, f"already has that decision on {finding.id}", f"的 {finding.id} 已作过同样的裁定")


def _check_approve(chapter: Chapter, decision: Decision) -> None:
    check_gates(chapter)
    version = chapter.progress.current
    assert version.delta, "the gates were checked"
    if chapter.progress.outcome == "cancelled":
        raise InkgateError(
            f"Chapter {chapter.number} was cancelled. Take it up again first.",
            f"第 {chapter.number} 章已取消，请先恢复。",
            next_command=f"inkgate work {chapter.number}",
        )
    if version.approval:
        raise _refusal(chapter, "is approved already", "已经批准")
    if (decision.seen, decision.seen_delta) != (version.text, version.delta.sha256):
        raise _refusal(
            chapter,
            "is no longer the text, or the state changes, that you saw. Look at it again",
            "的正文或状态变更已不是你看过的那一版，请重新查看",
        )
    _, unconfirmed = approved_delta(version.delta, decision)
    if unconfirmed and chapter.book.state_mode() == "required":
        names = ", ".join(item.id for item in unconfirmed)
        raise _refusal(
            chapter,
            f"has state changes with no quote ({names}), and story state is required. Skip or edit each",
            f"有缺少引文的状态变更（{names}），而本书要求故事状态完整。请逐条跳过或修改",
        )


def _check_rework(chapter: Chapter, decision: Decision) -> None:
    if not chapter.progress.version and not chapter.stale:
        raise _refusal(chapter, "has no text yet", "还没有正文")
    _check_contract_file(chapter)
    if decision.kind == "review":
        return
    if not decision.why.strip():
        raise _refusal(chapter, "cannot be revised without notes. Give them in --why", "缺少修改意见，请用 --why 给出")
    _check_seen(chapter, decision)


def _check_retry(chapter: Chapter, decision: Decision) -> None:
    if decision.stage is None:
        raise _refusal(chapter, "needs the stage to retry", "须指定要重做的阶段")
    if decision.stage != "options":
        _check_contract_file(chapter)
    if decision.stage == "S6":
        check_gates(chapter)
    reached, _ = due(chapter.progress)
    version = chapter.progress.version
    # A chapter that has gone back to S3 has still been through the stages that sent it there.
    if version and version.strict:
        reached = max(reached, "S5b" if version.cross else "S4", key=STAGES.index)
    if STAGES.index(decision.stage) > STAGES.index(reached):
        title = STAGE_TITLES[reached]
        raise _refusal(
            chapter,
            f"has not reached {decision.stage}: it stands at {title.en}",
            f"还没到 {decision.stage}：目前在 {title.zh}",
        )
