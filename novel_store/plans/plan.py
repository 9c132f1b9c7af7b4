"""One level of the plan as a piece of work: options, the author's choice, and the file that follows from it."""

from dataclasses import dataclass

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.chapters.journal import read_journal
from novel_store.chapters.work import Work, WorkProgress
from novel_store.disk.files import to_json
from novel_store.plans.tree import outline_of, planned_below, render_outline
from schemas.base import digest
from schemas.decision import Decision
from schemas.plans import PlanOption, PlanOptions, Proposals
from schemas.steps import Decided, Entry, Outlined
from schemas.workflow import Position


@dataclass
class PlanProgress(WorkProgress):
    opening: Decision | None = None
    options: PlanOptions | None = None
    chosen: PlanOption | None = None

    def standing_notes(self) -> set[str]:
        brief = self.opening.why if self.opening and not self.selection else ""
        return super().standing_notes() | {brief} - {""}

    def _withdraw(self, note: str) -> None:
        super()._withdraw(note)
        if self.opening and self.opening.why == note:
            self.opening = self.opening.model_copy(update={"why": ""})

    def _advance(self, entry: Entry) -> None:
        assert isinstance(entry.step, Outlined), "a plan has no other stage"
        self.options, self.request = entry.step.options, None

    def _decide(self, step: Decided) -> None:
        decision = step.decision
        if decision.kind == "work" and starts_afresh(self, decision):
            self.opening, self.delegated, self.rejections = decision, False, []
            self.options = self.request = self.selection = self.chosen = None
        if decision.kind == "cancel":
            self.outcome = "cancelled"
            if decision.set_aside:  # Nothing of it is taken up again: not its note, its ending or its options.
                self.opening, self.options, self.request, self.rejections = None, None, None, []
        elif decision.kind != "defer":
            self._go_on(decision)
        if decision.kind == "reject" and self.options:
            self.rejections.append(([option.outline.goal for option in self.options.options], decision.why))
            self.options, self.delegated = None, False
        elif self.options and (decision.kind == "select" or step.outline):
            option = self.options.get(decision.options[0])
            assert option, "a decision is checked before it is recorded"
            self.chosen = option.model_copy(update={"outline": step.outline or option.outline})
            self.selection, self.outcome = decision, "planned"
        elif decision.kind in ("merge", "edit"):
            self.request = decision


def starts_afresh(progress: PlanProgress, decision: Decision) -> bool:
    return progress.outcome == "planned" or not progress.opening or bool(decision.why or decision.end_at)


class Plan(Work):
    target: str
    progress: PlanProgress

    def __init__(self, book: Book, name: str) -> None:
        self.book = book
        self.target = name
        self.paths = paths.work_paths(name)
        self.progress = PlanProgress()
        for entry in read_journal(book, name):
            self.progress.apply(entry)

    def position(self) -> Position:
        progress = self.progress
        offered = progress.options if not progress.request else None
        at = Position(
            stage="options",
            attempt=max(1, progress.attempts["outlines"] + (not offered)),
            waiting_for="selection" if offered and not (progress.delegated or progress.outcome) else None,
            ended=progress.outcome is not None,
            outcome=progress.outcome,
            seen=digest(progress.options.data()) if progress.options and not progress.selection else None,
            steps=len(progress.entries),
        )
        return self._halted(at)

    def next_command(self) -> str:
        at, progress = self.position(), self.progress
        if at.waiting_for == "selection" and progress.options:
            return f"inkgate select {self.target} {progress.options.recommended}"
        return self.command_to_go_on() or ("inkgate planning" if at.ended else "inkgate continue")

    def project(self) -> None:
        progress, step = self.progress, self.progress.entries[-1].step
        writer = self.book.writer(step.kind, self.target)
        if isinstance(step, Outlined):
            earlier = [entry.step for entry in progress.entries[:-1] if isinstance(entry.step, Outlined)]
            for option in step.options.options:
                # After a merge the old options are offered again, and the author may have edited their files.
                if not (earlier and option in earlier[-1].options.options and len(step.options.options) > 1):
                    self._replace(writer, self.paths.option(option.option_id), render_outline(option.outline))
        if isinstance(step, Decided) and progress.chosen and progress.options:
            self._set_aside_below(writer, progress.options.from_chapter)
            self._replace(writer, paths.plan_path(self.target), render_outline(progress.chosen.outline))
            self._propose(writer, progress.chosen)
        self._finish_projection(writer, self.next_command())

    def _replace(self, writer: Writer, path: str, text: str) -> None:
        if self.book.has(path) and (self.book.root / path).read_bytes() != text.encode("utf-8", "replace"):
            self.keep(writer, path)
        writer.write(path, text)

    def _set_aside_below(self, writer: Writer, from_chapter: int) -> None:
        """Details of the parts that have just been planned anew. They are kept beside the run."""
        for path in map(paths.plan_path, planned_below(self.book, self.target, from_chapter)):
            self.keep(writer, path)
            writer.remove(path)

    @property
    def is_edited(self) -> bool:
        """Whether its file holds words of the author's own."""
        offered = (
            option.outline
            for entry in self.progress.entries
            if isinstance(entry.step, Outlined)
            for option in entry.step.options.options
        )
        own = outline_of(self.book, self.target)
        return bool(own and render_outline(own) not in map(render_outline, offered))

    def _propose(self, writer: Writer, chosen: PlanOption) -> None:
        proposals = read_proposals(self.book)
        if chosen.proposals and self.progress.run not in proposals.runs:
            numbered = enumerate(chosen.proposals, len(proposals.items) + 1)
            items = [*proposals.items, *(item.model_copy(update={"id": f"p{n}"}) for n, item in numbered)]
            writer.write(
                paths.PROPOSALS, to_json(Proposals(runs=[*proposals.runs, self.progress.run], items=items).data())
            )


def read_proposals(book: Book) -> Proposals:
    return book.shared(Proposals, paths.PROPOSALS) if book.has(paths.PROPOSALS) else Proposals()
