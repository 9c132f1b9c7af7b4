"""S1: the writer drafts the chapter, in one call or beat by beat."""

import math
from collections.abc import Callable, Sequence

from activities.attempt import Attempt
from activities.checks.repeats import Repeats
from activities.live_drafting import LiveDrafting
from activities.prompts.one_prompt import pasted_prompt
from manuscripts.opening import with_heading
from manuscripts.prose import Prose, length
from schemas.calls import Prompt
from schemas.decision import Decision
from schemas.findings import Finding
from schemas.steps import Decided, Drafted
from schemas.words import _, pgettext

SO_FAR_TOKENS = 3000
"""How much of the chapter's own text a later part is shown."""


async def draft(attempt: Attempt) -> Drafted | Decided:
    if attempt.chapter.has_old_lessons():  # Back to S0.
        name, why = f"lessons-{len(attempt.progress.entries)}", _("Your lessons have changed.")
        return Decided(decision=Decision(id=name, kind="review", by="inkgate", why=why.say(attempt.limits.language)))
    return Drafted(text=attempt.chapter.store(await write_chapter(attempt)))


async def write_chapter(attempt: Attempt, faults: Sequence[Finding] = (), notes: Sequence[str] = ()) -> Prose:
    contract, limits, number = attempt.frozen.contract, attempt.limits, attempt.chapter.number
    per_call = attempt.chapter.book.settings().length.for_one_call(limits.rule)
    parts = share_out(
        contract.beat_lines(), min(attempt.frozen.pipeline.most_parts, math.ceil(limits.target / per_call))
    )
    paragraphs: list[str] = []
    with LiveDrafting(attempt.chapter) as live:
        for place, beats in enumerate(parts):
            # Each part makes up for what the earlier ones ran over or under.
            left = limits.target - length("\n".join(paragraphs), limits.rule)
            target = max(left // (len(parts) - place), limits.target // len(parts) // 2)
            about = {"part": place + 1, "parts": len(parts), "beats": beats, "faults": faults, "notes": notes}
            job = f"writer{place + 1 if place else ''}"
            paragraphs += await _write_part(attempt, job, paragraphs, target, about, live)
    title = contract.title or ""
    heading = pgettext("heading", "Chapter {number}: {title}", number=number, title=title)
    own = Prose.of(heading.say(limits.language).rstrip(": "), paragraphs)
    story = with_heading(own, number).body.strip("\n")
    return Prose.of(own.title, [story]) if story else own


def share_out(beats: list[str], parts: int) -> list[list[str]]:
    parts = max(1, min(parts, len(beats)))
    return [beats[len(beats) * n // parts : len(beats) * (n + 1) // parts] for n in range(parts)]


async def _write_part(
    attempt: Attempt, job: str, before: list[str], target: int, about: dict[str, object], live: LiveDrafting
) -> list[str]:
    rule = attempt.limits.rule

    def size(written: list[str]) -> int:
        return length("\n".join(written), rule)

    def prompt(written: list[str]) -> Prompt:
        so_far = Prose("\n\n".join(before + written)).ending(SO_FAR_TOKENS)
        remaining = max(target - size(written), target // 8)
        if attempt.frozen.pipeline.context == "pasted":
            return pasted_prompt(attempt.frozen, attempt.chapter.number, so_far, remaining)
        return attempt.prompt("writer", "writer", None, so_far=so_far, target=remaining, **about)

    def enough(written: list[str]) -> bool:
        """A loop is not worth continuing: the gates will have it redrafted."""
        return size(written) > 2 * target or Repeats(Prose("\n\n".join(written))).loops

    def show(written: list[str], reply: Callable[[], str]) -> None:
        live.show(before + written, reply)

    title = attempt.frozen.contract.title or ""
    return await attempt.caller.prose(job, prompt, title=title, max_tokens=2 * target + 500, enough=enough, show=show)
