"""Taking in the author's outline, the preview of what that changes, and how far the book has come through it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from manuscripts.outlines.reading import ReadOutline, read_outline
from manuscripts.prose import estimate_tokens
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.tasks import withdraw_tasks
from novel_store.decisions.open_work import open_plans
from novel_store.disk.files import to_json
from novel_store.plans.outline import contract_of, held_in, is_summary, overlap, points_of
from novel_store.plans.tree import authors_outline, lacking, last_chapter
from novel_store.settlement.open_chapters import open_chapters
from novel_store.story.ahead import first_unwritten
from schemas.authors_outline import AuthorsOutline, Start, Stretch
from schemas.base import sha256
from schemas.errors import InkgateError
from schemas.pipeline import pipeline_of
from schemas.plans import PLAN_NAME
from schemas.words import Words, _

_CONTRACT_SHARE = 0.5
"""Of a role's budget, what a chapter's points can take and still leave room for the rest that is never cut."""


@dataclass(frozen=True)
class OutlineRequest:
    path: Path
    start: int | None = None
    """The book's number for the file's first chapter."""
    replace: bool = False
    as_story: bool = False
    encoding: str | None = None


@dataclass(frozen=True)
class Difference:
    change: Literal["new", "changed", "removed"]
    stretch: Stretch
    added: list[str]
    removed: list[str]
    written: bool
    """Its chapters are settled, and stay as they are."""


@dataclass(frozen=True)
class OutlineReport:
    changes: list[Difference]
    unchanged: int
    open_chapters: list[int]
    """Those that are to be planned and checked again."""
    set_aside: list[str]
    """The files of a plan that was made for another outline."""
    warnings: list[str]
    done: bool = False


def give_outline(book: Book, asked: OutlineRequest, *, apply: bool) -> OutlineReport:
    read = read_outline(asked.path, encoding=asked.encoding, as_story=asked.as_story)
    with book.lock():
        old, file = authors_outline(book), asked.path.name
        start = _place(book, old, read, asked)
        given = [each.model_copy(update={"file": file}) for each in read.stretches]
        kept = [] if asked.replace else _kept(old.stretches, given, file)
        starts = [each for each in old.starts if each.file != file and not asked.replace]
        new = AuthorsOutline(stretches=_in_order(kept, given), starts=starts)
        new.starts += [Start(file=file, chapter=start)] if start else []
        changes = _differences(book, old.stretches, new.stretches)
        warnings = [*read.warnings, *_remarks(book, new, read, kept, start), *_titles_kept(book, changes)]
        report = OutlineReport(
            changes=changes,
            unchanged=len(_by_place(new.stretches)) - sum(each.change != "removed" for each in changes),
            open_chapters=_affected(book, changes),
            set_aside=_outdated_plan(book, new, changes),
            warnings=[words.say(book.language()) for words in warnings],
            done=apply,
        )
        if apply and new != old:
            _save(book, new, report)
    return report


def _place(book: Book, old: AuthorsOutline, read: ReadOutline, asked: OutlineRequest) -> int | None:
    """Give the stretches the book's numbers. Return where the file starts, if its own numbers do not say."""
    earlier = next((each.chapter for each in old.starts if each.file == asked.path.name), None)
    own = min((each.first for each in read.stretches if each.first), default=None)
    if not own:
        return None
    start = asked.start or (earlier if own == 1 else None) or (None if read.numbered else first_unwritten(book))
    last = max(each.last or each.first or 0 for each in read.stretches)
    if not start and own == 1 and last < book.next_chapter() and not old.stretches:
        raise InkgateError(
            _(
                "{path} is about chapters 1 to {last}, which are written. If its first chapter is the book's next, "
                "add --from {next}. If it does mean those, add --from 1.",
                path=asked.path,
                last=last,
                next=first_unwritten(book),
            )
        )
    for each in read.stretches if start else ():
        each.first, each.last = (number and number + (start or own) - own for number in (each.first, each.last))
    return start


def _kept(old: list[Stretch], given: list[Stretch], file: str) -> list[Stretch]:
    """What other files have said, where this one says nothing of the same chapters."""
    spans, kinds = {each.span for each in given if each.span}, {each.kind for each in given if not each.span}
    described = {number for each in given if each.is_detailed for number in each.span}
    is_whole = not spans or any(1 in span for span in spans)

    def is_replaced(each: Stretch) -> bool:
        if not each.span:
            return each.kind in kinds and is_whole
        return each.span in spans or (len(each.span) == 1 and each.first in described)

    return [each for each in old if each.file != file and not is_replaced(each)]


def _in_order(kept: list[Stretch], given: list[Stretch]) -> list[Stretch]:
    def begins(stretches: list[Stretch]) -> int:
        return min((each.first for each in stretches if each.first), default=0)

    return [each for stretches in sorted((kept, given), key=begins) for each in stretches]


def _by_place(stretches: list[Stretch]) -> dict[tuple[object, ...], Stretch]:
    places: dict[tuple[object, ...], Stretch] = {}
    for each in stretches:
        place = (each.kind, each.first, each.last) if each.span else (each.kind, each.title)
        same = places.get(place)
        places[place] = same.model_copy(update={"points": same.points + each.points}) if same else each
    return places


def _differences(book: Book, old: list[Stretch], new: list[Stretch]) -> list[Difference]:
    before, after, unsettled, found = _by_place(old), _by_place(new), book.next_chapter(), []
    for place, stretch in (after | {place: each for place, each in before.items() if place not in after}).items():
        was, now = before.get(place), after.get(place)
        if was and now and was.model_dump(exclude={"file"}) == now.model_dump(exclude={"file"}):
            continue
        had, has = (dict.fromkeys(points_of(each) if each else ()) for each in (was, now))
        found.append(
            Difference(
                change="changed" if was and now else "new" if now else "removed",
                stretch=stretch,
                added=[text for text in has if text not in had],
                removed=[text for text in had if text not in has],
                written=bool(stretch.span) and stretch.span[-1] < unsettled,
            )
        )
    return found


def _affected(book: Book, changes: list[Difference]) -> list[int]:
    numbers = [each.number for each in open_chapters(book) if not book.is_settled(each.number)]

    def touches(change: Difference, number: int) -> bool:
        is_due = change.stretch.last == number and bool(change.added)
        return is_due or not {*change.removed}.isdisjoint(held_in(book, number))

    return [number for number in numbers if any(touches(change, number) for change in changes)]


def _outdated_plan(book: Book, new: AuthorsOutline, changes: list[Difference]) -> list[str]:
    """A detailed chapter outranks the plan by itself. The plan goes when what it was to fill in has changed."""
    has_places = any(each.kind != "book" for each in new.stretches)
    coarse = [each.stretch for each in changes if not (each.written or each.stretch.is_detailed)]
    last = max((each.last or 0 for each in new.stretches), default=0)
    if not (any(each.kind != "book" or not has_places for each in coarse) or last > (last_chapter(book) or last)):
        return []
    names = (name[:-3] for folder in ("plan", "plan/volumes", "plan/arcs") for name in book.names(folder, r".+\.md"))
    return [paths.plan_path(name) for name in names if PLAN_NAME.fullmatch(name) and book.has(paths.plan_path(name))]


def _remarks(book: Book, new: AuthorsOutline, read: ReadOutline, kept: list[Stretch], start: int | None) -> list[Words]:
    remarks = []
    if not read.numbered:
        remarks.append(
            _(
                "The file numbers no chapters, so each heading or bullet is one, from chapter {start}. Add --from N to "
                "start elsewhere, or --as-story to have the planner propose where its sentences go.",
                start=start,
            )
        )
    if all(each.kind == "book" for each in read.stretches):
        remarks.append(_("It names no chapters. The planner will propose where each sentence goes, for you to choose."))
    if files := list(dict.fromkeys(each.file for each in kept)):
        remarks.append(_("What {files} said of the rest is kept. --replace drops it.", files=files))
    room = min(book.settings().context.of_roles) * pipeline_of(book.setup().automation_mode).context_share
    for each in new.stretches:
        if len(each.span) == 1 and (tokens := estimate_tokens("\n".join(each.points))) > room * _CONTRACT_SHARE:
            remarks.append(
                _(
                    "Chapter {number}'s points take about {tokens:,} tokens, which may not fit a role's budget. Raise "
                    "the budgets under [context] in inkgate.toml or, if this is the chapter's text, use `import`.",
                    number=each.first,
                    tokens=tokens,
                )
            )
    return remarks


def _titles_kept(book: Book, changes: list[Difference]) -> list[Words]:
    titles = {each.stretch.first: each.stretch.title for each in changes if len(each.stretch.span) == 1}
    return [
        _("Chapter {number} keeps its heading. To change it, edit {path}.", number=each.number, path=each.text_path)
        for each in open_chapters(book)
        if each.text_path and titles.get(each.number, "") not in book.prose(each.text_path).title
    ]


def _save(book: Book, outline: AuthorsOutline, report: OutlineReport) -> None:
    """The outline goes last: until it is written, giving it again does all the rest."""
    if report.changes and (planning := open_plans(book)):
        raise InkgateError(
            _("{work} is being planned. Choose one of its options, or `cancel` it, first.", work=planning[0].name),
            next_command=f"inkgate cancel {planning[0].target}",
        )
    writer = Writer(book.root, "outline", ["plan/*", f"{paths.EARLIER_PLANS}/*"])
    for path in (path for path in (*report.set_aside, paths.OUTLINE) if book.has(path)):
        name = path.rpartition("/")[2]
        writer.write(f"{paths.EARLIER_PLANS}/{sha256(book.text(path))[:8]}-{name}", book.file(path).read_bytes())
    for path in reversed(report.set_aside):
        writer.remove(path)
    for number in report.open_chapters:
        withdraw_tasks(book, number, keep=[])
    writer.write(paths.OUTLINE, to_json(outline.data()))


@dataclass(frozen=True)
class PointView:
    text: str
    chapter: int | None
    """The chapter whose contract holds it."""
    state: Literal["to come", "held", "told earlier", "passed"]
    """It is `passed` if its chapters are settled, and were written without it."""


@dataclass(frozen=True)
class StretchView:
    kind: str
    first: int | None
    last: int | None
    title: str
    points: list[PointView] = field(default_factory=list)
    guides_only: bool = False
    """The planner reads it, and no chapter has to hold its sentences."""


def view_outline(book: Book, only: Sequence[Stretch] | None = None) -> list[StretchView]:
    """Of all its stretches, or `only` of these. No contract is read but those of their chapters."""
    outline, begun = authors_outline(book), range(1, first_unwritten(book) + 1)
    holders, unsettled = dict[str, list[int]](), book.next_chapter()
    shown = [(each, is_summary(outline, each)) for each in (outline.stretches if only is None else only)]
    spans = {overlap(each.span or begun, begun) for each, sums_up in shown if each.points and not sums_up}
    for number in sorted({number for span in spans for number in span}):
        for text in held_in(book, number):
            holders.setdefault(text, []).append(number)

    def view(text: str, stretch: Stretch) -> PointView:
        number = next((n for n in holders.get(text, ()) if n in (stretch.span or begun)), None)
        if number and (contract := contract_of(book, number)):
            return (
                PointView(text, number, "held")
                if text in (contract.points or ())
                else PointView(text, None, "told earlier")
            )
        return PointView(text, None, "passed" if stretch.span and stretch.span[-1] < unsettled else "to come")

    return [
        StretchView(
            each.kind, each.first, each.last, each.title, [view(text, each) for text in points_of(each)], sums_up
        )
        for each, sums_up in shown
    ]


def command_after_outline(book: Book) -> str:
    if not book.setup().author_confirmed:
        return "inkgate setup --confirm"
    if book.open_chapters():
        return "inkgate continue"
    return "inkgate planning" if lacking(book, first_unwritten(book)) else "inkgate work"


def heading_of(stretch: Stretch | StretchView) -> Words:
    if stretch.kind == "book":
        return _("About the whole book, for the planner alone")
    first, last, title = stretch.first, stretch.last, stretch.title
    if stretch.kind == "volume":
        span = _("chapters {first}–{last}", first=first, last=last) if last else _("its length is open")
        return _("{title} ({span})", title=title, span=span)
    if first == last:
        return _("Chapter {number} {title}", number=first, title=title)
    return _("Chapters {first}–{last} {title}", first=first, last=last, title=title)
