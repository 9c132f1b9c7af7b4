"""The author's decisions on what was extracted. What they confirm joins its chapter's record, quote and all."""

import re
from dataclasses import dataclass, field
from typing import Any, cast

from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.extraction.consequences import Consequences, chapter_of
from novel_store.extraction.extracted import (
    SUMMARY,
    confirmed_facts,
    extracted_chapters,
    proposed_voice,
    undecided,
    with_proposals,
)
from novel_store.extraction.recognition import write_recognition
from novel_store.story.authors import sync
from novel_store.story.cards import all_pages, write_pages
from novel_store.story.dependents import G
from novel_store.story.index import story
from novel_store.story.narrative import write_narrative_state
from novel_store.story.rows import end_of
from schemas.base import now
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.extraction import Extracted, Voice
from schemas.intent import StyleProfile
from schemas.settlement import Confirmation
from schemas.words import _, pgettext

STYLE = "style"
_CHAPTERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")

_UNSET: tuple[object, ...] = (None, "", [], "project-defined")


@dataclass
class Chosen:
    items: dict[int, set[str]] = field(default_factory=dict)
    """By chapter, those that were named one by one."""
    whole: set[int] = field(default_factory=set)
    style: bool = False
    others: list[str] = field(default_factory=list)
    """Names that are not of anything extracted."""

    @property
    def named(self) -> list[str]:
        """The refs that were named one by one."""
        return [*(f"{n}.{name}" for n, names in self.items.items() for name in sorted(names)), *self.others]

    @property
    def chapters(self) -> list[int]:
        return sorted(self.whole | self.items.keys())


def choose(book: Book, names: list[str] | None) -> Chosen:
    """A name is an item (`12.f3`, `12.summary`), a chapter, a range of them, or `style`. None means everything."""
    waiting, has_style = extracted_chapters(book), book.has(paths.VOICE)
    if names is None:
        return Chosen(whole=set(waiting), style=has_style)
    chosen = Chosen()
    for name in names:
        number, __, item = name.partition(".")
        if span := _CHAPTERS.fullmatch(name):
            chosen.whole |= (found := {each for each in waiting if int(span[1]) <= each <= int(span[2] or span[1])})
            if not found:
                raise _nothing(name)
        elif name == STYLE:
            if not has_style:
                raise _nothing(name)
            chosen.style = True
        elif _CHAPTERS.fullmatch(number) and number.isdecimal() and item in _open_items(book, int(number), waiting):
            chosen.items.setdefault(int(number), set()).add(item)
        else:
            chosen.others.append(name)
    return chosen


def _open_items(book: Book, number: int, waiting: list[int]) -> list[str]:
    return _names(undecided(book, book.settlement(number))) if number in waiting and book.is_settled(number) else []


def _names(proposed: Delta) -> list[str]:
    return [*([SUMMARY] if proposed.summary else []), *(item.id for item in proposed.items)]


def _nothing(name: str) -> InkgateError:
    return InkgateError(_("Nothing that was extracted waits under {name}.", name=name), next_command="inkgate confirm")


def confirm_extracted(book: Book, chosen: Chosen, outcome: Consequences, by: str, why: str = "") -> None:
    """Cut short, it is finished by being run again."""
    refs = [*outcome.decided, *outcome.held]
    chapters = sorted({*chosen.chapters, *(chapter_of(ref) for ref in refs if ref in outcome.extracted)})
    rewritten = sorted(set(map(chapter_of, outcome.rewritten)) - {0})
    if not (chapters or rewritten or chosen.style):
        return
    owned = [f"{paths.SETTLEMENTS}/chapter-*", f"{paths.DRAFT_STATE}/*", paths.RECOGNITION, paths.STYLE, paths.PROJECT]
    writer, drop = Writer(book.root, "confirm", [*owned, *STORY_FILES]), outcome.drop
    with book.lock():
        # First, so that a card which is being edited is not compared with facts that it never showed.
        sync(book, by)
        if chosen.style and (voice := proposed_voice(book)):
            if not drop:
                take_voice(book, writer, voice)
            writer.remove(paths.VOICE)
        for number in rewritten:
            _rewrite(book, writer, number, outcome)
        # What is depended on is the first to enter, and the last to go.
        for number in filter(book.is_settled, reversed(chapters) if drop else chapters):
            _decide(
                book, writer, number, chosen, outcome, Confirmation(at=now(), by=by, why=why, items=[], dropped=drop)
            )
        _project(book, writer, chapters + rewritten)
        for number in chapters:
            if not _open_items(book, number, [number]):
                writer.remove(paths.chapter_paths(number).extracted)
        if chapters or chosen.style:
            count = len(outcome.extracted & outcome.decided.keys()) + len(chosen.whole) + chosen.style
            write_recognition(
                book, writer, {"at": now(), "by": by, "why": why, "dropped" if drop else "confirmed": count}
            )


def _decide(book: Book, writer: Writer, number: int, chosen: Chosen, outcome: Consequences, said: Confirmation) -> None:
    record = book.settlement(number).model_copy()
    proposed = undecided(book, record)
    refs = [f"{number}.{item.id}" for item in (*proposed.items, *(confirmed_facts(record) if said.dropped else ()))]
    items, held = ([group[ref] for ref in refs if ref in group] for group in (outcome.decided, outcome.held))
    summary = bool(proposed.summary) and (number in chosen.whole or SUMMARY in chosen.items.get(number, ()))
    said.items = [*([SUMMARY] if summary else []), *(item.id for item in (*items, *held))]
    if not said.items:
        return
    if said.dropped:
        record.skipped = [*record.skipped, *items]
        record.delta = record.delta.model_copy(
            update={"items": [i for i in record.delta.items if i.id not in said.items]}
        )
    else:
        proposed.uses = [outcome.uses[ref] for use in proposed.uses if (ref := f"{number}.{use.id}") in outcome.uses]
        record.unconfirmed = [*record.unconfirmed, *held]
        record.delta = with_proposals(record.delta, proposed, items, summary=summary)
    record.confirmations = [*(record.confirmations or []), said]
    writer.write(paths.chapter_paths(number).settlement, to_json(record.data()))


def _rewrite(book: Book, writer: Writer, number: int, outcome: Consequences) -> None:
    """Have what still waits stop naming what is dropped."""

    def followed(pieces: list[G]) -> list[G]:
        now = (outcome.rewritten.get(f"{number}.{piece.id}", piece) for piece in pieces)
        return cast("list[G]", [piece for piece in now if piece])

    own, record = paths.chapter_paths(number), book.settlement(number)
    if (waiting := followed(record.unconfirmed)) != record.unconfirmed:
        writer.write(own.settlement, to_json(record.model_copy(update={"unconfirmed": waiting}).data()))
    if book.has(own.extracted):
        extracted = book.read(Extracted, own.extracted)
        extracted.items, extracted.uses = followed(extracted.items), followed(extracted.uses)
        writer.write(own.extracted, to_json(extracted.data()))


def _project(book: Book, writer: Writer, chapters: list[int]) -> None:
    with story(book, recheck=True) as state:
        write_pages(book, writer, state, all_pages(state) if chapters else [])
        if chapters and book.state_mode() != "disabled":
            moments = ", ".join(str(end_of(number)) for number in chapters)
            write_narrative_state(book, writer, state, state.ever(f"r.since IN ({moments})"))


def take_voice(book: Book, writer: Writer, voice: Voice) -> None:
    book.style(), book.project()  # Each raises if its file is broken, before anything is written.
    profile, project = book.typed(StyleProfile, paths.STYLE), book.data(paths.PROJECT)
    for section, proposed in (("narrative", narrative_of(book, voice)), ("rhythm", voice.rhythm.data())):
        own = profile.get(section) or {}
        profile[section] = own | {name: value for name, value in proposed.items() if own.get(name) in _UNSET}
    writer.write(paths.STYLE, to_json(profile))
    # The project's default, which a length in the author's own set-up outranks.
    project["quality"] = (project.get("quality") or {}) | {"chapter_length": voice.chapter_length.data()}
    writer.write(paths.PROJECT, to_json(project))


def narrative_of(book: Book, voice: Voice) -> dict[str, Any]:
    by_aspect: dict[str, list[str]] = {}
    for manner in voice.manners:
        by_aspect.setdefault(manner.aspect, []).append(manner.value)
    share = _("about {dialogue_share:.0%} of the text", dialogue_share=voice.dialogue_share)
    by_aspect.setdefault("dialogue", []).append(share.say(book.language()))
    return {
        "voice_keywords": by_aspect.pop("voice", []),
        **{
            aspect: pgettext("between clauses", "; ").say(book.language()).join(values)
            for aspect, values in by_aspect.items()
        },
        "samples": list(dict.fromkeys(f"«{manner.evidence.quote}»" for manner in voice.manners))[:5],
    }
