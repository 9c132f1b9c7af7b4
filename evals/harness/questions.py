"""What the judge is asked, of one story or of a pair, and what is kept of its answer. It is never told a condition."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BeforeValidator, Field

from activities.checks.quotes import locate
from activities.llm.caller import Misquote
from activities.prompts.library import labelled
from activities.reviewing import misquote
from evals.harness.cases import Case
from evals.harness.outline import outline_of
from evals.harness.results import CRITERIA, JudgeReading, Mark, PairReading
from manuscripts.prose import Prose
from schemas.base import NonBlank, sha256
from schemas.calls import Prompt
from schemas.replies import Answer, Seen
from schemas.words import Language

PROMPTS = Path(__file__).parent / "prompts"
_PAIRS = PROMPTS / "pairs"
Letter = Literal["A", "B"]
_LETTERS: tuple[Letter, ...] = get_args(Letter)
_Score = Annotated[int, Field(ge=0, le=10)]


class Reason(Seen):
    reason: NonBlank


class Marked(Reason):
    score: _Score


class Judgement(Answer):
    continuity: Marked
    contract: Marked
    character: Marked
    prose: Marked
    pull: Marked


class BothReasons(Answer):
    A: Reason
    B: Reason


class Reasons(Answer):
    continuity: BothReasons
    contract: BothReasons
    character: BothReasons
    prose: BothReasons
    pull: BothReasons


class Marks(Answer):
    continuity: _Score
    contract: _Score
    character: _Score
    prose: _Score
    pull: _Score


class BothMarks(Answer):
    A: Marks
    B: Marks


class PairJudgement(Answer):
    reasons: Reasons
    marks: BothMarks
    why: NonBlank
    preferred: Annotated[Letter, BeforeValidator(lambda value: str(value).strip().upper())]

    def of(self, letter: Letter) -> Judgement:
        reasons, marks = self.reasons.model_dump(), self.marks.model_dump()[letter]
        return Judgement.model_validate({name: reasons[name][letter] | {"score": marks[name]} for name in CRITERIA})


_PAIR_EXAMPLE = {
    "reasons": {
        name: {letter: {"paragraph": 1, "quote": "", "reason": ""} for letter in _LETTERS} for name in CRITERIA
    },
    "marks": {letter: dict.fromkeys(CRITERIA, 0) for letter in _LETTERS},
    "why": "",
    "preferred": "",
}


def rubric(language: Language) -> str:
    return (PROMPTS / language / "rubric.md").read_text(encoding="utf-8")


def rubric_sha256(*, pairs: bool = False) -> str:
    files = [file for file in sorted(PROMPTS.rglob("*.md")) if pairs or _PAIRS not in file.parents]
    return sha256("".join(file.read_text(encoding="utf-8") for file in files))


def _prompt(folder: Path, case: Case, **values: object) -> Prompt:
    """All but the stories is the same under every condition."""
    outline = outline_of(case)
    loader = FileSystemLoader([folder / outline.language, folder])
    files = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True)
    contracts = {number: contract.lines() for number, contract in outline.contracts.items()}
    user = files.get_template("judge.md").render(setup=labelled(outline.setup), contracts=contracts, **values)
    return Prompt(files.get_template("system.md").render().strip(), user.strip())


@dataclass(frozen=True)
class Story:
    case: Case
    condition: str
    chapters: list[str]

    @cached_property
    def prose(self) -> Prose:
        """Under the case's own headings, whatever the writer's were."""
        outline = outline_of(self.case)
        numbered = zip(outline.contracts, self.chapters, strict=True)
        # The first line is a text's title and has no number, so the first chapter's heading must not be it.
        return Prose.of("-", [f"# {outline.heading(number)}\n{Prose(text).body}" for number, text in numbered])

    def prompt(self) -> Prompt:
        return _prompt(PROMPTS, self.case, story=self.prose.numbered())

    def misquotes(self, judgement: Judgement) -> list[Misquote]:
        quoted = [marked for __, marked in judgement if marked.quote.strip()]
        return [misquote(self.prose, m.quote) for m in quoted if not locate(self.prose, m.paragraph, m.quote)]

    def reading(self, judgement: Judgement) -> JudgeReading:
        marks = {}
        for name in CRITERIA:
            marked: Marked = getattr(judgement, name)
            span = locate(self.prose, marked.paragraph, marked.quote)
            marks[name] = Mark(score=marked.score, reason=marked.reason, quote=span.quote if span else "")
        return JudgeReading(marks=marks)


class Pair:
    """Two stories of one case, in the order in which they are read."""

    def __init__(self, first: Story, second: Story) -> None:
        self.case, self._stories = first.case, dict(zip(_LETTERS, (first, second), strict=True))

    def prompt(self) -> Prompt:
        # The rubric's last paragraph says how to answer for one story.
        criteria = rubric(outline_of(self.case).language).rpartition("\n\n")[0]
        stories = {letter: story.prose.numbered() for letter, story in self._stories.items()}
        return _prompt(_PAIRS, self.case, stories=stories, criteria=criteria, example=json.dumps(_PAIR_EXAMPLE))

    def misquotes(self, judgement: PairJudgement) -> list[Misquote]:
        return [wrong for letter, story in self._stories.items() for wrong in story.misquotes(judgement.of(letter))]

    def reading(self, judgement: PairJudgement) -> PairReading:
        stories = self._stories
        return PairReading(
            case=self.case.name,
            first=stories["A"].condition,
            second=stories["B"].condition,
            preferred=stories[judgement.preferred].condition,
            why=judgement.why,
            stories={story.condition: story.reading(judgement.of(letter)) for letter, story in stories.items()},
        )
