"""Asking a question about the story, and the questions that were asked before."""

from dataclasses import asdict

from inkgate.operations import answers
from inkgate.operations.cost import estimate_question
from inkgate.operations.driver import Driver
from inkgate.operations.overview import page_of
from inkgate.operations.questions import asking
from inkgate.studio.routes.story import AsOf, Typed
from inkgate.studio.routing import Count, Routes
from novel_store.book.folder import Book
from novel_store.book.questions import Question, forget_question, readable_questions
from novel_store.story.index import LATEST
from schemas.base import Closed, Json
from workers.config import load_config
from workers.home import Home

routes = Routes()

_LISTED, _MOST_PEOPLE = 8, 200


@routes.reads("/story/answers")
def listed(book: Book, asked: AsOf) -> Json:
    """Where there are too many characters to choose from, a name is typed."""
    with asking(book, asked.at) as ask:
        cast = ask.state.at(LATEST).rows(
            "r.kind = 'entity' AND r.key = 'character'", order=f"r.id LIMIT {_MOST_PEOPLE}"
        )
    page = page_of(readable_questions(book), asked.page, _LISTED)
    return page | {
        "rows": list(map(_row, page["rows"])),
        "people": [row.subject for row in cast] if len(cast) < _MOST_PEOPLE else None,
        "estimate": estimate_question(book, load_config(Home.current())),
        "at": ask.chapter,
        "last": book.next_chapter() - 1,
    }


def _row(question: Question) -> Json:
    """The page says where a quote is from in its own language, which may not be the book's."""
    halt, outcome = question.halt, question.asked.outcome
    row = asdict(answers.view_of(question))
    for shown, kept in zip(row["statements"], outcome.statements if outcome else [], strict=True):
        shown["places"] = list(map(answers.place_of, kept.quotes))
    return row | {"trouble": halt and (halt.plain or halt.message)}


class Put(Closed):
    question: str
    at: Count | None = None
    seer: Typed = ""


@routes.drives("/story/answers/ask")
async def put(driver: Driver, book: Book, asked: Put) -> None:
    """The answer comes with the book's pulse."""
    await answers.ask(driver, book, asked.question, asked.at, asked.seer)


class Named(Closed):
    id: str


@routes.posts("/story/answers/forget")
def forget(book: Book, asked: Named) -> None:
    forget_question(book, asked.id)
