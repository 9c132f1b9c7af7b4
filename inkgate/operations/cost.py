"""What a book has cost, and what more chapters would."""

from dataclasses import dataclass, replace

from activities.llm.prices import prices_of
from activities.llm.routing import Route, route
from inkgate.operations.expected_planning import planning_calls
from inkgate.operations.expected_usage import (
    EXTRACTION,
    FINDINGS,
    INSTRUCTIONS,
    PASSAGES,
    QUERIES,
    Tokens,
    clean_chapter,
    expected_usage,
)
from inkgate.operations.reading_time import reading_seconds, study_seconds
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.calls.spending import Spend, spent_by
from novel_store.extraction.agenda import remaining, waves
from novel_store.notes.blocks import tokens_in
from novel_store.story.passages import settled_text
from novel_store.study.records import LINKED_AT_ONCE, chapters_read
from schemas.errors import InkgateError
from schemas.extraction import Agenda
from schemas.notes import Block
from schemas.questions import EVIDENCE_TOKENS
from schemas.settings import ContextBudgets
from schemas.stages import ROLES, Role
from schemas.study import Study, Studying
from schemas.user_config import UserConfig
from schemas.words import Words, _

_RECENT_CHAPTERS = 20
_DISSECTION, _LINKED, _LINKS = 700, 300, 50
"""For each chapter of a study: its notes, what is sent of them for linking, and what comes back."""
_RECONCILING = 1200
"""For each chapter of a wave: the ending before it, and its notes."""


@dataclass(frozen=True)
class Estimate:
    chapters: int
    tokens: int
    cost: float | None
    seconds: int | None
    observed_chapters: int
    """With none, the estimate is of clean chapters with full context packages."""
    unpriced: list[str]
    cached_share: float
    """Of the input."""
    counted_tokens: int
    """What would count against a limit on tokens."""
    planning_calls: int = 0
    """For the levels of the plan that these chapters lack. The figures include them."""


def estimate(book: Book, config: UserConfig, chapters: int) -> Estimate:
    recent = range(max(1, book.next_chapter() - _RECENT_CHAPTERS), book.next_chapter())
    by_chapter, by_role = (spent_by(book, column, chapters=recent) for column in ("chapter", "role"))
    by_role, observed = {role: by_role[role] for role in ROLES if role in by_role}, len(by_chapter)
    plans = planning_calls(book, chapters)
    usage = expected_usage(book, _routes(book, config), chapters, by_role, by_chapter, plans)
    seconds = round(chapters * sum(spend.seconds for spend in by_role.values()) / observed) if observed else None
    return replace(_priced(book, config, usage, chapters, seconds, observed), planning_calls=plans)


def estimate_reading(book: Book, config: UserConfig, agenda: Agenda) -> Estimate:
    """With full context packages, and no reply asked for twice."""
    unread, unaudited = remaining(book, agenda)
    texts = {number: _tokens_in(book, number) for number in {*unread, *unaudited}}
    around = book.settings().context.others + INSTRUCTIONS
    style = 3 * INSTRUCTIONS * (agenda.style or agenda.phase == "style")
    sent = style + sum(texts[n] + around for n in unread)
    received = EXTRACTION * len(unread) + style / 4
    for wave in (wave for wave in waves(unread) if wave[1:]):
        sent, received = sent + around + _RECONCILING * len(wave), received + EXTRACTION
    audited = sum(2 * (texts[n] + around) + PASSAGES for n in unaudited)
    # Each call reads another chapter, so little is cached, and only earlier readings can say how little.
    share = spent_by(book, "chapter", chapters=range(1)).get(0, Spend()).cached_share
    usage: dict[Role, Tokens] = {
        "archivist": Tokens(sent, received, sent * share),
        "auditor": Tokens(audited, (QUERIES + FINDINGS) * len(unaudited), audited * share),
    }
    seconds = reading_seconds(book, config, unread, unaudited, style=bool(style))
    return _priced(book, config, usage, len(texts) or min(3, book.next_chapter() - 1), seconds, 0)


def estimate_call(book: Book, config: UserConfig, role: Role, tokens: int) -> Estimate:
    """Of one call in which a role reads so much: a sample of the author's voice, or their corrections."""
    return _priced(book, config, {role: Tokens(tokens + INSTRUCTIONS, EXTRACTION)}, 0, None, 0)


def estimate_question(book: Book, config: UserConfig) -> Estimate:
    """With all the evidence that there is room for, and no reply asked for twice."""
    return _priced(book, config, {"auditor": Tokens(EVIDENCE_TOKENS + 2 * INSTRUCTIONS, FINDINGS)}, 0, None, 0)


def estimate_check(book: Book, config: UserConfig) -> Estimate:
    """Of a chapter that the author wrote, of the book's usual length: all but its planning and its writing."""
    usage = expected_usage(book, _routes(book, config), 1, {}, {})
    checking: dict[Role, Tokens] = {role: used for role, used in usage.items() if role not in ("planner", "writer")}
    return _priced(book, config, checking, 1, None, 0)


def estimate_notes(book: Book, config: UserConfig, parts: list[list[Block]]) -> Estimate:
    """Records take more words than the notes that they are made from."""
    text = sum(tokens_in(block) for part in parts for block in part)
    known = book.settings().context.others * (book.next_chapter() > 1)
    usage: dict[Role, Tokens] = {"archivist": Tokens(text + len(parts) * (INSTRUCTIONS + known), 2 * text)}
    return _priced(book, config, usage, 0, None, 0)


def estimate_study(book: Book, config: UserConfig, study: Study, left: Studying) -> Estimate:
    unread, total = len(left.unread), len(left.unread) + len(chapters_read(book, study))
    linked = sum(min(LINKED_AT_ONCE, total - LINKED_AT_ONCE * (place - 1)) for place in left.unlinked)
    text = sum(study.chapters[number - 1].tokens for number in left.unread)
    sent = text + INSTRUCTIONS * (unread + len(left.unlinked)) + _LINKED * linked
    usage: dict[Role, Tokens] = {"archivist": Tokens(sent, _DISSECTION * unread + _LINKS * linked)}
    return _priced(book, config, usage, unread, study_seconds(book, config, left), 0)


def largest_call(book: Book | None, roles: list[Role]) -> int:
    """The tokens, sent and received, of the largest call that these roles make for a chapter, less the window."""
    if not book:
        return ContextBudgets().planner + INSTRUCTIONS
    usual = clean_chapter(book)
    calls = (usual.get(role, usual["reviewer"]) for role in roles)
    return round(max((tokens.sent + tokens.received) / number for number, tokens in calls))


def _tokens_in(book: Book, number: int) -> int:
    return estimate_tokens(settled_text(book, number).text)


def _priced(
    book: Book, config: UserConfig, usage: dict[Role, Tokens], chapters: int, seconds: int | None, observed: int
) -> Estimate:
    """At today's prices, which may not be those of any calls that were observed."""
    prices = {role: (r.name, prices_of(r)) for role, r in _routes(book, config).items() if r.service}
    costs = [price.of(*map(round, used)) for role, used in usage.items() if (price := prices.get(role, ("", None))[1])]
    total = Spend(0, *(round(sum(column)) for column in zip(*usage.values(), strict=True)))
    return Estimate(
        chapters=chapters,
        tokens=total.tokens,
        cost=round(sum(costs), 4) if costs else None,
        seconds=seconds,
        observed_chapters=observed,
        unpriced=sorted({name for name, price in prices.values() if not price}),
        cached_share=total.cached_share,
        counted_tokens=total.counted_tokens,
    )


def _routes(book: Book, config: UserConfig) -> dict[Role, Route]:
    try:
        return {role: route(role, book.settings(), config) for role in ROLES}
    except InkgateError:
        return {}


def no_price(models: list[str]) -> Words:
    names = ", ".join(models)
    return _("No price is set for {names}, so costs leave it out. Add `prices` in config.toml.", names=names)
