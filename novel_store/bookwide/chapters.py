"""Putting a chapter in, taking one out, and bringing that one back.

Settled chapters have no gaps. So one that goes in among them is settled at once as a bare heading, and writing it is a
rewrite like any other: approving it finds what it breaks.
"""

import json
from dataclasses import dataclass

from manuscripts.headings import numbered
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import Files
from novel_store.bookwide.headings import headed
from novel_store.bookwide.history import Prepared, folder_of
from novel_store.bookwide.open_work import unfinished
from novel_store.bookwide.recaps import keep_recaps
from novel_store.bookwide.renumbering import PLAN_FILE, Renumberer
from novel_store.disk.files import json_bytes
from novel_store.disk.tables import record_a_line
from novel_store.plans.tree import authors_outline, outline_of
from novel_store.rewrites.adoption import adopted_record
from novel_store.settlement.broken_passages import findings_of, numbered_finding
from novel_store.settlement.impact import impact_of
from novel_store.settlement.standing import last_approved, standing_record
from novel_store.story.ahead import first_unwritten, story_before
from novel_store.story.authors import changes_made
from novel_store.story.rows import end_of, source_path
from novel_store.story.state import slot
from schemas.base import digest, now
from schemas.delta import Change, Delta, Entity
from schemas.errors import InkgateError
from schemas.impact import Impact, Impacts
from schemas.settlement import AuthorDelta
from schemas.words import _


@dataclass(frozen=True)
class Loss:
    """What goes with a settled chapter, by the numbers that chapters have before it does."""

    breaks: list[Impact]
    cards: list[Entity]
    """Those who first appear in it and go on in later chapters. They keep their cards."""


def last_known(book: Book) -> int:
    """The last chapter that is settled, open or planned."""
    project, contracts = outline_of(book, "project"), book.chapters_in("plan/chapter-contracts", ".json")
    contracts = [*contracts, *(each.last or 0 for each in authors_outline(book).stretches)]
    return max([book.next_chapter() - 1, *book.open_chapters(), *contracts, project.last_chapter if project else 0])


def check_place(book: Book, number: int) -> None:
    if number > (last := last_known(book)):
        raise InkgateError(
            _("There is no chapter {number}: the last that is written or planned is {last}.", number=number, last=last),
            next_command="inkgate work",
        )


def inserted(book: Book, files: Files, number: int, own: Prose | None, by: str) -> Prepared:
    """The author's `own` text waits in the manuscript for `sync`, as an edit of theirs would."""
    moving = _moved(book, files, number, 1)
    if own or number < book.next_chapter():
        place, language, at = max(1, number + moving.heading_ahead), book.language(), paths.chapter_paths(number)
        blank = Prose.of(numbered("", "chapter", place, language), [])
        text = headed(own, place, language) if own else blank
        record = adopted_record(number, blank, by, "inserted")
        moving.after |= {
            at.settlement: record_a_line(record.data()),
            at.text(blank.sha256): blank.text.encode(),
            at.manuscript: text.text.encode(),
        }
    keep_recaps(files, moving.after, str)
    return Prepared(files, moving.after, moving.moved_runs(""))


def loss_of(book: Book, number: int) -> Loss:
    if not book.is_settled(number):
        return Loss([], [])
    delta = last_approved(standing_record(book, number))
    with story_before(book, first_unwritten(book)) as state:
        sql = (
            "SELECT 1 FROM reliances WHERE slot = ?1 AND since > ?3 UNION ALL "
            "SELECT 1 FROM links JOIN rows ON row = id WHERE entity = ?2 AND since > ?3 LIMIT 1"
        )
        named = ((item, state.named(item.name)) for item in delta.items if isinstance(item, Entity))
        cards = [item for item, name in named if state.query(sql, (slot("entity", name), name, end_of(number)))]
    return Loss(impact_of(book, number, delta, Delta(items=[*cards])), cards)


def removed(book: Book, files: Files, number: int, loss: Loss, by: str, change: int) -> Prepared:
    """Its files are kept, with whatever else must be brought back with it."""
    moving = _moved(book, files | _findings(book, loss.breaks), number, -1)
    if loss.cards:
        items: list[Change] = [card.model_copy(update={"span": None, "edited": True}) for card in loss.cards]
        why = _("first appeared in a chapter that was removed").say(book.language())
        cards = AuthorDelta(origin="sync", at=now(), by=by, why=why, chapter=number, items=items)
        moving.after[source_path(f"a{changes_made(book) + 1}")] = json_bytes(cards.data())
    told = book.is_settled(number) and book.settlement(number).delta.summary
    keep_recaps(files, moving.after, str, untrue=[number] if told else [])
    for path, content in files.items():
        if paths.chapter_in(path) == number or PLAN_FILE.fullmatch(path) or _confirms(path, content, number):
            moving.after[f"{set_aside(change)}/{path}"] = content
    return Prepared(files, moving.after, moving.moved_runs(_runs_aside(change)))


def brought_back(book: Book, files: Files, number: int, change: int, plan: str | None) -> Prepared:
    """`plan` is the hash of the plan as the removal left it. One that has changed since only gets room for it."""
    own, folder = paths.chapter_paths(number), book.file(set_aside(change))
    kept = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*") if file.is_file()}
    if own.settlement not in kept and number < book.next_chapter():
        raise InkgateError(
            _(
                "Chapter {number} cannot come back among settled chapters: {folder} has no settlement of it. Make "
                "room with `insert`, and hand in its text.",
                number=number,
                folder=set_aside(change),
            ),
            next_command=f"inkgate insert {number} FILE",
        )
    moving = _moved(book, files | _findings_closed(files, number), number, 1)
    same_plan = plan == plan_hash(files)
    after = {path: content for path, content in moving.after.items() if not (same_plan and PLAN_FILE.fullmatch(path))}
    for path, content in kept.items():
        after.pop(path.replace(own.work_id, paths.REMOVED, 1), None)
        if (same_plan or not PLAN_FILE.fullmatch(path)) and not path.startswith(paths.AGENT_TASKS):
            after[path] = content
    keep_recaps(files, after, str)
    runs = [(_runs_aside(change), own.runs)] if book.has(_runs_aside(change)) else []
    return Prepared(files, after, moving.moved_runs("") + runs)


def set_aside(change: int) -> str:
    return f"{folder_of(change)}/{paths.REMOVED}"


def plan_hash(files: Files) -> str:
    return digest({path: content.hex() for path, content in files.items() if PLAN_FILE.fullmatch(path)})


def _runs_aside(change: int) -> str:
    return f"runs/{paths.REMOVED}-{change:03d}"


def _moved(book: Book, files: Files, number: int, step: int) -> Renumberer:
    moving = Renumberer(book, files, number, step)
    moving.rewrite(unfinished(book))
    return moving


def _confirms(path: str, content: bytes, number: int) -> bool:
    """Whether it is the author's confirmation of something that this chapter proposed."""
    change = json.loads(content) if path.startswith(f"{paths.SETTLEMENTS}/author-") else {}
    return bool(change.get("origin") == "confirm" and change["chapter"] == number)


def _findings(book: Book, impacts: list[Impact]) -> Files:
    found: dict[int, list[Impact]] = {}
    for impact in impacts:
        if impact.chapter not in found:
            found[impact.chapter] = findings_of(book, impact.chapter)
        found[impact.chapter].append(numbered_finding(book, impact, found[impact.chapter]))
    return {paths.chapter_paths(n).impacts: json_bytes(Impacts(findings=each).data()) for n, each in found.items()}


def _findings_closed(files: Files, number: int) -> Files:
    closed = {}
    for path in (path for path in files if (n := paths.chapter_in(path)) and path == paths.chapter_paths(n).impacts):
        impacts = Impacts.model_validate_json(files[path])
        for finding in impacts.findings:
            if finding.against.removed and finding.against.chapter == number and not finding.resolution:
                finding.resolution = "restored"
                closed[path] = json_bytes(impacts.data())
    return closed
