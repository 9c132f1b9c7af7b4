"""Holding the planner to the author's outline. The model says where a point goes, and code puts it there verbatim."""

from difflib import SequenceMatcher

from manuscripts.lines import width
from novel_store.book.folder import Book
from novel_store.plans.outline import Asked, Point, held_in, overlap, placed, unheld
from novel_store.plans.tree import authors_outline, node_named, outline_of
from schemas.authors_outline import Stretch
from schemas.contract import Contract
from schemas.errors import Wrong
from schemas.plans import Outline, Part
from schemas.replies import Direction, Placing, PlacingPart, Planned, PlannedPart, RangeDirection
from schemas.words import _

_MOST_POINTS = 400
_TELLING = 24
"""So wide a run of an author's words tells what their sentence says."""


def with_points(contract: Contract, direction: Direction, asked: Asked, chapter: int, later: list[str]) -> Contract:
    """`later` is what the next chapters hold, which no line for the writer may quote, even to forbid it."""
    if not (asked.own or asked.shared or later):
        return contract
    numbered = dict(enumerate((point.text for point in asked.shared), 1))
    said = (direction.holds, direction.told) if isinstance(direction, RangeDirection) else ([], [])
    taken, told = ([numbered[n] for n in numbers if n in numbered] for numbers in said)
    told = [text for text in told if text in asked.begun and text not in taken]
    chosen = {"title": asked.title or contract.title, "points": taken or None, "told_earlier": told or None}
    contract = asked.held_by(contract.model_copy(update=chosen), chapter)
    own = "\n".join([*(contract.points or ()), *told])
    secrets = [text for text in (*later, *numbered.values()) if text not in own]

    def safe(line: object) -> bool:
        return not any(_quotes(str(line), secret, own) for secret in secrets)

    lists = ("beats", "required_changes", "forbidden_changes")
    kept: dict[str, object] = {name: list(filter(safe, getattr(contract, name))) for name in lists}
    if asked.described:  # The author has said where it stops, and a ban could only hint at what is to come.
        kept["forbidden_changes"] = []
    if points := contract.points:
        kept |= {
            name: instead
            for name, instead in (("objective", points[0]), ("exit_state", points[-1]), ("whats_new", None))
            if not safe(getattr(contract, name) or "")
        }
        kept["beats"] = kept["beats"] or points
    return contract.model_copy(update=kept)


def _quotes(line: str, sentence: str, own: str) -> bool:
    sentence = sentence.rstrip("。.!！?？").casefold()
    run = SequenceMatcher(None, line.casefold(), sentence, autojunk=False).find_longest_match()
    shared = sentence[run.b : run.b + run.size]
    enough = min(_TELLING * (1.5 if shared.isascii() else 1), max(10, 0.7 * width(sentence)))
    return width(shared) >= enough and shared not in own.casefold()


def volumes_ahead(book: Book, first: int) -> list[Stretch]:
    """The author's volumes that are not over, less the points that have been written."""
    volumes = [each for each in authors_outline(book).stretches if each.kind == "volume"]
    old, held = outline_of(book, "project") or Outline(), _held_before(book, first) if volumes else set()
    titles = {part.title: span[-1] for span, part in old.spans()}

    def is_over(volume: Stretch) -> bool:
        last = volume.last or titles.get(volume.title)
        return last < first if last else bool(volume.points) and held.issuperset(volume.points)

    return [
        each.model_copy(update={"points": [text for text in each.points if text not in held]})
        for each in volumes
        if not is_over(each)
    ]


def _held_before(book: Book, chapter: int) -> set[str]:
    return {text for number in range(1, chapter) for text in held_in(book, number)}


def points_to_place(book: Book, target: str, first: int) -> list[Point]:
    """For a level of the plan: the points that lie within it, and that no chapter has held yet."""
    outline = authors_outline(book)
    coarse = [each for each in outline.stretches if not each.is_detailed]
    if target == "idea" or not coarse or (target == "project" and volumes_ahead(book, first)):
        return []
    if target == "project":
        held = _held_before(book, first)
        points = [point for point in placed(outline, coarse, []) if not point.span and point.text not in held]
        return points[:_MOST_POINTS]
    node = node_named(book, target)
    levels = [outline_of(book, name) for name in dict.fromkeys(("project", node.parent))]
    rest = range(first, node.span.stop)
    points = [point for point in placed(outline, coarse, list(filter(None, levels))) if point.span.stop - 1 in rest]
    return unheld(book, points, first)[:_MOST_POINTS]


def check_places(where: str, option: Planned, points: list[Point], volumes: list[Stretch], first: int) -> None:
    if len(option.parts) < len(volumes):
        raise Wrong(_("{where}: give one part for each of the author's volumes", where=where))
    if not isinstance(option, Placing):
        return
    places: dict[int, range] = {}
    for part in option.parts:
        places |= dict.fromkeys(part.holds, range(first, first + part.chapters))
        first += part.chapters
    for number, point in enumerate(points, 1):
        if number not in places and number not in option.throughout:
            raise Wrong(_("{where}: no part holds the author's point {number}", where=where, number=number))
        if number in places and point.span and not overlap(point.span, places[number]):
            raise Wrong(_("{where}: the author's point {number} is outside its chapters", where=where, number=number))


def points_in(part: PlannedPart, points: list[Point]) -> list[str]:
    holds = part.holds if isinstance(part, PlacingPart) else []
    return [point.text for number, point in enumerate(points, 1) if number in holds]


def with_volumes(parts: list[Part], volumes: list[Stretch], first: int) -> list[Part]:
    """The author's volumes, in their words. Of the planner's parts only a length that they left open is used."""
    result: list[Part] = []
    for place, volume in enumerate(volumes):
        if (gap := (volume.first or first) - first) > 0:
            result.append(Part(chapters=gap))
        first += max(0, gap)
        length = volume.last - first + 1 if volume.last else volume.length or parts[place].chapters
        if length > 0:
            closes = parts[place].closes if parts else []
            points = None if volume.span else volume.points
            result.append(
                Part(title=volume.title, goal=" ".join(volume.points), chapters=length, closes=closes, points=points)
            )
            first += length
    return result
