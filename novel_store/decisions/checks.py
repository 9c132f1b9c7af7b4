"""Whether a decision may be taken now. The command asks first, and the workflow asks again before recording it."""

from novel_store.book.limits import check_ready_to_write
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.decision_checks import (
    check_choice,
    check_room_for_note,
    check_seen,
    check_under_way,
    check_withdrawal,
)
from novel_store.chapters.gates import check_gates, check_unedited
from novel_store.chapters.journal import new_run_id
from novel_store.chapters.progress import EMPTY_RULE
from novel_store.chapters.route import due
from novel_store.chapters.work import Work
from novel_store.disk.files import to_json
from novel_store.disk.validation import parse, validate
from novel_store.extraction.reading import Reading, check_reading_decision
from novel_store.lessons.corrections import keep_corrections
from novel_store.plans.decisions import check_plan_decision
from novel_store.plans.outline import is_planners_contract, strays_from_outline
from novel_store.plans.plan import Plan, starts_afresh
from novel_store.rewrites.dependence import explain, outdated
from novel_store.rewrites.reopening import as_it_stands, check_reopening
from novel_store.settlement.approval import approved
from novel_store.settlement.broken_passages import open_findings
from novel_store.settlement.impact import issue_of
from novel_store.story.ahead import first_unwritten
from schemas.base import digest, now
from schemas.contract import Contract
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.stages import STAGE_TITLES, STAGES
from schemas.steps import Decided
from schemas.words import _


def check_decision(work: Work, decision: Decision) -> Decided:
    """Raise with the reason, or return the step that would record the decision."""
    if decision.kind == "withdraw":
        return check_withdrawal(work, decision)
    check_room_for_note(work, decision)
    if isinstance(work, Plan):
        return check_plan_decision(work, decision)
    if isinstance(work, Reading):
        return check_reading_decision(work, decision)
    assert isinstance(work, Chapter)
    if decision.kind == "check":
        return _check_own_text(work, decision)
    # An adopted edit is in the book already, so to restore is to bring back the version before it.
    at_rest = work.progress.reopened in ((None, "adopt") if decision.kind == "restore" else (None,))
    reopens = decision.kind == "adopt" or (work.book.is_settled(work.number) and at_rest)
    step = (check_reopening if reopens else _check_open_chapter)(work, decision)
    if decision.kind == "revision":
        step.notes = _broken_by_rewrites(work) if decision.finding else []
        if not (step.notes or decision.why.strip()):
            raise work.refusal(_("{work} cannot be revised without notes. Give them in --why.", work=work.name))
        _check_paragraphs(work, decision, step.reopens.text if step.reopens else work.progress.current.text)
    return step


def _check_paragraphs(chapter: Chapter, decision: Decision, text: str) -> None:
    if not (decision.paragraphs or decision.words):
        return
    (first, last), count = decision.paragraphs or (0, 0), len(chapter.stored(text).paragraphs)
    if not 1 <= first <= last <= count:
        raise chapter.refusal(
            _("{work} has paragraphs 1 to {count}. `show` numbers them.", work=chapter.name, count=count)
        )
    if decision.words:
        (start, end), touched = decision.words, chapter.stored(text).paragraphs[first - 1 : last]
        if not (
            start < end and touched[0].start <= start < touched[0].end and touched[-1].start < end <= touched[-1].end
        ):
            raise chapter.refusal(_("Those words are not in the text. Select them again."))


def check_place_for_own_text(chapter: Chapter) -> None:
    book, number = chapter.book, chapter.number
    if book.is_settled(number):
        settled = _("{work} is settled. To change it, edit {path}.", work=chapter.name, path=chapter.paths.manuscript)
        raise chapter.refusal(settled, "inkgate sync")
    if not book.next_chapter() <= number <= (expected := first_unwritten(book)):
        raise InkgateError(
            _("Chapter {number} cannot be started: the next chapter is {expected}.", number=number, expected=expected),
            next_command="inkgate status",
        )


def _check_own_text(chapter: Chapter, decision: Decision) -> Decided:
    """It is held to no contract but one that the author wrote for it beforehand."""
    check_place_for_own_text(chapter)
    if not decision.text or not chapter.stored(decision.text).paragraphs:
        raise chapter.refusal(_("{work} has no text yet.", work=chapter.name), "inkgate check FILE")
    if chapter.progress.brought:
        return Decided(decision=decision)
    wrote_one = chapter.progress.outcome == "unstarted" and chapter.book.has(chapter.paths.contract)
    return Decided(decision=decision, contract=chapter.read_contract() if wrote_one else as_it_stands(chapter))


def _broken_by_rewrites(chapter: Chapter) -> list[str]:
    """One revision mends them all, and approving it closes them all."""
    findings, language = open_findings(chapter.book, chapter.number), chapter.book.language()
    return [f"«{finding.quote}» {issue_of(finding).say(language)}" for finding in findings]


def _check_open_chapter(chapter: Chapter, decision: Decision) -> Decided:
    number, outcome = chapter.number, chapter.progress.outcome
    if decision.kind == "work":
        return Decided(decision=decision, contract=_check_work(chapter, decision))
    if outcome in ("unstarted", "rejected"):
        raise InkgateError(
            _("Chapter {number} has not been started.", number=number), next_command=f"inkgate work {number}"
        )
    match decision.kind:
        case "select" if chapter.progress.offered:
            _check_pick(chapter, decision)
        case "select" | "merge" | "edit":
            return Decided(decision=decision, contract=_check_choice(chapter, decision))
        case "reject" | "defer" if not decision.set_aside:
            _check_seen(chapter, decision)
        case "resolve":
            _check_resolve(chapter, decision)
        case "approve":
            _check_approve(chapter, decision)
        case "review" if strays_from_outline(chapter):
            return Decided(decision=decision, replans=is_planners_contract(chapter) or None)
        case "review" | "revision":
            _check_rework(chapter, decision)
        case "retry":
            _check_retry(chapter, decision)
        case "resume":
            _check_resume(chapter, decision)
        case "restore" if not chapter.progress.reopened:
            raise chapter.refusal(_("{work} has no settled version to bring back.", work=chapter.name))
        case "cancel" if outcome:
            raise chapter.refusal(_("{work} is cancelled already.", work=chapter.name))
    return Decided(decision=decision)


def record_decision(work: Work, decision: Decision) -> None:
    """The caller has held the book's lock since loading the work."""
    step, progress = check_decision(work, decision), work.progress
    replans = isinstance(work, Plan) and decision.kind == "work" and starts_afresh(work.progress, decision)
    begins = progress.outcome in ("unstarted", "rejected") and decision.kind != "withdraw"
    opens_run = decision.kind in ("retry", "review", "check") or begins
    work.record(step, new_run_id(work.target) if opens_run or replans or step.reopens else None)
    if isinstance(work, Chapter) and decision.kind == "reject":  # It may close the chapter, with no settlement.
        keep_corrections(work)


def was_recorded(work: Work, decision_id: str) -> bool:
    return decision_id in work.progress.decisions()


def refusal_path(work: Work, decision_id: str) -> str:
    return f"{work.paths.runs}/refused/{digest(decision_id)[:16]}.json"


def record_refusal(work: Work, decision_id: str, error: InkgateError) -> None:
    refusal = {"at": now(), "id": decision_id, **error.words._asdict(), "next": error.next_command}
    work.book.writer("halt", work.target).write(refusal_path(work, decision_id), to_json(refusal))


def _check_work(chapter: Chapter, decision: Decision) -> Contract | None:
    book, number = chapter.book, chapter.number
    if not chapter.progress.brought:
        check_ready_to_write(book)
    if chapter.progress.outcome in (None, "cancelled"):
        _check_resume(chapter, decision)
        return None
    if not book.next_chapter() <= number <= (expected := first_unwritten(book)):
        raise InkgateError(
            _("Chapter {number} cannot be started: the next chapter is {expected}.", number=number, expected=expected),
            next_command=f"inkgate work {expected}",
        )
    return chapter.read_contract() if book.has(chapter.paths.contract) else None


def _check_resume(chapter: Chapter, decision: Decision) -> None:
    _check_contract_file(chapter)
    check_under_way(chapter, decision)


def _check_contract_file(chapter: Chapter) -> None:
    if chapter.progress.selection:
        chapter.read_contract()


def _check_seen(chapter: Chapter, decision: Decision) -> None:
    check_unedited(chapter)
    check_seen(chapter, decision)


def _check_choice(chapter: Chapter, decision: Decision) -> Contract | None:
    offered = chapter.progress.options
    check_choice(chapter, decision, [option.option_id for option in offered.options] if offered else [])
    if decision.kind == "edit" and decision.contract:
        name = chapter.paths.text(decision.contract)
        contract = validate(Contract, parse(chapter.stored(decision.contract).text, name), name)
        chapter.check_contract(contract, name)
        return contract
    return None


def _check_pick(chapter: Chapter, decision: Decision) -> None:
    _check_seen(chapter, decision)
    if len(decision.options) != 1 or decision.options[0] not in (letters := list(chapter.progress.offered)):
        raise chapter.refusal(_("{work} needs one of its versions: {letters}.", work=chapter.name, letters=letters))


def _check_resolve(chapter: Chapter, decision: Decision) -> None:
    progress = chapter.progress
    finding = progress.finding(decision.finding or "")
    if not finding or not decision.resolution:
        names = ", ".join(other.id for other in progress.findings()) or "-"
        raise chapter.refusal(
            _(
                "{work} needs one of its findings ({names}) and one of fix, accept or dismiss.",
                work=chapter.name,
                names=names,
            )
        )
    _check_seen(chapter, decision)
    if finding.rule == EMPTY_RULE and decision.resolution != "fix":
        raise chapter.refusal(_("{work} is empty, and cannot pass. Write it, or use --fix.", work=chapter.name))
    waiver = progress.waiver(finding)
    if decision.resolution == (waiver.resolution if waiver else "fix" if finding in progress.ordered else None):
        raise chapter.refusal(_("{work} already has that decision on {id}.", work=chapter.name, id=finding.id))


def _check_approve(chapter: Chapter, decision: Decision) -> None:
    check_gates(chapter)
    version = chapter.progress.current
    assert version.delta, "the gates were checked"
    if chapter.progress.outcome == "cancelled":
        raise InkgateError(
            _("Chapter {number} was cancelled. Take it up again first.", number=chapter.number),
            next_command=f"inkgate work {chapter.number}",
        )
    if chapter.number > (first := chapter.book.next_chapter()):
        command = f"inkgate approve {first}-{chapter.number}"
        raise chapter.refusal(
            _("{work} cannot be approved before chapter {first}.", work=chapter.name, first=first), command
        )
    if reasons := outdated(chapter):
        raise InkgateError(explain(chapter, reasons), next_command=f"inkgate review {chapter.number}")
    if version.approval:
        raise chapter.refusal(_("{work} is approved already.", work=chapter.name))
    if (decision.seen, decision.seen_delta) != (version.text, version.delta.sha256):
        raise chapter.refusal(
            _("{work} is no longer the text, or the state changes, that you saw. Look at it again.", work=chapter.name)
        )
    unconfirmed = approved(chapter, decision).unconfirmed
    if unconfirmed and chapter.book.state_mode() == "required":
        names = ", ".join(item.id for item in unconfirmed)
        raise chapter.refusal(
            _(
                "{work} has state changes that would stay unconfirmed ({names}), and story state is required. "
                "Skip or edit each.",
                work=chapter.name,
                names=names,
            )
        )


def _check_rework(chapter: Chapter, decision: Decision) -> None:
    if not chapter.progress.version and not chapter.stale:
        raise chapter.refusal(_("{work} has no text yet.", work=chapter.name))
    _check_contract_file(chapter)
    if decision.kind == "revision":
        _check_seen(chapter, decision)


def _check_retry(chapter: Chapter, decision: Decision) -> None:
    if decision.stage is None:
        raise chapter.refusal(_("{work} needs the stage to retry.", work=chapter.name))
    if decision.stage != "options":
        _check_contract_file(chapter)
    if decision.stage == "S6":
        check_gates(chapter)
    reached, __ = due(chapter.progress)
    version = chapter.progress.version
    # A chapter that has gone back to S3 has still been through the stages that sent it there.
    if version and version.strict:
        reached = max(reached, "S5b" if version.cross else "S4", key=STAGES.index)
    if STAGES.index(decision.stage) > STAGES.index(reached):
        title = STAGE_TITLES[reached]
        raise chapter.refusal(
            _(
                "{work} has not reached {stage}: it stands at {title}.",
                work=chapter.name,
                stage=decision.stage,
                title=title,
            )
        )
