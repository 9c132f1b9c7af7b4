"""Fitting sources to each role's budget."""

import re

from novel_store import paths
from novel_store.book import Book
from novel_store.context.brief import brief
from novel_store.context.habits import habits
from novel_store.context.history import DETAILED_CHAPTERS, previous_ending, recent_chapters
from novel_store.context.notes import canon_notes, evidence, plans
from novel_store.limits import resolve_limits
from novel_store.prose import estimate_tokens
from schemas.context import Audience, ContextPackage, LeftOut, Source
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.pipeline import Pipeline


def compile_context(book: Book, chapter: int, contract: Contract | None, pipeline: Pipeline) -> ContextPackage:
    """With no contract yet, compile for the planner; with one, for everyone else."""
    limits = resolve_limits(book, contract)
    budgets = book.settings().context.model_dump()
    audiences: list[Audience] = ["writer", "others"] if contract else ["planner"]
    demands = "\n".join([*contract.lines().values(), *contract.cast]) if contract else ""
    ending = list(previous_ending(book, chapter))
    recent = list(recent_chapters(book, chapter))
    wanted = [
        *brief(book, limits.language),
        *ending,
        *(evidence(book, contract) if contract else ()),
        *recent[:DETAILED_CHAPTERS],
        *(habits(book, chapter, limits.language) if contract else ()),
        *plans(book),
        *canon_notes(book, demands + "".join(piece.text for piece in ending)),
        *recent[DETAILED_CHAPTERS:],
    ]
    shares = {audience: int(budgets[audience] * pipeline.context_share) for audience in audiences}
    sources, left_out = fit([piece for piece in wanted if piece.text], shares, reserved=estimate_tokens(demands))
    return ContextPackage(limits=limits, budgets=shares, sources=sorted(sources, key=_reading_order), left_out=left_out)


def fit(wanted: list[Source], budgets: dict[Audience, int], reserved: int) -> tuple[list[Source], list[LeftOut]]:
    """Give each audience all that is pinned, then the rest in order while it fits."""
    room = {}
    for audience, budget in budgets.items():
        pinned = reserved + sum(cost(piece) for piece in wanted if piece.pinned and audience in piece.audiences)
        if pinned > budget:
            raise InkgateError(
                f"What must never be cut (the contract, the set-up and the last ending) takes about {pinned} tokens, "
                f"and this mode allows {budget}. Raise context.{audience} in {paths.SETTINGS}, or shorten intent/.",
                f"不可删减的内容（契约、设定和上一章结尾）约需 {pinned} token，而当前模式只有 {budget}。"
                f"请调高 {paths.SETTINGS} 中的 context.{audience}，或精简 intent/ 下的文件。",
                next_command="inkgate continue",
            )
        room[audience] = budget - pinned
    included, left_out = [], []
    for piece in wanted:
        asked = [audience for audience in piece.audiences if audience in budgets]
        tokens = 0 if piece.pinned else cost(piece)
        fits = [audience for audience in asked if tokens <= room[audience]]
        for audience in fits:
            room[audience] -= tokens
        if fits:
            included.append(piece.model_copy(update={"audiences": fits}))
        if denied := [audience for audience in asked if audience not in fits]:
            reason = f"its {tokens} tokens do not fit the budget"
            left_out.append(LeftOut(path=piece.path, label=piece.label, audiences=denied, reason=reason))
    return included, left_out


def cost(piece: Source) -> int:
    return estimate_tokens(f"[{piece.label}] {piece.text}\n")


def _reading_order(piece: Source) -> int:
    """Chapters are chosen nearest first, and read oldest first. Everything else keeps its order."""
    match = re.fullmatch(r"chapter-(\d+)", piece.label)
    return int(match[1]) if match else 0
