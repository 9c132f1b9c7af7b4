"""The activity that answers one of the author's questions."""

import structlog
from temporalio import activity

from activities.answering.answerer import answer
from activities.halts import halt_for
from activities.llm.caller import Caller
from activities.llm.failures import AwaitingAgent, CallFailed
from activities.open_book import CurrentBook, OpenBook
from activities.work import to_retry
from novel_store.book.questions import end_question, readable_questions
from schemas.errors import InkgateError
from schemas.workflow import QUESTION_ACTIVITY, StageInput

log = structlog.get_logger()


class QuestionActivities:
    def __init__(self, current: CurrentBook) -> None:
        self._current = current

    @activity.defn(name=QUESTION_ACTIVITY)
    async def answer(self, name: str) -> None:
        own = self._current()
        await own.thread.run(name, None, _answer(own, name, activity.info().attempt))


async def _answer(own: OpenBook, name: str, attempt: int) -> None:
    """Its calls are on record as S4's, whose auditor makes them."""
    config = own.models.config
    async with own.locks.holding(StageInput(target="question", stage="S4", steps=0, call=name.partition("-")[2])):
        own.book.notice_changes()
        for question in (each for each in readable_questions(own.book, [name]) if each.is_due):
            caller = Caller(question, own.models, "S4", 1, may_retry=attempt < config.retry.attempts)
            try:
                end_question(question, await answer(question, caller, config.neo4j))
            except OSError:
                raise
            except Exception as error:
                if isinstance(error, CallFailed) and caller.will_retry(error):
                    raise to_retry(config.retry, error, attempt) from None
                if not isinstance(error, AwaitingAgent | CallFailed | InkgateError):
                    log.exception("question failed")
                end_question(question, halt_for(error, "S4", config.retry, rests=False))
