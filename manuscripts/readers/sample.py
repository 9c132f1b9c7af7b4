"""A sample of prose, from a file of any format: a page with no heading, or a whole novel."""

from pathlib import Path

from manuscripts.headings import Trust, label_of
from manuscripts.lines import ends_sentence, width
from manuscripts.prose import Prose, estimate_tokens
from manuscripts.readers.archives import MOST_BYTES
from manuscripts.readers.file import read_file
from manuscripts.splitting.splitter import split
from manuscripts.splitting.unwrapping import layout_of, paragraphs_of
from schemas.errors import InkgateError
from schemas.words import Words, _

_KEPT_TOKENS, _STRETCHES = 8000, 8
_LONGEST_TITLE = 36


def read_sample(path: Path, encoding: str | None = None) -> tuple[list[str], list[Words]]:
    """Its paragraphs without its headings, and what the author should hear about the reading of it."""
    if not path.is_file():
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    if path.stat().st_size > MOST_BYTES:
        raise InkgateError(_("{path} is over {most} MB. A few pages are enough.", path=path, most=MOST_BYTES >> 20))
    document = read_file(path.read_bytes(), path.name, encoding)
    chapters = [section for section in split(document).sections if section.kind == "chapter"]
    if chapters[1:]:
        paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
    else:
        body = [line for line in document.lines if not line.level and not _is_heading(line.text)]
        if body[1:] and width(body[0].text) <= _LONGEST_TITLE and not ends_sentence(body[0].text):
            del body[0]
        paragraphs = paragraphs_of(body, layout_of(body, plain=document.format == "txt"))
    if not (paragraphs := [paragraph.strip() for paragraph in paragraphs if any(map(str.isalnum, paragraph))]):
        raise InkgateError(_("{path} has no text in it. Check the path.", path=path))
    return paragraphs, document.warnings


def sampled(texts: list[list[str]]) -> list[list[str]]:
    """All of the texts if they are short, and otherwise stretches from all through them."""
    paragraphs = [paragraph for text in texts for paragraph in text]
    if sum(map(estimate_tokens, paragraphs)) <= _KEPT_TOKENS:
        return texts
    room = _KEPT_TOKENS // _STRETCHES
    pieces = [piece for paragraph in paragraphs for piece in _within(paragraph, room)]
    stretches = []
    for place in range(_STRETCHES):
        stretch, tokens = [], 0
        for piece in pieces[len(pieces) * place // _STRETCHES : len(pieces) * (place + 1) // _STRETCHES]:
            if (tokens := tokens + estimate_tokens(piece)) > room:
                break
            stretch.append(piece)
        stretches += [stretch] if stretch else []
    return stretches


def _within(paragraph: str, room: int) -> list[str]:
    """A paragraph of pages is cut at the ends of sentences, and a sentence of pages anywhere."""
    if estimate_tokens(paragraph) <= room:
        return [paragraph]
    pieces = []
    for start in range(0, len(paragraph), room):
        sentences = (prose := Prose.of("-", [paragraph[start : start + room]])).sentences
        pieces += [prose.text[sentences[1].start : sentences[-2].end] if sentences[2:] else prose.body.strip()]
    return pieces


def _is_heading(line: str) -> bool:
    return bool((label := label_of(line)) and label.trust == Trust.FIRM)
