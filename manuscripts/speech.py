"""What is said aloud in a text, and by whom."""

import re

from manuscripts.prose import length
from schemas.settings import LengthRule

SPEECH = re.compile(r"“[^”\n]*”|「[^」\n]*」|『[^』\n]*』|\"[^\"\n]*\"|(?<!\w)‘[^\n]*?’(?!\w)")
VERBS_OF_SAYING = ["said", "says", "asked", "asks", "answered", "replied", "cried", "说", "說", "道", "问", "問", "答"]
_TAG = 60
"""How many characters before a speech may say whose it is."""


def spoken_share(text: str, rule: LengthRule) -> float:
    spoken = " ".join(match[0][1:-1] for match in SPEECH.finditer(text))
    return length(spoken, rule) / max(1, length(text, rule))


def said_by(paragraph: str, names: list[str]) -> list[str]:
    """The speeches of a paragraph that the words beside them plainly give to the person who has these names."""
    name, verb = "|".join(map(re.escape, names)), "|".join(VERBS_OF_SAYING)
    # A Chinese tag opens its clause, so that in 他对阿梅说 the speaker is not 阿梅.
    before = re.compile(
        rf"(?:\b(?:{name}) (?:{verb})[,:] ?|(?:^|[。．！？，])(?:{name})[^\W的]{{0,5}}(?:{verb})[：，]?)$"
    )
    after = re.compile(
        rf",? ?(?:(?:{verb}) (?:{name})|(?:{name}) (?:{verb}))\b(?!['’])|(?:{name})[^\W的]{{0,5}}(?:{verb})[。．，]"
    )
    return [
        speech[0]
        for speech in SPEECH.finditer(paragraph)
        if before.search(paragraph[: speech.start()][-_TAG:]) or after.match(paragraph, speech.end())
    ]
