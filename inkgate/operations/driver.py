"""Sending a workflow a decision, and following it until it ends or needs someone."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from temporalio.api.failure.v1 import Failure
from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError

from inkgate.operations.choices import decision
from inkgate.operations.edits import take_in_edits
from inkgate.operations.models import calls_a_model, require_agent, require_models
from novel_store.book.folder import Book
from novel_store.book.limits import check_ready_to_write
from novel_store.book.questions import Question, load_question
from novel_store.book.tasks import open_tasks
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.decision_checks import resumes_anything
from novel_store.chapters.proofs import issue_proof, proven_by
from novel_store.chapters.work import Work, marked_at
from novel_store.decisions.batch_route import Move, next_move
from novel_store.decisions.checks import check_decision, refusal_path, was_recorded
from novel_store.decisions.open_work import load_work
from novel_store.plans.batch_file import active_batch
from novel_store.plans.plan import Plan
from novel_store.rewrites.dependence import explain, outdated
from schemas.batch import Batch
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.steps import Entry
from schemas.vocabulary import TERMS, term
from schemas.words import Words, _
from schemas.workflow import (
    DECIDE_SIGNAL,
    READING,
    VOTE_SIGNAL,
    WAKE_SIGNAL,
    DecisionSignal,
    Target,
)
from workers.engine import Engine, start_engine
from workers.home import Home
from workers.identity import BATCH, workflow_id
from workers.processes import engine_is_up, live_workers
from workers.program import Tell
from workers.starting import RPC_TIMEOUT, signal_or_start

T = TypeVar("T")

_POLL_SECONDS = 0.03
_BATCH_POLL_SECONDS = 0.5
_HEALTH_SECONDS = 0.25
_DESCRIBE_SECONDS = 1.0
_NEEDS_NO_MODEL = ("approve", "cancel", "defer", "restore", "withdraw")


class Driver:
    def __init__(
        self, book: Book, home: Home, tell: Tell, on_step: Callable[[Work, Entry], None] = lambda *__: None
    ) -> None:
        self._book = book
        self._home = home
        self._tell = tell
        self._on_step = on_step
        self._engine: Engine | None = None
        self._keeps_models = False
        self._steps_told: dict[Target, str] = {}
        """The seal of the last step that was told."""
        self._trouble_told: set[Words] = set()
        self._described_at = time.monotonic()

    def keep_models(self) -> None:
        """For handing in an answer, which may come from any shell and must never change who serves the book."""
        self._keeps_models = True

    async def engine(self) -> Engine:
        vet = partial(require_agent, self._book) if self._keeps_models else None
        self._engine = self._engine or await start_engine(self._home, self._book, self._tell, vet)
        return self._engine

    async def prepare(self) -> None:
        """Raise unless models can be called, take in the author's edits to canon, and start the engine."""
        self._require_models()
        take_in_edits(self._book, self._tell)
        await self.engine()

    async def prepare_to_answer(self) -> None:
        """A question changes nothing in the book, so it takes in no edits, and needs no confirmed set-up."""
        self._require_any_models()
        await self.engine()

    def _require_models(self, work: Work | None = None, decided: Decision | None = None) -> None:
        brought = (isinstance(work, Chapter) and work.progress.brought) or (decided and decided.kind == "check")
        if not (brought or (work and work.target == READING)):  # To read needs no confirmed set-up.
            check_ready_to_write(self._book)
        self._require_any_models()

    def _require_any_models(self) -> None:
        if not (self._keeps_models and live_workers(self._home, self._book.root)):
            require_models(self._book, self._home)

    async def decide(self, target: Target, decided: Decision) -> None:
        """Check the decision against the files, signal it, and wait until it has been recorded or refused."""
        work = load_work(self._book, target)
        check_decision(work, decided)
        ends_it = {"reject": work.progress.selection or decided.set_aside, "select": isinstance(work, Plan)}.get(
            decided.kind
        )
        if decided.kind not in _NEEDS_NO_MODEL and not ends_it:
            self._require_models(work, decided)
        if decided.kind in ("work", "select", "edit", "review", "retry", "check"):
            take_in_edits(self._book, self._tell)
        await self.engine()
        # A proof lapses if the work moves on, or `.inkgate/` is deleted, while the signal is on its way.
        while proof := self._prove(target, decided):
            await self._signal(work, DECIDE_SIGNAL, DecisionSignal(kind=decided.kind, proof=proof).payload())
            await self._watch(target, lambda now: not proven_by(now, proof))

    def _prove(self, target: Target, decided: Decision) -> str | None:
        """Return None once the decision has been recorded, and raise if it has been refused."""
        with self._book.lock():
            work = load_work(self._book, target)
            if was_recorded(work, decided.id):
                return None
            if self._book.has(refusal := refusal_path(work, decided.id)):
                said = self._book.data(refusal)
                raise InkgateError(Words(said["en"], said["zh"]), next_command=said["next"])
            check_decision(work, decided)
            return issue_proof(work, decided)

    async def go_on(self, target: Target, *, delegated: bool = False) -> None:
        """Start a chapter, a plan or a reading, or take it up wherever its files say that it stands."""
        work = load_work(self._book, target)
        at, halt = work.position(), work.progress.halt
        tasks_stand = at.waiting_for == "agent" and halt and set(halt.tasks) <= set(open_tasks(self._book, target))
        if tasks_stand and not calls_a_model(self._book, self._home):
            await self.wake(target)
        elif isinstance(work, Chapter) and (reasons := outdated(work)):
            self._tell(explain(work, reasons))
            await self.decide(target, decision(work, "review"))
        elif resumes_anything(work, delegated=delegated):
            await self.decide(target, decision(work, "work", delegated=delegated))
        else:
            await self.wake(target)

    async def wake(self, target: Target) -> None:
        work = load_work(self._book, target)
        at = work.position()
        if at.runnable and at.stage != "S6":
            if isinstance(work, Chapter) and work.progress.selection:
                work.read_contract()
            self._require_models(work)
        await self._signal(work, WAKE_SIGNAL)

    async def count_votes(self, chapter: int) -> None:
        await self._signal(load_work(self._book, chapter), VOTE_SIGNAL)

    async def wake_question(self, name: str) -> None:
        await self._send(name, WAKE_SIGNAL)

    async def follow_question(self, name: str) -> Question:
        """Until it is answered, or needs someone."""
        trouble = None
        while (question := load_question(self._book, name)).is_due:
            if trouble:
                raise InkgateError(_("The engine stopped. Ask again: no reply is paid for twice."))
            await asyncio.sleep(_HEALTH_SECONDS)
            trouble = await self._engine_error(name)
        return question

    async def wake_batch(self) -> None:
        await self._send(BATCH, WAKE_SIGNAL)

    async def tell_batch(self) -> None:
        """After anything that may let a batch go on, if there is one."""
        if active_batch(self._book):
            await self.wake_batch()

    async def follow(self, target: Target) -> Work:
        return await self._watch(target, lambda now: not now.position().runnable)

    async def follow_batch(self, on_move: Callable[[Batch, Move], None]) -> None:
        """Until it can write no further. `on_move` hears of each new thing that it works on, and each new stage."""
        told = None
        while batch := active_batch(self._book):
            move = next_move(self._book, batch)
            if move.do == "wait":
                with self._book.lock():  # Otherwise it may be only a step that is half written.
                    if next_move(self._book, batch).do == "wait":
                        return
            elif move.target and (now := (move.target, load_work(self._book, move.target).position().stage)) != told:
                told = now
                on_move(batch, move)
            await asyncio.sleep(_BATCH_POLL_SECONDS)
            if (trouble := await self._engine_error(BATCH)) and active_batch(self._book):
                raise trouble

    async def finished(self, target: Target) -> None:
        """Wait for a workflow to close, which it does a moment after the files are written."""
        await (await self.engine()).client.get_workflow_handle(workflow_id(self._book, target)).result()

    async def _signal(self, work: Work, name: str, *payload: object) -> None:
        self._steps_told.setdefault(work.target, work.progress.entries[-1].seal if work.progress.entries else "")
        await self._send(work.target, name, *payload)

    async def _send(self, target: Target, name: str, *payload: object) -> None:
        engine = await self.engine()
        try:
            sending = signal_or_start(
                engine.client, self._book, target, name, *payload, searchable=engine.searchable, queue=engine.queue
            )
            await self._unless_stopped(sending)
        except RPCError as error:
            raise InkgateError(
                _("Temporal did not take the request ({message}). Nothing is lost: try again.", message=error.message),
                next_command="inkgate status",
            ) from None

    async def _watch(self, target: Target, until: Callable[[Work], bool]) -> Work:
        """Progress is read from the files. Temporal is asked only whether anything is still working on them."""
        checked, trouble = time.monotonic(), None
        while True:
            stamp = marked_at(self._book, target)
            work = load_work(self._book, target)
            seals, told = [entry.seal for entry in work.progress.entries], self._steps_told.get(target)
            for entry in work.progress.entries[seals.index(told) + 1 if told in seals else 0 :]:
                self._on_step(work, entry)
                self._steps_told[target] = entry.seal
            if until(work):
                return work
            if trouble:
                raise trouble
            while marked_at(self._book, target) == stamp and time.monotonic() - checked < _HEALTH_SECONDS:
                await asyncio.sleep(_POLL_SECONDS)
            if time.monotonic() - checked >= _HEALTH_SECONDS:
                checked, trouble = time.monotonic(), await self._engine_error(target)

    async def _engine_error(self, target: Target) -> InkgateError | None:
        if not engine_is_up(self._home, self._book.root):
            return _stopped()
        if time.monotonic() - self._described_at < _DESCRIBE_SECONDS:
            return None
        self._described_at = time.monotonic()
        handle = (await self.engine()).client.get_workflow_handle(workflow_id(self._book, target))
        try:
            described = await self._unless_stopped(handle.describe(rpc_timeout=RPC_TIMEOUT))
        except (InkgateError, RPCError):
            return _stopped()
        for pending in described.raw_description.pending_activities:
            said = why_retried(pending.activity_type.name, pending.last_failure)
            if pending.last_failure.message and said not in self._trouble_told:
                self._trouble_told.add(said)
                self._tell(_("  {said}; trying again", said=said))
        going = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
        return None if described.status in going else _stopped()

    async def _unless_stopped(self, request: Awaitable[T]) -> T:
        """The SDK would go on for ten seconds, trying a server that has died."""
        asking = asyncio.ensure_future(request)
        while not (await asyncio.wait([asking], timeout=_HEALTH_SECONDS))[0]:
            if not engine_is_up(self._home, self._book.root):
                asking.cancel()
                raise _stopped()
        return asking.result()


def why_retried(activity: str, failure: Failure) -> Words:
    """A history is in English, so in any other language the failure is worded afresh from its type."""
    cause, (model, __, detail) = failure.application_failure_info.type, failure.message.rpartition(": ")
    if f"cause.{cause}" not in TERMS:
        said = _("a step was cut short (see `inkgate engine logs`)")
    else:
        status = detail.removeprefix("HTTP ") if detail.startswith("HTTP ") else ""
        said = _("{model}: {cause}", model=model, cause=term("cause", cause))
        said = _("{said} (status {status})", said=said, status=status) if status else said
    return said._replace(en=f"{activity}: {failure.message}")


def _stopped() -> InkgateError:
    return InkgateError(_("The engine stopped. Nothing is lost."), next_command="inkgate continue")
