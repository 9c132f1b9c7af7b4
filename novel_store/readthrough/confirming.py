"""The author's decisions on what was extracted. What they confirm joins its chapter's record, quote and all."""

import re
from dataclasses import dataclass, field

from novel_store import paths
from novel_store.book import Book
from novel_store.boundaries import STORY_FILES, Writer
from novel_store.files import to_json
from novel_store.readthrough.audits import doubtful_among
from novel_store.readthrough.extracted import SUMMARY, extracted_chapters, proposed_voice, undecided, with_proposals
from novel_store.readthrough.recognition import write_recognition
from novel_store.readthrough.voice import take_voice
from novel_store.story.authors import sync
from novel_store.story.cards import all_pages, write_pages
from novel_store.story.index import story
from novel_store.story.narrative import write_narrative_state
from novel_store.story.rows import end_of
from schemas.base import now
from schemas.delta import Change, Delta
from schemas.errors import InkgateError
from schemas.settlement import Confirmation

STYLE = "style"
_CHAPTERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


@dataclass
class Chosen:
    items: dict[int, set[str]] = field(default_factory=dict)
    """By chapter, those that were named one by one."""
    whole: set[int] = field(default_factory=set)
    style: bool = False
    others: list[str] = field(default_factory=list)
    """Names that are not of anything extracted."""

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
        number, _, item = name.partition(".")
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
    return InkgateError(
        f"Nothing that was extracted waits under {name}.",
        f"{name} 没有待确认的提取结果。",
        next_command="inkgate confirm",
    )


def confirm_extracted(book: Book, chosen: Chosen, by: str, why: str = "", *, drop: bool = False) -> dict[str, Change]:
    """Return the items that were taken in, or dropped. Cut short, it is finished by being run again."""
    if not (chosen.chapters or chosen.style):
        return {}
    owned = [f"{paths.SETTLEMENTS}/chapter-*", f"{paths.DRAFT_STATE}/*", paths.RECOGNITION, paths.STYLE, paths.PROJECT]
    writer, decided = Writer(book.root, "confirm", [*owned, *STORY_FILES]), dict[str, Change]()
    with book.lock():
        # First, so that a card which is being edited is not compared with facts that it never showed.
        sync(book, by)
        if chosen.style and (voice := proposed_voice(book)):
            if not drop:
                take_voice(book, writer, voice)
            writer.remove(paths.VOICE)
        for number in filter(book.is_settled, chosen.chapters):
            said = Confirmation(at=now(), by=by, why=why, items=[], dropped=drop)
            decided |= _decide(book, writer, number, chosen, said)
        _project(book, writer, chosen.chapters)
        for number in chosen.chapters:
            if not _open_items(book, number, [number]):
                writer.remove(paths.chapter_paths(number).extracted)
        count = {"dropped" if drop else "confirmed": len(decided) + len(chosen.whole) + chosen.style}
        write_recognition(book, writer, {"at": now(), "by": by, "why": why, **count})
    return decided


def _decide(book: Book, writer: Writer, number: int, chosen: Chosen, said: Confirmation) -> dict[str, Change]:
    """In bulk, an item stays unconfirmed if it has no quote, or one that the audit flagged. Named, it enters canon."""
    record, named = book.settlement(number).model_copy(), chosen.items.get(number, set())
    proposed = undecided(book, record)
    said.items = [name for name in _names(proposed) if name in named or number in chosen.whole]
    items = [item for item in proposed.items if item.id in said.items]
    if not said.items:
        return {}
    if said.dropped:
        record.skipped = [*record.skipped, *items]
    else:
        items = [item.model_copy(update={"edited": not item.span}) if item.id in named else item for item in items]
        doubtful = doubtful_among(book, number, (item for item in items if item.id not in named))
        record.unconfirmed, items = [*record.unconfirmed, *doubtful], [i for i in items if i not in doubtful]
        record.delta = with_proposals(record.delta, proposed, items, summary=SUMMARY in said.items)
    record.confirmations = [*(record.confirmations or []), said]
    writer.write(paths.chapter_paths(number).settlement, to_json(record.data()))
    return {f"{number}.{item.id}": item for item in items}


def _project(book: Book, writer: Writer, chapters: list[int]) -> None:
    with story(book, recheck=True) as state:
        write_pages(book, writer, state, all_pages(state) if chapters else [])
        if chapters and book.state_mode() != "disabled":
            moments = ", ".join(str(end_of(number)) for number in chapters)
            write_narrative_state(book, writer, state, state.ever(f"r.since IN ({moments})"))
