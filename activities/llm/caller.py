"""Asking a model, under the rules that hold for every backend: record first, validate, and pay for few tries."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import structlog
from pydantic import BaseModel

from activities.checks.edges import looks_cut, paragraphs_of, whole_sentences
from activities.llm.backend import Backend
from activities.llm.budget import Outlay, paying_batch, require_prices, reserved
from activities.llm.context_size import shrinking
from activities.llm.failures import LONGEST_RETRY_AFTER, AskAgain, CallCancelled, CallFailed, NotYetCalled
from activities.llm.models import Models
from activities.llm.parsing import A, opens_in_thought, read_answer, without_reasoning
from activities.llm.routing import Route
from activities.metrics import count_call
from activities.prompts.library import render
from novel_store.book.folder import Book, following
from novel_store.book.questions import RUN, Question
from novel_store.book.served_shelf import in_stage, require_the_stage
from novel_store.calls.log import CallLog
from novel_store.chapters.work import Work
from novel_store.disk.leases import Fenced
from schemas.base import now
from schemas.calls import Call, Prompt, Reply, Request, Usage
from schemas.errors import Wrong
from schemas.stages import Role, Stage
from schemas.vocabulary import code_word
from schemas.words import NOTHING, Words, _, verbatim
from schemas.workflow import READING

PAID_TRIES = 3

log = structlog.get_logger()


@dataclass(frozen=True)
class Misquote:
    claimed: str
    paragraph: int | None = None
    nearest: str | None = None


class Caller:
    """Makes the calls of one attempt at one stage."""

    def __init__(
        self,
        work: Work | Question,
        models: Models,
        stage: Stage,
        attempt: int,
        *,
        may_retry: bool,
        may_call: bool = True,
    ) -> None:
        self.spent: list[Usage] = []
        self._work = work
        self._models = models
        self._stage = stage
        self._attempt = attempt
        self._may_retry = may_retry
        self._may_call = may_call
        self._bought: set[str] = set()
        self._run = RUN if isinstance(work, Question) else work.progress.run
        self._log = CallLog(work.book, work.target, self._run)
        self._tries = PAID_TRIES * (1 + (work.asked if isinstance(work, Question) else work.progress).extra_rounds)

    def windows(self) -> list[int]:
        return self._models.windows()

    def room(self, role: Role) -> int:
        """The largest window that a role's model is known to take. Unlike `windows`, it is the same in every worker."""
        return self._models.room(self._models.routes(role)[0])

    def will_retry(self, error: Exception) -> bool:
        """Whether a failure is a passing one, for which the stage is to be run again."""
        passing = isinstance(error, AskAgain) or (isinstance(error, CallFailed) and error.cause == "transient")
        return passing and self._may_retry and (getattr(error, "retry_after", None) or 0) <= LONGEST_RETRY_AFTER

    async def answers(
        self,
        role: Role,
        job: str,
        prompt: Prompt,
        shape: type[A],
        *,
        max_tokens: int = 4000,
        check: Callable[[A], object] = lambda __: None,
        misquotes: Callable[[A], list[Misquote]] = lambda __: [],
        unasked: tuple[str, ...] = (),
    ) -> list[A]:
        """Return the answer, or two if the first had quotes that could not be found and was asked for again.

        `check` raises ValueError for an answer that cannot be used. `unasked` names the optional fields of `shape` that
        this prompt does not explain, which the schema must then not demand.
        """
        usable: list[A] = []
        again, error = "", NOTHING
        for request in self._requests(role, job, prompt, max_tokens, _schema_of(shape, unasked)):
            note = self._render("again", error=error.say(self._work.book.language())) if error != NOTHING else ""
            reply = await self._call(replace(request, prompt=prompt.followed_by(again, note), max_tokens=max_tokens))
            try:
                if reply.finish != "stop":
                    max_tokens *= 2 if reply.finish == "length" else 1
                    raise Wrong(_("it was cut off before its end"))
                answer = read_answer(reply.text, shape)
                check(answer)
            except ValueError as fault:
                self._fail_the_attempt(request)
                error = fault.words if isinstance(fault, Wrong) else verbatim(str(fault))
                continue
            usable.append(answer)
            if len(usable) == 2 or not (wrong := misquotes(answer)):
                break
            again, error = self._render("requote", answer=answer.model_dump_json(), misquotes=wrong), NOTHING
        if not usable:
            raise self._unusable(role, error)
        return usable

    async def prose(
        self,
        job: str,
        prompt: Callable[[list[str]], Prompt],
        *,
        title: str,
        max_tokens: int,
        enough: Callable[[list[str]], bool],
        show: Callable[[list[str], Callable[[], str]], None],
    ) -> list[str]:
        """Return paragraphs. `prompt` is given what has been written so far, so that a cut reply is continued.

        `show` is given the same, and a way to read the reply that is coming.
        """
        written: list[str] = []
        for request in self._requests("writer", job, prompt([]), max_tokens, None):
            (on_text := partial(show, list(written)))(str)
            reply = await self._call(replace(request, prompt=prompt(written), max_tokens=max_tokens, on_text=on_text))
            new = paragraphs_of(without_reasoning(reply.text), title)
            if new and reply.finish == "stop" and not (reply.finish_assumed and looks_cut(new[-1])):
                return written + new
            if not new:
                self._fail_the_attempt(request)
            if not new and reply.finish == "length":
                max_tokens *= 2  # It was all spent on reasoning.
            written += whole_sentences(new)
            if written and enough(written):
                break
        if not written:
            raise self._unusable("writer", _("it holds no finished sentence of prose"))
        # What ends on a whole sentence is worth keeping. Whether it reaches the contract's end is for the gates.
        return written

    def _requests(
        self, role: Role, job: str, prompt: Prompt, max_tokens: int, schema: dict[str, Any] | None
    ) -> Iterator[Request]:
        for number in range(1, self._tries + 1):
            yield Request(self._work.target, self._stage, self._attempt, role, job, number, prompt, max_tokens, schema)

    def _fail_the_attempt(self, request: Request) -> None:
        """Once for each unusable reply, so that it shows in Temporal. The next attempt finds it on record."""
        if self._may_retry and request.name in self._bought and request.number < self._tries:
            raise AskAgain(self._models.routes(request.role)[0].model)

    async def _call(self, request: Request) -> Reply:
        self.spent.append(reply := self._recorded(request) or await self._call_model(request))
        return reply

    def _recorded(self, request: Request) -> Reply | None:
        """With whatever window it was asked."""
        run, unrecorded = self._run, self._models.unrecorded
        for asked in self._as_it_may_have_been_asked(request):
            if held := unrecorded.get((run, asked.key)):
                self._record(asked, held)
            if recorded := self._log.recorded(asked):
                return recorded.reply
        return None

    def _as_it_may_have_been_asked(self, request: Request) -> Iterator[Request]:
        yield request
        if request.prompt.window and (self._models.unrecorded or self._log.has_reply(request.name)):
            for route in filter(None, self._models.routes(request.role)):
                for size in self._window_sizes(route, request):
                    yield replace(request, prompt=request.prompt.within(size))

    def _window_sizes(self, route: Route, request: Request) -> list[int]:
        return shrinking(min(request.prompt.window, self._models.room(route)))

    async def _call_model(self, request: Request) -> Reply:
        if not self._may_call:
            raise NotYetCalled
        self._bought.add(request.name)
        first, second = self._models.routes(request.role)
        try:
            return await self._ask_until_it_fits(first, request)
        except CallFailed as failure:
            if not second or self.will_retry(failure):
                raise
            return await self._ask_until_it_fits(second, request, fallback_for=first.model)

    async def _ask_until_it_fits(self, route: Route, request: Request, fallback_for: str | None = None) -> Reply:
        """A prompt that is too long is sent again with half the window, which later calls then start from."""
        shrunk, refused = self._models.shrunk, None
        for size in self._window_sizes(route, request):
            asked = replace(request, prompt=request.prompt.within(size))
            if size > shrunk.get(route.name, size) or (refused and asked.key == refused[0]):
                continue
            try:
                reply = await self._ask(route, asked, fallback_for)
            except CallFailed as failure:
                if failure.cause != "overflow":
                    raise
                refused = asked.key, failure
            else:
                if refused:
                    shrunk[route.name] = size
                return reply
        assert refused, "the smallest window is always tried"
        shrunk.pop(route.name, None)  # The user must now enlarge the model's context, and it may then take more.
        raise refused[1]

    async def _ask(self, route: Route, request: Request, fallback_for: str | None) -> Reply:
        """Only a reading makes enough calls at once to crowd an endpoint."""
        require_prices(self._work.book, [route], paying_batch(self._work.book, request.target))
        ask = partial(self._within_limits, route, request, fallback_for)
        return await (self._models.crowding(route).in_turn(ask) if request.target == READING else ask())

    async def _within_limits(self, route: Route, request: Request, fallback_for: str | None) -> Reply:
        models, backend = self._models, self._models.backend(route)
        outlay = Outlay(request.target, *backend.worst_case(request), request.job)
        async with reserved(self._work.book, outlay, models.in_flight), models.throttled(route):
            require_the_stage()
            return await self._make(backend, request, fallback_for)

    async def _make(self, backend: Backend, request: Request, fallback_for: str | None) -> Reply:
        batch = paying_batch(self._work.book, request.target)
        call = Call(
            key=request.key,
            at=now(),
            stage=request.stage,
            attempt=request.attempt,
            role=request.role,
            job=request.job,
            number=request.number,
            backend=backend.kind,
            model=backend.model,
            latency_ms=0,
            fallback_for=fallback_for,
            batch=batch.id if batch else None,
        )
        if (on_text := request.on_text) and backend.model in self._models.opens_in_thought:
            request = replace(request, on_text=lambda read: on_text(lambda: f"<think>{read()}"))
        started = time.monotonic()
        with following(self._work.book.root) as moved_to:
            try:
                call.reply = reply = await backend.complete(request, self._run)
            except CallFailed as failure:
                call.failure, failure.model = f"{failure.cause}: {failure.detail}", backend.model
                call.wasted = failure.usage
                raise
            except CallCancelled as cancelled:
                call.failure, call.wasted = "cancelled", cancelled.usage
                raise
            finally:
                if call.reply or call.failure:
                    call.latency_ms = ms = round(1000 * (time.monotonic() - started))
                    log.info("model call", call=request.name, model=backend.model, ms=ms, failure=call.failure)
                    count_call(call)
                    self._record(request, call, moved_to)
        known = self._models.opens_in_thought
        (known.add if opens_in_thought(reply.text) else known.discard)(backend.model)
        return reply

    def _record(self, request: Request, call: Call, moved_to: Callable[[], Path | None] = lambda: None) -> None:
        """A stage is tried again and again while the disk is full, and must not buy its reply each time.

        Nor must the worker of a folder that has moved, so the reply goes after it, and this stage goes no further.
        """
        unrecorded, run = self._models.unrecorded, self._run
        if call.reply:
            unrecorded[run, request.key] = call
        try:
            if not moved_to():
                self._log.record(request, call)
        except Fenced:  # It has been counted, and the stage is another worker's.
            unrecorded.pop((run, request.key), None)
            raise
        finally:
            if folder := moved_to():
                with in_stage(None):
                    CallLog(Book(folder), request.target, run).record(request, call)
                raise FileNotFoundError("The book's folder has been moved.")
        unrecorded.pop((run, request.key), None)

    def _unusable(self, role: Role, error: Words) -> CallFailed:
        failure = CallFailed("unusable", _("{name}: {what}", name=code_word("role", role), what=error))
        failure.model = self._models.routes(role)[0].model
        return failure

    def _render(self, name: str, **values: object) -> str:
        return render(self._work.book.language(), name, **values)


@cache
def _schema_of(shape: type[BaseModel], unasked: tuple[str, ...]) -> dict[str, Any]:
    schema = shape.model_json_schema()
    return schema | {"properties": {name: part for name, part in schema["properties"].items() if name not in unasked}}
