"""Seeded runs of edits, skips, restores, drops and approvals, checked against a plain model after every step."""

import random
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from inkgate.operations.proposals import decide_proposals
from novel_store.story.index import discard_index, story
from novel_store.upkeep.health import diagnose
from tests.support.editing import TRAIT, canon, draft, edit, read_traits, sync

COLOURS = ["red", "green", "blue", "grey", "male", "female", "34", "61"]


@dataclass
class Version:
    """What the author may expect of one version of a chapter."""

    text: str
    facts: dict = field(default_factory=dict)
    """By key, the value that is canon."""
    skipped: dict = field(default_factory=dict)
    """By key, the values that the author left out."""
    summary: str | None = None
    unread: bool = False


class Author:
    def __init__(self, stages, endpoint, seed):
        self.stages, self.book, self.endpoint, self.rng = stages, stages.book, endpoint, random.Random(seed)
        self.versions = {}
        self.made = 0

    def sentence(self):
        self.made += 1
        return f"The thing{self.made} of Orla was {self.rng.choice(COLOURS)}."

    def text(self, number):
        return self.book.text(f"manuscript/chapter-{number:03d}.md")

    def write(self):
        number = self.stages.number = self.book.next_chapter()
        draft(self.endpoint, *(f"{self.sentence()} {self.sentence()} She lit teh lamp {n}." for n in range(2)))
        self.stages.write()
        self.versions[number] = [Version(self.stages.text(), unread=True)]
        self.approve(number)

    def approve(self, number):
        now, self.stages.number = deepcopy(self.versions[number][-1]), number
        if not now.unread:
            return
        sync(self.stages)
        self.stages.number = number
        skip, edits, ids = [], [], {item.key: item.id for item in self.stages.progress.current.delta.items}
        for key, _, value in TRAIT.findall(now.text):
            if key in now.facts or value in now.skipped.get(key, []):
                continue
            match self.rng.choice(["apply", "apply", "skip", "edit"]):
                case "apply":
                    now.facts[key] = value
                case "skip":
                    skip.append(ids[key])
                    now.skipped.setdefault(key, []).append(value)
                case "edit":
                    edits.append(f"{ids[key]}.value=own {value}")
                    now.facts[key] = f"own {value}"
        if self.rng.random() < 0.3:
            now.summary = f"The author's summary {self.made}."
            edits.append(f"summary={now.summary}")
        assert self.stages.approve(skip, edits).outcome == "settled"
        now.unread = False
        self.versions[number].append(now)

    def change(self, number, old, new, *, meaning=True):
        now = deepcopy(self.versions[number][-1])
        edit(self.stages, number, old, new)
        now.text, now.unread = self.text(number), now.unread or meaning
        now.facts = {key: value for key, value in now.facts.items() if not (meaning and f" {key} " in old)}
        self.versions[number].append(now)

    def reword(self, number):
        if found := list(TRAIT.finditer(self.text(number))):
            said = self.rng.choice(found)
            colour = self.rng.choice([colour for colour in COLOURS if colour != said[3]])
            self.change(number, said[0], self.rng.choice([said[0].replace(f"was {said[3]}", f"was {colour}"), "So."]))

    def add(self, number):
        anchor = self.rng.choice(["lamp 0", "lamp 1"])
        self.change(number, anchor, f"{anchor}. {self.sentence()}{self.rng.choice([' ', chr(10) * 2])}Then quiet")

    def proofread(self, number):
        old, new = ("lit teh", "lit the") if "lit teh" in self.text(number) else ("She lit", "She, lit")
        if old in self.text(number):
            self.change(number, old, new, meaning=False)

    def restore(self, number):
        *earlier, now = self.versions[number]
        if other := next((version for version in reversed(earlier) if version.text != now.text), None):
            self.stages.number = number
            self.stages.decide("restore")
            self.versions[number].append(deepcopy(other))

    def turn_down(self, number):
        self.stages.number = number
        if self.stages.progress.reopened:
            self.stages.decide("reject")

    def decide_a_skip(self, number):
        """Confirm it after all, or drop it for good."""
        now = self.versions[number][-1]
        quoted = [item for item in self.book.settlement(number).skipped if item.span and item.key not in now.facts]
        if quoted and not now.unread:
            item, drop = self.rng.choice(quoted), self.rng.random() < 0.5
            decide_proposals(self.book, [f"{number}.{item.id}"], drop=drop)
            # It is a decision on that text, whenever it comes back.
            for version in (version for version in self.versions[number] if version.text == now.text and not drop):
                version.facts[item.key] = item.value
                version.skipped[item.key] = [v for v in version.skipped.get(item.key, []) if v != item.value]

    def lose_the_index(self, number):
        discard_index(self.book)

    def check(self):
        expected = {}
        for number, (*_, now) in self.versions.items():
            assert self.text(number) == now.text
            record = self.book.settlement(number)
            assert bool(record.unread) == now.unread
            assert now.summary in (None, record.delta.summary)
            expected |= now.facts
        assert {key: value for (_, key), (value, _) in canon(self.book).items()} == expected
        with story(self.book) as state:
            for row in state.ever("r.kind = 'status'"):
                paragraph = self.book.prose(f"manuscript/chapter-{row.chapter:03d}.md").paragraphs[row.paragraph - 1]
                assert row.quote in paragraph.text and f"was {row.value.removeprefix('own ')}" in row.quote


@pytest.mark.parametrize("seed", range(4))
def test_every_fact_has_its_quote_in_the_text_and_the_authors_decisions_hold(stages, endpoint, seed):
    read_traits(endpoint)
    author = Author(stages, endpoint, seed)
    author.write()
    author.write()
    steps = [author.reword, author.add, author.approve] * 2
    steps += [author.proofread, author.restore, author.turn_down, author.decide_a_skip, author.lose_the_index]
    for _ in range(30):
        step, number = author.rng.choice(steps), author.rng.choice([1, 2])
        print(step.__name__, number)
        step(number)
        author.check()
    for number in (1, 2):
        author.approve(number)
    author.check()
    assert diagnose(stages.book) == []
