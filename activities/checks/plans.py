"""Noticing a plan that waves its hand."""

import re

_GAP = re.compile(
    r"\b(?:and so on|etc|go(?:es)? on likewise|continues? (?:likewise|similarly|in (?:the same|this) (?:way|vein))"
    r"|same as (?:above|before|option \w)|tbd|to be (?:decided|determined))\W*$"
    r"|(?:以此类推|依此类推|余下类似|后续类似|其余同理|同上|待定|待补充)\W*$|^\W*略?\W*$",
    re.IGNORECASE,
)


def gaps(lines: list[str]) -> list[str]:
    """The lines that stand in for planning which was not done."""
    return [line for line in lines if _GAP.search(line)]
