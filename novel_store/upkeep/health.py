"""`diagnose` and `repair`. A repair restores structure, from the fixed list here, and never touches the story."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import time

from manuscripts.manuscript import listed
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.book.extras import EXTRAS
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from novel_store.book.skeleton import OPTIONAL, skeleton
from novel_store.calls.spending import spent_by
from novel_store.chapters.artifacts import StoredText, artifacts
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.journal import DamagedJournal, journal_is_lost, read_journal
from novel_store.decisions.open_work import load_work
from novel_store.disk.files import PARTIAL_SUFFIX, to_json
from novel_store.plans.batch_file import batch_path, latest_batch
from novel_store.plans.tree import descend, outline_of
from novel_store.rewrites.adoption import is_unreconciled
from novel_store.story.cards import Page, all_pages, path_of, write_pages
from novel_store.story.chapter_index import index_chapters, indexed_chapters
from novel_store.story.edits import read_edits
from novel_store.story.index import discard_index, story
from novel_store.story.narrative import check_narrative_state, unprojected, write_narrative_state
from novel_store.story.rows import Row
from novel_store.upkeep.ignored import ignored_in
from novel_store.upkeep.losses import STEPS_LOST, charged_runs, deleted_runs, has_uncharged_runs, restart_journal
from novel_store.upkeep.migration import migrate, spare_copy
from schemas.base import now
from schemas.errors import InkgateError
from schemas.intent import AuthorSetup, Recognition
from schemas.plans import PLAN_NAME
from schemas.words import Words, _, ngettext
from schemas.workflow import READING, Target


@dataclass(frozen=True)
class Problem:
    path: str
    what: Words
    mend: Callable[[], object] | None = None
    """None where only the author can say what is right."""
    notice: bool = False
    """Worth knowing, and no fault."""


def diagnose(book: Book) -> list[Problem]:
    with book.lock():
        checks = (_structure, _settings, _journals, _settled, _lost, _leftovers, _unread)
        found = [problem for check in checks for problem in check(book)]
        # Story state cannot be read while a file that it follows from is missing or broken, and that is said already.
        told = {problem.what for problem in found}
        return found + [p for p in _story(book) if p.mend or p.notice or not (p.what in told or _MISSING in told)]


def repair(book: Book) -> tuple[list[Problem], list[Problem]]:
    """Return what was mended, and what remains."""
    mended: list[Problem] = []
    with book.lock():
        discard_index(book)
        # One repair can uncover the next: a journal must be readable before its artifacts can be compared.
        for __ in range(3):
            for problem in diagnose(book):
                if problem.mend:
                    problem.mend()
                    mended.append(problem)
        remaining = diagnose(book)
        if mended:
            log = {
                "schema_version": "0.1",
                "created_at": now(),
                "actions": [f"{problem.path}: {problem.what.en}" for problem in mended],
                "blocked": [problem.path for problem in remaining],
            }
            path = f"logs/repairs/repair-{now().replace('-', '').replace(':', '')}.json"
            _writer(book, path).write(path, to_json(log))
    return mended, remaining


def _writer(book: Book, *allowed: str) -> Writer:
    return Writer(book.root, "repair", allowed)


_MISSING = _("is missing")
_UNFINISHED = _("was deleted while it was unfinished. What it had finished is kept: start the rest again")
_UNREAD = _("has an edit whose state changes you have not approved: `inkgate sync` proposes them")
_EDITED = _("was edited: `inkgate sync` takes it in")


def _structure(book: Book) -> Iterator[Problem]:
    try:
        setup = book.setup()
    except InkgateError:
        setup = AuthorSetup(project_title=book.root.name, language=book.language(), author_confirmed=False)
    for path, content in skeleton(setup).items():
        needed = path.removesuffix("/.gitkeep")
        # The set-up is the author's: a blank one would hide its loss.
        if path not in (paths.SETUP, *OPTIONAL) and not book.has(needed):
            yield Problem(needed, _MISSING, partial(_writer(book, path).write, path, content))


def _settings(book: Book) -> Iterator[Problem]:
    readers: dict[str, Callable[[], object]] = {
        paths.SETTINGS: book.settings,
        paths.PROJECT: book.project,
        paths.SETUP: book.setup,
        paths.STYLE: book.style,
        paths.RECOGNITION: partial(book.read, Recognition, paths.RECOGNITION),
        paths.REVEALS: partial(book.data, paths.REVEALS),
        paths.plan_path("idea"): partial(outline_of, book, "idea"),
        paths.plan_path("project"): lambda: descend(book, book.next_chapter()),
        paths.BATCHES: partial(latest_batch, book),
        **{path: partial(book.text, path) for path in (paths.INTENT, paths.POLICY, paths.EVENTS, paths.KNOWLEDGE)},
    }
    for path, read in readers.items():
        try:
            if book.has(path) or path == paths.SETUP:
                read()
        except InkgateError as error:
            yield Problem(path, error.words)


def _unread(book: Book) -> Iterator[Problem]:
    """Notes that would stop a chapter, and what the author has put in the book that nothing reads."""
    for folder in ("canon", "plan/volumes", "plan/arcs", EXTRAS):
        try:
            for path in note_paths(book, folder):
                book.text(path)
        except InkgateError as error:
            yield Problem(folder, error.words)
    yield from (Problem(path, words, notice=True) for path, words in ignored_in(book))


def _journals(book: Book) -> Iterator[Problem]:
    begun = {*book.chapters_in("runs", ""), *book.chapters_in("plan/chapter-contracts", ".json")}
    chapters = sorted((begun - set(book.settled())) | set(book.open_chapters()))
    targets: list[Target] = [*chapters, *(name for name in book.names("runs") if PLAN_NAME.fullmatch(name))]
    for target in targets:
        try:
            if isinstance(work := load_work(book, target), Chapter):
                yield from _chapter(work)
        except DamagedJournal as error:
            yield _damaged(book, target, error, error.damaged)
        except InkgateError as error:
            yield Problem(paths.work_id(target), error.words)
    for number in sorted(begun.difference(chapters)):
        try:
            read_journal(book, number)
        except DamagedJournal as error:
            # Its first steps alone would show it as still being written, and a settled chapter needs none of them.
            yield _damaged(book, number, error, error.every_step)


def _damaged(book: Book, target: Target, error: DamagedJournal, steps: list[str]) -> Problem:
    what = _("was changed, or follows a missing record")
    return Problem(error.damaged[0], what, partial(_set_aside, book, target, steps))


def _chapter(chapter: Chapter) -> Iterator[Problem]:
    book, own, progress = chapter.book, chapter.paths, chapter.progress
    if progress.outcome == "settled" and not book.has(own.settlement):
        yield Problem(own.settlement, _("is missing. Restore it from a backup"))
    if progress.outcome in (None, "cancelled"):
        if not book.has(own.marker):
            yield Problem(own.marker, _MISSING, chapter.project)
        for path, wanted in artifacts(progress, own).items():
            authors_to_edit = isinstance(wanted, StoredText) or path == own.contract or "/options/" in path
            if wanted is None or (book.has(path) and (authors_to_edit or chapter.read_artifact(path) == wanted)):
                continue
            what = _("is not what the gates produced") if book.has(path) else _MISSING
            writer = _writer(book, path, f"{own.runs}/*")
            yield Problem(path, what, partial(chapter.write_artifact, writer, path, wanted, {}))
    if book.has(own.contract):
        chapter.read_contract()


def _set_aside(book: Book, target: Target, damaged: list[str]) -> None:
    writer = _writer(book, f"{paths.work_paths(target).runs}/*")
    for path in reversed(damaged):
        aside = path.replace("/steps/", f"/set-aside/{now().replace(':', '')}-")
        writer.write(aside, (book.root / path).read_bytes())
        writer.remove(path)


def _settled(book: Book) -> Iterator[Problem]:
    settled, indexed, unindexed = book.settled(), indexed_chapters(book), list[int]()
    for number in settled:
        own = paths.chapter_paths(number)
        try:
            record = book.settlement(number)
            if not book.has(own.manuscript):
                kept = book.has(book.archived(number))
                yield Problem(own.manuscript, _MISSING, partial(_restore_manuscript, book, number) if kept else None)
            elif Prose(book.text(own.manuscript)).sha256 != record.text_sha256:
                yield Problem(own.manuscript, _EDITED, notice=True)
            elif is_unreconciled(book, number):
                yield Problem(own.manuscript, _UNREAD)
            unindexed += [] if own.work_id in indexed else [number]
        except InkgateError as error:
            yield Problem(own.settlement, error.words)
    if unindexed:
        mend = partial(index_chapters, book, _writer(book, paths.CHAPTER_INDEX), unindexed)
        yield Problem(paths.CHAPTER_INDEX, _lacks(unindexed[0]), mend)
    for number in sorted(set(book.chapters_in("manuscript", ".md")) - set(settled)):
        what = _("has no settlement record, so it is not part of the book")
        yield Problem(paths.chapter_paths(number).manuscript, what)


def _lost(book: Book) -> Iterator[Problem]:
    """What went with `runs/`, or with the files that are meant to outlast it."""
    marked: list[Target] = [*book.open_chapters(), *book.open_plans(), READING]
    for target in marked:
        if journal_is_lost(book, target):
            what = STEPS_LOST if isinstance(target, int) else _UNFINISHED
            yield Problem(paths.work_paths(target).runs, what, partial(restart_journal, book, target))
    if names := listed([paths.work_id(target) for target in deleted_runs(book)]):
        what = _(
            "no longer has all the prompts, replies and steps of {names}. What they cost still counts", names=names
        )
        yield Problem("runs", what, notice=True)
    if names := listed([name for name in spent_by(book, "batch") if name and not book.has(batch_path(name))]):
        what = _(
            "no longer has the range, limits, notes and standing approval of {names}. `inkgate batch` starts another",
            names=names,
        )
        yield Problem(paths.BATCHES, what, notice=True)
    yield from _unkept(book)


def _unkept(book: Book) -> Iterator[Problem]:
    charged = {target for target, __ in charged_runs(book)}
    uncopied, textless, uncounted = list[int](), list[int](), list[int]()
    for number in book.settled():
        with suppress(InkgateError):
            if not book.has(book.archived(number)):
                (uncopied if spare_copy(book, number) else textless).append(number)
            if book.settlement(number).reviews and number not in charged:
                uncounted.append(number)
    if uncopied:
        yield Problem(paths.ARCHIVE, _lacks(uncopied[0]), partial(migrate, book))
    if names := listed(textless):
        what = ngettext(
            "has lost the settled text of chapter {chapters}. `inkgate sync` takes in what manuscript/ holds",
            "has lost the settled text of chapters {chapters}. `inkgate sync` takes in what manuscript/ holds",
            len(textless),
            chapters=names,
        )
        yield Problem(paths.ARCHIVE, what, notice=True)
    if has_uncharged_runs(book):
        what = _("lacks calls that are on record under runs/")
        yield Problem(paths.SPENDING, what, partial(migrate, book))
    elif names := listed(uncounted):
        what = ngettext(
            "does not know what chapter {chapters} cost: its calls were deleted. Totals and limits leave it out",
            "does not know what chapters {chapters} cost: their calls were deleted. Totals and limits leave it out",
            len(uncounted),
            chapters=names,
        )
        yield Problem(paths.SPENDING, what, notice=True)


def _story(book: Book) -> Iterator[Problem]:
    writer = _writer(book, *STORY_FILES)

    def restore(page: Page) -> None:
        with story(book) as now:
            write_pages(book, writer, now, [page])

    def project(rows: list[Row]) -> None:
        with story(book) as now:
            write_narrative_state(book, writer, now, rows)

    try:
        with story(book) as state:
            for page in all_pages(state):
                if not book.has(path := path_of(state, page)):
                    yield Problem(path, _MISSING, partial(restore, page))
            for markdown, *__ in read_edits(book, state):
                yield Problem(markdown.path, _EDITED, notice=True)
            for path, rows in unprojected(book, state).items() if book.state_mode() != "disabled" else []:
                yield Problem(path, _lacks(rows[0].chapter), partial(project, rows))
        check_narrative_state(book)
    except InkgateError as error:
        yield Problem("", error.words)


def _lacks(chapter: int) -> Words:
    return _("lacks entries, the first from chapter {chapter}", chapter=chapter)


def _restore_manuscript(book: Book, number: int) -> None:
    path, text = paths.chapter_paths(number).manuscript, book.settlement(number).text_sha256
    _writer(book, path).write(path, Chapter(book, number).stored(text).text)


def _leftovers(book: Book) -> Iterator[Problem]:
    for file in book.root.rglob(f".*{PARTIAL_SUFFIX}"):
        # A reply is recorded without the lock, so a young one may be a write that is still going on.
        if file.exists() and time() - file.stat().st_mtime > 60:
            what = _("is left over from a write that was cut short")
            yield Problem(file.relative_to(book.root).as_posix(), what, file.unlink, notice=True)
