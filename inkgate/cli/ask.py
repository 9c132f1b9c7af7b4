"""The command that answers a question in plain words."""

import asyncio
from collections.abc import Awaitable
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.questions import At
from inkgate.cli.usage import BadUsage
from inkgate.operations import answers
from inkgate.operations.driver import Driver
from novel_store.book.folder import Book
from novel_store.book.questions import Question, forget_question, load_question, readable_questions
from schemas.questions import LONGEST_QUESTION
from schemas.words import _
from workers.home import Home

_LISTED = 20
_QUESTION = f"In your own words, up to {LONGEST_QUESTION:,} characters. With none, the latest questions are listed."


def ask(
    context: typer.Context,
    question: Annotated[list[str] | None, typer.Argument(metavar="[QUESTION]", help=_QUESTION)] = None,
    at: At = None,
    seer: Annotated[str, typer.Option("--as", metavar="NAME", help="As this character sees it.")] = "",
    forget: Annotated[str, typer.Option(metavar="ID", help="Remove an earlier question, and its task.")] = "",
    as_json: AsJson = False,
) -> None:
    """Have a model answer a question about the story, with quotes from the book."""
    out = console(context, as_json)
    book = out.book()
    if question and forget:
        raise BadUsage(_("Give a question or --forget: one of the two."))
    if forget:
        forget_question(book, forget)
        out.say(_("The question is removed."))
        out.end("inkgate ask", forgotten=forget)
    elif question or seer or at is not None:
        driver = Driver(book, Home.current(), out.say)
        follow_question(out, book, driver, answers.ask(driver, book, " ".join(question or []), at, seer))
    else:
        _list(out, book)


def follow_question(out: Console, book: Book, driver: Driver, start: Awaitable[str], *, detach: bool = False) -> None:
    """`start` sets the question going, and gives its name."""

    async def whole() -> Question:
        name = await start
        return load_question(book, name) if detach else await driver.follow_question(name)

    try:
        question = asyncio.run(whole())
    except KeyboardInterrupt:
        out.say(_("\nNo longer following. Work that has begun goes on."))
        out.end("inkgate ask")
        return
    answers.raise_if_failed(question)
    view = answers.view_of(question)
    if out.as_json:
        out.json(view)
    else:
        _print(out, view)
        out.next(view.next)


def _print(out: Console, view: answers.AnswerView) -> None:
    for statement in view.statements:
        out.say(statement.says, bold=True)
        for quote in statement.quotes:
            words = f"«{' '.join(quote.quote.split())}»"
            out.say("    " + out.text(_("{name}: {what}", name=quote.where, what=words)))
    if view.answer and not view.statements:
        out.say(view.answer, bold=True)
    if view.untold:
        out.say(_("The book does not tell: {what}", what=view.untold))
    for says in view.unverified:
        out.say(_("Unverified, since its quote could not be found: {what}", what=says))
    for task in view.tasks:
        out.say(f"    {task}")


def _list(out: Console, book: Book) -> None:
    views = list(map(answers.view_of, readable_questions(book)[:_LISTED]))
    for view in [] if out.as_json else reversed(views):
        asked = [view.id, view.question, f"--at {view.at}" * view.looks_back, view.seen_by and f"--as {view.seen_by}"]
        out.say("  ".join(filter(None, asked)), bold=True)
        out.say(f"    {view.answer or '…'}")
    out.end('inkgate ask "QUESTION"', questions=views)
