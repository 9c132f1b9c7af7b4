"""Telling a change from a typo, and keeping the state changes of the paragraphs that an edit left alone."""

from collections.abc import Callable
from typing import TypeVar

from rapidfuzz.distance import OSA

from novel_store.prose import HAN, Prose
from schemas.delta import Change, Delta, Use

G = TypeVar("G", bound=Change | Use)


def same_but_for_typos(one: str, other: str) -> bool:
    """A wrong character or two, punctuation aside. It cannot tell when one character turns the sense round."""
    one, other = ("".join(filter(str.isalnum, text.casefold())) for text in (one, other))
    slips = 1 if HAN.search(one) else 2
    return OSA.distance(one, other, score_cutoff=slips) <= slips


def only_typos(old: list[str], new: list[str]) -> bool:
    return len(old) == len(new) and all(map(same_but_for_typos, old, new))


def paragraphs(prose: Prose) -> list[str]:
    return [paragraph.text for paragraph in prose.paragraphs]


def carried_over(old: Delta, stored: Callable[[str], Prose], new: Delta, prose: Prose) -> Delta:
    """An archivist words a fact differently at each reading, which would look like a change to later chapters.

    So what was recorded of an unchanged paragraph stands, and only the rest is taken from the new reading.
    """

    def moved(item: G) -> G | None:
        if not (span := item.span):
            return item if item.edited else None
        was = stored(span.text_sha256).paragraphs[span.paragraph - 1]
        nearest = sorted(prose.paragraphs, key=lambda paragraph: abs(paragraph.paragraph - span.paragraph))
        if not (now := next((p for p in nearest if same_but_for_typos(was.text, p.text)), None)):
            return None
        at = now.text.find(span.quote)
        start, end = (now.start + at, now.start + at + len(span.quote)) if at >= 0 else (now.start, now.end)
        place = {"text_sha256": prose.sha256, "paragraph": now.paragraph, "start": start, "end": end}
        return item.model_copy(update={"span": span.model_copy(update=place | {"quote": prose.text[start:end]})})  # type: ignore[return-value]

    def merged(earlier: list[G], later: list[G]) -> list[G]:
        kept = [item for item in map(moved, earlier) if item]
        untouched = {item.span.paragraph for item in kept if item.span}
        fresh = [item for item in later if not item.span or item.span.paragraph not in untouched]
        last = max((int(item.id[1:]) for item in earlier), default=0)
        return kept + [item.model_copy(update={"id": f"{item.id[0]}{n}"}) for n, item in enumerate(fresh, last + 1)]  # type: ignore[misc]

    return new.model_copy(update={"items": merged(old.items, new.items), "uses": merged(old.uses, new.uses)})
