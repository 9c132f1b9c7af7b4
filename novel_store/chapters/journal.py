"""The journal of a chapter, a plan or a reading: one sealed file for each step, across all of its runs."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import get_args

from novel_store.book.folder import Book, runs_of
from novel_store.book.paths import work_id, work_paths
from novel_store.disk.cache import stamp_of
from novel_store.disk.files import PARTIAL_SUFFIX
from novel_store.disk.grouping import fence
from novel_store.disk.tables import as_table, from_table, record_a_line
from schemas.base import digest, now
from schemas.errors import InkgateError
from schemas.steps import Entry, Step
from schemas.words import _
from schemas.workflow import Target

_KINDS = "|".join(step.model_fields["kind"].default for step in get_args(get_args(Step)[0]))
_STEP_FILE = rf"\d{{3,}}-(?:{_KINDS})\.json"
# A frozen context has hundreds of pieces, which are stored as tables. Inkgate 0.1 stored them as lists.
_TABLES, _REPEATING = ("sources", "left_out"), ("section", "path", "sha256", "reason", "pinned", "audiences")


class DamagedJournal(InkgateError):
    def __init__(self, every_step: list[str], first_damaged: int) -> None:
        damaged = every_step[first_damaged:]
        super().__init__(
            _(
                "{first} was changed, or the record before it is missing. Records under runs/ cannot be edited. Put "
                "it back, or let `repair` set it aside and the chapter go on from the step before.",
                first=damaged[0],
            ),
            next_command="inkgate repair",
        )
        self.damaged, self.every_step = damaged, every_step


def new_run_id(target: Target, at: datetime | None = None) -> str:
    return f"{at or datetime.now(UTC):%Y%m%dT%H%M%S%f}Z-{work_id(target)}"


def current_run(book: Book, target: Target) -> str:
    """The last that has a step, which need not be the last folder."""
    return next((run for run in reversed(runs_of(book, target)) if _steps_of(book, target, run)), "")


def _steps_of(book: Book, target: Target, run: str) -> list[tuple[int, str]]:
    """The number and the path of each."""
    folder = f"{work_paths(target).run(run)}/steps"
    return [(int(name.partition("-")[0]), f"{folder}/{name}") for name in book.names(folder, _STEP_FILE)]


def clear_false_starts(book: Book, target: Target) -> None:
    """Remove the folders of runs whose first step was never written. The caller holds the book's lock."""
    for run in map(work_paths(target).run, reversed(runs_of(book, target))):
        if book.names(f"{run}/steps") or book.names(run) not in ([], ["steps"]):
            return
        steps = (writer := book.writer("halt", target)).check(f"{run}/steps")
        for leftover in steps.glob(f".*{PARTIAL_SUFFIX}"):
            writer.remove(f"{run}/steps/{leftover.name}")
        for folder in (steps, steps.parent):
            with suppress(OSError):  # It was never made, or it holds someone else's hidden file.
                folder.rmdir()


def _chain(book: Book, target: Target, runs: list[str]) -> list[tuple[int, str]]:
    """The steps of the last runs that follow on from a first step. Those after a run that was deleted are no use."""
    chain: list[tuple[int, str]] = []
    for steps in filter(None, (sorted(_steps_of(book, target, run)) for run in runs)):
        first, last = steps[0][0], chain[-1][0] if chain else 0
        chain = steps if first == 1 else chain + steps if first <= last + 1 else []
    return chain


def lacks_steps(book: Book, target: Target) -> bool:
    """Whether there is a gap in the journal."""
    chain = _chain(book, target, runs_of(book, target))
    return bool(chain) and chain[-1][0] > len(chain)


def journal_is_lost(book: Book, target: Target) -> bool:
    """Whether its marker says that it is open and has taken steps, and they are gone."""
    with suppress(InkgateError):
        begun = book.data(work_paths(target).marker) != {"projected": 0}
        return begun and not _chain(book, target, runs_of(book, target))
    return False


def read_journal(book: Book, target: Target, only_run: str | None = None) -> list[Entry]:
    numbered = _chain(book, target, [only_run] if only_run else runs_of(book, target))
    entries: list[Entry] = []
    for place, (__, path) in enumerate(numbered):
        try:
            entries.append(book.cache.get(_key(book, path, entries), partial(_read, book, path, entries)))
        except (InkgateError, KeyError, TypeError, ValueError, OSError):
            raise DamagedJournal([path for __, path in numbered], place) from None
    return entries


def _key(book: Book, path: str, before: list[Entry]) -> tuple[str, str, str]:
    return path, stamp_of(book.file(path).stat()), before[-1].seal if before else ""


def _read(book: Book, path: str, before: list[Entry]) -> Entry:
    data = book.data(path)
    if data["seal"] != _seal(before, data):
        raise ValueError("the seal is broken")
    if package := data["step"].get("package"):
        package |= {name: from_table(package[name]) for name in _TABLES if isinstance(package[name], dict)}
    return Entry.model_validate(data)


def append_entry(book: Book, target: Target, entries: list[Entry], run: str, step: Step) -> Entry:
    """Add a step. The caller holds the book's lock, and has read `entries` under it."""
    entry = Entry(number=len(entries) + 1, run=run, at=now(), step=step)
    path, content = sealed(target, entries, entry)
    fence()
    book.writer(step.kind, target).write(path, content)
    fence()
    return entry


def sealed(target: Target, before: list[Entry], entry: Entry) -> tuple[str, bytes]:
    """Give an entry its seal, and return the path and the content of its file."""
    data = entry.model_dump(mode="json")
    if package := data["step"].get("package"):
        package |= {name: as_table(package[name], _REPEATING) for name in _TABLES}
    entry.seal = data["seal"] = _seal(before, data)
    return _path(target, entry), record_a_line(data)


def remember_last(book: Book, target: Target, entries: list[Entry]) -> None:
    """Spare the next reader from parsing the entry that has just been written."""
    *before, last = entries
    book.cache.get(_key(book, _path(target, last), before), lambda: last)


def _path(target: Target, entry: Entry) -> str:
    return f"{work_paths(target).run(entry.run)}/steps/{entry.number:03d}-{entry.step.kind}.json"


def _seal(before: list[Entry], data: dict[str, object]) -> str:
    return digest({**data, "seal": before[-1].seal if before else ""})
