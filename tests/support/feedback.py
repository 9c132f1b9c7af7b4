"""Guests, and what they do."""

from inkgate.operations import feedback
from inkgate.operations.threads import THE_AUTHOR, present_text
from novel_store.settlement.open_chapters import load_chapter
from schemas.feedback import NewComment, NewVote, Person
from schemas.selection import Extent

MEI, TOM = Person(name="Mei", role="reader"), Person(name="Tom", role="reader")
IDA, AUTHOR = Person(name="Ida", role="editor"), THE_AUTHOR


def text_of(book, number=1):
    return present_text(load_chapter(book, number))


def comment(book, person, quote=None, words="Too slow.", *, number=1, nth=0, **more):
    prose, passage = text_of(book, number), None
    if quote:
        start = len(quote.join(prose.text.split(quote)[: nth + 1]))
        passage = Extent(start=start, end=start + len(quote))
    return feedback.comment(book, number, person, NewComment(seen=prose.sha256, words=words, passage=passage, **more))


def vote(book, person, choice="for", *, number=1, on="text"):
    seen = seen_by(book, AUTHOR, number)
    tally = seen.votes if on == "text" else seen.option_votes
    feedback.vote(book, number, person, NewVote(on=on, seen=tally.seen, choice=choice))


def seen_by(book, person=AUTHOR, number=1):
    return feedback.feedback_on(book, number, person)
