"""The context compiler: what is wanted, in order of worth, fitted to each role's budget."""

import re
from collections.abc import Sequence
from itertools import islice

from activities.context.brief import brief
from activities.context.free_notes import cards_as_notes, evidence, plans
from activities.context.history import (
    NEAR_CHAPTERS,
    before_the_window,
    cut_by_spending,
    least_for_summaries,
    summaries,
    window_for,
)
from activities.context.lessons import lessons
from activities.context.machine_prose import machine_habits
from activities.context.memory import Memory
from activities.context.on_the_page import authors_events, not_shown, readers_of, who_does_not_know
from activities.context.plan import plan_sources
from activities.context.recall import Recalled, due_entries, recall
from activities.context.remarks import remarks
from activities.context.setting_notes import notes_for
from activities.context.shapes import shapes
from activities.context.sources import cost
from activities.context.touched import for_the_writer
from activities.context.turns import in_turns
from activities.context.voice import foreign_names, held_voice, sample_passages
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.ahead import is_ahead, story_before
from novel_store.story.state import State
from novel_store.story.window import ENDING_TOKENS, prose_of
from schemas.context import Audience, ContextPackage, LeftOut, Source, Window
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.pipeline import Pipeline
from schemas.vocabulary import code_word
from schemas.words import Language, _, ngettext

TEXT_SHARE = 0.3
"""The part of the reviewers' budget that is held back for what the draft, and not the contract, brings up."""
_TOKENS_A_ROW, LEAST_TOKENS_A_ROW = 25, 12
_MOST_DUE = 12
_FIRST_NOTES = 6
"""So many passages of the author's notes come before the facts."""
_NUMBER = re.compile(r"\d+")
_AFTER_SUBJECT = re.compile(r" (?:[·(]|knows|suspects|believes|unaware)")


def compile_context(
    book: Book,
    chapter: int,
    contract: Contract | None,
    pipeline: Pipeline,
    rooms: Sequence[int] = (),
    *,
    replanning: bool = False,
) -> ContextPackage:
    """With no contract yet, compile for the planner; with one, for everyone else.

    `rooms` is the largest window that each role's model takes.
    """
    limits, mode = resolve_limits(book, contract), book.state_mode() if pipeline.story_state else "disabled"
    audiences: list[Audience] = ["writer", "others"] if contract else ["planner"]
    budgets = {name: int(getattr(book.settings().context, name) * pipeline.context_share) for name in audiences}
    demands = contract.demands() if contract else []
    planned = list(plan_sources(book, chapter, for_writer=bool(contract), replanning=replanning))
    limits.voice = voice = held_voice(book) if contract else None
    with story_before(book, chapter) as state:
        window = window_for(book, chapter, pipeline, rooms)
        cast = _cast(state, contract)
        memory = Memory(book, state, chapter, limits.language, cast, contract)
        past, untold = before_the_window(memory, window)
        near = [piece for piece in planned if piece.pinned]
        lines = demands or _where_things_stand(memory, window, near)
        due, recalled, passed_over = [], list[Recalled](), 0
        if mode != "disabled":
            named = list(dict.fromkeys([*cast, *state.mentioned("\n".join(lines))])) or _starting_cast(state)
            due = due_entries(state, chapter)[:_MOST_DUE]
            recalled, passed_over = recall(state, lines, named, limit=_most_facts(max(budgets.values())))
            due += [] if contract else _neglected(state, chapter)
        facts = list(not_shown(memory, recalled, window))
        first = len(facts) // 3 + 20
        notes = notes_for(memory, lines, max(budgets.values()))
        named_files, for_the_planner = list(evidence(book, contract)) if contract else [], list(plans(book))
        wanted = [
            *brief(book, limits.language),
            *lessons(book),
            *near,
            *(sample_passages(book, chapter, contract) if contract else ()),
            *named_files,
            *memory.rows(due, "due"),
            *(who_does_not_know(memory, window) if mode != "disabled" else ()),
            *memory.unconfirmed(),
            *authors_events(memory, window),
            *(for_the_writer(memory, contract, window) if contract else shapes(book, state, chapter)),
            *notes.bearing[:_FIRST_NOTES],
            *facts[:first],
            *memory.habits(),
            *(machine_habits(memory, voice) if contract else ()),
            *(remarks(book, chapter) if contract else ()),
            *planned,
            *for_the_planner,
            *notes.bearing[_FIRST_NOTES:],
            *(cards_as_notes(book, "\n".join(lines)) if mode == "disabled" else ()),
            *memory.passages([each for each in recalled if not window.holds(each.row.chapter)]),
            *facts[first:],
            *notes.rest,
        ]
        if voice and contract:
            voice.names = foreign_names(memory, voice.names, contract, wanted)
    wanted = _each_file_once(wanted, window)
    distinct = {piece.label: piece for piece in reversed(wanted) if piece.text}
    # With the smallest window, a whole prompt keeps to its budget, so the smallest models can still be used.
    held_back: dict[str, int] = dict.fromkeys(budgets, budget_used(book, window, past))
    if "others" in budgets and mode != "disabled":
        held_back["others"] += int(budgets["others"] * TEXT_SHARE)
    chosen = [distinct[label] for label in dict.fromkeys(piece.label for piece in wanted) if label in distinct]
    sources, left_out = fit(chosen, budgets, estimate_tokens("\n".join(demands)), held_back, limits.language)
    missed = {piece.label for piece in (*named_files, *for_the_planner, *notes.bearing)}
    for left in left_out:
        left.missed = "budget" if left.label in missed else None
    if voice:
        voice.passages = [piece.text for piece in sources if piece.section == "samples"]
    for piece in sources:
        if "others" not in piece.audiences:  # Only a finding needs the sentence behind a fact.
            piece.evidence = None
    if any(readers_of(each.row, window) is not None for each in recalled):
        reason = _("facts that the window itself shows are not repeated").say(limits.language)
        left_out.append(LeftOut(path=paths.SETTLEMENTS, label="text", audiences=audiences, reason=reason))
    if passed_over:
        reason = _("at least {count} more facts bear less on this chapter", count=passed_over).say(limits.language)
        left_out.append(LeftOut(path=paths.SETTLEMENTS, label="state", audiences=audiences, reason=reason))
    return ContextPackage(
        limits=limits,
        budgets=budgets,
        sources=[*past, *sorted(sources, key=reading_order)],
        window=window,
        left_out=untold + left_out + notes.withheld + cut_by_spending(book, pipeline, rooms, window),
        state_mode=mode,
        ahead=is_ahead(book, chapter),
    )


def about_the_text(book: Book, chapter: int, contract: Contract, package: ContextPackage, prose: Prose) -> list[Source]:
    """What a draft brings up that its contract did not, in the room that is left of the reviewers' budget."""
    shown = package.shown_to("others")
    used = budget_used(book, package.window, shown) + estimate_tokens("\n".join(contract.demands()))
    room, labels = max(0, package.budgets["others"] - used), {piece.label for piece in shown}
    with story_before(book, chapter) as state:
        lines = [paragraph.text for paragraph in prose.paragraphs]
        recalled, __ = recall(state, lines, state.mentioned(prose.body), limit=len(shown) + room // _TOKENS_A_ROW)
        memory = Memory(book, state, chapter, package.limits.language, [])
        unseen = [
            each for each in recalled if each.row.ref not in labels and readers_of(each.row, package.window) != []
        ]
        facts = (
            list(memory.rows(unseen[: room // LEAST_TOKENS_A_ROW], "state")) if package.state_mode != "disabled" else []
        )
        notes = [piece for piece in notes_for(memory, lines, 0).bearing if piece.label not in labels]
    wanted = list(in_turns(facts, notes))
    return sorted(fit(wanted, {"others": room}, 0, {}, memory.language)[0], key=reading_order)


def budget_used(book: Book, window: Window, shown: list[Source]) -> int:
    """Of the window and the summaries, a role's budget bears only the least that they can shrink to."""
    told = sum(cost(piece) for piece in shown if piece.section == "story")
    least = min(told, least_for_summaries(book)) + ENDING_TOKENS * bool(window.chapters)
    return sum(map(cost, shown)) - told + least


def _most_facts(budget: int) -> int:
    """With the text in view, facts need not fill a large budget. They are the part of a prompt that is never cached."""
    return min(budget // _TOKENS_A_ROW, 80 + budget // 100)


def _each_file_once(wanted: list[Source], window: Window) -> list[Source]:
    """A file that the contract names may also be a chapter of the window."""
    sent = {each.path for each in window.chapters if window.holds(each.number)}
    return [piece for piece in wanted if piece.section != "canon" or piece.path not in sent]


def _where_things_stand(memory: Memory, window: Window, planned: list[Source]) -> list[str]:
    """What the planner's facts are recalled by, since there is no contract yet."""
    ending = [prose_of(memory.book, last).ending(ENDING_TOKENS) for last in window.chapters[-1:]]
    texts = [piece.text for piece in (*planned, *islice(summaries(memory), NEAR_CHAPTERS))]
    return "\n".join(texts + ending).split("\n")


def _cast(state: State, contract: Contract | None) -> list[str]:
    return state.mentioned("\n".join([contract.viewpoint, *contract.cast])) if contract else []


def _starting_cast(state: State) -> list[str]:
    """Before anyone has been on the page, the planner is shown the cards that the author wrote."""
    return [row.subject for row in state.rows("r.kind = 'entity'", order="r.id LIMIT 60")]


def _neglected(state: State, chapter: int) -> list[Recalled]:
    """For the planner: open entries, those that have gone longest without a mention first."""
    rows = state.rows("r.standing = 'open'", order=f"r.since LIMIT {_MOST_DUE}")
    return [
        Recalled(
            row,
            ngettext(
                "open, and untouched for {count} chapter",
                "open, and untouched for {count} chapters",
                chapter - row.chapter,
            ),
        )
        for row in rows
    ]


def fit(
    wanted: list[Source], budgets: dict[Audience, int], reserved: int, held_back: dict[str, int], language: Language
) -> tuple[list[Source], list[LeftOut]]:
    """Give each audience all that is pinned, then the rest in order while it fits."""
    # Steering notes and lessons have limits of their own, so they neither overrun a budget nor push the story out.
    counted = [piece for piece in wanted if piece.pinned and piece.section not in ("steer", "lessons")]
    room = {}
    for audience, budget in budgets.items():
        pinned = reserved + sum(cost(piece) for piece in counted if audience in piece.audiences)
        if pinned > budget:
            raise InkgateError(
                _(
                    "What must never be cut (the contract, set-up, cast and last ending) takes about {pinned} "
                    "tokens, and this mode allows {budget}. Raise context.{audience} in {settings}, or shorten "
                    "intent/.",
                    pinned=pinned,
                    budget=budget,
                    audience=code_word("role", audience),
                    settings=paths.SETTINGS,
                ),
                next_command="inkgate continue",
            )
        room[audience] = max(0, budget - pinned - held_back.get(audience, 0))
    included, left_out = [], []
    for piece in wanted:
        asked = [audience for audience in piece.audiences if audience in budgets]
        tokens = 0 if piece.pinned else cost(piece)
        fits = [audience for audience in asked if tokens <= room[audience]]
        for audience in fits:
            room[audience] -= tokens
        if fits:
            if fits != piece.audiences:
                piece.audiences = fits
            included.append(piece)
        if denied := [audience for audience in asked if audience not in fits]:
            reason = _("its {tokens} tokens do not fit the budget", tokens=tokens).say(language)
            left_out.append(LeftOut(path=piece.path, label=piece.label, audiences=denied, reason=reason))
    return included, left_out


def reading_order(piece: Source) -> tuple[str, bool, list[int]]:
    """Summaries and passages go oldest first, notes as their files have them, and facts by subject, its card first."""
    numbers = list(map(int, _NUMBER.findall(piece.label)))
    if piece.section == "canon":
        return piece.path, False, numbers[-1:]
    if piece.section != "state":
        return "", False, {"story": numbers[-1:], "recalled": numbers}.get(piece.section, [])
    subject = _AFTER_SUBJECT.split(piece.text, 1)[0]
    return subject, ".n" not in piece.label, numbers
