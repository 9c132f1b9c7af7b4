"""A chapter's text, findings and state changes, and all that the author can decide about them."""

from typing import Literal

from pydantic import Field

from inkgate.operations import choices, revisions, sequences
from inkgate.operations.canon import preview
from inkgate.operations.context import about_window
from inkgate.operations.driver import Driver
from inkgate.operations.edits import adopt_typos, edit_text
from inkgate.operations.show import view
from inkgate.operations.status import standing
from inkgate.operations.versions import compare, versions_of
from inkgate.studio.routing import Number, Routes, Why
from inkgate.studio.snapshot import Snapshot, check_snapshot, snapshot_of
from manuscripts.prose import Prose, length
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.items import domain
from schemas.base import Closed, Json
from schemas.context import ContextPackage
from schemas.decision import Decision, Resolution
from schemas.delta import LIFE_CYCLES
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.words import Words, _

routes = Routes()

_IMPACTS_SHOWN = _LEFT_OUT_SHOWN = 20


class ChapterRequest(Closed):
    chapter: Number


@routes.reads("/review/{chapter}")
def review(book: Book, asked: ChapterRequest) -> Json:
    chapter = load_chapter(book, asked.chapter)
    snapshot, shown, progress = snapshot_of(chapter), view(chapter), chapter.progress
    # The two are read one after the other. If the text moved between them, no decision on this page may pass.
    snapshot.seen = shown.hash or snapshot.seen
    prose, rule, settled = Prose(shown.prose or ""), resolve_limits(book, None).rule, shown.state == "settled"
    record = book.settlement(chapter.number) if settled else None
    cross = progress.version.cross if progress.version and shown.findings else None
    return vars(shown) | {
        "snapshot": snapshot,
        "title": prose.title or (shown.contract and shown.contract.title),
        "paragraphs": prose.paragraphs,
        "length": length(prose.body, rule),
        "rule": rule,
        "contract": shown.contract and shown.contract.lines(),
        "context": _context(progress.frozen.package) if progress.frozen else None,
        "domains": {item.id: domain(item) for item in shown.delta.items} if shown.delta else {},
        "life_cycles": LIFE_CYCLES,
        "skipped": record.skipped if record else [],
        "replaced": bool(record and record.replaces),
        "reviewed": bool(progress.version and progress.version.independent and not (settled or chapter.stale)),
        "ordered": [finding.id for finding in progress.ordered],
        "matches": cross.matches if cross else [],
        "offered": shown.versions,
        "versions": [version for version in versions_of(chapter) if version.sha256 != shown.hash],
        "impact": shown.impact[:_IMPACTS_SHOWN],
        "impacts": len(shown.impact),
        "tasks": [] if settled else standing(chapter).tasks,
        "reopened": progress.reopened,
        "cancelled": progress.outcome == "cancelled",
        "deferred": progress.deferred,
        "first_unsettled": book.next_chapter(),
        "last": max([book.next_chapter() - 1, *book.open_chapters()]),
    }


def _context(package: ContextPackage) -> Json:
    """`inkgate context` has every piece."""
    return {
        "window": about_window(package.window) if package.window.chapters else None,
        "summaries": [piece.text for piece in package.sources if piece.section == "story"],
        "left_out": [f"[{left.label}] {left.reason}" for left in package.left_out[-_LEFT_OUT_SHOWN:]],
    }


class CompareRequest(ChapterRequest):
    version: str = ""
    """The hash of an earlier text, to compare with the present one; or else…"""
    text: str = ""
    """…an edit that is not saved yet, to compare the present one with."""


@routes.posts("/review/{chapter}/compare")
def differences(book: Book, asked: CompareRequest) -> Json:
    chapter = load_chapter(book, asked.chapter)
    present = Prose(view(chapter).prose or "")
    if not asked.version:
        return {"paragraphs": compare(present, Prose(asked.text))}
    if asked.version not in {version.sha256 for version in versions_of(chapter)}:
        raise chapter.refusal(_("{work} has no such version.", work=chapter.name))
    return {"paragraphs": compare(chapter.stored(asked.version), present)}


class SeenChapter(ChapterRequest):
    snapshot: Snapshot
    why: Why = ""

    def load(self, book: Book) -> Chapter:
        check_snapshot(chapter := load_chapter(book, self.chapter), self.snapshot)
        return chapter


class Approval(SeenChapter):
    skip: list[str] = Field(default=[])
    edits: dict[str, dict[str, str]] = Field(default={})

    def decision(self, chapter: Chapter) -> Decision:
        return self.snapshot.bind(choices.decision(chapter, "approve", self.why, skip=self.skip, edits=self.edits))


@routes.posts("/review/{chapter}/preview")
def dry_run(book: Book, asked: Approval) -> Json:
    chapter = asked.load(book)
    effect = preview(chapter, asked.decision(chapter))
    return vars(effect) | {"impact": effect.impact[:_IMPACTS_SHOWN], "impacts": len(effect.impact)}


@routes.drives("/review/{chapter}/approve")
async def approve(driver: Driver, book: Book, asked: Approval) -> None:
    await driver.decide(asked.chapter, asked.decision(asked.load(book)))
    await driver.follow(asked.chapter)


class DecisionRequest(SeenChapter):
    kind: Literal["resolve", "revision", "review", "retry", "reject", "defer", "restore"]
    finding: str | None = None
    resolution: Resolution | None = None
    stage: Stage | None = None


@routes.drives("/review/{chapter}/decide")
async def decide(driver: Driver, book: Book, asked: DecisionRequest) -> None:
    fields = asked.model_dump(include={"finding", "resolution", "stage"})
    decided = choices.decision(asked.load(book), asked.kind, asked.why, **fields)
    await driver.decide(asked.chapter, asked.snapshot.bind(decided))


class Pick(SeenChapter):
    version: str


@routes.drives("/review/{chapter}/pick")
async def pick(driver: Driver, book: Book, asked: Pick) -> None:
    await driver.decide(asked.chapter, asked.snapshot.bind(revisions.pick(asked.load(book), asked.version, asked.why)))


class NewText(SeenChapter):
    text: str


@routes.drives("/review/{chapter}/text")
async def save(driver: Driver, book: Book, asked: NewText) -> Words | None:
    number, prose = asked.chapter, Prose(asked.text)
    if not prose.paragraphs:
        raise InkgateError(_("The text is empty, so it was not saved."))
    with book.lock():
        check_snapshot(chapter := load_chapter(book, number), asked.snapshot, text_only=True)
        edit_text(book, number, prose)
    try:
        if not book.is_settled(number) or chapter.progress.reopened:
            await driver.go_on(number)
        elif adopt_typos(book, [number], asked.why):
            await sequences.adopt_and_read(driver, book, [number], asked.why)
    except InkgateError as error:
        return _("Your text is saved, and has yet to be checked. {error}", error=error.words)
    return None
