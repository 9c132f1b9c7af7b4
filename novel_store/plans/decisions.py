"""Whether a decision about a plan may be taken now."""

from novel_store.book.limits import check_ready_to_write
from novel_store.book.paths import plan_path
from novel_store.chapters.decision_checks import check_choice, check_seen, check_under_way
from novel_store.plans.plan import Plan, starts_afresh
from novel_store.plans.tree import node_named, outline_of, parse_outline
from novel_store.story.ahead import first_unwritten
from schemas.decision import Decision
from schemas.plans import Outline
from schemas.steps import Decided
from schemas.words import _


def check_plan_decision(plan: Plan, decision: Decision) -> Decided:
    progress = plan.progress
    if decision.kind == "work" and starts_afresh(progress, decision):
        _check_start(plan, decision)
    elif progress.outcome in ("unstarted", "planned"):
        path = plan_path(plan.target)
        raise plan.refusal(
            _(
                "{work} is not being planned now. Edit {path} in your own editor, or plan it.",
                work=plan.name,
                path=path,
            ),
            f"inkgate planning {plan.target}",
        )
    elif decision.kind in ("work", "resume"):
        check_under_way(plan, decision)
    elif decision.kind in ("select", "merge", "edit"):
        check_choice(plan, decision, [o.option_id for o in progress.options.options] if progress.options else [])
        if decision.kind == "edit" and decision.contract:
            outline = parse_outline(plan.stored(decision.contract).text, plan.paths.text(decision.contract))
            return Decided(decision=decision, outline=_fitting(plan, outline))
        if decision.kind == "select" and progress.options and (option := progress.options.get(decision.options[0])):
            _fitting(plan, option.outline)
    elif decision.kind in ("reject", "defer"):
        check_seen(plan, decision)
    elif decision.kind != "cancel":
        raise plan.refusal(_("{work} is a plan, and takes no `{kind}`.", work=plan.name, kind=decision.kind))
    return Decided(decision=decision)


def _check_start(plan: Plan, decision: Decision) -> None:
    book = plan.book
    check_ready_to_write(book)
    outline_of(book, plan.target)
    unwritten = first_unwritten(book)
    if decision.end_at and (plan.target != "project" or decision.end_at < unwritten):
        raise plan.refusal(
            _(
                "{work} cannot end the book at chapter {end_at}: only the project's plan can, at {unwritten} or later.",
                work=plan.name,
                end_at=decision.end_at,
                unwritten=unwritten,
            ),
            "inkgate planning --end-at N",
        )
    if "-" in plan.target and node_named(book, plan.target).span[-1] < unwritten:
        raise plan.refusal(_("{work} has been written already.", work=plan.name), "inkgate planning")


def _fitting(plan: Plan, outline: Outline) -> Outline:
    """A lower level never changes a higher one, so it must cover just the chapters that it is given."""
    if "-" in plan.target:
        node = node_named(plan.book, plan.target)
        if (outline.first_chapter, outline.last_chapter) != (node.span.start, node.span[-1]):
            given, parent = f"{node.span.start}–{node.span[-1]}", plan_path(node.parent)
            raise plan.refusal(
                _(
                    "{work} must cover chapters {given}, as {parent} says. Change that first, if you mean to.",
                    work=plan.name,
                    given=given,
                    parent=parent,
                )
            )
    return outline
