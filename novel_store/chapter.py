"""One chapter's files: its journal, and the artifacts that are projected from it."""

from contextlib import suppress

from novel_store.artifacts import Json, StoredText, artifacts
from novel_store.book import Book
from novel_store.bookkeeping import keep_books
from novel_store.boundaries import Writer
from novel_store.files import to_json
from novel_store.journal import append_entry, read_journal
from novel_store.paths import chapter_paths
from novel_store.progress import fold
from novel_store.prose import Prose
from novel_store.route import due
from novel_store.tasks import answer_path, withdraw_tasks
from schemas.base import digest
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.steps import Step
from schemas.workflow import Position


class Chapter:
    """A snapshot. Get one from `opening.load_chapter`, which first finishes what a dead process left undone."""

    def __init__(self, book: Book, number: int) -> None:
        self.book = book
        self.number = number
        self.paths = chapter_paths(number)
        self.progress = fold(read_journal(book, number))
        self._look_for_edits()

    def _look_for_edits(self) -> None:
        """Find, by hash, what the author has changed in their own editor."""
        self.edited_texts: dict[str, Prose] = {}
        self.contract_edited = False
        if self.progress.outcome == "settled":
            return
        for path, expected in ((self.paths.draft, self.progress.draft), (self.paths.revised, self.progress.revised)):
            if self.book.has(path) and (prose := self._prose(path)).sha256 != expected:
                self.edited_texts[path] = prose
        if self.progress.frozen:
            try:
                self.contract_edited = self.read_contract() != self.progress.frozen.contract
            except InkgateError:
                self.contract_edited = True

    def _prose(self, path: str) -> Prose:
        text = self.book.text(path)
        return self.book.memo.get((Prose, text), lambda: Prose(text))

    @property
    def stale(self) -> bool:
        return self.contract_edited or bool(self.progress.frozen and self.edited_texts)

    @property
    def text_path(self) -> str | None:
        """The file that holds the chapter's text now."""
        if self.progress.outcome == "settled":
            return self.paths.manuscript
        if self.edited_texts:
            return list(self.edited_texts)[-1]
        return self.paths.revised if self.progress.revised else self.paths.draft if self.progress.draft else None

    def position(self) -> Position:
        progress = self.progress
        stage, waiting_for = due(progress, contract_edited=self.contract_edited, text_edited=bool(self.edited_texts))
        at = Position(
            stage=stage,
            attempt=max(1, progress.attempts[stage] + (waiting_for is None and not progress.outcome)),
            waiting_for=None if progress.outcome else waiting_for,
            ended=progress.outcome is not None,
            outcome=progress.outcome,
            steps=len(progress.entries),
        )
        if progress.version:
            at.seen = progress.version.text
            at.seen_delta = progress.version.delta.sha256 if progress.version.delta else None
        elif progress.options and not progress.selection:
            at.seen = digest(progress.options.data())
        if (halt := progress.halt) and at.runnable and halt.stage == stage and not self._answered(halt.tasks):
            at.waiting_for, at.failed = halt.waiting_for, halt.waiting_for is None
            at.cause, at.retry_in = halt.cause, halt.retry_in
        return at

    def _answered(self, tasks: list[str]) -> bool:
        return any(self.book.has(answer_path(self.number, self.progress.run, task)) for task in tasks)

    def read_contract(self) -> Contract:
        contract = self.book.shared(Contract, self.paths.contract)
        self.check_contract(contract, self.paths.contract)
        return contract

    def check_contract(self, contract: Contract, name: str) -> None:
        if contract.id != self.paths.work_id:
            raise InkgateError(
                f'{name}: id: should be "{self.paths.work_id}". Mend it and try again.',
                f'{name} 有误：id 应为 "{self.paths.work_id}"。请改正后重试。',
            )
        for reference in contract.evidence_refs:
            if not self.book.holds(reference):
                raise InkgateError(
                    f"{name}: evidence_refs: {reference} is not a file in this book. Mend the path or remove it.",
                    f"{name} 有误：evidence_refs 中的 {reference} 不是本书中的文件。请改正或删去。",
                )

    def store(self, prose: Prose) -> str:
        """Keep a text for good, under its hash."""
        if not self.book.has(self.paths.text(prose.sha256)):
            self.book.writer("call", self.number).write(self.paths.text(prose.sha256), prose.text)
        return prose.sha256

    def stored(self, sha256: str) -> Prose:
        path = self.paths.text(sha256)
        prose = self._prose(path)
        if prose.sha256 != sha256:
            raise InkgateError(
                f"{path} was changed. It is a record: put it back, and edit {self.paths.revised} instead.",
                f"{path} 被改动过。它是存档：请还原，改稿请编辑 {self.paths.revised}。",
            )
        return prose

    def record(self, step: Step, run: str | None = None) -> None:
        """Add a step, then bring the artifacts up to date. The caller has held the lock since loading."""
        progress = self.progress
        if not self.book.has(self.paths.marker):
            self._mark(self.book.writer(step.kind, self.number), len(progress.entries))
        progress.apply(append_entry(self.book, self.number, progress.entries, run or progress.run, step))
        self.project()

    @property
    def behind(self) -> bool:
        """Whether the last step's artifacts may be unwritten."""
        if not self.book.has(self.paths.marker):
            return False
        with suppress(InkgateError):
            return bool(self.book.data(self.paths.marker) != {"projected": len(self.progress.entries)})
        return True

    def project(self) -> None:
        """Write what the last step changed, within that step's boundary. Doing it twice does no harm."""
        progress = self.progress
        kind = progress.entries[-1].step.kind
        writer = self.book.writer(kind, self.number)
        before = artifacts(fold(progress.entries[:-1]), self.paths, with_context=False)
        after = artifacts(progress, self.paths, with_context=kind == "S0")
        dropped_options = [path for path in before if path not in after and "/options/" in path]
        for path, wanted in (dict.fromkeys(dropped_options) | after).items():
            if wanted != before.get(path):
                self.write_artifact(writer, path, wanted, before.get(path), yield_to_edits=kind != "decision")
        self._look_for_edits()
        at = self.position()
        withdraw_tasks(self.book, self.number, keep=progress.halt.tasks if progress.halt and not at.ended else [])
        keep_books(self.book, writer, self.number, progress, at)
        if progress.outcome in ("settled", "rejected"):
            writer.remove(self.paths.marker)
        else:
            self._mark(writer, len(progress.entries))

    def _mark(self, writer: Writer, projected: int) -> None:
        writer.write(self.paths.marker, to_json({"projected": projected}))

    def write_artifact(
        self,
        writer: Writer,
        path: str,
        wanted: Json | StoredText | None,
        previous: Json | StoredText | None = None,
        *,
        yield_to_edits: bool = False,
    ) -> None:
        """Replace an artifact. If a hand has changed it, that copy is kept beside the run."""
        if self.book.has(path):
            found = self.read_artifact(path)
            if found is not None and found == wanted:
                return
            # A report from before the text last changed is also in the journal, and needs no copy.
            superseded = previous is None and path.startswith(("reviews/", "memory/", "workspace/context"))
            if found is None or (found != previous and not superseded):
                if (
                    yield_to_edits
                    and isinstance(found, StoredText)
                    and not self.book.has(self.paths.text(found.sha256))
                ):
                    return
                copy = f"{len(self.progress.entries):03d}-{path.replace('/', '-')}"
                writer.write(f"{self.paths.run(self.progress.run)}/kept/{copy}", (self.book.root / path).read_bytes())
        if wanted is None:
            writer.remove(path)
        else:
            writer.write(path, self.stored(wanted.sha256).text if isinstance(wanted, StoredText) else to_json(wanted))

    def read_artifact(self, path: str) -> Json | StoredText | None:
        with suppress(InkgateError):
            data = StoredText(Prose(self.book.text(path)).sha256) if path.endswith(".md") else self.book.data(path)
            return data if isinstance(data, dict | StoredText) else None
        return None
