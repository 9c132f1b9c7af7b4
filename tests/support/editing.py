"""An author who edits settled chapters, and an archivist who reads whatever they type."""

import re

from inkgate.operations.edits import adopt_typos
from novel_store.rewrites.adoption import adopt_text, edited_chapters
from novel_store.story.index import story
from tests.support.books import replace_in
from tests.support.story import answer_for, fact

TRAIT = re.compile(r"The (\w+) of (\w+) was (\w+)\.")


def read_traits(endpoint):
    """From now on, each sentence like "The cloak of Orla was red." is recorded, and nothing else is."""

    def archivist(exchange):
        endpoint.script(exchange.asked.role, archivist)
        answer = answer_for([]) | ({"findings": []} if exchange.asked.role == "change_auditor" else {})
        for number, paragraph in exchange.asked.paragraphs.items():
            for said in TRAIT.finditer(paragraph):
                _, fields = fact(said[2], "status", said[3], said[1])
                answer["facts"].append({"paragraph": number, "quote": said[0], **fields})
        told = " ".join(found["quote"] for found in answer["facts"]) or "Nothing happens."
        recaps = {name: f"{exchange.asked.section(name)} {told}" for name in ("arc", "volume")}
        return answer | recaps | {"summary": told}

    endpoint.script("archivist", archivist)
    endpoint.script("change_auditor", archivist)


def draft(endpoint, *paragraphs):
    def reply(exchange):
        tag = len(endpoint.exchanges)
        padding = [f"Wave {tag}-{n} rose over step number {n} of the old stair." for n in range(12)]
        return "\n\n".join([*paragraphs, *padding])

    endpoint.script("writer", reply)


def sync(stages):
    """As the command does, with no engine."""
    for number in adopt_typos(stages.book, edited_chapters(stages.book), ""):
        adopt_text(stages.book, number, "author", "")
        stages.number = number
        stages.decide("adopt")


def edit(stages, number, old, new):
    stages.number = number
    replace_in(stages.book, f"manuscript/chapter-{number:03d}.md", old, new)
    sync(stages)


def canon(book):
    """By subject and key, each status that holds now, with its quote."""
    with story(book, recheck=True) as state:
        return {(row.subject, row.key): (row.value, row.quote) for row in state.rows("r.kind = 'status'")}
