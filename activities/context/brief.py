"""The author's standing instructions, as context. All of it is pinned."""

import re
from collections.abc import Iterator

from activities.context.sources import EVERYONE, source
from activities.context.voice import voice_brief
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.context import Source
from schemas.words import Language, Words, _

_SETUP_LABELS = {
    "project_title": _("Title"),
    "premise": _("Premise"),
    "genre": _("Genre"),
    "subgenres": _("Subgenres"),
    "audience": _("Readers"),
    "pov": _("Point of view"),
    "tense": _("Tense"),
    "tone": _("Tone"),
    "author_notes": _("Author's notes"),
}
_STYLE_LABELS = {
    "description": _("Style"),
    "viewpoint": _("Viewpoint"),
    "distance": _("Narrative distance"),
    "tense": _("Tense"),
    "register": _("Register"),
    "voice_keywords": _("Voice"),
    "dialogue": _("Dialogue"),
    "structure": _("Structure"),
    "samples": _("Samples"),
    "avoid_tendencies": _("Avoid"),
}
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def brief(book: Book, language: Language) -> Iterator[Source]:
    setup, style = book.setup(), book.style()
    stated = {name: value for name, value in setup.data().items() if name in _SETUP_LABELS}
    pieces = [
        source(
            book, "setup", "book", paths.SETUP, _labelled(stated, _SETUP_LABELS, language), _("the author's set-up")
        ),
        source(book, "intent", "book", paths.INTENT, _free_text(book, paths.INTENT), _("the author's intent")),
        *(
            source(book, f"limit-{number}", "boundaries", paths.SETUP, boundary, _("a content boundary"))
            for number, boundary in enumerate(setup.content_boundaries, 1)
        ),
    ]
    voice = _labelled({"description": style.description, **style.narrative}, _STYLE_LABELS, language)
    pieces.append(source(book, "style", "style", paths.STYLE, voice, _("the style profile")))
    pieces += voice_brief(book)
    policy = [
        source(book, "policy", "policy", paths.POLICY, _free_text(book, paths.POLICY), _("the review policy")),
        *(
            source(book, f"question-{number}", "policy", paths.STYLE, question, _("a review question"))
            for number, question in enumerate(style.review_questions, 1)
        ),
    ]
    for piece in pieces + policy:
        if piece.text:
            piece.pinned, piece.audiences = True, ["others"] if piece.section == "policy" else EVERYONE
            yield piece


def _free_text(book: Book, path: str) -> str:
    return _COMMENT.sub("", book.text(path)).strip() if book.has(path) else ""


def _labelled(values: dict[str, object], labels: dict[str, Words], language: Language) -> str:
    return "\n".join(
        _("{name}: {what}", name=labels.get(name, name), what=value if isinstance(value, list) else str(value)).say(
            language
        )
        for name, value in values.items()
        if value and value != "project-defined"  # CanonLoom's placeholder
    )
