"""Where a book stands, and the one command that comes next. Needs no engine."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Literal

from inkgate.operations.graph_status import GraphStatus, graph_status
from inkgate.operations.new_feedback import News, news
from inkgate.operations.shown import last_shown
from inkgate.operations.stoppages import Stoppage, stoppage_of
from inkgate.operations.unsynced import unsynced
from novel_store.book.folder import Book
from novel_store.book.paths import (
    DRAFT_STATE,
    EXTRACTED,
    NOTES_IN_HAND,
    OUTLINE,
    VOICE,
    chapter_paths,
    plan_path,
)
from novel_store.book.tasks import task_path
from novel_store.chapters.bookkeeping import next_command, waiting_for_votes
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.journal import journal_is_lost
from novel_store.chapters.work import Work
from novel_store.decisions.open_work import open_plans, open_reading
from novel_store.extraction.extracted import is_unread
from novel_store.extraction.voices import waiting_voice
from novel_store.lessons.learning import what_waits
from novel_store.notes.records import in_hand
from novel_store.plans.batch_file import latest_batch
from novel_store.settlement.broken_passages import open_findings, resolve_command
from novel_store.settlement.open_chapters import open_chapters
from novel_store.story.ahead import Parked, first_unwritten
from novel_store.story.index import story
from novel_store.story.items import unconfirmed
from novel_store.story.passages import blank_chapters
from novel_store.upkeep.ignored import ignored_in
from novel_store.upkeep.migration import left_to_the_author
from schemas.impact import Impact
from schemas.lazy import lazy_import
from schemas.stages import WAIT_TITLES, Stage, WaitingFor
from schemas.words import NOTHING, Words, _, sentences

if TYPE_CHECKING:
    from inkgate.operations import threads, vote_warnings
    from novel_store.decisions import batch_report
    from novel_store.extraction.reading import Reading
    from novel_store.plans.plan import Plan
    from novel_store.rewrites import dependence
    from novel_store.upkeep import losses
    from workers import home, processes
else:
    threads = lazy_import("inkgate.operations.threads")
    vote_warnings = lazy_import("inkgate.operations.vote_warnings")
    batch_report = lazy_import("novel_store.decisions.batch_report")
    losses = lazy_import("novel_store.upkeep.losses")
    dependence = lazy_import("novel_store.rewrites.dependence")
    home = lazy_import("workers.home")
    processes = lazy_import("workers.processes")

_STOPPED = _("The engine stopped. Nothing is lost.")
_CHAPTERS_WITH_NEWS = 5

State = Literal["running", "waiting", "stale", "failed"]


@dataclass(frozen=True)
class OpenChapter:
    chapter: int
    stage: Stage
    attempt: int
    state: State
    waiting_for: WaitingFor | None
    cause: str | None
    detail: str
    text: str | None
    tasks: list[str]
    next: str
    stoppage: Stoppage | None = None
    votes: "threads.Tally | None" = None


@dataclass(frozen=True)
class OpenPlan:
    """Or a reading."""

    target: str
    state: State
    waiting_for: WaitingFor | None
    detail: str
    tasks: list[str]
    next: str
    stoppage: Stoppage | None = None


@dataclass(frozen=True)
class Status:
    title: str
    settled: int
    next: str
    open: list[OpenChapter]
    planning: list[OpenPlan]
    batch: "batch_report.BatchReport | None"
    """The latest, until a chapter after it is begun."""
    unconfirmed: list[str]
    affected: list[Impact]
    """What rewrites have broken, until the author fixes or accepts each."""
    reading: OpenPlan | None
    """An extraction or an audit that is under way."""
    extracted: list[int]
    """The chapters whose extracted state waits for `confirm`."""
    style_proposed: bool
    edited: list[int]
    """The settled chapters whose text in `manuscript/` waits for `sync`."""
    unread: int | None
    """The first chapter that the author brought and `extract` has not read."""
    notices: list[str]
    """An outdated limit; copies of files, and keys in settings, that nothing reads; and chapters left blank."""
    notes_waiting: bool
    """Setting notes have been handed in, and not confirmed."""
    lessons: list[str]
    """What there is to say of them: proposals that wait, and lines of their file that are not used."""
    new_feedback: list[News]
    """How many comments and votes the author has yet to see, in the latest chapters that have any."""
    graph: GraphStatus | None

    @property
    def is_at_rest(self) -> bool:
        """Whether it follows from the book's files alone, and not from the engine, a graph or the invitations."""
        works = (*self.open, *self.planning, self.reading, self.batch)
        return not self.graph and not any(
            work and (work.state in ("running", "stale") or work.waiting_for == "votes") for work in works
        )


def book_status(book: Book, *, ask_neo4j: bool = False) -> Status:
    setup = book.setup()
    chapters, plans = _chapters(book), list(map(_plan, open_plans(book)))
    with story(book) as state:
        proposals, blank = list(unconfirmed(book, state)), blank_chapters(book, state)
    batch, affected = _batch(book, chapters), open_findings(book)
    reading = reading_status(book)
    extracted, style = book.chapters_in(DRAFT_STATE, EXTRACTED), book.has(VOICE)
    settled, reopened = book.settled(), {chapter.chapter for chapter in chapters}
    edited = unsynced(book, [number for number in settled if number not in reopened])
    unread = None if reading else first_unread(book, set(settled) - set(extracted))
    commands = [work.next for work in (*plans, reading) if work]
    # What only the author can clear comes before approvals, and those before merely following.
    commands += [batch.next] if batch and batch.waiting_for else []
    commands += [chapter.next for chapter in chapters]
    commands += ["inkgate continue"] if batch and batch.state == "running" else []
    commands += [resolve_command(finding) for finding in affected[:1]]
    commands += ["inkgate sync"] if edited and setup.author_confirmed else []
    blank = [number for number in blank if number not in (*reopened, *edited)]
    commands += [f"inkgate work {number}" for number in blank if setup.author_confirmed]
    commands += ["inkgate voice"] if waiting_voice(book) else []
    commands += ["inkgate confirm"] if extracted or style else []
    commands += ["inkgate notes"] if (notes_waiting := book.has(NOTES_IN_HAND) and bool(in_hand(book).given)) else []
    idle = _idle(book) if setup.author_confirmed else "inkgate setup --confirm"
    title, count, command = setup.project_title, len(settled), [*commands, idle][0]
    waiting = proposals, affected, reading, extracted, style, edited, unread
    ignored = (notice.words for notice in ignored_in(book, thorough=False))
    unwritten = (_("Chapter {number} has only its heading: it has yet to be written.", number=n) for n in blank)
    held = (chapter.chapter for chapter in chapters if chapter.waiting_for == "votes")
    hopeless = islice(filter(None, (vote_warnings.too_few_guests(home.Home.current(), book, n) for n in held)), 1)
    noticed = [words.say(book.language()) for words in (*hopeless, *left_to_the_author(book), *ignored, *unwritten)]
    lessons = [words.say(book.language()) for words in what_waits(book)]
    return Status(
        title,
        count,
        command,
        chapters,
        plans,
        batch,
        *waiting,
        noticed,
        notes_waiting,
        lessons,
        news(book, _CHAPTERS_WITH_NEWS)[0],
        graph_status(book, ask_neo4j=ask_neo4j),
    )


def _chapters(book: Book) -> list[OpenChapter]:
    lost = [_lost(book, number) for number in book.open_chapters() if journal_is_lost(book, number)]
    return [*map(standing, open_chapters(book)), *lost]


def status_of(work: "Chapter | Plan") -> OpenChapter | OpenPlan | None:
    """As it stood when it was loaded, so that what is shown beside this is of the same moment. None unless open."""
    if not isinstance(work, Chapter):
        return None if work.progress.outcome else _plan(work)
    if not work.book.has(work.paths.marker):
        return None
    if work.progress.outcome in (None, "cancelled"):
        return standing(work)
    return _lost(work.book, work.number) if journal_is_lost(work.book, work.number) else None


def reading_status(book: Book) -> OpenPlan | None:
    return _plan(under_way) if (under_way := open_reading(book)) else None


def first_unread(book: Book, chapters: set[int]) -> int | None:
    """Opening every record would be slow, so chapters that have a contract, or any story state, are ruled out first."""
    contracts = chapter_paths(1).contract.rpartition("/")[0]
    if not (brought := chapters - set(book.chapters_in(contracts, ".json"))):
        return None
    with story(book) as state:
        brought -= {n for (n,) in state.query("SELECT DISTINCT since / 2 FROM rows WHERE since % 2", ())}
    return next((number for number in sorted(brought) if is_unread(book, number)), None)


def _idle(book: Book) -> str:
    """A book that has begun to be planned is taken down to its first arc."""
    begun = book.has(plan_path("idea")) or book.has(plan_path("project"))
    return "inkgate planning" if begun and not book.has(plan_path("arc-1")) else "inkgate work"


def _batch(book: Book, chapters: list[OpenChapter]) -> "batch_report.BatchReport | None":
    batch = latest_batch(book)
    if not batch or (batch.ended and max([book.next_chapter() - 1, *(c.chapter for c in chapters)]) > batch.last):
        return None

    report = batch_report.batch_report(book, batch)
    if report.state == "running" and not _engine_is_up(book):
        return replace(report, state="stale", detail=_STOPPED.say(book.language()), seconds_left=None)
    return report


def _plan(plan: "Plan | Reading") -> OpenPlan:
    state, detail = _state(plan)
    at, said = plan.position(), detail.say(plan.book.language())
    return OpenPlan(plan.target, state, at.waiting_for, said, _tasks(plan), plan.next_command(), stoppage_of(plan))


def _tasks(work: Work) -> list[str]:
    return (
        [task_path(task) for task in work.progress.halt.tasks] if work.progress.halt and work.position().cause else []
    )


def standing(chapter: Chapter) -> OpenChapter:
    at, progress = chapter.position(), chapter.progress
    state, detail = _state(chapter)
    command = next_command(chapter.number, progress, at)
    if (progress.written_ahead or (chapter.book.has(OUTLINE) and not at.ended)) and (held := _held_back(chapter)):
        state, detail, command = held
    elif state == "running":
        command = "inkgate continue"
    elif at.waiting_for == "approval":
        shown = last_shown(chapter)
        if shown and (shown.text, shown.delta) != (at.seen, at.seen_delta):
            command = f"inkgate show {chapter.number}"
    return OpenChapter(
        chapter=chapter.number,
        stage=at.stage,
        attempt=at.attempt,
        state=state,
        waiting_for=at.waiting_for,
        cause=at.cause or at.outcome or ("deferred" if progress.deferred else None),
        detail=detail.say(chapter.book.language()),
        text=chapter.text_path,
        tasks=_tasks(chapter),
        next=command,
        votes=threads.tally_to_report(chapter) if _may_have_votes(chapter) else None,
        stoppage=stoppage_of(chapter),
    )


def _may_have_votes(chapter: Chapter) -> bool:
    return bool(chapter.book.has(chapter.paths.feedback) or chapter.votes_required())


def _lost(book: Book, number: int) -> OpenChapter:
    """Its steps were deleted after this command, or the studio, had opened the book."""
    detail = losses.steps_lost(number).say(book.language())
    return OpenChapter(number, "S0", 1, "stale", None, None, detail, None, [], "inkgate continue")


def _held_back(chapter: Chapter) -> tuple[State, Words, str] | None:
    if chapter.number > (unwritten := first_unwritten(chapter.book)):
        return "waiting", Parked(chapter.number, unwritten).words, f"inkgate work {unwritten}"
    reasons = dependence.outdated(chapter)
    return ("stale", dependence.explain(chapter, reasons), "inkgate continue") if reasons else None


def _state(work: Work) -> tuple[State, Words]:
    at, progress = work.position(), work.progress
    if at.ended:
        return "waiting", _("Cancelled. Its work is kept.")
    if progress.halt and at.cause:
        return ("failed" if at.failed and at.cause != "parked" else "waiting"), progress.halt.message
    if at.waiting_for == "votes":
        return "waiting", waiting_for_votes(at.verdict)
    if at.waiting_for:
        what = WAIT_TITLES[at.waiting_for]
        put_off = _("Deferred.") if progress.deferred else NOTHING
        return "waiting", sentences(put_off, _("Waiting for {what}.", what=what))
    if isinstance(work, Chapter) and work.lessons_changed:
        return "stale", _("The lessons have changed, and the writer must be asked afresh.")
    if isinstance(work, Chapter) and work.stale:
        if work.contract_edited:
            return "stale", _("The contract was edited, and the chapter must be checked again.")
        return "stale", _("The text was edited, and must be checked again.")
    return ("running", work.doing) if _engine_is_up(work.book) else ("stale", _STOPPED)


def _engine_is_up(book: Book) -> bool:
    return processes.engine_is_up(home.Home.current(), book.root)
