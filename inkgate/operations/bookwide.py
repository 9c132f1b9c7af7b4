"""Renaming, inserting a chapter, removing one, and undoing any of those. None needs the engine or a model.

Each gives its preview and, with `apply`, also makes the change.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from inkgate.operations.choices import author
from manuscripts.decoding import decode
from manuscripts.readers.chapter import read_chapter
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.free_notes import converted_notes
from novel_store.bookwide import chapters, history
from novel_store.bookwide.changeset import Files, read_files
from novel_store.bookwide.headings import numbers_named
from novel_store.bookwide.open_work import check_at_rest, unfinished
from novel_store.bookwide.renaming import Form, Renamer
from novel_store.story.ahead import first_unwritten, story_before
from novel_store.story.authors import sync
from novel_store.story.index import story
from schemas.base import now
from schemas.bookwide import BookChange, Moving, Renaming
from schemas.errors import InkgateError
from schemas.impact import Impact
from schemas.words import _
from workers.home import Home
from workers.processes import engine_is_up

_NOTES = re.compile(r"(?:intent|plan|canon)/.*\.(?:md|txt)")


@dataclass(frozen=True)
class RenameReport:
    old: str
    new: str
    places: int
    files: dict[str, int]
    """By each file that the author reads, how many places change in it."""
    changed: list[Form]
    left: list[Form]
    pages: dict[str, str]
    """The cards and ledger entries whose names change."""
    other_names: list[str]
    """The aliases of its card that stay as they are."""
    by_hand: list[str]
    """Word and CSV notes that have the name, which only the author can change."""
    done: bool


@dataclass(frozen=True)
class MoveReport:
    kind: str
    chapter: int
    title: str
    moved: int
    """How many chapters that are settled or open get another number."""
    due: dict[str, tuple[int, int]]
    """By each open ledger entry whose date moves, the old chapter and the new."""
    breaks: list[Impact]
    """By the numbers that chapters have before the change."""
    cards_kept: list[str]
    notes_naming_chapters: list[str]
    """Files whose own words name a chapter that moves. Those words stay as they are."""
    set_aside: str | None
    warnings: list[str]
    """About the reading of the author's file."""
    done: bool


@dataclass(frozen=True)
class UndoReport:
    change: BookChange
    exact: bool
    """Nothing has been done since, so every file goes back to what it was. Otherwise the opposite change is made."""
    opposite: RenameReport | MoveReport | None
    done: bool


def rename(book: Book, asked: Renaming, why: str = "", *, apply: bool = False) -> RenameReport:
    asked = asked.model_copy(update={"old": _as_meant(asked.old), "new": _as_meant(asked.new)})
    with book.lock():
        files = _files(book, apply=apply)
        renamer, report = _renaming(book, files, asked)
        for phrase in (phrase for phrase in (*asked.also, *asked.but) if not renamer.has(phrase)):
            raise InkgateError(
                _(
                    "«{phrase}» is not in the book, or has no {old} in it. Copy it from the preview.",
                    phrase=phrase,
                    old=asked.old,
                )
            )
        if not (report.places or report.pages or report.left):
            raise InkgateError(
                _("{old} is nowhere in the book. Check its spelling.", old=asked.old), next_command="inkgate state"
            )
        if not (apply and (report.places or report.pages)):
            return report
        renamer.rewrite(unfinished(book))
        change = _change(asked, why)
        change.back = None if renamer.new_was_there else _way_back(asked, report)
        history.make_change(book, history.Prepared(files, renamer.after), change)
    return replace(report, done=True)


def insert(
    book: Book,
    number: int,
    file: Path | None = None,
    why: str = "",
    *,
    encoding: str | None = None,
    apply: bool = False,
) -> MoveReport:
    own, warnings = read_chapter(file, number, encoding) if file else (None, [])
    with book.lock():
        if own and number > book.next_chapter():
            raise InkgateError(
                _(
                    "Your text cannot be chapter {number} while {first} is not settled.",
                    number=number,
                    first=book.next_chapter(),
                ),
                next_command="inkgate status",
            )
        chapters.check_place(book, number - bool(own))
        files = _files(book, apply=apply)
        report = replace(
            _moving(book, files, Moving(kind="insert", chapter=number)),
            title=own.title if own else "",
            warnings=[warning.say(book.language()) for warning in warnings],
        )
        if apply:
            prepared = chapters.inserted(book, files, number, own, author())
            history.make_change(book, prepared, _change(Moving(kind="insert", chapter=number), why))
    return replace(report, done=apply)


def remove(book: Book, number: int, why: str = "", *, apply: bool = False) -> MoveReport:
    with book.lock():
        chapters.check_place(book, number)
        files = _files(book, apply=apply)
        loss, report = _removing(book, files, number)
        if apply:
            prepared = chapters.removed(book, files, number, loss, author(), history.next_number(book))
            change = _change(Moving(kind="remove", chapter=number), why)
            change.plan = chapters.plan_hash(prepared.after)
            history.make_change(book, prepared, change)
    return replace(report, done=apply)


def undo(book: Book, *, apply: bool = False) -> UndoReport:
    """The latest change that has not been undone."""
    with book.lock():
        if not (latest := history.latest_change(book)):
            raise InkgateError(
                _("There is no `rename`, `insert` or `remove` to undo. For a chapter's text, use `restore`."),
                next_command="inkgate status",
            )
        number, change = latest
        files, report, prepared = _files(book, apply=apply), None, None
        if not (exact := history.can_put_back(book, number, change, files)):
            report, prepared = _opposite(book, files, number, change)
        if apply:
            history.undo_change(book, number, change, files, prepared)
    return UndoReport(change, exact, report, apply)


def _opposite(
    book: Book, files: Files, number: int, change: BookChange
) -> tuple[RenameReport | MoveReport, history.Prepared]:
    what = change.what
    if isinstance(what, Renaming):
        if not change.back:
            raise InkgateError(
                _(
                    "The book has changed since, and it had {new} before that rename too, so the two cannot be told "
                    "apart. Rename it back, and leave out the places that should stay.",
                    new=what.new,
                ),
                next_command="inkgate rename NEW OLD --merge --except PHRASE",
            )
        renamer, renamed = _renaming(book, files, change.back)
        renamer.rewrite(unfinished(book))
        return renamed, history.Prepared(files, renamer.after)
    if what.kind == "insert":
        loss, report = _removing(book, files, what.chapter, number)
        return report, chapters.removed(book, files, what.chapter, loss, author(), number)
    report = _moving(book, files, Moving(kind="insert", chapter=what.chapter))
    return report, chapters.brought_back(book, files, what.chapter, number, change.plan)


def _files(book: Book, *, apply: bool) -> Files:
    check_at_rest(book, engine_is_up=engine_is_up(Home.current(), book.root))
    if apply:
        take_in_cards(book)
    return read_files(book)


def take_in_cards(book: Book) -> None:
    """Edited cards are taken in first, as when a chapter is started: they are read against the story as it is now."""
    if book.state_mode() != "disabled":
        sync(book, author())


def _change(what: Renaming | Moving, why: str) -> BookChange:
    return BookChange(what=what, at=now(), by=author(), why=why)


def _as_meant(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split()).strip("“”「」«»")


def _renaming(book: Book, files: Files, asked: Renaming) -> tuple[Renamer, RenameReport]:
    with story_before(book, first_unwritten(book)) as state:
        renamer = Renamer(book, files, state, asked)
    forms, counts = renamer.survey()
    return renamer, RenameReport(
        old=asked.old,
        new=asked.new,
        places=sum(counts.values()),
        files=counts,
        changed=[form for form in forms if not form.left],
        left=[form for form in forms if form.left],
        pages={name: new for (__, name), new in renamer.pages.items()},
        other_names=[name for name in renamer.own_names if name not in (*renamer.renamed, asked.new)],
        by_hand=[path for path, text in converted_notes(book).items() if renamer.finder.changes(text)],
        done=False,
    )


def _way_back(asked: Renaming, report: RenameReport) -> Renaming:
    """What was changed goes back even where the new name makes it look like something else."""
    parts = [form.becomes for form in report.left if form.left == "part"]
    also = [form.becomes for form in report.changed]
    return Renaming(old=asked.new, new=asked.old, also=also, but=sorted({*parts} - {*also}), merge=True)


def _removing(book: Book, files: Files, number: int, change: int | None = None) -> tuple[chapters.Loss, MoveReport]:
    loss = chapters.loss_of(book, number)
    return loss, replace(
        _moving(book, files, Moving(kind="remove", chapter=number)),
        title=book.settlement(number).title if book.is_settled(number) else "",
        breaks=loss.breaks,
        cards_kept=[card.name for card in loss.cards],
        set_aside=chapters.set_aside(change or history.next_number(book)),
    )


def _moving(book: Book, files: Files, what: Moving) -> MoveReport:
    step = 1 if what.kind == "insert" else -1
    first = what.chapter + (step < 0)
    with story(book) as state:
        dates = {row.subject: row.details.get("due") or 0 for row in state.entries(only_open=True)}
    typed = (path for path in files if _NOTES.fullmatch(path) and not path.startswith(paths.CARDS))
    notes = {path: decode(files[path], path) for path in typed} | converted_notes(book)
    return MoveReport(
        kind=what.kind,
        chapter=what.chapter,
        title="",
        moved=sum(number >= first for number in {*book.settled(), *book.open_chapters()}),
        due={name: (due, due + step) for name, due in dates.items() if due >= first},
        breaks=[],
        cards_kept=[],
        notes_naming_chapters=sorted(
            path for path, text in notes.items() if max(numbers_named(text), default=0) >= what.chapter
        ),
        set_aside=None,
        warnings=[],
        done=False,
    )
