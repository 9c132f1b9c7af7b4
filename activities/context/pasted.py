"""An eval's one-prompt condition: what an author would paste into a chat.

The product is measured against it, so it has a layout of its own, which does not move when the product's does.
"""

import math
from bisect import bisect
from functools import partial
from itertools import accumulate

from activities.context.brief import brief
from activities.context.free_notes import canon_notes, evidence
from activities.context.sources import source
from activities.prompts.library import labelled, render
from manuscripts.prose import UNITS, estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.ahead import is_ahead, standing_path
from schemas.calls import Prompt
from schemas.context import ContextPackage, Source
from schemas.contract import Contract
from schemas.pipeline import Pipeline
from schemas.steps import Frozen
from schemas.words import _

_NOTES = ("book", "boundaries", "style", "plan", "canon")


def pasted_context(book: Book, chapter: int, contract: Contract, pipeline: Pipeline) -> ContextPackage:
    """The set-up and the author's own notes, then the whole story so far."""
    limits, demands = resolve_limits(book, contract), "\n".join(contract.demands())
    notes = [*brief(book, limits.language), *evidence(book, contract), *canon_notes(book, demands, with_cards=True)]
    sources = [piece for piece in notes if piece.text] + [_chapter(book, number) for number in range(1, chapter)]
    return ContextPackage(
        limits=limits,
        budgets={"writer": estimate_tokens(labelled(sources) + demands)},
        sources=sources,
        state_mode="disabled",
        ahead=is_ahead(book, chapter),
    )


def _chapter(book: Book, number: int) -> Source:
    path = standing_path(book, number)
    return source(book, f"chapter-{number}", "story", path, book.prose(path).text.strip(), _("the text so far"))


def pasted_prompt(frozen: Frozen, chapter: int, so_far: str, target: int, room: float = math.inf) -> Prompt:
    """A model that cannot take the whole story gets the latest chapters that fit its `room`, and at least one."""
    limits, shown = frozen.package.limits, frozen.package.shown_to("writer")
    story = [f"{labelled([piece])}\n" for piece in shown if piece.section == "story"]
    sizes = list(accumulate(map(estimate_tokens, reversed(story))))
    story = story[-max(1, bisect(sizes, room)) :]
    sections = {name: labelled(piece for piece in shown if piece.section == name) for name in _NOTES}
    sections["story"] = "".join(story).rstrip()
    user = render(
        limits.language,
        "one_prompt_layout",
        sections={name: lines for name, lines in sections.items() if lines},
        limits=limits,
        unit=UNITS[limits.rule].say(limits.language),
        chapter=chapter,
        contract=frozen.contract,
        so_far=so_far,
        target=target,
    )
    return Prompt(
        render(limits.language, "one_prompt_system"),
        user,
        shared=(user.partition(story[0])[0], *story) if story else (),
        window=sizes[len(story) - 1] if story else 0,
        narrowed=partial(pasted_prompt, frozen, chapter, so_far, target),
    )
