"""Extracting and auditing chapters that the author brought, with no Temporal."""

from inkgate.operations import choices
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_reading
from schemas.extraction import Assignment
from tests.support.books import bring
from tests.support.stages import Stages
from tests.support.story import answer_for, entity, fact, move, use


def read(book, endpoint, task="extract", **fields):
    assignment = Assignment(task=task, last=book.next_chapter() - 1, **fields)
    return go_on(book, endpoint, assignment=assignment)


def go_on(book, endpoint, **fields):
    with book.lock():
        record_decision(reading := load_reading(book), choices.decision(reading, "work", **fields))
    return Stages(book, endpoint, "reading").run()


def contradiction(**fields):
    usual = {"paragraph": 1, "quote": "burn on her right hand", "cites": "1.p2", "earlier": "Orla's left hand"}
    said = {"issue": "It was the <left>.", "innocent": "", "category": "continuity", "severity": "MAJOR"}
    return {"findings": [usual | said | fields]}


def extracted(book, endpoint, chapters, task="extract"):
    bring(book, *("\n\n".join(sentence for sentence, *_ in lines) for lines in chapters))
    endpoint.script_chapters("archivist", dict(enumerate(map(answer_for, chapters), 1)))
    read(book, endpoint, task)


def eyes(colour, **more):
    return f"Orla's eyes were {colour} in the lamplight.", fact("Orla", "trait", colour, "eyes", **more)


ORLA = ("Orla Finn kept the ferry.", entity("Orla Finn", "character", "Orla"))
WENNA = [
    (ORLA, ("Wenna came with a locket.", entity("Wenna"), move("thread", "the locket", "planted", text="It is shut."))),
    (
        (
            "Wenna, the girl, was Orla's niece.",
            entity("Wenna", "character", "the girl"),
            fact("Orla", "kin", "niece", "Wenna"),
        ),
        ("The locket rattled.", move("thread", "the locket", "reinforced", text="It rattles."), use("Wenna")),
    ),
    (("The girl was tall.", fact("the girl", "trait", "tall", "height")), eyes("grey")),
]
