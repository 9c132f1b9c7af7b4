"""A chapter's text, findings and state changes, and all that the author can decide about them."""

from contextlib import suppress
from typing import Literal

from pydantic import Field

from activities.checks.edges import paragraphs_of
from inkgate.operations import choices, revisions, sequences
from inkgate.operations.calls import recorded_calls
from inkgate.operations.canon import preview
from inkgate.operations.context import about_window, context_of
from inkgate.operations.driver import Driver
from inkgate.operations.edits import edit_contract, edit_text
from inkgate.operations.sharing import identity_of
from inkgate.operations.show import view
from inkgate.operations.status import standing
from inkgate.operations.versions import compare, restoration, restoring, text_of, versions_of
from inkgate.studio.routing import OfChapter, Routes, Why
from inkgate.studio.snapshot import Snapshot, check_snapshot, snapshot_of, stale
from manuscripts.prose import Prose, length
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.live_draft import live_draft
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.items import domain
from novel_store.story.passages import settled_text
from schemas.base import Json, digest
from schemas.context import Audience
from schemas.contract import Contract
from schemas.decision import MOST_VERSIONS, Decision, Resolution
from schemas.delta import LIFE_CYCLES
from schemas.errors import InkgateError
from schemas.selection import Extent
from schemas.stages import Stage
from schemas.words import Words, _

routes = Routes()

_IMPACTS_SHOWN = 20


@routes.reads("/review/{chapter}")
def review(book: Book, asked: OfChapter) -> Json:
    chapter = load_chapter(book, asked.chapter)
    snapshot, shown, progress = snapshot_of(chapter), view(chapter), chapter.progress
    # The two are read one after the other. If the text moved between them, no decision on this page may pass.
    snapshot.seen = shown.hash or snapshot.seen
    prose, rule, settled = Prose(shown.prose or ""), resolve_limits(book, None).rule, shown.state == "settled"
    record = book.settlement(chapter.number) if settled else None
    contract = _contract_of(chapter)
    window = progress.frozen.package.window if progress.frozen else None
    cross = progress.version.cross if progress.version and shown.findings else None
    return vars(shown) | {
        "snapshot": snapshot,
        "identity": identity_of(book, chapter.number),
        "title": prose.title or (shown.contract and shown.contract.title),
        "paragraphs": prose.paragraphs,
        "length": length(prose.body, rule),
        "rule": rule,
        "contract": contract and contract.lines(),
        "contract_fields": _as_fields(contract) if contract and not settled else None,
        "step": progress.entries[-1].seal if progress.entries else "",
        "window": about_window(window) if window and window.chapters else None,
        "domains": {item.id: domain(item) for item in shown.delta.items} if shown.delta else {},
        "life_cycles": LIFE_CYCLES,
        "skipped": record.skipped if record else [],
        "replaced": bool(record and (record.replaces or shown.edited)),
        "reviewed": bool(progress.version and progress.version.independent and not (settled or chapter.stale)),
        "ordered": [finding.id for finding in progress.ordered],
        "matches": cross.matches if cross else [],
        "offered": shown.versions,
        "versions": versions_of(chapter),
        "impact": shown.impact[:_IMPACTS_SHOWN],
        "impacts": len(shown.impact),
        "tasks": [] if settled else standing(chapter).tasks,
        "reopened": progress.reopened,
        "cancelled": progress.outcome == "cancelled",
        "deferred": progress.deferred,
        "first_unsettled": book.next_chapter(),
        "last": max([book.next_chapter() - 1, *book.open_chapters()]),
    }


def _contract_of(chapter: Chapter) -> Contract | None:
    """As the author last left it, unless they have left it unreadable."""
    with suppress(InkgateError):
        return chapter.read_contract() if chapter.contract_edited else chapter.progress.contract
    return chapter.progress.contract


def _as_fields(contract: Contract) -> Json:
    return {"seen": digest(contract.data()), "values": choices.contract_in_words(contract)}


class DraftRequest(OfChapter):
    step: str


@routes.reads("/review/{chapter}/draft")
def draft(book: Book, asked: DraftRequest) -> Json:
    """Asked twice a second, so it reads one small file."""
    live = live_draft(book, asked.chapter, asked.step)
    return {"paragraphs": [*live.written, *paragraphs_of(live.reply)] if live else None}


class CompareRequest(OfChapter):
    version: str = ""
    """The hash of an earlier text, to compare with the present one; or else…"""
    text: str = ""
    """…an edit that is not saved yet, to compare the present one with."""


@routes.posts("/review/{chapter}/compare")
def differences(book: Book, asked: CompareRequest) -> Json:
    chapter = load_chapter(book, asked.chapter)
    present = text_of(chapter)
    if not asked.version:
        return {"paragraphs": compare(present, Prose(asked.text))}
    if asked.version not in {version.sha256 for version in versions_of(chapter)}:
        raise chapter.refusal(_("{work} has no such version.", work=chapter.name))
    return {"paragraphs": compare(earlier := chapter.stored(asked.version), present), "text": earlier.text}


class ContextRequest(OfChapter):
    role: Audience


@routes.reads("/review/{chapter}/context")
def context(book: Book, asked: ContextRequest) -> object:
    return context_of(book, asked.chapter, asked.role)


class CallsRequest(OfChapter):
    name: str = ""


@routes.reads("/review/{chapter}/calls")
def calls(book: Book, asked: CallsRequest) -> Json:
    return {"calls": recorded_calls(book, asked.chapter, asked.name)}


class SeenChapter(OfChapter):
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
    await sequences.settle(driver, asked.chapter, asked.decision(asked.load(book)))


@routes.reads("/review/{chapter}/restoration")
def what_would_return(book: Book, asked: OfChapter) -> Json:
    back = restoration(chapter := load_chapter(book, asked.chapter))
    return {
        "version": back.text,
        "paragraphs": compare(text_of(chapter), settled_text(book, asked.chapter, back.text)),
        "impact": back.impact[:_IMPACTS_SHOWN],
        "impacts": len(back.impact),
    }


class Pick(SeenChapter):
    version: str


@routes.drives("/review/{chapter}/restore")
async def restore(driver: Driver, book: Book, asked: Pick) -> None:
    if restoration(chapter := asked.load(book)).text != asked.version:
        raise stale(_("{work}: its text has changed.", work=chapter.name))
    await sequences.settle(driver, asked.chapter, restoring(chapter, asked.why))


class DecisionRequest(SeenChapter):
    kind: Literal["resolve", "revision", "review", "retry", "reject", "defer"]
    finding: str | None = None
    resolution: Resolution | None = None
    stage: Stage | None = None


@routes.drives("/review/{chapter}/decide")
async def decide(driver: Driver, book: Book, asked: DecisionRequest) -> None:
    fields = asked.model_dump(include={"finding", "resolution", "stage"})
    decided = choices.decision(asked.load(book), asked.kind, asked.why, **fields)
    await driver.decide(asked.chapter, asked.snapshot.bind(decided))


class Revision(SeenChapter):
    notes: list[revisions.Note] = Field(default=[], max_length=500)


@routes.drives("/review/{chapter}/revise")
async def revise(driver: Driver, book: Book, asked: Revision) -> None:
    chapter = asked.load(book)
    decided = revisions.from_notes(chapter, text_of(chapter), asked.notes, asked.why)
    await driver.decide(asked.chapter, asked.snapshot.bind(decided))


class Rewrite(SeenChapter):
    words: Extent
    versions: int = Field(ge=1, le=MOST_VERSIONS)


@routes.drives("/review/{chapter}/rewrite")
async def rewrite(driver: Driver, book: Book, asked: Rewrite) -> None:
    chapter = asked.load(book)
    decided = revisions.of_words(chapter, text_of(chapter), asked.words, asked.why, asked.versions)
    await driver.decide(asked.chapter, asked.snapshot.bind(decided))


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
        check_snapshot(load_chapter(book, number), asked.snapshot, text_only=True)
        edit_text(book, number, prose)
    return await sequences.check_saved_edit(driver, book, number, asked.why)


class NewContract(OfChapter):
    seen: str
    fields: Json


@routes.drives("/review/{chapter}/contract")
async def change_contract(driver: Driver, book: Book, asked: NewContract) -> Words | None:
    with book.lock():
        contract = _contract_of(chapter := load_chapter(book, asked.chapter))
        if not contract or digest(contract.data()) != asked.seen:
            raise stale(_("{work}: its contract has changed.", work=chapter.name))
        edit_contract(book, asked.chapter, asked.fields)
    try:
        await driver.go_on(asked.chapter)
    except InkgateError as error:
        return _("The contract is saved, and the chapter has yet to be checked against it. {error}", error=error.words)
    return None


@routes.drives("/review/{chapter}/check")
async def check(driver: Driver, book: Book, asked: SeenChapter) -> None:
    """Take in an edit of this chapter, and of no other."""
    asked.load(book)
    await sequences.check_edit(driver, book, asked.chapter, asked.why)
