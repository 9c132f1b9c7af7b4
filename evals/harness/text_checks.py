"""The checks that need only a story's text, whoever wrote it."""

from activities.checks.limits import occurrences
from activities.checks.quick import quick_check
from evals.harness.cases import CaseChapter
from evals.harness.results import Check
from manuscripts.prose import Prose
from schemas.context import Limits


def limits_kept(limits: dict[int, Limits | None], texts: dict[int, Prose]) -> Check:
    """The checks of S2, on the last text of every condition alike."""
    check = Check()
    for number, own in limits.items():
        if own and number in texts:
            found = quick_check(texts[number], own)
            check.count(next((f"{number}: {finding.issue}" for finding in found if finding.blocking), None))
        else:
            check.count(f"{number}: –")
    return check


def recalled(given: dict[int, CaseChapter], texts: dict[int, Prose]) -> Check:
    check = Check()
    for number, chapter in given.items():
        for recall in chapter.recalls:
            there = number in texts and any(occurrences(texts[number], words) for words in recall.any_of)
            check.count(None if there else f"{number}: {recall.what}")
    return check
