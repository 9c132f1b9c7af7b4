"""The author's measurable limits. Precedence: contract, author's set-up, style profile, project default."""

from typing import TypeVar

from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.context import Limits
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.intent import LengthRange, RatioRange
from schemas.project import Quality
from schemas.settings import BookSettings, LengthRule
from schemas.words import Language, _, language_of

N = TypeVar("N", int, float)


def check_ready_to_write(book: Book) -> None:
    """Read every setting that a chapter will need, so that a mistake shows before anything is spent."""
    resolve_limits(book, None)
    if not book.setup().author_confirmed:
        raise InkgateError(
            _("The set-up in {setup} has not been confirmed. Read it, then confirm it.", setup=paths.SETUP),
            next_command="inkgate setup --confirm",
        )


def usual_rule(language: Language) -> LengthRule:
    return "words" if language == "en" else "characters"


def resolve_limits(book: Book, contract: Contract | None, settings: BookSettings | None = None) -> Limits:
    setup, style, project, counting = book.setup(), book.style(), book.project(), (settings or book.settings()).length
    quality = project.quality if counting.project_defaults else Quality()
    language = language_of(setup.language)
    own_length, default_length = setup.chapter_length or LengthRange(), quality.chapter_length or LengthRange()
    own_ratio, default_ratio = setup.dialogue_ratio or RatioRange(), quality.dialogue_ratio or RatioRange()
    lengths = [(own_length.min_cjk, own_length.max_cjk), (default_length.min_cjk, default_length.max_cjk)]
    ratios = [
        (own_ratio.min, own_ratio.max),
        (style.dialogue.min_ratio, style.dialogue.max_ratio),
        (default_ratio.min, default_ratio.max),
    ]
    terms, marks = style.surface.forbidden_terms, style.surface.forbidden_punctuation
    if contract:
        lengths[:0] = [(contract.min_chars, contract.max_chars), (contract.word_target_min, contract.word_target_max)]
        ratios[:0] = [(contract.dialogue_ratio_min, contract.dialogue_ratio_max)]
        terms, marks = terms + contract.forbidden_terms, marks + contract.forbidden_punctuation
    min_length, max_length = first_bounds(lengths)
    min_dialogue, max_dialogue = first_bounds(ratios)
    return Limits(
        language=language,
        rule=counting.rule or usual_rule(language),
        min_length=min_length,
        max_length=max_length,
        min_dialogue=min_dialogue,
        max_dialogue=max_dialogue,
        exact=setup.exact_limits or None,
        forbidden_terms=list(dict.fromkeys(terms)),
        forbidden_punctuation=list(dict.fromkeys(marks)),
        rhythm=style.rhythm,
    )


def first_bounds(ranges: list[tuple[N | None, N | None]]) -> tuple[N | None, N | None]:
    """Take each bound from the first range that sets it. Null is unset, and 0 switches the bound off.

    A later bound that would leave no room beside an earlier one is dropped.
    """
    low: N | None = None
    high: N | None = None
    for lower, upper in ranges:
        if low is None and lower is not None and not (high and lower >= high):
            low = lower
            high = upper if high is None else high
        if high is None and upper is not None and not (low and upper <= low):
            high = upper
    return low or None, high or None
