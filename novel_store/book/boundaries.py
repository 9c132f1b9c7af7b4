"""Write boundaries: the paths that each kind of step may touch. Every write to a book goes through a `Writer`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from novel_store.book import paths
from novel_store.book.served_shelf import held_lock, shelf_lock
from novel_store.disk import files, grouping
from novel_store.disk.files import joined
from novel_store.disk.leases import Lease
from schemas.errors import InkgateError
from schemas.words import _
from schemas.workflow import READING, Target

STORY_FILES = (f"{paths.CARDS}/*", f"{paths.LEDGERS}/*", paths.EVENTS, paths.KNOWLEDGE, paths.REVEALS)
"""What is projected from story state."""
_originals: ContextVar[dict[str, bytes | None] | None] = ContextVar("originals", default=None)


class BoundaryError(InkgateError):
    def __init__(self, owner: str, path: str) -> None:
        super().__init__(
            _(
                "{owner} may not write {path}. If a folder on that path is a link out of the book, replace the link.",
                owner=owner,
                path=path,
            )
        )


def boundary(kind: str, target: Target) -> list[str]:
    own = paths.work_paths(target)
    common = [f"{own.runs}/*", f"{own.archive}/*", own.marker, paths.CURRENT_TASK]
    if kind == "call":
        named = [f"{folder}/{own.work_id}.*" for folder in (paths.AGENT_TASKS, paths.SPENDING)]
        return [*common, *named, f"{paths.SHARED_LINES}/*"]
    if kind == "question":
        return [f"{folder}/{own.work_id}.json" for folder in (paths.QUESTIONS, paths.OPEN_QUESTIONS)]
    if target == READING:
        proposed = [
            f"{paths.DRAFT_STATE}/*{paths.EXTRACTED}",
            paths.VOICE,
            paths.PROPOSED_VOICE,
            paths.RECOGNITION,
            paths.NOTES_IN_HAND,
        ]
        proposed.append(f"{paths.STUDIES}/notes/*")
        return common + ([*proposed, f"reviews/*{paths.AUDITED}"] if kind == "read" else [paths.RECOGNITION])
    return common + (_of_chapter(kind, target) if isinstance(target, int) else _of_plan(kind, target))


def _of_plan(kind: str, name: str) -> list[str]:
    """A plan may set aside the levels below it, and never touches those above."""
    below = {"project": ["plan/volumes/volume-*", "plan/arcs/arc-*", paths.PROPOSALS], "volume": ["plan/arcs/arc-*"]}
    options = [paths.work_paths(name).option("*")]
    chosen = [*options, paths.plan_path(name), *below.get(name.partition("-")[0], [])]
    return {"halt": [], "outlines": options, "decision": chosen}[kind]


def _of_chapter(kind: str, chapter: int) -> list[str]:
    own = paths.chapter_paths(chapter)
    drafts = [own.draft, own.revised]
    by_kind = {
        "halt": [],
        # A decision can rewind the chapter, which clears what came after.
        "decision": [
            own.option("*"),
            own.selection,
            own.contract,
            own.approval,
            own.review("*"),
            own.proposal,
            own.corrections,
            *drafts,
        ],
        "options": [own.option("*"), paths.LEARNING],
        "S0": [own.contract, own.selection, own.context, own.approval],
        "S1": [own.draft, paths.LEARNING],
        "hand-edit": [*drafts, own.approval],
        "S2": [own.review("quick")],
        "S3": [own.revised, own.review("repair"), own.review("quick")],
        "fallback": [own.revised, own.review("*"), own.proposal],
        "S4": [own.review("strict"), own.proposal],
        "S5": [own.review("independent")],
        "S5b": [own.review("cross-validation"), own.review("independent")],
        "S6": [
            own.settlement,
            own.manuscript,
            own.extracted,
            own.corrections,
            *STORY_FILES,
            paths.CHAPTER_INDEX,
            f"{paths.IMPACTS}/chapter-*",
            f"logs/repairs/settlement-{own.work_id}-*",
        ],
    }
    return by_kind[kind] + [own.trace("*"), own.handoff, paths.PROJECT]


@contextmanager
def keeping_originals() -> Iterator[dict[str, bytes | None]]:
    """By path, what each file that is written in the block held before it. None is for one that did not exist."""
    originals: dict[str, bytes | None] = {}
    token = _originals.set(originals)
    try:
        yield originals
    finally:
        _originals.reset(token)


class Writer:
    """On a served shelf, each change goes through the lease on the book, and is made at once."""

    def __init__(self, root: Path, owner: str, allowed: Iterable[str]) -> None:
        self._root = root
        self._inside = str(root).rstrip(os.sep) + os.sep
        self._owner = owner
        self._allowed = list(allowed)

    def write(self, path: str, content: str | bytes, *, may_lag: bool = False) -> None:
        with self._lease(path) as lease:
            if lease:
                lease.write(self.check(path), content, may_lag=may_lag)
            else:
                grouping.write(self.check(path), content, may_lag=may_lag, within=self._root)

    def write_in_bulk(self, contents: dict[str, bytes]) -> None:
        """The caller holds the book's lock, has checked the paths, and writes them all again after a power cut."""
        targets = {self._root / path: content for path, content in contents.items()}
        if lease := held_lock(self._root):
            for target, content in targets.items():
                lease.write(target, content)
        else:
            grouping.write_in_bulk(targets, self._root)

    def replace_end(self, path: str, old: bytes, new: bytes) -> None:
        """For a file that grows with the book. The caller must know what a death leaves of `new`, and mend it."""
        grouping.flush()
        with self._lease(path) as lease:
            file = self.check(path)
            # Nothing can fence an open file. And a link's content is also someone else's, such as a backup's.
            if lease or file.is_symlink() or file.stat().st_nlink > 1:
                self.write(path, file.read_bytes().removesuffix(old) + new)
            else:
                files.replace_end(file, old, new)

    def remove(self, path: str) -> None:
        grouping.flush()
        with self._lease(path) as lease:
            if lease:
                lease.remove(self.check(path))
            else:
                self.check(path).unlink(missing_ok=True)

    def move(self, old: str, new: str) -> None:
        """A file or a folder."""
        with self._lease(new) as lease:
            if lease:
                lease.move(self.check(old), self.check(new))
            else:
                files.make_folder((target := self.check(new)).parent, self._root)
                self.check(old).replace(target)

    def _lease(self, path: str) -> AbstractContextManager[Lease | None]:
        """What is disposable waits for no lock."""
        return nullcontext(held_lock(self._root)) if path.startswith(f"{paths.SCRATCH}/") else shelf_lock(self._root)

    def check(self, path: str) -> Path:
        target = joined(self._root, path)
        allowed = ".." not in target.parts and any(_matches(path, pattern) for pattern in self._allowed)
        if not allowed or self._leads_out(target):
            raise BoundaryError(self._owner, path)
        if (originals := _originals.get()) is not None and path not in originals:
            originals[path] = target.read_bytes() if target.is_file() else None
        return target

    def _leads_out(self, target: Path) -> bool:
        folder = str(target).rpartition(os.sep)[0] + os.sep
        # Resolving a path is slow, and on POSIX changes nothing if no folder below the book is a link.
        if os.name == "posix" and folder.startswith(self._inside):
            ends = (at for at in range(len(self._inside), len(folder)) if folder[at] == os.sep)
            if not any(os.path.islink(folder[:end]) for end in ends):  # noqa: PTH114
                return False
        return not f"{os.path.realpath(folder)}{os.sep}".startswith(self._inside)


def _matches(path: str, pattern: str) -> bool:
    """A pattern has at most one `*`. `fnmatch` would compile each chapter's patterns afresh."""
    head, star, tail = pattern.partition("*")
    return path.startswith(head) and path[len(head) :].endswith(tail) if star else path == pattern
