"""The tokens that the coming chapters should take: each role's own part, and the window that each call reads."""

import math
from statistics import mean
from typing import NamedTuple

from activities.context.history import window_for
from activities.llm.context_size import window_room
from activities.llm.dialect import with_profile
from activities.llm.routing import Route
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.calls.spending import Spend
from novel_store.story.ahead import first_unwritten
from novel_store.story.window import ENDING_TOKENS, start_among
from schemas.pipeline import Pipeline, pipeline_of
from schemas.stages import Role

INSTRUCTIONS = 1200
"""In tokens: a role's own prompt."""
EXTRACTION = 1500
QUERIES, PASSAGES, FINDINGS = 700, 8000, 300
"""What is asked about a chapter, what the earlier ones say on it, and what a reader makes of it."""
_OPTION, _PLAN = 700, 1200
_SUMMARY, _SUMMARIES_SHARE = 150, 0.1
_WORKED_OUT = 200
"""So many chapters stand for any more."""
_NO_CACHED_PRICE = ("anthropic", "ollama")


class Tokens(NamedTuple):
    sent: float
    received: float
    cached: float = 0
    """Of those that are sent."""


class Calls(NamedTuple):
    """One role's, for one chapter."""

    number: float
    tokens: Tokens


def clean_chapter(book: Book) -> dict[Role, Calls]:
    """With full context packages but no window, and the choice left to the planner, who then writes one option."""
    pipeline, settings, limits = _pipeline(book), book.settings(), resolve_limits(book, None)
    planner, writer, others = (budget * pipeline.context_share for budget in settings.context.of_roles)
    text, parts = _text(book), math.ceil(limits.target / settings.length.for_one_call(limits.rule))
    # The look-up is first to read the draft, and the auditor first to read the passages. The rest find them cached.
    draft, reviews = others + text, len(pipeline.reviewers) + pipeline.self_review
    read, audited = reviews * draft + len(pipeline.reviewers) * PASSAGES, 2 * (draft + INSTRUCTIONS) + PASSAGES
    calls: dict[Role, Calls] = {
        "planner": Calls(1, Tokens(planner + INSTRUCTIONS, _OPTION)),
        "writer": Calls(parts, Tokens(parts * (writer + INSTRUCTIONS), text, (parts - 1) * writer)),
        "auditor": Calls(2, Tokens(audited, QUERIES + FINDINGS + EXTRACTION * pipeline.joint_audit, draft)),
        "archivist": Calls(1, Tokens(draft + INSTRUCTIONS, EXTRACTION, draft)),
        "reviewer": Calls(reviews, Tokens(read + reviews * INSTRUCTIONS, reviews * FINDINGS, read)),
    }
    return {role: each for role, each in calls.items() if role != "archivist" or not pipeline.joint_audit}


def expected_usage(
    book: Book,
    routes: dict[Role, Route],
    chapters: int,
    by_role: dict[Role, Spend],
    by_chapter: dict[int, Spend],
    plans: int = 0,
) -> dict[Role, Tokens]:
    """From the chapters that were observed, if any were, and from how the window will differ from theirs.

    `plans` is how many levels of the plan are to be made besides.
    """
    seen, first = len(by_chapter), first_unwritten(book)
    calls = {
        role: Calls(s.calls / seen, Tokens(s.input_tokens / seen, s.output_tokens / seen, s.cached_tokens / seen))
        for role, s in by_role.items()
    } or clean_chapter(book)
    rooms = {role: window_room(route, max(book.settings().context.of_roles)) for role, route in routes.items()}
    window = window_for(book, book.next_chapter(), _pipeline(book), list(rooms.values()))
    length = round(mean([each.tokens for each in window.chapters if not each.start] or [_text(book)]))
    usage, paid_for = {}, set[str]()
    for role, (count, own) in calls.items():
        size, route = min(window.size, rooms.get(role, window.size)), routes.get(role)
        coming = _mean([_opening(n, size, length) for n in range(first, first + min(chapters, _WORKED_OUT))])
        past = _mean([_as_observed(_opening(n, size, length), spend) for n, spend in by_chapter.items()])
        more = count * (coming.whole - past.whole)
        # A model's first call pays in full for what is new in the window.
        model = route.name if route else ""
        cached = own.cached + more - (0 if model in paid_for else coming.new - past.new)
        paid_for.add(model)
        sent, cached = max(0, own.sent + more), max(0, cached) if _caches(role, routes, by_role) else 0
        usage[role] = Tokens(chapters * sent, chapters * own.received, chapters * min(sent, cached))
    # A level of the plan is made from what a chapter's planner reads.
    own = usage.get("planner", Tokens(0, 0))
    each = own.sent / chapters or clean_chapter(book)["planner"].tokens.sent
    return usage | {"planner": Tokens(own.sent + plans * each, own.received + plans * _PLAN, own.cached)}


class _Opening(NamedTuple):
    """The window, with the summaries before it."""

    whole: float = 0
    new: float = 0
    """What the last chapter's did not have."""


def _opening(chapter: int, size: int, length: int) -> _Opening:
    """In a book whose chapters are all of this length."""

    def start(number: int) -> int:
        fitting = range(max(1, number - size // length), number)
        return fitting.start + start_among(dict.fromkeys(fitting, length), size)

    if chapter == 1:
        return _Opening()
    text = (chapter - (first := start(chapter))) * length or max(size, ENDING_TOKENS)
    whole = text + min(_SUMMARY * (first - 1), size * _SUMMARIES_SHARE)
    return _Opening(whole, length if first == start(chapter - 1) else whole)


def _as_observed(opening: _Opening, spend: Spend) -> _Opening:
    """A chapter whose calls were too small to have held its window was written without one."""
    return opening if spend.input_tokens > spend.calls * opening.whole else _Opening()


def _mean(openings: list[_Opening]) -> _Opening:
    return _Opening(*map(mean, zip(*openings, strict=True)))


def _caches(role: Role, routes: dict[Role, Route], by_role: dict[Role, Spend]) -> bool:
    """Whether its model has reported cached input or, if nothing has been observed, its provider may."""
    if not ((route := routes.get(role)) and route.endpoint):
        return False
    if not by_role:
        return with_profile(route.endpoint).provider not in _NO_CACHED_PRICE
    return any(spend.cached_tokens for other, spend in by_role.items() if routes[other].name == route.name)


def _pipeline(book: Book) -> Pipeline:
    return pipeline_of(book.setup().automation_mode)


def _text(book: Book) -> float:
    limits = resolve_limits(book, None)
    return limits.target * (1.7 if limits.rule == "words" else 0.6)
