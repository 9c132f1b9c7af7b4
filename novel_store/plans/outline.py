"""What the author's outline asks of a chapter. A point is one sentence of it, and is due within a span of chapters."""

from dataclasses import dataclass
from typing import NamedTuple

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.plans.tree import authors_outline, descend, outline_of
from schemas.authors_outline import AuthorsOutline, Stretch
from schemas.contract import Contract
from schemas.plans import Outline


class Point(NamedTuple):
    text: str
    span: range
    """Empty until it has been given a place."""
    since: int = 0
    """The first chapter that could have held it."""


@dataclass(frozen=True)
class Asked:
    """Of one chapter."""

    title: str
    described: bool
    """The author has said what happens in it, or in a short range that holds it."""
    own: list[str]
    """The points that its contract must hold."""
    shared: list[Point]
    """Those of a range, which no earlier chapter has held. Its last chapter must hold them."""
    begun: list[str]
    """Those among them whose range began before they had a place in it, so that they may have been told already."""

    def due(self, chapter: int) -> list[str]:
        return [point.text for point in self.shared if point.span[-1] == chapter]

    def held_by(self, contract: Contract, chapter: int) -> Contract:
        """The contract with exactly the points that are its own, are due, or that it has taken and still stand."""
        told = [text for text in contract.told_earlier or () if text in self.begun]
        taken = {*(contract.points or ()), *self.due(chapter)} - {*told}
        points = list(dict.fromkeys([*self.own, *(point.text for point in self.shared if point.text in taken)]))
        if points == (contract.points or []) and not (self.shared and contract.points is None):
            return contract
        return contract.model_copy(update={"points": points, "told_earlier": told or None})


def points_of(stretch: Stretch) -> list[str]:
    """A chapter that has only a title is to be about that."""
    return stretch.points or [stretch.title] * bool(stretch.title and stretch.kind == "chapters")


def is_summary(outline: AuthorsOutline, stretch: Stretch) -> bool:
    """A volume whose every chapter is described only sums them up."""
    described = (each.span for each in outline.stretches if each.is_detailed and each.span[0] in stretch.span)
    return (
        stretch.kind == "volume" and bool(stretch.span) and {n for span in described for n in span} >= {*stretch.span}
    )


def placed(outline: AuthorsOutline, stretches: list[Stretch], levels: list[Outline]) -> list[Point]:
    """Their points, each in the narrowest span that the author, or a level of the plan below them, has given it."""
    points = [
        Point(text, each.span, each.span.start)
        for each in stretches
        if not is_summary(outline, each)
        for text in points_of(each)
    ]
    for level in levels:
        places = {text: span for span, part in level.spans() for text in part.points or ()}
        points = [_narrowed(point, places[point.text]) if point.text in places else point for point in points]
    return list(dict.fromkeys(points))


def _narrowed(point: Point, place: range) -> Point:
    span = overlap(point.span, place) if point.span else place
    return Point(point.text, span or point.span, point.since or place.start)


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def unheld(book: Book, points: list[Point], chapter: int) -> list[Point]:
    """Those that no chapter before this one has held."""
    first = min((point.since for point in points if point.since), default=chapter)
    latest = {text: number for number in range(first, chapter) for text in held_in(book, number)}
    return [point for point in points if not point.since or latest.get(point.text, 0) < point.since]


def held_in(book: Book, chapter: int) -> list[str]:
    contract = contract_of(book, chapter)
    return [*(contract.points or ()), *(contract.told_earlier or ())] if contract else []


def contract_of(book: Book, chapter: int) -> Contract | None:
    path = paths.chapter_paths(chapter).contract
    return book.shared(Contract, path) if book.has(path) else None


def asked_of(book: Book, chapter: int) -> Asked:
    outline = authors_outline(book)
    around = [each for each in outline.stretches if chapter in each.span or not each.span]
    own = [each for each in around if each.kind == "chapters" and len(each.span) == 1]
    wider = [each for each in around if each not in own]
    described = any(each.is_detailed and points_of(each) for each in around)
    levels = [outline_of(book, "project"), *(detail for __, detail in descend(book, chapter))] if wider else []
    here = [point for point in placed(outline, wider, list(filter(None, levels))) if chapter in point.span]
    shared = unheld(book, here, chapter)
    starts = {point.since for point in shared if point.since < chapter}
    unaware = {start for start in starts if not (contract := contract_of(book, start)) or contract.points is None}
    # A volume of no fixed length may have been under way before a plan gave its points their place.
    began = {text: each.first for each in wider if each.first for text in each.points}
    return Asked(
        title=own[0].title if own else "",
        described=described,
        own=[text for each in own for text in points_of(each)],
        shared=shared,
        begun=[
            point.text for point in shared if point.since in unaware or began.get(point.text, chapter) < point.since
        ],
    )


def follows_outline(chapter: Chapter) -> bool:
    """A chapter that has been settled, or that the author wrote, stays as it is."""
    book, progress = chapter.book, chapter.progress
    return book.has(paths.OUTLINE) and not (progress.outcome or progress.brought or book.is_settled(chapter.number))


def strays_from_outline(chapter: Chapter) -> bool:
    """Whether an open chapter's contract, or its options, were made for another outline than today's."""
    book, progress, number = chapter.book, chapter.progress, chapter.number
    if not follows_outline(chapter):
        return False
    if progress.selection and not progress.frozen and not is_planners_contract(chapter):
        return False  # S0 is about to give it its points.
    offered = [option.contract for option in progress.options.options] if progress.options else []
    asked = asked_of(book, number)
    contracts = [progress.contract] if progress.contract else offered
    return any((asked.held_by(each, number).points or []) != (each.points or []) for each in contracts)


def is_planners_contract(chapter: Chapter) -> bool:
    """Then it can be planned again. One that the author has worded only has its points exchanged."""
    progress = chapter.progress
    if not (progress.selection and progress.options):
        return not progress.selection
    return chapter.read_contract().data() in [option.contract.data() for option in progress.options.options]
