"""Options: the planner offers directions, or merges and edits them as the author asked."""

from string import ascii_lowercase

from activities.checks.plans import gaps
from activities.desk import Desk
from activities.prompts.library import prompt_for
from novel_store.context.compiler import compile_context
from schemas.contract import Contract, Option, Options
from schemas.pipeline import pipeline_of
from schemas.replies import Direction, Directions
from schemas.steps import Proposed


async def propose(desk: Desk) -> Proposed:
    book, number, progress = desk.chapter.book, desk.chapter.number, desk.progress
    pipeline = pipeline_of(book.setup().automation_mode)
    package = compile_context(book, number, None, pipeline)
    request = progress.request
    kept = progress.options.options if request and progress.options else []
    count = 1 if request else pipeline.options
    per_beat = 300 if package.limits.rule == "words" else 500
    prompt = prompt_for(
        "planner",
        package,
        "planner",
        chapter=number,
        count=count,
        beats=min(12, max(3, round(package.limits.target / per_beat))),
        chosen=[option for option in kept if request and option.option_id in request.options],
        note=request.why if request else "",
        rejections=progress.rejections[-3:],
    )

    def check(answer: Directions) -> None:
        if len(answer.options) < min(2, count):
            raise ValueError(f"options: {count} were asked for")
        if not 1 <= answer.recommended <= len(answer.options):
            raise ValueError(f"recommended: must be from 1 to {len(answer.options)}")
        if vague := gaps([line for option in answer.options for line in (*option.beats, option.exit_state)]):
            raise ValueError(f"«{vague[0]}» leaves a gap; say what happens")

    [answer] = await desk.caller.answers(
        "planner", "planner", prompt, Directions, max_tokens=1200 * count + 500, check=check
    )
    best = answer.options[answer.recommended - 1]
    directions = answer.options[:count] if answer.recommended <= count else [*answer.options[: count - 1], best]
    new = [_option(_letter(len(kept) + n), desk.chapter.paths.work_id, d) for n, d in enumerate(directions)]
    return Proposed(
        options=Options(options=kept + new, recommended=new[directions.index(best)].option_id, why=answer.why)
    )


def _letter(place: int) -> str:
    return ascii_lowercase[place % 26] * (1 + place // 26)


def _option(letter: str, work_id: str, direction: Direction) -> Option:
    contract = Contract(id=work_id, **direction.model_dump(exclude={"summary", "risk"}))
    return Option(
        option_id=letter, summary=direction.summary, risks=[direction.risk] if direction.risk else [], contract=contract
    )
