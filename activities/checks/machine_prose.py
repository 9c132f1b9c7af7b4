"""Habits of machine prose: one finding for each that a chapter has far more of than a person, or its author, would."""

from collections import Counter
from collections.abc import Iterator

from activities.checks.limits import found
from activities.checks.quotes import sentences_at
from manuscripts.prose import Prose
from novel_store.story.machine_prose import MORAL, NAMES, PHRASES, WORDS, Overuse, overuses
from schemas.context import Limits
from schemas.findings import Finding
from schemas.words import Words, _

_MOST_LISTED = 6


def machine_prose(prose: Prose, limits: Limits) -> Iterator[Finding]:
    for each in overuses(prose, limits.language, limits.voice):
        span = sentences_at(prose, *each.found[0].span())
        if each.habit == MORAL:
            issue, fix = _("The chapter closes on a moral or a forecast."), _("End on what is done, said or seen.")
        else:
            issue, fix = _told(each, limits), _("Keep one or two, and say the rest plainly.")
        if each.habit == PHRASES:
            fix = _("Say what this person does, here.")
        yield found(
            limits, each.habit, "MINOR" if each.habit == PHRASES else "ADVISORY", issue, fix, at=span, category="prose"
        )


def _told(overuse: Overuse, limits: Limits) -> Words:
    habit, count, usual = NAMES[overuse.habit], len(overuse.found), overuse.expected
    if overuse.habit in (WORDS, PHRASES):
        listed = [word for word, __ in Counter(match[0].lower() for match in overuse.found).most_common(_MOST_LISTED)]
        habit = _("{habit} ({listed})", habit=habit, listed=listed)
    if limits.voice:
        return _(
            "Overused: {habit}. There are {count} here, where you would have about {usual:.0f}.",
            habit=habit,
            count=count,
            usual=usual,
        )
    return _(
        "Overused: {habit}. There are {count} here, where a person would have about {usual:.0f}.",
        habit=habit,
        count=count,
        usual=usual,
    )
