"""A voice on its way into the book: the sample that is given, the description that is proposed, and taking it."""

from typing import TYPE_CHECKING

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.voice import BREAK, OF_THE_BOOK
from novel_store.disk.files import to_json
from schemas.base import sha256
from schemas.extraction import Voice
from schemas.intent import Recognition, StyleProfile
from schemas.lazy import lazy_import
from schemas.vocabulary import term
from schemas.voice import Sample
from schemas.words import Language, _

if TYPE_CHECKING:
    from novel_store.extraction import confirming
else:
    confirming = lazy_import("novel_store.extraction.confirming")

_KEPT = (paths.VOICE_SAMPLE, paths.VOICE_DESCRIPTION, paths.VOICE_NAMES)
_DRAFTS = (paths.GIVEN_SAMPLE, paths.PROPOSED_VOICE)


def _writer(book: Book) -> Writer:
    return Writer(book.root, "voice", [*_KEPT, *_DRAFTS, paths.STYLE, paths.VOICE, f"{paths.OLD_VOICES}/*"])


def given_sample(book: Book) -> Sample | None:
    return book.read(Sample, paths.GIVEN_SAMPLE) if book.has(paths.GIVEN_SAMPLE) else None


def give_sample(book: Book, sample: Sample) -> None:
    with book.lock():
        _writer(book).remove(paths.PROPOSED_VOICE)
        _writer(book).write(paths.GIVEN_SAMPLE, to_json(sample.data()))


def waiting_voice(book: Book) -> Voice | None:
    """What a model has made of the sample that was last given."""
    voice = book.read(Voice, paths.PROPOSED_VOICE) if book.has(paths.PROPOSED_VOICE) else None
    return voice if voice and voice.sample == given_sample(book) else None


def description_of(voice: Voice, language: Language) -> str:
    lines = [_("{name}: {what}", name=term("voice", each.aspect), what=each.value) for each in voice.manners]
    lines += [_("Words and turns of this author's own: {words}.", words=voice.words)] if voice.words else []
    return "\n".join(f"- {line.say(language)}" for line in lines)


def keep_voice(book: Book, voice: Voice) -> None:
    """Cut short, it is finished by being run again. The sample is what makes a voice count, so it is written last."""
    assert voice.sample
    language, writer = book.language(), _writer(book)
    with book.lock():
        _clear_extracted_style(book, writer)
        set_voice_aside(book)
        names = None if voice.sample.is_of_the_book else voice.names or []
        keep_description(book, description_of(voice, language), names)
        stretches = ("\n\n".join(stretch) for stretch in voice.sample.stretches)
        head = f"{OF_THE_BOOK}\n\n" if voice.sample.is_of_the_book else ""
        writer.write(paths.VOICE_SAMPLE, head + f"\n\n{BREAK}\n\n".join(stretches) + "\n")
        drop_proposal(book)


def keep_description(book: Book, description: str, names: list[str] | None) -> None:
    """A sample of the book's own chapters has no `names` to hide."""
    language, writer = book.language(), _writer(book)
    about = _("Edit this freely. Every chapter that is begun from now on follows it.").say(language)
    writer.write(paths.VOICE_DESCRIPTION, f"<!-- {about} -->\n\n{description}\n")
    if names is not None:
        about = _("The sample's names, one on each line. They are hidden from the writer.").say(language)
        writer.write(paths.VOICE_NAMES, "\n".join([f"<!-- {about} -->", *names, ""]))


def drop_proposal(book: Book) -> None:
    with book.lock():
        for path in _DRAFTS:
            _writer(book).remove(path)


def set_voice_aside(book: Book) -> None:
    """The author may have edited it, so it goes to the archive."""
    with book.lock():
        texts, writer = {path: book.text(path) for path in _KEPT if book.has(path)}, _writer(book)
        folder = f"{paths.OLD_VOICES}/{sha256(''.join(texts.values()))[:12]}"
        for path, text in texts.items():
            writer.write(f"{folder}/{path.rpartition('/')[2]}", text)
        for path in texts:
            writer.remove(path)


def _clear_extracted_style(book: Book, writer: Writer) -> None:
    """What `extract` put in the style profile would be a second voice. What the author typed there stays."""
    recognised = book.read(Recognition, paths.RECOGNITION).data() if book.has(paths.RECOGNITION) else {}
    if "manners" in (inferred := recognised.get("inferred_style_profile") or {}):
        extracted, profile = Voice.model_validate(inferred), book.typed(StyleProfile, paths.STYLE)
        for section, taken in (
            ("narrative", confirming.narrative_of(book, extracted)),
            ("rhythm", extracted.rhythm.data()),
        ):
            profile[section] = {
                name: own for name, own in (profile.get(section) or {}).items() if own != taken.get(name)
            }
        writer.write(paths.STYLE, to_json(profile))
    writer.remove(paths.VOICE)
