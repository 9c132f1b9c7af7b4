"""The judge: a model reads each whole story, or each pair of them, several times, each time in a call of its own.

Its calls are made from a book of its own in each language, in which each story and each pair is a chapter numbered by
lot. So they go through the backends, records and validation of any other call, and not even a task's name gives the
condition away.
"""

import asyncio
import threading
from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import permutations
from random import Random

import structlog

from activities.halts import halt_for
from activities.llm.caller import Caller, Misquote
from activities.llm.failures import AwaitingAgent, CallFailed
from activities.llm.models import Models
from activities.llm.parsing import A
from evals.harness.author import Hold, await_answer, stop_workers
from evals.harness.outline import outline_of
from evals.harness.questions import Judgement, Pair, PairJudgement, Story, rubric_sha256
from evals.harness.results import JudgeReading, PairReading
from evals.harness.run import Run
from evals.harness.trial import change_settings
from novel_store.book import paths
from novel_store.book.setup import create_book
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.base import Record
from schemas.calls import Prompt
from schemas.errors import InkgateError
from schemas.words import Language, _
from workers.config import load_config
from workers.home import Home
from workers.program import Tell

_NAME = "judge"


class JudgeReadings(Record):
    """`readings.json`, which is kept outside the judge's books since it names the conditions."""

    rubric_sha256: str = ""
    pair_rubric_sha256: str = ""
    read: dict[str, dict[int, JudgeReading]] = {}
    """By `case/condition`, then by the reading's number."""
    pairs: dict[str, dict[int, PairReading]] = {}
    """By `case/first/second`."""
    spoiled: dict[str, int] = {}
    """How often a reading's replies could not be used. Those are on record, so the next try needs another key."""

    @property
    def count(self) -> int:
        return sum(map(len, self.read.values())) + sum(map(len, self.pairs.values()))


def readings_of(run: Run) -> JudgeReadings:
    file = run.folder / "readings.json"
    return read_model(JudgeReadings, file, str(file)) if file.exists() else JudgeReadings()


@dataclass(frozen=True)
class Due:
    """A reading that has yet to be made."""

    name: str
    subject: Story | Pair
    lot: int
    reading: int

    @property
    def language(self) -> Language:
        return outline_of(self.subject.case).language


def _missing(wanted: int, made: Container[int]) -> list[int]:
    return [number for number in range(1, wanted + 1) if number not in made]


class Judge:
    def __init__(self, run: Run, tell: Tell, stop: threading.Event, *, jobs: int, wait: bool) -> None:
        self._run, self._tell, self._stop, self._jobs, self._wait = run, tell, stop, jobs, wait
        self._readings, self._books = readings_of(run), run.judges_books()
        self._stories = {
            (case.name, condition): Story(case, condition, chapters)
            for case in run.cases
            for condition, chapters in run.stories(case).items()
        }

    def read(self) -> Hold | None:
        """Make each reading that is lacking."""
        if not self._lacking():
            return None
        made = self._readings
        if made.rubric_sha256 not in ("", rubric_sha256()) or made.pair_rubric_sha256 not in (
            "",
            rubric_sha256(pairs=True),
        ):
            raise InkgateError(
                _("The rubric has changed since this run's first readings, so the rest would not be comparable."),
                next_command="inkgate eval --new",
            )
        self._prepare()
        # This is a command's process, with no log of its own, and the calls are on record in the book.
        logging = structlog.get_config()
        structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
        try:
            while (hold := asyncio.run(self._read_all())) and hold.tasks and self._wait and not self._stop.is_set():
                await_answer(_NAME, list(self._books.values()), self._tell, self._stop)
        finally:
            structlog.configure(**logging)
            for book in self._books.values():
                stop_workers(book)  # `inkgate submit` starts one.
        return hold

    def _prepare(self) -> None:
        model = {"default": self._run.plan.models[_NAME]}
        for language, book in self._books.items():
            if not book.has(paths.SETTINGS):
                create_book(book.root, {"language": language})
            # A story is read whole, however long, and several times.
            change_settings(book, models=model, fallbacks=model, spending={"chapter_tokens": 10**9})

    def _lacking(self) -> list[Due]:
        plan, made, draw = self._run.plan, self._readings, Random(self._run.plan.id)
        alone = [(case, (condition,)) for case in plan.cases for condition in plan.conditions]
        pairs = [(case, order) for case in plan.cases for order in permutations(plan.conditions, 2)]
        lacking = list[Due]()
        for lot, (case, order) in enumerate([*draw.sample(alone, len(alone)), *draw.sample(pairs, len(pairs))], 1):
            name = "/".join((case, *order))
            match [self._stories.get((case, condition)) for condition in order]:
                case [Story() as story]:
                    numbers = _missing(plan.readings, made.read.get(name, {}))
                    lacking += [Due(name, story, lot, number) for number in numbers]
                case [Story() as first, Story() as second]:
                    numbers = _missing(plan.pairs, made.pairs.get(name, {}))
                    lacking += [Due(name, Pair(first, second), lot, number) for number in numbers]
        return sorted(lacking, key=lambda due: (due.reading, due.lot))

    async def _read_all(self) -> Hold | None:
        home, turns = Home.current(), asyncio.Semaphore(self._jobs)
        config = load_config(home)
        models = {language: Models(book, config, home.state) for language, book in self._books.items()}

        async def one(due: Due) -> Exception | None:
            async with turns:
                try:
                    await self._read(models[due.language], due)
                except (AwaitingAgent, CallFailed, InkgateError) as error:
                    return error
                finally:
                    write_atomically(self._run.folder / "readings.json", to_json(self._readings.data()))
            return None

        try:
            errors = list(filter(None, await asyncio.gather(*map(one, self._lacking()))))
        finally:
            for each in models.values():
                await each.close()
        if failure := next((error for error in errors if not isinstance(error, AwaitingAgent)), None):
            return Hold(_NAME, halt_for(failure, "S5", config.retry).message)
        return Hold.for_tasks(_NAME, list(self._books.values())) if errors else None

    async def _read(self, models: Models, due: Due) -> None:
        made, subject = self._readings, due.subject
        if isinstance(subject, Pair):
            compared = await self._ask(models, due, subject.prompt(), PairJudgement, subject.misquotes)
            made.pairs.setdefault(due.name, {})[due.reading] = subject.reading(compared)
            made.pair_rubric_sha256 = rubric_sha256(pairs=True)
            self._tell(_("judge  pair {pair}, reading {reading}", pair=due.lot, reading=due.reading))
        else:
            marked = await self._ask(models, due, subject.prompt(), Judgement, subject.misquotes)
            made.read.setdefault(due.name, {})[due.reading] = subject.reading(marked)
            made.rubric_sha256 = rubric_sha256()
            self._tell(_("judge  story {story}, reading {reading}", story=due.lot, reading=due.reading))

    async def _ask(
        self, models: Models, due: Due, prompt: Prompt, shape: type[A], misquotes: Callable[[A], list[Misquote]]
    ) -> A:
        key, retries, tried = f"{due.lot}-{due.reading}", models.config.retry, 1
        work, attempt = Chapter(self._books[due.language], due.lot), 1 + self._readings.spoiled.get(key, 0)
        while True:
            caller = Caller(work, models, "S5", attempt, may_retry=tried < retries.attempts)
            try:
                return (await caller.answers("reviewer", f"judge{due.reading}", prompt, shape, misquotes=misquotes))[-1]
            except CallFailed as failure:
                if failure.cause == "unusable":
                    self._readings.spoiled[key] = attempt
                if not caller.will_retry(failure):
                    raise
                await asyncio.sleep(retries.pause(tried, failure.retry_after))
                tried += 1
