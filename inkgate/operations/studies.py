"""Studying a reference novel, and adopting its patterns as guidance for the planner."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inkgate.operations.choices import decision
from manuscripts.manuscript import Manuscript
from manuscripts.prose import Prose, estimate_tokens, length
from manuscripts.speech import spoken_share
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.limits import usual_rule
from novel_store.book.skeleton import slug
from novel_store.decisions.open_work import load_reading, open_reading
from novel_store.study.analysis import analyse
from novel_store.study.guidance import guidance
from novel_store.study.records import chapters_read, keep_study, links_of, stretches
from novel_store.study.sampling import spread
from schemas.base import digest
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.settings import LengthRule
from schemas.study import Measured, Study, Studying
from schemas.words import _
from schemas.workflow import READING

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver

FEWEST_TO_ADOPT = 3


@dataclass(frozen=True)
class Reference:
    study: Study
    texts: list[Prose]


def reference_of(manuscript: Manuscript) -> Reference:
    """Code measures every chapter, whatever a model is to read."""
    rule, name = usual_rule(manuscript.language), _name_of(manuscript.path)
    texts = [Prose.of("-", section.blocks()) for section in manuscript.chapters]
    headings = (section.title(place, manuscript.language) for place, section in enumerate(manuscript.chapters, 1))
    chapters = [_measured(heading, prose, rule) for heading, prose in zip(headings, texts, strict=True)]
    identity = f"{slug(name)}-{digest([chapter.key for chapter in chapters])[:8]}"
    return Reference(Study(id=identity, name=name, rule=rule, chapters=chapters), texts)


def _name_of(path: Path) -> str:
    return (path.resolve().name if path.is_dir() else path.stem).encode("utf-8", "replace").decode()


def _measured(heading: str, prose: Prose, rule: LengthRule) -> Measured:
    size = length(prose.body, rule)
    return Measured(
        heading=heading,
        key=prose.sha256[:16],
        length=size,
        tokens=estimate_tokens(prose.numbered()),
        dialogue=round(spoken_share(prose.body, rule), 3),
        sentence=round(size / max(1, len(prose.sentences)), 1),
        paragraph=round(size / max(1, len(prose.paragraphs)), 1),
    )


def left_to_study(book: Book, study: Study, chapters: range | None = None, sample: int | None = None) -> Studying:
    """Of these chapters, of a sample, or else of all. What is under way of the same study stays. Nothing is written."""
    total, read, going = len(study.chapters), chapters_read(book, study), under_way(book)
    if chapters and chapters.start > total:
        raise InkgateError(_("{name} ends at chapter {last}.", name=study.name, last=total))
    if going and going.id != study.id:
        raise InkgateError(_("Another study is under way. Let it end, or cancel it."), next_command="inkgate status")
    asked = spread(total, sample, read) if sample else range(1, total + 1)
    wanted = {number for number in asked if (not chapters or number in chapters) and study.chapters[number - 1].length}
    unread = {*wanted, *(going.unread if going else ())} - {*read}
    linked = [links_of(book, stretch.key) for stretch in stretches(study, sorted({*read, *unread}))]
    return Studying(id=study.id, unread=sorted(unread), unlinked=[n for n, links in enumerate(linked, 1) if not links])


def under_way(book: Book) -> Studying | None:
    return reading.progress.agenda.study if (reading := open_reading(book)) else None


def hand_in(book: Book, reference: Reference, unread: list[int]) -> None:
    """Only the chapters that are to be read are copied into the book."""
    with book.lock():
        keep_study(book, reference.study, {reference.study.chapters[n - 1].key: reference.texts[n - 1] for n in unread})


async def start(driver: "Driver", book: Book, left: Studying) -> None:
    """A reading that is already doing this is left to it: a new decision would cancel its calls."""
    if (going := under_way(book)) and set(left.unread) <= set(going.unread):
        await driver.go_on(READING)
    else:
        assignment = Assignment(task="study", last=0, study=left)
        await driver.decide(READING, decision(load_reading(book), "work", assignment=assignment))


def proposed_guidance(book: Book, study: Study) -> str:
    patterns = analyse(book, study).patterns
    if patterns.chapters < FEWEST_TO_ADOPT:
        raise InkgateError(
            _(
                "No pattern shows until {count} chapters of {name} have been read.",
                count=FEWEST_TO_ADOPT,
                name=study.name,
            ),
            next_command="inkgate status" if under_way(book) else "inkgate study FILE --first 10",
        )
    return guidance(patterns, book.language())


def adopted_guidance(book: Book) -> str | None:
    return book.text(paths.PATTERNS) if book.has(paths.PATTERNS) else None


def set_guidance(book: Book, text: str | None) -> None:
    """What it replaces may have the author's edits, and is kept in the archive."""
    writer = Writer(book.root, "study", [paths.PATTERNS, f"{paths.EARLIER_PLANS}/patterns-*"])
    with book.lock():
        if old := adopted_guidance(book):
            writer.write(f"{paths.EARLIER_PLANS}/patterns-{digest(old)[:8]}.md", old)
        if text:
            writer.write(paths.PATTERNS, text)
        else:
            writer.remove(paths.PATTERNS)
