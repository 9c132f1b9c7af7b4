"""The judge: a model reads each whole story several times, by the rubric, and is told nothing of how it was made.

Its calls are made from a book of its own, in which each story is a chapter numbered by lot. So they go through the
backends, records and validation of any other call, and not even a task's name gives the condition away.
"""

import asyncio
import threading
from functools import partial
from pathlib import Path
from random import Random

import structlog
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import Field

from activities.checks.quotes import locate
from activities.context.brief import brief
from activities.halts import halt_for
from activities.llm.caller import Caller, Misquote
from activities.llm.failures import AwaitingAgent, CallFailed
from activities.llm.models import Models
from activities.prompts.library import labelled
from activities.reviewing import misquote
from evals.harness.author import Hold, await_answer, stop_workers
from evals.harness.results import CRITERIA, JudgeReading, Mark
from evals.harness.run import Run
from evals.harness.trial import Trial, change_settings
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.setup import create_book
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.base import NonBlank, Record, sha256
from schemas.calls import Prompt
from schemas.errors import InkgateError
from schemas.replies import Answer, Seen
from schemas.words import Language, _
from workers.config import load_config
from workers.home import Home
from workers.program import Tell

PROMPTS = Path(__file__).parent / "prompts"
_NAME = "judge"


class Marked(Seen):
    reason: NonBlank
    score: int = Field(ge=0, le=10)


class Judgement(Answer):
    continuity: Marked
    contract: Marked
    character: Marked
    prose: Marked
    pull: Marked


class JudgeReadings(Record):
    """`readings.json`, which is kept outside the judge's book since it names the conditions."""

    rubric_sha256: str = ""
    read: dict[str, dict[int, JudgeReading]] = {}
    spoiled: dict[str, int] = {}
    """How often a reading's replies could not be used. Those are on record, so the next try needs another key."""


def readings_of(run: Run) -> JudgeReadings:
    file = run.folder / "readings.json"
    return read_model(JudgeReadings, file, str(file)) if file.exists() else JudgeReadings()


def rubric(language: Language) -> str:
    return (PROMPTS / language / "rubric.md").read_text(encoding="utf-8")


def rubric_sha256() -> str:
    return sha256("".join(file.read_text(encoding="utf-8") for file in sorted(PROMPTS.rglob("*.md"))))


def _prompt(trial: Trial) -> tuple[Prompt, Prose]:
    """The set-up, the contracts and the story. All but the story is the same under every condition."""
    book, given = trial.book, trial.chapters()
    language, chapters = book.language(), [Chapter(book, number) for number in given]
    # The first line is a text's title and has no number, so the first chapter's heading must not be it.
    story = Prose.of("-", [chapter.stored(chapter.progress.current.text).text for chapter in chapters])
    files = Environment(
        loader=FileSystemLoader([PROMPTS / language, PROMPTS]), undefined=StrictUndefined, trim_blocks=True
    )
    user = files.get_template("judge.md").render(
        setup=labelled(brief(book, language)),
        contracts={number: chapter.contract_for(number).lines() for number, chapter in given.items()},
        story=story.numbered(),
    )
    return Prompt(files.get_template("system.md").render().strip(), user.strip()), story


class Judge:
    def __init__(self, run: Run, tell: Tell, stop: threading.Event, *, jobs: int, wait: bool) -> None:
        self._run, self._tell, self._stop, self._jobs, self._wait = run, tell, stop, jobs, wait
        self._readings, self._book = readings_of(run), Book(run.folder / _NAME)
        lots = Random(run.plan.id).sample(run.trials, len(run.trials))
        self._stories = {number: trial for number, trial in enumerate(lots, 1) if trial.finished}

    def read(self) -> Hold | None:
        """Make each reading that is lacking."""
        if not self._lacking():
            return None
        if self._readings.read and self._readings.rubric_sha256 != rubric_sha256():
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
                await_answer(_NAME, self._book, self._tell, self._stop)
        finally:
            structlog.configure(**logging)
            stop_workers(self._book)  # `inkgate submit` starts one.
        return hold

    def _prepare(self) -> None:
        if not self._book.has(paths.SETTINGS):
            create_book(self._book.root, {"language": self._run.trials[0].case.setup.language})
        # A story is read whole, however long, and several times.
        model = {"default": self._run.plan.models[_NAME]}
        change_settings(self._book, models=model, fallbacks=model, spending={"chapter_tokens": 10**9})

    def _lacking(self) -> list[tuple[int, int]]:
        return [
            (story, reading)
            for reading in range(1, self._run.plan.readings + 1)
            for story, trial in self._stories.items()
            if reading not in self._readings.read.get(trial.name, {})
        ]

    async def _read_all(self) -> Hold | None:
        home, turns = Home.current(), asyncio.Semaphore(self._jobs)
        models = Models(self._book, load_config(home), home.state)

        async def one(story: int, reading: int) -> Exception | None:
            async with turns:
                try:
                    await self._read(models, story, reading)
                except (AwaitingAgent, CallFailed, InkgateError) as error:
                    return error
                finally:
                    write_atomically(self._run.folder / "readings.json", to_json(self._readings.data()))
            return None

        try:
            errors = list(filter(None, await asyncio.gather(*(one(*each) for each in self._lacking()))))
        finally:
            await models.close()
        if failure := next((error for error in errors if not isinstance(error, AwaitingAgent)), None):
            return Hold(_NAME, halt_for(failure, "S5", models.config.retry).message)
        return Hold.for_tasks(_NAME, self._book) if errors else None

    async def _read(self, models: Models, story: int, reading: int) -> None:
        trial, key, retries = self._stories[story], f"{story}-{reading}", models.config.retry
        prompt, prose = _prompt(trial)
        work, attempt = Chapter(self._book, story), 1 + self._readings.spoiled.get(key, 0)
        for tried in range(1, retries.attempts + 1):
            caller = Caller(work, models, "S5", attempt, may_retry=tried < retries.attempts)
            try:
                answers = await caller.answers(
                    "reviewer", f"judge{reading}", prompt, Judgement, misquotes=partial(_misquotes, prose)
                )
            except CallFailed as failure:
                if failure.cause == "unusable":
                    self._readings.spoiled[key] = attempt
                if not caller.will_retry(failure):
                    raise
                await asyncio.sleep(retries.pause(tried, failure.retry_after))
            else:
                read = self._readings.read.get(trial.name, {}) | {reading: _reading(prose, answers[-1])}
                self._readings.read[trial.name] = dict(sorted(read.items()))
                self._readings.rubric_sha256 = rubric_sha256()
                self._tell(_("judge  story {story}, reading {reading}", story=story, reading=reading))
                return


def _misquotes(prose: Prose, judgement: Judgement) -> list[Misquote]:
    marks: list[Marked] = [getattr(judgement, name) for name in CRITERIA]
    return [misquote(prose, m.quote) for m in marks if m.quote.strip() and not locate(prose, m.paragraph, m.quote)]


def _reading(prose: Prose, judgement: Judgement) -> JudgeReading:
    marks = {}
    for name in CRITERIA:
        marked: Marked = getattr(judgement, name)
        span = locate(prose, marked.paragraph, marked.quote)
        marks[name] = Mark(score=marked.score, reason=marked.reason, quote=span.quote if span else "")
    return JudgeReading(marks=marks)
