"""Options: the planner offers directions, or merges and edits them as the author asked."""

from activities.attempt import Attempt
from activities.choosing import check_offer, letter, shortlist
from activities.context.compiler import compile_context
from activities.prompts.library import prompt_for
from schemas.contract import Contract, Option, Options
from schemas.pipeline import pipeline_of
from schemas.replies import Direction, Directions
from schemas.steps import Proposed


async def propose(attempt: Attempt) -> Proposed:
    book, number, progress = attempt.chapter.book, attempt.chapter.number, attempt.progress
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
        rejections=progress.latest_rejections(),
    )

    def check(answer: Directions) -> None:
        lines = [line for option in answer.options for line in (*option.beats, option.exit_state)]
        check_offer(len(answer.options), count, answer.recommended, lines)

    [answer] = await attempt.caller.answers(
        "planner", "planner", prompt, Directions, max_tokens=1200 * count + 500, check=check
    )
    directions, best = shortlist(answer.options, answer.recommended, count)
    new = [_option(letter(len(kept) + n), attempt.chapter.paths.work_id, d) for n, d in enumerate(directions)]
    return Proposed(options=Options(options=kept + new, recommended=new[best].option_id, why=answer.why))


def _option(name: str, work_id: str, direction: Direction) -> Option:
    contract = Contract(id=work_id, **direction.model_dump(exclude={"summary", "risk"}))
    return Option(
        option_id=name, summary=direction.summary, risks=[direction.risk] if direction.risk else [], contract=contract
    )
