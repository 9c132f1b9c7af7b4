"""The planner offers outlines for one level of the plan, within what the level above has fixed."""

from dataclasses import dataclass

from activities.context.compiler import compile_context
from activities.context.plan import describe, part_line
from activities.llm.caller import Caller
from activities.options import check_offer, delegated_choice, letter, shortlist
from activities.outlined import check_places, points_in, points_to_place, volumes_ahead, with_volumes
from activities.prompting import book_prompt
from novel_store.book.paths import OUTLINE
from novel_store.plans.outline import Point
from novel_store.plans.plan import Plan
from novel_store.plans.tree import last_chapter, node_named, outline_of
from novel_store.story.ahead import first_unwritten, story_before
from novel_store.story.names import normalise
from schemas.authors_outline import Stretch
from schemas.delta import LIFE_CYCLES, Change, Entity, Fact, Move
from schemas.errors import Wrong
from schemas.pipeline import pipeline_of
from schemas.plans import Outline, Part, PlanOption, PlanOptions
from schemas.replies import Placings, Planned, Plans
from schemas.steps import Decided, Outlined
from schemas.words import Language, _, ngettext

LONGEST_PART = {"project": 200, "volume": 15, "arc": 1}
_MOST_TO_CLOSE = 20


@dataclass(frozen=True)
class OutlineRequest:
    """What the planner is asked for."""

    level: str
    first: int
    last: int | None
    base: Outline
    """The level as far as it stands: its parts before `first`, and the author's notes."""
    above: str
    to_close: dict[str, str]
    founding: bool
    """Nobody is in the story yet, so a cast is wanted too."""
    points: list[Point]
    """The author's, for which it is to find places."""
    volumes: list[Stretch]
    """The author's, which are the project's parts."""


async def outline(plan: Plan, caller: Caller) -> Outlined | Decided:
    book, progress, request = plan.book, plan.progress, plan.progress.request
    if progress.options and not request:
        return delegated_choice(plan, progress.options.recommended, progress.options.why)
    asked, pipeline = _request(plan), pipeline_of(book.setup().automation_mode)
    if asked.volumes and all(volume.span for volume in asked.volumes) and not (request or _has_brief(plan)):
        return _authors_volumes(asked, book.language())
    package = compile_context(book, first_unwritten(book), None, pipeline, caller.windows(), replanning=True)
    kept, language = progress.options.options if request and progress.options else [], package.limits.language
    count = 1 if request or progress.delegated else pipeline.options if asked.level == "idea" else 2
    prompt = book_prompt(
        book,
        "outliner",
        package,
        "planner",
        chapter=asked.first,
        asked=asked,
        longest=LONGEST_PART.get(asked.level),
        count=count,
        chosen=[
            describe(o.outline, asked.first, language, whole=True)
            for o in kept
            if request and o.option_id in request.options
        ],
        note="\n".join(decision.why for decision in (progress.opening, request) if decision and decision.why),
        rejections=progress.latest_rejections(),
    )

    def check(answer: Plans) -> None:
        goals = [part.goal for option in answer.options for part in option.parts]
        check_offer(len(answer.options), count, answer.recommended, goals)
        for number, option in enumerate(answer.options) if asked.level != "idea" else ():
            check_places(f"options.{number}.parts", option, asked.points, asked.volumes, asked.first)
            _check_parts(f"options.{number}.parts", option, asked)

    size = 3000 + (150 * (asked.last - asked.first) if asked.level == "arc" and asked.last else 0)
    size += 4 * len(asked.points)
    shape = Placings if asked.points else Plans
    [answer] = await caller.answers("planner", "outliner", prompt, shape, max_tokens=size * count, check=check)
    offered, best = shortlist(answer.options, answer.recommended, count)
    new = [_option(letter(len(kept) + n), planned, asked, language) for n, planned in enumerate(offered)]
    options = PlanOptions(options=kept + new, recommended=new[best].option_id, why=answer.why, from_chapter=asked.first)
    return Outlined(options=options)


def _has_brief(plan: Plan) -> bool:
    opening = plan.progress.opening
    return bool(opening and (opening.why or opening.end_at))


def _authors_volumes(asked: OutlineRequest, language: Language) -> Outlined:
    """They say which chapters they have, so no model is needed."""
    parts = asked.base.parts + with_volumes([], asked.volumes, asked.first)
    why = _("the author's outline").say(language)
    option = PlanOption(option_id="a", outline=asked.base.model_copy(update={"title": why, "parts": parts}))
    return Outlined(options=PlanOptions(options=[option], recommended="a", why=why, from_chapter=asked.first))


def _request(plan: Plan) -> OutlineRequest:
    book, level, language = plan.book, plan.target.partition("-")[0], plan.book.language()
    old, first = outline_of(book, plan.target) or Outline(), first_unwritten(book)
    above, named, last, start = "", [], None, old.first_chapter if old.parts else first
    if level == "project":
        last = plan.progress.opening.end_at if plan.progress.opening else None
        last = last or (old.last_chapter if old.final and old.last_chapter >= first else None)
    elif level != "idea":
        node = node_named(book, plan.target)
        start, first, last = node.span.start, max(first, node.span.start), node.span[-1]
        above, named = part_line(node.span, node.part, language), node.part.closes

    parts = old.before(first) if old.first_chapter == start else []
    if gap := first - start - sum(part.chapters for part in parts):
        parts.append(Part(title=_("Written with no plan").say(language), chapters=gap))
    final = level == "project" and bool(last)
    base = Outline(first_chapter=start if level != "idea" else 1, parts=parts, notes=old.notes, final=final)
    base = base.model_copy(update=old.model_extra)  # The author's own keys.

    with story_before(book, first_unwritten(book)) as state:
        ends_the_book = final or (last is not None and last == last_chapter(book))
        still_open = [row for row in state.entries(only_open=True) if ends_the_book or row.subject in named]
        weightiest = sorted(
            still_open, key=lambda row: (row.subject not in named, row.details.get("weight") != "major")
        )
        to_close = {row.subject: row.line(language) for row in weightiest[:_MOST_TO_CLOSE] if level != "idea"}
        founding = level == "project" and not old.parts and not state.names
    points, volumes = points_to_place(book, plan.target, first), volumes_ahead(book, first)
    # Those of an author who has an outline are not the planner's to invent.
    founding = founding and not book.has(OUTLINE)
    return OutlineRequest(level, first, last, base, above, to_close, founding, points, volumes * (level == "project"))


def _check_parts(where: str, option: Planned, asked: OutlineRequest) -> None:
    total, longest = sum(part.chapters for part in option.parts), LONGEST_PART[asked.level]
    if not option.parts or any(part.chapters > longest for part in option.parts[len(asked.volumes) :]):
        raise Wrong(
            ngettext(
                "{where}: give parts, each of at most {count} chapter",
                "{where}: give parts, each of at most {count} chapters",
                longest,
                where=where,
            )
        )
    if asked.last and total != (wanted := asked.last - asked.first + 1):
        raise Wrong(
            _(
                "{where}: their chapters add up to {total}, and must add up to {wanted}",
                where=where,
                total=total,
                wanted=wanted,
            )
        )
    closed = {normalise(name) for part in option.parts for name in part.closes}
    if left := [name for name in asked.to_close if normalise(name) not in closed]:
        names = [f"«{name}»" for name in left]
        raise Wrong(_("{where}: no part closes {names}", where=where, names=names))


def _option(name: str, planned: Planned, asked: OutlineRequest, language: Language) -> PlanOption:
    spelled = {normalise(entry): entry for entry in asked.to_close}
    parts = [
        Part(
            **part.model_dump(exclude={"closes", "holds"}),
            points=points_in(part, asked.points) or None,
            closes=[spelled.get(normalise(entry), entry) for entry in part.closes],
        )
        for part in planned.parts
    ]
    if asked.volumes:
        parts = with_volumes(parts, asked.volumes, asked.first) + parts[len(asked.volumes) :] * bool(asked.last)
    said = planned.model_dump(include={"title", "goal", "ending"})
    return PlanOption(
        option_id=name,
        outline=asked.base.model_copy(
            update=said | {"parts": [] if asked.level == "idea" else asked.base.parts + parts}
        ),
        risks=[planned.risk] if planned.risk else [],
        proposals=_proposals(planned, language) if asked.founding else [],
    )


def _proposals(planned: Planned, language: Language) -> list[Change]:
    gender, items = _("gender").say(language), list[Change]()
    for person in planned.cast:
        items.append(Entity(id="", name=person.name, type="character", description=person.description))
        if person.gender:
            items.append(Fact(id="", subject=person.name, aspect="trait", key=gender, value=person.gender))
    items += [Fact(id="", aspect="rule", **rule.model_dump()) for rule in planned.rules]
    for entry in planned.ledger:
        status = LIFE_CYCLES[entry.ledger][0][0]
        items.append(Move(id="", status=status, due=max(0, entry.due), **entry.model_dump(exclude={"due"})))
    return items
