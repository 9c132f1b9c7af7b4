"""Taking a proposed style into the book's profile. Whatever the author has written there stays."""

from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from schemas.extraction import Voice
from schemas.intent import StyleProfile
from schemas.words import _, pgettext

_UNSET: tuple[object, ...] = (None, "", [], "project-defined")


def take_voice(book: Book, writer: Writer, voice: Voice) -> None:
    book.style(), book.project()  # Each raises if its file is broken, before anything is written.
    profile, project = book.typed(StyleProfile, paths.STYLE), book.data(paths.PROJECT)
    for section, proposed in (("narrative", _narrative(book, voice)), ("rhythm", voice.rhythm.data())):
        own = profile.get(section) or {}
        profile[section] = own | {name: value for name, value in proposed.items() if own.get(name) in _UNSET}
    writer.write(paths.STYLE, to_json(profile))
    # The project's default, which a length in the author's own set-up outranks.
    project["quality"] = (project.get("quality") or {}) | {"chapter_length": voice.chapter_length.data()}
    writer.write(paths.PROJECT, to_json(project))


def _narrative(book: Book, voice: Voice) -> dict[str, Any]:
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
