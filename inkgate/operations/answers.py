"""Having a model answer the author's question from the graph and the text."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from inkgate.operations.questions import asking
from manuscripts.prose import HAN, length
from novel_store.book.folder import Book
from novel_store.book.questions import Question, load_question, put_question
from novel_store.book.tasks import task_path
from novel_store.calls.log import tokens_spent
from novel_store.calls.spending import charges_of
from schemas.base import now, storable
from schemas.errors import InkgateError
from schemas.questions import LONGEST_QUESTION, Asked, Outcome, Quote
from schemas.words import Language, Words, _
from workers.home import Home
from workers.processes import engine_is_up

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver


@dataclass(frozen=True)
class ShownQuote:
    source: str
    where: str
    quote: str
    chapter: int | None
    paragraph: int | None
    path: str | None
    changed: bool
    """Its chapter has been rewritten or renumbered since, so the paragraph may no longer have these words."""


@dataclass(frozen=True)
class ShownStatement:
    says: str
    quotes: list[ShownQuote]


@dataclass(frozen=True)
class AnswerView:
    id: str
    question: str
    at: int
    looks_back: bool
    seen_by: str
    asked_at: str
    state: Literal["answered", "untold", "running", "waiting", "failed"]
    answer: str
    statements: list[ShownStatement]
    unverified: list[str]
    untold: str
    tasks: list[str]
    tokens: int
    next: str


async def ask(driver: "Driver", book: Book, question: str, at: int | None, seer: str) -> str:
    """Set it going, and return its name."""
    asked = checked_question(book, question, at, seer)
    await driver.prepare_to_answer()
    name = put_question(book, asked)
    await driver.wake_question(name)
    return name


async def go_on(driver: "Driver", name: str) -> str:
    """After an agent has answered its task."""
    driver.keep_models()
    await driver.wake_question(name)
    return name


def checked_question(book: Book, question: str, at: int | None, seer: str) -> Asked:
    if len(question) > LONGEST_QUESTION:
        raise InkgateError(
            _(
                "The question has {count:,} characters, and the limit is {most:,}. Ask one thing at a time.",
                count=len(question),
                most=LONGEST_QUESTION,
            )
        )
    if not any(map(str.isalnum, question)):
        raise InkgateError(_("Type a question."))
    with asking(book, at) as story:
        return Asked(
            question=" ".join(storable(question).replace("\0", " ").split()),
            chapter=story.chapter,
            looks_back=at is not None,
            seer=story.entity(storable(seer)) if seer.strip() else "",
            asked_at=now(),
        )


def raise_if_failed(question: Question) -> None:
    if (halt := question.halt) and not halt.tasks:
        raise InkgateError(halt.message, next_command=halt.next_command)


def view_answer(book: Book, name: str) -> AnswerView:
    return view_of(load_question(book, name))


def view_of(question: Question) -> AnswerView:
    book, asked, halt = question.book, question.asked, question.halt
    outcome, language, tasks = asked.outcome or Outcome(), _language_of(asked.question), halt.tasks if halt else []
    statements = [ShownStatement(each.says, [_shown(book, q) for q in each.quotes]) for each in outcome.statements]
    state: Literal["answered", "untold", "running", "waiting", "failed"]
    if statements:
        state, answer = "answered", ("" if language == "zh" else " ").join(each.says for each in statements)
    elif asked.outcome:
        state, answer = "untold", _untold(asked).say(language)
    elif halt:
        state, answer = "waiting" if tasks else "failed", halt.message.say(book.language())
    elif engine_is_up(Home.current(), book.root):
        state, answer = "running", ""
    else:
        state, answer = "failed", _("The engine stopped. Ask again: no reply is paid for twice.").say(book.language())
    return AnswerView(
        id=question.target,
        question=asked.question,
        at=asked.chapter,
        looks_back=asked.looks_back,
        seen_by=asked.seer,
        asked_at=asked.asked_at,
        state=state,
        answer=answer,
        statements=statements,
        unverified=outcome.unverified,
        untold=outcome.untold,
        tasks=list(map(task_path, tasks)),
        tokens=tokens_spent(charges_of(book, question.target)),
        next=f"inkgate submit {tasks[0]} FILE" if tasks else (halt and halt.next_command) or "inkgate status",
    )


def _language_of(question: str) -> Language:
    """A name or two in the other script do not decide it."""
    han = len(HAN.findall(question))
    return "zh" if han >= 2 * (length(question, "words") - han) else "en"


def _untold(asked: Asked) -> Words:
    if asked.seer:
        return _("The book does not tell, in what {name} has seen or heard.", name=asked.seer)
    if asked.looks_back:
        return _("The book does not tell, up to chapter {chapter}.", chapter=asked.chapter)
    return _("The book does not tell.")


def _shown(book: Book, quote: Quote) -> ShownQuote:
    changed = False
    if quote.source == "chapter" and quote.chapter and quote.span:
        is_settled = book.is_settled(quote.chapter)
        changed = not is_settled or book.settlement(quote.chapter).text_sha256 != quote.span.text_sha256
    where = place_of(quote).say(book.language())
    return ShownQuote(quote.source, where, quote.quote, quote.chapter, quote.paragraph, quote.path, changed)


def place_of(quote: Quote) -> Words:
    match quote.source:
        case "chapter":
            return _("Chapter {chapter}, paragraph {paragraph}", chapter=quote.chapter, paragraph=quote.paragraph)
        case "extra":
            return _("{title}, paragraph {paragraph}", title=quote.title, paragraph=quote.paragraph)
        case "summary" if quote.first_chapter == quote.chapter:
            return _("The summary of chapter {chapter}", chapter=quote.chapter)
        case "summary":
            return _("The summary of chapters {first}–{last}", first=quote.first_chapter, last=quote.chapter)
        case "record":
            return _("Recorded from chapter {chapter}", chapter=quote.chapter)
    return _("Set down by you")
