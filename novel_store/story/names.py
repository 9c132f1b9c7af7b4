"""Names and words: when two spellings are one, and where a text mentions them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from operator import add

from manuscripts.prose import HAN

_ARTICLE = re.compile(r"^(?:the|an?) ")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_RUN = rf"({HAN.pattern}+)|([^\W_\u3400-\u9fff]+)"
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_EMPTY_WORDS = frozenset(
    "the and for with that this from was were are has had have his her she him its their they them not but who what "
    "when where which into onto out about than then will would been being one you".split()
)


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """Case, width, spacing, punctuation and a leading article do not make another name."""
    plain = unicodedata.normalize("NFKC", name).casefold().strip()
    return _NOT_A_LETTER.sub("", _ARTICLE.sub("", plain)) or plain


def terms(text: str) -> set[str]:
    """What a text can be recalled by: pairs of Han characters, and the stems of other words."""
    found: set[str] = set()
    for han, word in re.findall(_RUN, text.casefold()):
        found.update(map(add, han, han[1:]))
        if len(word) > 2 and word not in _EMPTY_WORDS:
            found.add(_ENDING.sub("", word))
    return found


def mentions(text: str, names: Iterable[tuple[str, str]]) -> list[str]:
    """The entities that a text names, in the order in which it first does. `names` pairs a spelling with its entity."""
    lowered = text.lower()
    present = [(name, entity) for spelling, entity in names if (name := bare(spelling)).lower() in lowered]
    first: dict[str, int] = {}
    # Longest first, and blanked once found, so that 林青山 is not also a mention of 林青.
    for name, entity in sorted(present, key=lambda pair: -len(pair[0])):
        edge = "" if HAN.search(name) else r"\b"
        # "Will" is a name only with its capital; "brass key" is one either way.
        pattern = re.compile(
            edge + re.escape(name) + (edge and r"(?!\w)"), 0 if name.istitle() and " " not in name else re.IGNORECASE
        )
        if len(name) > 1 and (match := pattern.search(text)):
            first[entity] = min(first.get(entity, len(text)), match.start())
            text = pattern.sub(lambda found: "\0" * len(found[0]), text)
    return sorted(first, key=first.__getitem__)


def bare(name: str) -> str:
    return name[4:] if name[:4] in ("the ", "The ") else name
