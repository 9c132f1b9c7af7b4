"""One chapter's files: its journal, and the artifacts that are projected from it."""

from collections.abc import Callable, Container
from contextlib import suppress

from manuscripts.prose import Prose
from novel_store.book import lessons
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import TYPED, ChapterPaths, chapter_paths
from novel_store.book.tasks import withdraw_tasks
from novel_store.chapters.artifacts import Artifacts, StoredText, artifacts
from novel_store.chapters.bookkeeping import write_bookkeeping
from novel_store.chapters.journal import DamagedJournal, lacks_steps, read_journal
from novel_store.chapters.progress import Progress, replay
from novel_store.chapters.route import calls_a_model, calls_of_stage, due, is_written, verdict_on
from novel_store.chapters.work import Work
from novel_store.disk.cache import T
from novel_store.disk.files import json_bytes
from novel_store.disk.grouping import together
from novel_store.disk.tables import record_a_line
from novel_store.feedback import votes
from schemas.base import Json, digest
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.steps import Decided, Entry, HandEdited, Step
from schemas.words import _
from schemas.workflow import Position


class Chapter(Work):
    paths: ChapterPaths
    progress: Progress

    def __init__(self, book: Book, number: int) -> None:
        self.book = book
        self.number = self.target = number
        self.paths = chapter_paths(number)
        self.progress = self._read_progress()
        self._look_for_edits()

    def _read_progress(self) -> Progress:
        """A closed chapter's record outranks its journal, which may be partly deleted, or left over from a checkout."""
        book, own = self.book, self.paths
        try:
            progress = replay(read_journal(book, self.number))
        except DamagedJournal:
            if book.has(own.marker) or not book.has(own.settlement) or not lacks_steps(book, self.number):
                raise
            return Progress()
        if not progress.entries or book.has(own.marker):
            return progress
        if book.has(own.settlement):
            outranked = progress.outcome != "settled" and progress.run < book.settlement(self.number).run_id
        else:
            undone = progress.outcome == "settled" and not book.has(own.manuscript)
            outranked = undone and self.number >= book.next_chapter()
        return Progress() if outranked else progress

    def _look_for_edits(self, replaced: Container[str] = ()) -> None:
        """Find, by hash, what the author has changed in their own editor."""
        self.edited_texts: dict[str, Prose] = {}
        self.contract_edited = self.lessons_changed = False
        if self.progress.outcome == "settled" or self.progress.reopened == "restore":
            return
        for path, expected in ((self.paths.draft, self.progress.draft), (self.paths.revised, self.progress.revised)):
            if path not in replaced and self.book.has(path) and (prose := self.book.prose(path)).sha256 != expected:
                self.edited_texts[path] = prose
        if self.progress.frozen and self.paths.contract not in replaced:
            try:
                self.contract_edited = self.read_contract() != self.progress.frozen.contract
            except InkgateError:
                self.contract_edited = True
        # They are frozen with the contract. A draft that is under way is not thrown out for them.
        self.lessons_changed = bool(self.progress.halt) and self.has_old_lessons()
        self.contract_edited |= self.lessons_changed

    def has_old_lessons(self) -> bool:
        """Whether it has yet to be drafted, and the author's lessons have changed since S0."""
        frozen = self.progress.frozen
        if not frozen or frozen.pipeline.context == "pasted" or self.progress.version or self.edited_texts:
            return False
        with suppress(InkgateError):  # S0 will say what is wrong with their file.
            return lessons.have_changed_since(self.book, frozen.package)
        return True

    @property
    def stale(self) -> bool:
        return self.contract_edited or bool(self.progress.frozen and self.edited_texts)

    @property
    def written(self) -> bool:
        """It has passed S5b as it stands, so the next chapter may build on it."""
        return is_written(self.progress) and not self.stale and self.progress.outcome is None

    @property
    def stands_settled(self) -> bool:
        """It is settled, and has not been opened again."""
        return self.book.is_settled(self.number) and not self.progress.reopened

    @property
    def shown_path(self) -> str | None:
        """The file whose text the author and their guests are shown."""
        return self.paths.manuscript if self.stands_settled else self.text_path

    @property
    def text_path(self) -> str | None:
        """The file that holds the chapter's text now."""
        if self.progress.outcome == "settled" or (self.progress.reopened in ("adopt", "restore") and not self.stale):
            return self.paths.manuscript
        if self.edited_texts:
            return list(self.edited_texts)[-1]
        return self.paths.revised if self.progress.revised else self.paths.draft if self.progress.draft else None

    def position(self) -> Position:
        progress = self.progress
        edits = {"contract_edited": self.contract_edited, "text_edited": bool(self.edited_texts)}
        stage, waiting_for = due(progress, **edits)
        at = Position(
            stage=stage,
            attempt=max(1, progress.attempts[stage] + (waiting_for is None and not progress.outcome)),
            waiting_for=None if progress.outcome else waiting_for,
            ended=progress.outcome is not None,
            outcome=progress.outcome,
            steps=len(progress.entries),
            edited=self.stale,
            verdict=verdict_on(progress, **edits),
        )
        if stage == "S6" and not at.ended and (required := self.votes_required()):
            at.verdict.votes, at.verdict.votes_required = self.votes_in_favour(), required
            at.waiting_for = "votes" if at.verdict.votes < required else waiting_for
        if at.runnable:
            arbitrated = stage == "S5b" and self._is_arbitrated()
            at.calls = calls_of_stage(progress, self.number, stage, arbitrated=arbitrated)
            at.local = not (at.calls or calls_a_model(progress, stage))
        if progress.offered:
            at.seen = digest(progress.offered)
        elif progress.version:
            at.seen = progress.version.text
            if delta := progress.version.delta:
                at.seen_delta = self._once(progress.entries, "delta", lambda: delta.sha256)
        elif progress.options and not progress.selection:
            at.seen = digest(progress.options.data())
        return self._halted(at)

    @property
    def needs_votes(self) -> bool:
        """Whether the book's required votes hold for it. The author's own edit of a settled text needs none."""
        return self.progress.reopened == "rewrite" or not self.book.is_settled(self.number)

    def votes_required(self) -> int:
        return votes.required(self.book) if self.needs_votes else 0

    def votes_in_favour(self) -> int:
        return votes.in_favour(self.book, self.number, self.progress.current.text)

    def _is_arbitrated(self) -> bool:
        with suppress(InkgateError):  # The stage will say what is wrong with the settings.
            return self.book.settings().review.disagreements != "author"
        return True

    def _once(self, entries: list[Entry], name: str, make: Callable[[], T]) -> T:
        """For what follows from the journal alone, which its last seal stands for."""
        return self.book.cache.get((name, self.number, entries[-1].seal if entries else ""), make)

    def read_contract(self) -> Contract:
        contract = self.book.shared(Contract, self.paths.contract)
        self.check_contract(contract, self.paths.contract)
        return contract

    def check_contract(self, contract: Contract, name: str) -> None:
        if contract.id != self.paths.work_id:
            raise InkgateError(
                _('{name}: id: should be "{work_id}". Mend it and try again.', name=name, work_id=self.paths.work_id)
            )
        for reference in contract.evidence_refs:
            if not self.book.holds(reference):
                raise InkgateError(
                    _(
                        "{name}: evidence_refs: {reference} is not a file in this book. Mend the path or remove it.",
                        name=name,
                        reference=reference,
                    )
                )

    @together()
    def record(self, step: Step, run: str | None = None) -> None:
        super().record(step, run)

    @together()
    def project(self) -> None:
        progress = self.progress
        step = progress.entries[-1].step
        kind = step.kind
        writer = self.book.writer(kind, self.number)
        before = self._artifacts(progress.entries[:-1])
        after = artifacts(progress, self.paths) if kind == "S0" else self._artifacts(progress.entries)
        dropped_options = [path for path in before if path not in after and "/options/" in path]
        # A chapter that was settled elsewhere has drafts that its journal never saw, which would pass for edits.
        reopens = isinstance(step, Decided) and step.reopens and progress.reopened != "restore"
        brings = isinstance(step, Decided) and step.decision.kind == "check"
        unrecorded = [self.paths.draft, self.paths.revised, self.paths.approval] if reopens or brings else []
        if isinstance(step, HandEdited):  # Marking its heading may have made it the text that it was before.
            unrecorded = [path for path in (self.paths.draft, self.paths.revised) if after[path]]
        replaced = [
            path
            for path, wanted in (dict.fromkeys(dropped_options) | after).items()
            if (wanted != before.get(path) or path in unrecorded)
            and self.write_artifact(writer, path, wanted, before.get(path), yield_to_edits=kind != "decision")
        ]
        self._look_for_edits(replaced)
        at = self.position()
        withdraw_tasks(self.book, self.number, keep=progress.halt.tasks if progress.halt and not at.ended else [])
        write_bookkeeping(self.book, writer, self.number, progress, at)
        if progress.outcome in ("settled", "rejected"):
            writer.remove(self.paths.marker)
        else:
            self._mark(writer)

    def _artifacts(self, entries: list[Entry]) -> Artifacts:
        return self._once(entries, "artifacts", lambda: artifacts(replay(entries), self.paths, with_context=False))

    def write_artifact(
        self,
        writer: Writer,
        path: str,
        wanted: Json | StoredText | None,
        previous: Json | StoredText | None = None,
        *,
        yield_to_edits: bool = False,
    ) -> bool:
        """Replace an artifact, and say if a new one was written. A copy that a hand changed is kept beside the run."""
        if present := self.book.has(path):
            found = self.read_artifact(path)
            if found is not None and found == wanted:
                return False
            # A report from before the text last changed is also in the journal, and needs no copy.
            # One that is found by the first step of its kind is someone else's.
            kinds = [entry.step.kind for entry in self.progress.entries]
            is_report = path.startswith(("reviews/", "memory/", "workspace/context"))
            superseded = previous is None and is_report and kinds[-1] in kinds[:-1]
            if found is None or (found != previous and not superseded):
                if (
                    yield_to_edits
                    and isinstance(found, StoredText)
                    and not self.book.has(self.paths.text(found.sha256))
                ):
                    return False
                self.keep(writer, path)
        if wanted is not None:
            as_json = json_bytes if path.startswith(TYPED) else record_a_line
            writer.write(path, self.stored(wanted.sha256).text if isinstance(wanted, StoredText) else as_json(wanted))
        elif present:
            writer.remove(path)
        return wanted is not None

    def read_artifact(self, path: str) -> Json | StoredText | None:
        with suppress(InkgateError):
            data = StoredText(Prose(self.book.text(path)).sha256) if path.endswith(".md") else self.book.data(path)
            return data if isinstance(data, dict | StoredText) else None
        return None
