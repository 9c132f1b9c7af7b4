"""An exact passage of a text: taking it, finding it again, and naming it to a model."""

import re

from rapidfuzz.distance import Postfix, Prefix

from manuscripts.prose import Prose
from schemas.errors import InkgateError
from schemas.selection import Extent, Selection
from schemas.words import Language, _

_SURROUNDINGS = 32
_LONGEST_QUOTE = 160


def select(prose: Prose, extent: Extent) -> Selection:
    """Space at either end is left out, and so is the heading."""
    text = prose.text
    near = (each for each in prose.paragraphs if each.start < extent.end and each.end > extent.start)
    touched = [each for each in near if text[max(each.start, extent.start) : min(each.end, extent.end)].strip()]
    if not touched or extent.end > len(text):
        raise InkgateError(_("Those words are not in the text. Select them again."))
    start, end = max(extent.start, touched[0].start), min(extent.end, touched[-1].end)
    quote = text[start:end].strip()
    start = text.index(quote, start)
    end = start + len(quote)
    before, after = text[max(prose.paragraphs[0].start, start - _SURROUNDINGS) : start], text[end : end + _SURROUNDINGS]
    others = (likeness for at, likeness in _occurrences(prose, quote, before, after).items() if at != start)
    return Selection(
        start=start,
        end=end,
        first=touched[0].paragraph,
        last=touched[-1].paragraph,
        quote=quote,
        before=before,
        after=after,
        rival=max(others, default=-1),
    )


def follow(selection: Selection, prose: Prose) -> Selection | None:
    """The same words in another text, or None if they are gone. Another occurrence never stands in for them."""
    found = _occurrences(prose, selection.quote, selection.before, selection.after)
    enough = min(selection.rival + 1, len(selection.before + selection.after))
    likely = [at for at, likeness in found.items() if likeness >= enough]
    if not likely:
        return None
    start = max(likely, key=lambda at: (found[at], -abs(at - selection.start)))
    return select(prose, Extent(start=start, end=start + len(selection.quote)))


def cite(selection: Selection, prose: Prose, language: Language) -> str:
    """For a model, which knows paragraphs by number: `[3] «bell»`, and which one if the paragraph has several."""
    first, last, quote = selection.first, selection.last, " ".join(selection.quote.split())
    if len(quote) > _LONGEST_QUOTE:
        quote = f"{quote[: _LONGEST_QUOTE // 2]}…{quote[-_LONGEST_QUOTE // 2 :]}"
    if first < last:
        return f"[{first}-{last}] «{quote}»"
    paragraph = prose.paragraphs[first - 1]
    places = [at for at in _occurrences(prose, selection.quote, "", "") if paragraph.start <= at < paragraph.end]
    if len(places) == 1:
        return f"[{first}] «{quote}»"
    head, tail = selection.before.rpartition("\n")[2], selection.after.partition("\n")[0]
    context = f"{head}⟦{quote}⟧{tail}"
    which = _(
        "(occurrence {place} of {count} in that paragraph: {context})",
        place=places.index(selection.start) + 1,
        count=len(places),
        context=context,
    )
    return f"[{first}] «{quote}» {which.say(language)}"


def _occurrences(prose: Prose, quote: str, before: str, after: str) -> dict[int, int]:
    """Where the words stand in the body, and how many characters of these surroundings they have there."""
    text = prose.text

    def likeness(at: int) -> int:
        behind, ahead = text[max(0, at - len(before)) : at], text[at + len(quote) : at + len(quote) + len(after)]
        return Postfix.similarity(behind, before) + Prefix.similarity(ahead, after)

    matches = re.compile(f"(?={re.escape(quote)})").finditer(text, len(text) - len(prose.body))
    return {match.start(): likeness(match.start()) for match in matches}
