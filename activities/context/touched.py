"""For the writer: what the chapters before the window say of the people, places and things that this one will touch."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, islice

from activities.context.lookup import Excerpt, excerpt_around, look_up
from activities.context.memory import Memory
from activities.context.sources import source
from activities.context.turns import in_turns
from manuscripts.speech import VERBS_OF_SAYING, said_by
from novel_store.story.search import find_passages
from schemas.context import Source, Window
from schemas.contract import Contract
from schemas.words import Words, _

_People = dict[str, list[str]]

_MOST_PEOPLE = 4
_MOST_SEARCHES = 8
_HITS_A_SEARCH = 2
_PARAGRAPHS_TRIED = 12
_LINES_A_SPEAKER = 3
_TELLING_LINE = range(12, 200)
"""In characters. "Yes" shows no manner of speaking, and a long speech costs too much."""


def for_the_writer(memory: Memory, contract: Contract, window: Window) -> Iterator[Source]:
    if (window_start := window.first or memory.chapter) > 1:
        people = _people(memory, contract)
        for piece in (*_voices(memory, people, window_start), *_passages(memory, contract, people, window_start)):
            piece.audiences = ["writer"]
            yield piece


def _passages(memory: Memory, contract: Contract, people: _People, window_start: int) -> Iterator[Source]:
    """The cast's last meetings first, then each search's best answer, then its next best."""
    searches = [*(contract.look_up or []), contract.location, *contract.beat_lines()][:_MOST_SEARCHES]
    answers = [
        [
            (excerpt, _("looked up: {search}", search=search))
            for excerpt in look_up(memory.book, memory.state, search.split(), _HITS_A_SEARCH, before=window_start)
        ]
        for search in searches
    ]
    shown, labels = list[Excerpt](), set[str]()
    for found, why in [*_last_meetings(memory, people, window_start), *in_turns(*answers)]:
        if (excerpt := reduce(Excerpt.without, shown, found)).text:
            shown.append(excerpt)
            label = f"passage-{excerpt.chapter}.{excerpt.paragraph}"
            label += f"-{len(shown)}" if label in labels else ""
            labels.add(label)
            if excerpt.path:
                yield source(memory.book, label, "recalled", excerpt.path, excerpt.shown, why)
            else:
                yield memory.source(label, "recalled", str(excerpt.chapter), excerpt.shown, why)


def _voices(memory: Memory, people: _People, window_start: int) -> Iterator[Source]:
    """The last things that each of the cast said, for those whom the window does not show speaking enough."""
    for number, (name, spellings) in enumerate(people.items(), 1):
        said: list[tuple[int, str]] = []
        found = find_passages(memory.book, memory.state, [spellings, VERBS_OF_SAYING], after=0)
        for within, paragraph in islice(found, _PARAGRAPHS_TRIED):
            speeches = said_by(paragraph.text, spellings)
            said += [(within.chapter, speech) for speech in speeches if len(speech) in _TELLING_LINE]
        if older := [(chapter, speech) for chapter, speech in said[:_LINES_A_SPEAKER] if chapter < window_start]:
            text = f"{name}: {' '.join(speech for __, speech in older)}"
            yield memory.source(f"voice-{number}", "voices", str(older[0][0]), text, _("how {name} talks", name=name))


def _last_meetings(memory: Memory, people: _People, window_start: int) -> Iterator[tuple[Excerpt, Words]]:
    for one, other in combinations(people, 2):
        found = find_passages(memory.book, memory.state, [people[one], people[other]], after=0)
        for text, paragraph in islice(found, 1):
            if text.chapter < window_start:
                why = _("where {one} and {other} were last named together", one=one, other=other)
                yield excerpt_around(text.prose, text.chapter, paragraph), why


def _people(memory: Memory, contract: Contract) -> _People:
    """Each of the cast, with every name that the book has for them. Someone with no card has only the contract's."""
    state = memory.state
    cast = list(dict.fromkeys(map(state.named, contract.cast or [contract.viewpoint])))[:_MOST_PEOPLE]
    return {name: [spelling for spelling, entity in state.names if entity == name] or [name] for name in cast}
