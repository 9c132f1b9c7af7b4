"""The two calls for a question: one says what to look up, and one answers from what was found."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from activities.answering.gathering import MOST_SEARCHES, Gatherer, moment_of
from activities.answering.sources import Source, checked, located
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import render
from novel_store.book.questions import Question
from novel_store.story.index import story
from schemas.calls import Prompt
from schemas.questions import Outcome, Searches, Statements
from schemas.user_config import Neo4j

T = TypeVar("T")


async def answer(question: Question, caller: Caller, neo4j: Neo4j | None) -> Outcome:
    prompt = _prompt(question, "searcher", [], names=await _gathered(question, Gatherer.names), most=MOST_SEARCHES)
    [wanted] = await caller.answers("auditor", "searcher", prompt, Searches, max_tokens=1500)
    if not (sources := await _gathered(question, lambda gatherer: gatherer.sources(wanted, neo4j))):
        return Outcome()

    def misquotes(reply: Statements) -> list[Misquote]:
        unfound = [cited.quote for each in reply.statements for cited in each.evidence if not located(sources, cited)]
        return list(map(Misquote, [*unfound, *(each.says for each in reply.statements if not each.evidence)]))

    prompt = _prompt(question, "answerer", sources)
    replies = await caller.answers("auditor", "answerer", prompt, Statements, max_tokens=3000, misquotes=misquotes)
    return checked(sources, replies[-1])


async def _gathered(question: Question, gather: Callable[[Gatherer], T]) -> T:
    """On another thread, so that the book's own goes on with its chapters."""

    def read() -> T:
        with story(book := question.book.twin(), moment_of(question.asked)) as state:
            return gather(Gatherer(book, state, question.asked))

    return await asyncio.to_thread(read)


def _prompt(question: Question, job: str, sources: list[Source], **values: object) -> Prompt:
    language = question.book.language()
    user = render(language, "question_layout", job=job, asked=question.asked, sources=sources, **values)
    return Prompt(render(language, "question_system"), user)
