"""Everything that the author needs in order to decide about a chapter."""

from dataclasses import dataclass, field

from activities.context.sources import changed_sources
from inkgate.operations.impact import reach_of
from inkgate.operations.revisions import Difference, Versions, difference, repairs_of, versions_offered
from inkgate.operations.shown import Shown, remember
from inkgate.operations.status import standing
from inkgate.operations.stoppages import Stoppage
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.calls.log import totals
from novel_store.calls.spending import charges_of
from novel_store.chapters.artifacts import finding_status
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.unseen import unseen_in
from novel_store.rewrites.adoption import awaits_sync
from novel_store.settlement.broken_passages import open_findings, resolve_command
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.ahead import Parked, story_before
from novel_store.story.attention import Look, needing_a_look
from novel_store.story.index import story
from novel_store.story.rows import start_of
from schemas.contract import Contract, Option
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.findings import Finding, Ruling
from schemas.impact import Impact
from schemas.words import _


@dataclass(frozen=True)
class ShownFinding:
    finding: Finding
    stage: str
    status: str
    ruling: Ruling | None
    needs_decision: bool


@dataclass
class ChapterView:
    chapter: int
    stage: str
    state: str
    waiting_for: str | None
    detail: str
    next: str
    spent: dict[str, float]
    options: list[Option] = field(default_factory=list)
    recommended: str | None = None
    why: str | None = None
    contract: Contract | None = None
    text: str | None = None
    """The path of the text."""
    prose: str | None = None
    hash: str | None = None
    delta_hash: str | None = None
    findings: list[ShownFinding] = field(default_factory=list)
    repaired: list[Finding] = field(default_factory=list)
    unrepaired: list[Finding] = field(default_factory=list)
    """Those that the editor was given, and left as they were."""
    unheeded: list[str] = field(default_factory=list)
    """The notes of the last revision, if it changed nothing."""
    edited: bool = False
    """The author has changed it, and nothing has checked that yet."""
    delta: Delta | None = None
    needs_a_look: list[Look] = field(default_factory=list)
    """The few of the delta's items to put before the author, the gravest first."""
    versions: Versions | None = None
    difference: Difference | None = None
    """After a change, when only the items that differ need a look."""
    changed_sources: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    """What the author gave, and a role was not shown."""
    impact: list[Impact] = field(default_factory=list)
    """What a rewrite has broken in this chapter or, if this is a rewrite, would break in others."""
    stoppage: Stoppage | None = None


def show(book: Book, number: int) -> ChapterView:
    """Also remember what was shown."""
    chapter = load_chapter(book, number)
    shown = view(chapter)
    if shown.hash and shown.state != "settled":
        remember(chapter, Shown(text=shown.hash, delta=shown.delta_hash))
        shown.next = standing(chapter).next
    return shown


def view(chapter: Chapter) -> ChapterView:
    book, number, progress = chapter.book, chapter.number, chapter.progress
    spent = totals(charges_of(book, number))
    broken = open_findings(book, number)
    if chapter.stands_settled:
        command, delta = resolve_command(broken[0]) if broken else "inkgate status", book.settlement(number).delta
        shown = ChapterView(number, "S6", "settled", None, "", command, spent, delta=delta, impact=broken)
        shown.needs_a_look, shown.unseen = _looks(chapter, delta), unseen_in(book, [number])
        if awaits_sync(book, number):
            shown.edited, shown.next = True, "inkgate sync"
            shown.detail = _("Your edit has yet to be checked.").say(book.language())
        return _with_text(shown, book, chapter.paths.manuscript)
    if progress.outcome in ("unstarted", "rejected", "settled"):
        raise InkgateError(_("Chapter {number} has not been started.", number=number), next_command="inkgate status")
    now = standing(chapter)
    shown = ChapterView(
        number, now.stage, now.state, now.waiting_for, now.detail, now.next, spent, contract=progress.contract
    )
    shown.unseen = unseen_in(book, [number]) if progress.frozen else []
    shown.stoppage = now.stoppage
    shown.edited = chapter.stale and not chapter.lessons_changed
    rewritten = progress.reopened and progress.version and progress.version.delta and not chapter.stale
    shown.impact = reach_of(book, number).findings if rewritten else broken
    if progress.options and not progress.selection:
        shown.options, shown.recommended, shown.why = (
            progress.options.options,
            progress.options.recommended,
            progress.options.why,
        )
    if progress.version and progress.frozen and not chapter.stale:
        shown.findings = _findings(chapter)
        (shown.repaired, shown.unrepaired), shown.unheeded = repairs_of(chapter), progress.unheeded
        shown.delta, shown.delta_hash = progress.version.delta, chapter.position().seen_delta
        shown.needs_a_look = _looks(chapter, shown.delta) if shown.delta else []
        shown.versions, shown.difference = versions_offered(chapter), difference(chapter)
        if shown.difference:
            shown.needs_a_look = [look for look in shown.needs_a_look if look.id in shown.difference.added]
        shown.changed_sources = changed_sources(book, progress.frozen.package)
    return _with_text(shown, book, now.text) if now.text else shown


def _looks(chapter: Chapter, delta: Delta) -> list[Look]:
    book, number = chapter.book, chapter.number
    try:
        with story_before(book, number) as state:
            return needing_a_look(delta.items, state, book.language())
    except Parked:  # The chapters before it are unfinished, so canon is all that it can be held against.
        with story(book, start_of(number)) as state:
            return needing_a_look(delta.items, state, book.language())


def _with_text(shown: ChapterView, book: Book, path: str) -> ChapterView:
    if not book.has(path):
        raise InkgateError(_("{path} is missing.", path=path), next_command="inkgate repair")
    prose = Prose(book.text(path))
    shown.text, shown.prose, shown.hash = path, prose.text, prose.sha256
    return shown


def _findings(chapter: Chapter) -> list[ShownFinding]:
    progress, version = chapter.progress, chapter.progress.current
    rulings = {ruling.finding: ruling for ruling in version.cross.rulings} if version.cross else {}
    undecided = progress.awaiting_author()
    independent = version.independent.findings if version.independent else []
    return [
        ShownFinding(
            finding,
            stage="S5" if finding in independent else "S4" if version.strict else "S2",
            status=finding_status(progress, finding),
            ruling=rulings.get(finding.id),
            needs_decision=finding in undecided,
        )
        for finding in progress.findings()
    ]
