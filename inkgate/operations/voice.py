"""Setting the book's voice from the author's own prose."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from inkgate.operations.choices import decision
from inkgate.operations.readings import settled_range
from manuscripts.manuscript import Section, language_in
from manuscripts.prose import length
from manuscripts.readers.sample import read_sample, sampled
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits, usual_rule
from novel_store.book.voice import has_voice, joined, kept_voice
from novel_store.decisions.open_work import load_reading, open_reading
from novel_store.extraction.voices import (
    description_of,
    drop_proposal,
    give_sample,
    given_sample,
    keep_description,
    keep_voice,
    set_voice_aside,
    waiting_voice,
)
from novel_store.story.manner import UNITS, in_words, measure_manner
from novel_store.story.passages import settled_text
from schemas.errors import InkgateError
from schemas.extraction import Assignment, Manner
from schemas.voice import Measured, Sample
from schemas.words import Words, _
from schemas.workflow import READING

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver

_SHORTEST = {"en": 120, "zh": 200}
_MOST_CHAPTERS = 8


@dataclass(frozen=True)
class VoiceView:
    state: Literal["none", "proposed", "set"]
    description: str = ""
    manners: list[Manner] = field(default_factory=list)
    """Of a proposal: each line of the description, with the sentence that shows it."""
    unverified: dict[str, str] = field(default_factory=dict)
    habits: list[str] = field(default_factory=list)
    measured: Measured | None = None
    names: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sample_of_files(book: Book, files: list[Path], encoding: str | None = None) -> tuple[Sample, list[Words]]:
    texts, warnings = list[list[str]](), list[Words]()
    for path in dict.fromkeys(files):
        paragraphs, noticed = read_sample(path, encoding)
        if language_in([Section("chapter", "", paragraphs)]) != book.language():
            raise InkgateError(_("{path} is not in English, the book's language. Give a sample that is.", path=path))
        texts.append(paragraphs)
        warnings += noticed
    sample = _checked(book, Sample(sources=[path.name for path in files], stretches=sampled(texts)))
    if sample.stretches != texts:
        warnings.append(_("That is more than a voice needs, so stretches from all through it are kept."))
    return sample, warnings


def sample_of_chapters(book: Book, chapters: range) -> Sample:
    numbers = settled_range(book, chapters)[:: 1 + (len(chapters) - 1) // _MOST_CHAPTERS]
    texts = [[paragraph.text for paragraph in settled_text(book, number).paragraphs] for number in numbers]
    return _checked(book, Sample(sources=list(map(str, numbers)), stretches=sampled(texts), is_of_the_book=True))


def _checked(book: Book, sample: Sample) -> Sample:
    language = book.language()
    if (size := length(joined(sample.stretches).body, usual_rule(language))) < (least := _SHORTEST[language]):
        raise InkgateError(
            _(
                "{size} {unit} are too few to show a voice. Give at least {least}, and a page if you can.",
                size=size,
                unit=UNITS[language],
                least=least,
            )
        )
    return sample


def is_described(book: Book, sample: Sample) -> bool:
    return bool((voice := waiting_voice(book)) and voice.sample == sample)


def is_being_described(book: Book) -> bool:
    return bool((reading := open_reading(book)) and reading.progress.agenda.phase == "voice")


async def have_described(driver: "Driver", book: Book, sample: Sample) -> None:
    """A call that is already reading this sample is left to it."""
    if is_being_described(book) and given_sample(book) == sample:
        await driver.go_on(READING)
    else:
        give_sample(book, sample)
        await driver.decide(READING, decision(load_reading(book), "work", assignment=Assignment(task="voice", last=0)))


def view_voice(book: Book) -> VoiceView:
    """The voice that is proposed, or else the one that is set."""
    language = book.language()
    if (voice := waiting_voice(book)) and voice.sample:
        habits = measure_manner(joined(voice.sample.stretches), language)
        return VoiceView(
            "proposed",
            description_of(voice, language),
            voice.manners,
            voice.unverified,
            [line.say(language) for line in in_words(habits, language)],
            habits,
            voice.names or [],
            _warnings(book, habits, replaces=has_voice(book)),
        )
    if kept := kept_voice(book):
        habits = measure_manner(kept.prose, language)
        told = [line.say(language) for line in in_words(habits, language)]
        return VoiceView("set", kept.description, [], {}, told, habits, kept.names or [], _warnings(book, habits))
    return VoiceView("none")


def _warnings(book: Book, habits: Measured, *, replaces: bool = False) -> list[str]:
    limits, warnings = resolve_limits(book, None), list[Words]()
    if not (limits.min_dialogue or 0) <= habits.dialogue <= (limits.max_dialogue or 1):
        warnings.append(_("The sample's share of dialogue is outside the book's own limit, which still holds."))
    if replaces:
        warnings.append(_("It would replace the book's voice, whose files would go to memory/archive/voice/."))
    if book.open_chapters():
        warnings.append(_("A chapter whose draft is begun keeps the voice that it had then."))
    return [warning.say(book.language()) for warning in warnings]


def accept_voice(book: Book) -> None:
    with book.lock():
        if not (voice := waiting_voice(book)):
            raise InkgateError(_("No voice is proposed."), next_command="inkgate voice FILE")
        keep_voice(book, voice)


def edit_voice(book: Book, description: str, names: list[str]) -> None:
    with book.lock():
        if not (kept := kept_voice(book)):
            raise InkgateError(_("The book has no voice of yours yet. A page of your prose is enough to set one."))
        keep_description(book, description.strip(), None if kept.names is None else names)


def drop_voice(book: Book) -> None:
    """The proposal if there is one, or else the voice that is set."""
    with book.lock():
        drop_proposal(book) if waiting_voice(book) else set_voice_aside(book)
