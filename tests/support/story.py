"""Story state for tests. A chapter is a list of sentences, each with what an archivist would record of it."""

from activities.archiving import delta_of
from evals.benchmarks.long_book import write_record
from manuscripts.prose import Prose
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.story.projection import project_story
from novel_store.story.rows import end_of
from schemas.replies import Extraction
from tests.support.endpoint import extraction


def entity(name, kind="character", *aliases):
    return "entities", {"name": name, "type": kind, "aliases": list(aliases)}


def fact(subject, aspect, value, key="", **more):
    return "facts", {"subject": subject, "aspect": aspect, "key": key, "value": value, **more}


def move(ledger, name, status, **more):
    return "ledger", {"ledger": ledger, "name": name, "status": status, **more}


def knows(who, secret, stance="knows", **more):
    return "knowledge", {"who": who, "secret": secret, "stance": stance, **more}


def use(who, how="acts", what="", **more):
    return "uses", {"who": who, "how": how, "what": what, **more}


def answer_for(lines, first=1):
    answer = extraction()
    for number, (sentence, *records) in enumerate(lines, first):
        for name, fields in records:
            answer[name].append({"paragraph": number, "quote": sentence, **fields})
    return answer


def chapter(*lines):
    prose = Prose.of("A chapter", [sentence for sentence, *_ in lines])
    return prose, delta_of(Extraction.model_validate(answer_for(lines)), prose)


def settled(book, *lines):
    number = book.next_chapter()
    write_record(book, number, *chapter(*lines))
    project_story(book, Writer(book.root, "test", STORY_FILES), end_of(number))


def script_chapter(endpoint, *lines, reads=1):
    """Have the next draft be the usual filler with these sentences after its first paragraph, and be read as them."""

    def draft(exchange):
        filler = [p for p in endpoint.usual(exchange).split("\n\n") if p.count(".") > 1]
        padding = [f"The tide rose over step number {n} of the old stair." for n in range(12)]
        return "\n\n".join([filler[0], *(sentence for sentence, *_ in lines), " ".join(padding)])

    endpoint.script("writer", draft)
    endpoint.script("archivist", *[answer_for(lines, first=2)] * reads)


OPENING = (
    ("Orla Finn kept the ferry.", entity("Orla Finn", "character", "Orla", "the ferrywoman")),
    ("Her eyes were grey.", fact("Orla", "trait", "grey", "eyes")),
    ("Bram was her brother.", entity("Bram"), fact("Orla", "kin", "brother", "Bram")),
    ("Bram carried the brass key.", entity("brass key", "item"), fact("brass key", "holder", "Bram")),
    ("The key burns whoever turns it.", fact("brass key", "rule", "burns the hand", "price")),
    ("Old Corin drowned that night.", entity("Corin"), fact("Corin", "life", "dead")),
    ("It was the fifth of March.", fact("story", "time", "5", "5 March")),
    ("On the night of the fire Bram was at the mill.", fact("Bram", "place", "the mill", "the night of the fire")),
    (
        "Only Bram knew who had cut the rope.",
        move("secret", "the cut rope", "hidden", text="Idris cut the rope.", due=9),
        knows("Bram", "the cut rope"),
    ),
    ("Orla owed Bram ten crowns.", move("cost", "ten crowns", "incurred", debtor="Orla", creditor="Bram", due=2)),
)
