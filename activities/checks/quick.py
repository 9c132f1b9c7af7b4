"""Every check that code alone can make: S2 runs them, and S4 and S6 run them again."""

from activities.checks import limits as limit_checks
from activities.checks import repeats, texture, voice
from activities.checks.machine_prose import machine_prose
from manuscripts.prose import Prose, length
from schemas.context import Limits
from schemas.findings import Finding

_CHECKS = (
    limit_checks.language,
    limit_checks.chapter_length,
    limit_checks.dialogue,
    limit_checks.forbidden,
    limit_checks.chatter,
    limit_checks.cut_off,
    limit_checks.escaped_breaks,
    repeats.repetition,
    texture.unbroken,
    texture.rhythm,
    machine_prose,
    voice.distance,
    voice.borrowed,
)


def quick_check(prose: Prose, limits: Limits) -> list[Finding]:
    return list(limit_checks.empty(prose, limits)) or [finding for check in _CHECKS for finding in check(prose, limits)]


def measure(prose: Prose, limits: Limits) -> dict[str, int | float | str]:
    return {
        "length": length(prose.body, limits.rule),
        "length_rule": limits.rule,
        "paragraphs": len(prose.paragraphs),
        "sentences": len(prose.sentences),
        "dialogue_ratio": round(limit_checks.dialogue_share(prose, limits), 3),
    }
