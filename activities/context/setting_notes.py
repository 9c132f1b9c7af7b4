"""The passages of the author's notes that bear on a chapter, and then as many of the rest as a budget could hold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, takewhile
from pathlib import PurePosixPath

from activities.context.memory import Memory
from activities.context.sources import EVERYONE
from activities.context.turns import in_turns
from manuscripts.prose import estimate_tokens
from manuscripts.readers.notes import sentences_of
from novel_store.book.free_notes import unreadable_notes
from novel_store.notes.passages import Notes, Passage, notes_of
from novel_store.notes.secrecy import is_called_for
from novel_store.story.search import spellings
from schemas.base import sha256
from schemas.context import Audience, LeftOut, Source
from schemas.words import Words, _

_HITS_A_LINE = 2
_PASSAGES_A_NAME = 4
_OPENING = 16
"""A passage is about someone whom it names within so many characters."""


@dataclass(frozen=True)
class ChosenNotes:
    bearing: list[Source]
    rest: list[Source]
    withheld: list[LeftOut]
    """What the author is to be told of, whatever the budget."""


def notes_for(memory: Memory, lines: list[str], budget: int) -> ChosenNotes:
    """`lines` are a contract's demands, or a text's paragraphs."""
    notes, language = notes_of(memory.book), memory.language
    bearing = dict[Passage, Words]()
    for passage, why in _bearing(memory, notes, lines):
        bearing.setdefault(passage, why)
    bearing = {passage: why for passage, why in bearing.items() if not passage.set_aside}
    others = [passage for passage in notes.passages if not (passage.set_aside or passage in bearing)]
    held = takewhile(budget.__ge__, accumulate(estimate_tokens(passage.text) for passage in others))
    digests = {path: sha256(text) for path, text in notes.texts.items()}

    def source(passage: Passage, why: Words) -> Source:
        is_shut = passage.secret is not None and not _is_open(memory, notes, passage)
        audiences: list[Audience] = ["planner", "others"] if is_shut else EVERYONE
        mark = _("(Secret. Keep it out of a contract, even as what is forbidden, unless the chapter needs it.) ")
        return Source(
            label=passage.label,
            section="canon",
            path=passage.path,
            sha256=digests[passage.path],
            reason=why.say(language),
            text=mark.say(language) * (is_shut and not memory.contract) + passage.text,
            audiences=audiences,
        )

    first = [source(passage, why) for passage, why in bearing.items()]
    rest = [source(passage, _("canon")) for passage, __ in zip(others, held, strict=False)]
    secret, unread = (
        _("a secret that this scene does not need").say(language),
        _("Inkgate cannot read it").say(language),
    )
    withheld = [
        LeftOut(path=piece.path, label=piece.label, audiences=["writer"], reason=secret, missed="secret")
        for piece in first
        if memory.contract and "writer" not in piece.audiences
    ]
    withheld += (
        LeftOut(path=path, label=path, audiences=EVERYONE, reason=unread, missed="unreadable")
        for path in unreadable_notes(memory.book)
    )
    return ChosenNotes(first, rest, withheld)


def _bearing(memory: Memory, notes: Notes, lines: list[str]) -> Iterator[tuple[Passage, Words]]:
    """The cast's passages and each line's best in turns, so that no one subject takes all the room."""
    if not notes.passages:
        return
    contract, about = memory.contract, "\n".join(lines).casefold()
    named = (
        [*contract.cast, contract.viewpoint, contract.location]
        if contract
        else memory.state.mentioned("\n".join(lines))
    )
    searches = [*(contract.look_up or [] if contract else []), *lines]
    found = [
        *(_why(_about(notes, spellings(memory.state, name)), _("about {name}", name=name)) for name in named),
        *(_why(notes.nearest(line, _HITS_A_LINE), _("looked up")) for line in searches),
    ]
    yield from _why(
        (p for p in notes.passages if contract and p.path in contract.evidence_refs), _("named by the contract")
    )
    yield from in_turns(*found)
    yield from _why((p for p in notes.passages if p.path.startswith("canon/rules")), _("a rule of the world"))
    titled = (p for p in notes.passages if any(len(name) > 1 and name.casefold() in about for name in _titles(p)))
    yield from _why(titled, _("mentioned in this chapter's contract or the last ending"))[: 2 * _PASSAGES_A_NAME]


def _why(passages: Iterable[Passage], why: Words) -> list[tuple[Passage, Words]]:
    return [(passage, why) for passage in passages]


def _titles(passage: Passage) -> tuple[str, str]:
    return PurePosixPath(passage.path).stem.replace("-", " "), passage.heading.rpartition(" / ")[2]


def _about(notes: Notes, names: list[str]) -> list[Passage]:
    def is_about(passage: Passage) -> bool:
        openings = [*_titles(passage), *(line[: _OPENING + max(map(len, names))] for line in passage.words.split("\n"))]
        return any(name in opening for name in names for opening in openings)

    having = (passage for passage in notes.passages if any(name in passage.text + passage.path for name in names))
    ranked = sorted(filter(is_about, having), key=lambda passage: not any(name in passage.heading for name in names))
    return ranked[:_PASSAGES_A_NAME]


def _is_open(memory: Memory, notes: Notes, passage: Passage) -> bool:
    """Whether the writer may read a secret: as its ledger entry says or, with none, if the contract calls for it."""
    if passage.secret and (rows := memory.state.secrets([passage.secret], memory.cast)):
        entry = next((row for row in rows if row.kind == "ledger"), None)
        if entry and entry.subject not in memory.hidden(rows):
            return True
    truths = sentences_of(passage.words.rpartition("[…]")[2])
    return any(is_called_for(notes.only_in(truth), memory.demands_about(truth)) for truth in truths)
