"""The prompt of an eval's one-prompt condition.

The product is measured against it, so it has a layout of its own, which does not move when the product's does.
"""

import math
from bisect import bisect
from functools import partial
from itertools import accumulate

from activities.prompts.library import labelled, render
from manuscripts.prose import UNITS, estimate_tokens
from schemas.calls import Prompt
from schemas.steps import Frozen

_NOTES = ("book", "boundaries", "style", "plan", "canon")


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
