"""The author's own changes to an option of the plan, and what `show` says of a plan."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inkgate.operations.choices import decision, letters
from inkgate.operations.chosen_plan import reworded
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.paths import plan_path
from novel_store.chapters.work import name_of
from novel_store.decisions.open_work import load_plan, open_plans
from novel_store.disk.validation import read_text
from novel_store.plans.plan import Plan
from novel_store.plans.tree import (
    lacking,
    node_named,
    outline_at,
    outline_of,
    parse_outline,
    planned_below,
    render_outline,
)
from novel_store.story.ahead import first_unwritten
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.plans import Outline, PlanOption
from schemas.words import NOTHING, Words, _, sentences

_SETTABLE = ("title", "goal", "ending", "notes")
_NEAR = 2
"""The next arc is detailed once it is this many chapters away."""


@dataclass(frozen=True)
class Replaced:
    target: str
    title: str
    edited: bool
    """It holds the author's own words."""


@dataclass(frozen=True)
class PlanView:
    target: str
    path: str
    outline: Outline | None
    """The plan as it stands."""
    options: list[PlanOption]
    recommended: str | None
    why: str | None
    waiting_for: str | None
    next: str
    replaces: list[Replaced]
    """If one of the options is chosen."""


def view_plan(plan: Plan) -> PlanView:
    at, outline = plan.position(), outline_of(plan.book, plan.target)
    if at.ended and not outline:
        raise plan.refusal(_("{work} has not been planned.", work=plan.name), f"inkgate planning {plan.target}")
    offered = plan.progress.options if not at.ended else None
    return PlanView(
        target=plan.target,
        path=plan_path(plan.target),
        outline=outline,
        options=offered.options if offered else [],
        recommended=offered.recommended if offered else None,
        why=offered.why if offered else None,
        waiting_for=at.waiting_for,
        next=plan.next_command(),
        replaces=replaced_by(plan.book, plan.target, offered.from_chapter) if offered else [],
    )


def replaced_by(book: Book, target: str, from_chapter: int | None = None) -> list[Replaced]:
    """The plans that a new one for this level would take the place of, its own among them."""
    if not from_chapter:
        from_chapter = max(first_unwritten(book), node_named(book, target).span.start if "-" in target else 1)
    return [
        Replaced(name, outline.title, load_plan(book, name).is_edited)
        for name in (target, *planned_below(book, target, from_chapter))
        if (outline := outline_of(book, name))
    ]


def warning_of(replaced: list[Replaced]) -> Words:
    names, edited = ([name_of(each.target) for each in replaced if each.edited or every] for every in (True, False))
    return sentences(
        _("The option that is chosen takes the place of: {names}.", names=names),
        _("Your own edits are in: {names}.", names=edited) if edited else NOTHING,
    )


def is_planned_already(plan: Plan) -> bool:
    """Whether it is being planned again, and not for want of a plan."""
    return plan.book.has(plan_path(plan.target))


def due_plan(book: Book) -> str | None:
    """The level that is being planned, or else the highest that the next chapters lack."""
    first = first_unwritten(book)
    return (
        next((plan.target for plan in open_plans(book)), None) or lacking(book, first) or lacking(book, first + _NEAR)
    )


def outline_as_left(plan: Plan, option: PlanOption) -> Outline:
    return outline_at(plan.book, plan.paths.option(option.option_id)) or option.outline


def choose(plan: Plan, name: str | None, why: str, settings: list[str], file: Path | None, *, edit: bool) -> Decision:
    """An option is taken as the author left its file. For `edit` with no change of theirs, `why` is for the planner."""
    offered = plan.progress.options
    chosen = letters(plan, [name] if name else [offered.recommended] if offered else [])
    if offered and len(chosen) == 1 and (option := offered.get(chosen[0])):
        outline = outline_as_left(plan, option)
        outline = _with_settings(parse_outline(read_text(file, str(file)), str(file)) if file else outline, settings)
        if outline != option.outline:
            return _with_outline(plan, chosen, outline, why)
    return decision(plan, "edit" if edit else "select", why, options=chosen)


def choose_reworded(plan: Plan, option: PlanOption, fields: dict[str, Any], why: str) -> Decision:
    outline = reworded(plan.book, plan.target, outline_as_left(plan, option), fields)
    return _with_outline(plan, [option.option_id], outline, why)


def _with_outline(plan: Plan, chosen: list[str], outline: Outline, why: str) -> Decision:
    return decision(plan, "edit", why, options=chosen, contract=plan.store(Prose(render_outline(outline))))


def _with_settings(outline: Outline, settings: list[str]) -> Outline:
    for name, equals, value in (setting.partition("=") for setting in settings):
        if not equals or name not in _SETTABLE:
            fields = ", ".join(_SETTABLE)
            raise InkgateError(
                _(
                    "--set takes FIELD=VALUE, where FIELD is one of: {fields}. For the parts, edit the option's file.",
                    fields=fields,
                )
            )
        outline = outline.model_copy(update={name: value.strip()})
    return outline
