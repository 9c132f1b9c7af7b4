"""Studying a reference novel. Chapters are read side by side, each alone, and their notes are then linked in order.

These prompts hold nothing of the author's book.
"""

from typing import Any

from activities.checks.quotes import in_sentences, locate
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import prompt_for
from activities.reviewing import misquote
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.study.records import chapters_read, dissection_of, links_of, load_study, stretches, text_path
from schemas.base import Json
from schemas.calls import Prompt
from schemas.context import ContextPackage
from schemas.errors import Wrong
from schemas.extraction import Agenda
from schemas.study import Arc, Dissection, Links, Question, Study, chapter_in
from schemas.study_replies import DissectionReply, LinksReply, Sighting
from schemas.words import _

_MOST_THREADS, _MOST_ANSWERS, _MOST_CARRIED = 3, 4, 80
_LONGEST_QUOTE = 300
"""In characters, beyond which a quote is not widened to its sentences."""


async def study_call(book: Book, agenda: Agenda, number: int, caller: Caller) -> Dissection | Links:
    assert agenda.study, "only a study has these phases"
    study = load_study(book, agenda.study.id)
    return await (_dissect if agenda.phase == "study" else _link)(book, study, number, caller)


async def _dissect(book: Book, study: Study, number: int, caller: Caller) -> Dissection:
    key = study.chapters[number - 1].key
    prose = book.prose(text_path(key))

    def misquotes(reply: DissectionReply) -> list[Misquote]:
        seen = filter(None, [reply.hook, reply.payoff, reply.pace, *reply.opens, *reply.answers])
        return [misquote(prose, each.quote) for each in seen if not locate(prose, each.paragraph, each.quote)]

    prompt = _prompt(book, "student", number, prose=prose, more="")
    *__, reply = await caller.answers("archivist", f"student{number}", prompt, DissectionReply, misquotes=misquotes)
    return Dissection.model_validate(
        {
            "key": key,
            "summary": reply.summary,
            "hook": reply.hook and _located(prose, reply.hook),
            "payoff": reply.payoff and _located(prose, reply.payoff),
            "pace": _located(prose, reply.pace),
            "opens": [_located(prose, each) for each in reply.opens[:_MOST_THREADS]],
            "answers": [_located(prose, each) for each in reply.answers[:_MOST_ANSWERS]],
        }
    )


def _located(prose: Prose, seen: Sighting) -> Json:
    if not (span := locate(prose, seen.paragraph, seen.quote)):
        return seen.model_dump() | {"paragraph": None}
    whole = in_sentences(prose, span).quote
    quote = whole if len(whole) <= _LONGEST_QUOTE else span.quote
    return seen.model_dump() | {"paragraph": span.paragraph, "quote": quote}


async def _link(book: Book, study: Study, place: int, caller: Caller) -> Links:
    """With chapters passed over, there may be fewer stretches than were expected, and the last then stands in."""
    if not (every := list(stretches(study, chapters_read(book, study)))[:place]):
        return Links(key="none")
    stretch = every[-1]
    if known := links_of(book, stretch.key):
        return known
    before = links_of(book, stretch.before) or Links(key="")
    read, running = {number: dissection_of(book, study, number) for number in stretch.chapters}, before.arcs[-1:]
    own = {label: question for number, each in read.items() for label, question in each.threads(number).items()}
    threads, answers = before.carried | own, {label for n, each in read.items() for label in each.closings(n)}
    starts = [*(arc.first for arc in running), *read]

    def check(reply: LinksReply) -> None:
        if any(arc.first not in starts for arc in reply.arcs):
            raise Wrong(_("arcs: `first` must be one of {starts}", starts=starts))

    after = every[-2].chapters[-1] if every[1:] else 0
    prompt = _prompt(
        book, "linker", stretch.chapters[0], read=read, carried=before.carried, running=running, after=after
    )
    [reply] = await caller.answers("archivist", f"linker{place}", prompt, LinksReply, max_tokens=6000, check=check)
    repeats = [label for each in reply.repeats if (label := _label(each)) in own]
    closed = {
        thread: answer
        for thread, answer in ((_label(each.thread), _label(each.answer)) for each in reply.closed)
        if thread in threads and answer in answers and chapter_in(answer) > chapter_in(thread)
    }
    arcs = {arc.first: arc for arc in running} | {arc.first: Arc(**arc.model_dump()) for arc in reply.arcs}
    still_open = {label: each for label, each in threads.items() if label not in closed and label not in repeats}
    return Links(
        key=stretch.key,
        arcs=[arcs[first] for first in sorted(arcs)],
        closed=closed,
        repeats=repeats,
        carried=_worth_following(still_open),
    )


def _label(cited: str) -> str:
    return cited.strip("[] ").lower()


def _worth_following(threads: dict[str, Question]) -> dict[str, Question]:
    """The major ones and then the latest, so that the last stretch of a long book costs what the first does."""
    kept = sorted(threads, key=lambda label: (threads[label].major, chapter_in(label)))[-_MOST_CARRIED:]
    return {label: question for label, question in threads.items() if label in kept}


def _prompt(book: Book, job: str, chapter: int, **values: Any) -> Prompt:
    package = ContextPackage(limits=resolve_limits(book, None), budgets={}, sources=[])
    return prompt_for(job, package, "others", chapter=chapter, **values)
