"""The author's standing instructions, as context. All of it is pinned."""

import re
from collections.abc import Iterator

from activities.context.sources import EVERYONE, source
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.context import Source
from schemas.words import Language, Words

_SETUP_LABELS = {
    "project_title": Words("Title", "书名"),
    "premise": Words("Premise", "故事前提"),
    "genre": Words("Genre", "类型"),
    "subgenres": Words("Subgenres", "子类型"),
    "audience": Words("Readers", "读者"),
    "pov": Words("Point of view", "视角"),
    "tense": Words("Tense", "时态"),
    "tone": Words("Tone", "基调"),
    "author_notes": Words("Author's notes", "作者备注"),
}
_STYLE_LABELS = {
    "description": Words("Style", "文风"),
    "viewpoint": Words("Viewpoint", "视点"),
    "distance": Words("Narrative distance", "叙述距离"),
    "tense": Words("Tense", "时态"),
    "register": Words("Register", "语体"),
    "voice_keywords": Words("Voice", "语感"),
    "dialogue": Words("Dialogue", "对话"),
    "structure": Words("Structure", "结构"),
    "samples": Words("Samples", "例句"),
    "avoid_tendencies": Words("Avoid", "避免"),
}
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def brief(book: Book, language: Language) -> Iterator[Source]:
    setup, style = book.setup(), book.style()
    stated = {name: value for name, value in setup.data().items() if name in _SETUP_LABELS}
    pieces = [
        source(book, "setup", "book", paths.SETUP, _labelled(stated, _SETUP_LABELS, language), "the author's set-up"),
        source(book, "intent", "book", paths.INTENT, _free_text(book, paths.INTENT), "the author's intent"),
        *(
            source(book, f"limit-{number}", "boundaries", paths.SETUP, boundary, "a content boundary")
            for number, boundary in enumerate(setup.content_boundaries, 1)
        ),
    ]
    voice = _labelled({"description": style.description, **style.narrative}, _STYLE_LABELS, language)
    pieces.append(source(book, "style", "style", paths.STYLE, voice, "the style profile"))
    policy = [
        source(book, "policy", "policy", paths.POLICY, _free_text(book, paths.POLICY), "the review policy"),
        *(
            source(book, f"question-{number}", "policy", paths.STYLE, question, "a review question")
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
    colon, comma = Words(": ", "：").say(language), Words(", ", "、").say(language)
    return "\n".join(
        (labels[name].say(language) if name in labels else name)
        + colon
        + (comma.join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in values.items()
        if value and value != "project-defined"  # CanonLoom's placeholder
    )
