"""What a book has cost, and what more chapters would."""

from dataclasses import dataclass

from activities.llm.prices import ListPrices, prices_of
from activities.llm.routing import route
from inkgate.operations.reading_time import reading_seconds
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.calls.spending import Spend, spent_by
from novel_store.extraction.agenda import remaining, waves
from novel_store.story.passages import settled_text
from schemas.errors import InkgateError
from schemas.extraction import Agenda
from schemas.pipeline import pipeline_of
from schemas.settings import ContextBudgets
from schemas.stages import ROLES, Role
from schemas.user_config import Prices, UserConfig
from schemas.words import Words, _

_RECENT_CHAPTERS = 20
_INSTRUCTIONS = 1200
"""In tokens: a role's own prompt."""
_EXTRACTION = 3000
_QUERIES, _PASSAGES = 700, 8000
"""What is asked about a chapter, and what the earlier ones say on it."""
_RECONCILING = 1200
"""For each chapter of a wave: the ending before it, and its notes."""
_Usage = tuple[float, float, float]
"""Tokens sent, received and cached."""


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


def estimate(book: Book, config: UserConfig, chapters: int) -> Estimate:
    recent = range(max(1, book.next_chapter() - _RECENT_CHAPTERS), book.next_chapter())
    observed = len(spent_by(book, "chapter", chapters=recent))
    by_role = spent_by(book, "role", chapters=recent)
    each = {
        role: (spend.input_tokens / observed, spend.output_tokens / observed, spend.cached_tokens / observed)
        for role, spend in by_role.items()
    } or _unobserved(book)
    usage = {role: (chapters * sent, chapters * got, chapters * cached) for role, (sent, got, cached) in each.items()}
    seconds = round(chapters * sum(spend.seconds for spend in by_role.values()) / observed) if observed else None
    return _priced(book, config, usage, chapters, seconds, observed)


def estimate_reading(book: Book, config: UserConfig, agenda: Agenda) -> Estimate:
    """With full context packages, and no reply asked for twice."""
    unread, unaudited = remaining(book, agenda)
    texts = {number: _tokens_in(book, number) for number in {*unread, *unaudited}}
    around = book.settings().context.others + _INSTRUCTIONS
    style = 3 * _INSTRUCTIONS * (agenda.style or agenda.phase == "style")
    sent = style + sum(texts[n] + around for n in unread)
    received = _EXTRACTION * len(unread) + style / 4
    for wave in (wave for wave in waves(unread) if wave[1:]):
        sent, received = sent + around + _RECONCILING * len(wave), received + _EXTRACTION
    usage: dict[Role, _Usage] = {
        "archivist": (sent, received, 0),
        "auditor": (sum(2 * (texts[n] + around) + _PASSAGES for n in unaudited), (_QUERIES + 300) * len(unaudited), 0),
    }
    seconds = reading_seconds(book, config, unread, unaudited, style=bool(style))
    return _priced(book, config, usage, len(texts) or min(3, book.next_chapter() - 1), seconds, 0)


def largest_call(book: Book | None, roles: list[Role]) -> int:
    """The tokens, sent and received, of the largest call that these roles make for a chapter with a full context."""
    if not book:
        return ContextBudgets().planner + _INSTRUCTIONS
    usual = _unobserved(book)
    usual["auditor"] = ((usual["auditor"][0] + _PASSAGES) / 2, _QUERIES, 0)  # the larger of its two calls
    return round(max(sum(usual.get(role, usual["auditor"])) for role in roles))


def _tokens_in(book: Book, number: int) -> int:
    return estimate_tokens(settled_text(book, number).text)


def _priced(
    book: Book, config: UserConfig, usage: dict[Role, _Usage], chapters: int, seconds: int | None, observed: int
) -> Estimate:
    """At today's prices, which may not be those of any calls that were observed."""
    prices = _prices(book, config)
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


def _prices(book: Book, config: UserConfig) -> dict[Role, tuple[str, Prices | ListPrices | None]]:
    """For each role that an endpoint or a program serves."""
    try:
        routes = {role: route(role, book.settings(), config) for role in ROLES}
    except InkgateError:
        return {}
    return {role: (r.name, prices_of(r)) for role, r in routes.items() if r.service}


def _unobserved(book: Book) -> dict[Role, _Usage]:
    pipeline, budgets, limits = (
        pipeline_of(book.setup().automation_mode),
        book.settings().context,
        resolve_limits(book, None),
    )
    text, share = limits.target * (1.7 if limits.rule == "words" else 0.6), pipeline.context_share
    reading, reviews = budgets.others * share + text + _INSTRUCTIONS, len(pipeline.reviewers) + pipeline.self_review
    return {
        "planner": (budgets.planner * share + _INSTRUCTIONS, 600 * pipeline.options, 0),
        "writer": (budgets.writer * share + _INSTRUCTIONS, text, 0),
        "archivist": (0 if pipeline.joint_audit else reading, _EXTRACTION, 0),
        "auditor": (2 * reading + _PASSAGES, _QUERIES + 300, 0),
        "reviewer": (reviews * reading + len(pipeline.reviewers) * _PASSAGES, reviews * 300, 0),
    }


def no_price(models: list[str]) -> Words:
    names = ", ".join(models)
    return _("No price is set for {names}, so costs leave it out. Add `prices` in config.toml.", names=names)
