"""Every note in `canon/` as short passages, with the secrets apart, and finding those that bear on some words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath

from rapidfuzz import fuzz, process

from manuscripts.prose import HAN, estimate_tokens
from manuscripts.readers.notes import NoteLine, note_lines, sentences_of
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths, note_text
from novel_store.notes.blocks import Lines, blocks_of
from novel_store.notes.records import read_blocks
from novel_store.notes.secrecy import marked_secret, own_terms
from novel_store.story.search_terms import search_terms, spaced, telling_terms
from schemas.notes import Block

_A_PASSAGE = 160
"""In tokens."""
_STILL_THE_SECRET = 70
"""How like a secret sentence an edited one must be."""
_REMARK = re.compile(r"\s*(?:[(（:：,，]|—| - ).*")
"""What follows the name in a heading."""
_Kind = tuple[str | None, bool]
"""A passage's `secret` and `set_aside`."""


@dataclass(frozen=True)
class Passage:
    path: str
    label: str
    line: int
    heading: str
    words: str
    secret: str | None = None
    """For a secret, the name of its ledger entry, or else a blank."""
    set_aside: bool = False

    @property
    def text(self) -> str:
        return f"({self.heading}) {self.words}" if self.heading else self.words


def lines_in(text: str, path: str) -> list[NoteLine]:
    return note_lines(text, path if path.lower().endswith((".txt", ".json", ".jsonl")) else f"{path}.md")


def notes_of(book: Book) -> "Notes":
    texts = {path: note_text(book, path) for path in note_paths(book, "canon", with_word=True)}
    records = (book.text(path) for path in (paths.NOTES_TAKEN, paths.NOTES_IN_HAND) if book.has(path))
    return book.cache.get((Notes, *texts.items(), *records), lambda: Notes(book, texts))


class Notes:
    def __init__(self, book: Book, texts: dict[str, str]) -> None:
        self.texts = texts
        self._read = read_blocks(book)
        self._secrets = {secret.quote: secret.name for block in self._read.values() for secret in block.secrets}
        self.passages = [passage for path, text in texts.items() for passage in self._passages(path, text)]

    def having(self, phrases: list[list[str]]) -> list[Passage]:
        """Those that have one phrase from each group."""
        sought = [[spaced(phrase) for phrase in group] for group in phrases]
        texts = ((passage, spaced(passage.text)) for passage in self.passages)
        return [passage for passage, text in texts if all(any(each in text for each in group) for group in sought)]

    def nearest(self, words: str, limit: int) -> list[Passage]:
        """Those with the most, and the rarest, of the words. One in common is too few, if there are more."""
        scores, shared, terms = defaultdict[int, float](float), Counter[int](), set(map(_stem, telling_terms(words)))
        for term in sorted(terms):
            for place in (places := self._places.get(term, [])):
                scores[place] += math.log(1 + len(self.passages) / len(places))
                shared[place] += 1
        likely = (place for place in scores if shared[place] >= min(2, len(terms)))
        return [self.passages[place] for place in sorted(likely, key=lambda place: (-scores[place], place))[:limit]]

    def only_in(self, secret: str) -> set[str]:
        """The terms of a secret that nothing else in the notes has."""
        places = {term: self._places.get(_stem(term), []) for term in own_terms(secret)}
        return {term for term in places if all(self.passages[place].secret is not None for place in places[term])}

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, passage in enumerate(self.passages):
            for term in set(map(_stem, search_terms(passage.text))):
                places[term].append(place)
        return places

    def _passages(self, path: str, text: str) -> list[Passage]:
        blocks, label = blocks_of(lines_in(text, path)), str(PurePosixPath(path).with_suffix(""))
        below = [block.lines[0].headings for block in blocks[1:]] + [()]
        found, shortened = [], dict[str, str]()
        for block, next_headings in zip(blocks, below, strict=False):
            first, read = block.lines[0], self._read.get(block.key)
            is_secret = any(kind[0] is not None for *__, kind in self._pieces("", 1, first, read))
            if gives_away := first.is_heading and is_secret and bool(_REMARK.search(first.headings[-1])):
                shortened[first.headings[-1]] = _REMARK.sub("", first.headings[-1])
            # A heading is a passage only if it holds a secret, or if nothing stands under it.
            is_bare = all(line.is_heading for line in block.lines) and next_headings[:-1] != first.headings
            heading = " / ".join(shortened.get(name, name) for name in first.headings)
            found += [(heading, *run) for run in self._runs(block, read, with_heading=gives_away or is_bare)]
        return [
            Passage(path, f"{label}#{number}" if found[1:] else label, line, heading, words, *kind)
            for number, (heading, line, words, kind) in enumerate(found, 1)
        ]

    def _runs(self, block: Lines, read: Block | None, *, with_heading: bool) -> Iterator[tuple[int, str, _Kind]]:
        """Runs of sentences that are alike in who may see them. Each line of secrets stands alone, to be told alone."""
        lines = [(place, line) for place, line in enumerate(block.lines, 1) if with_heading or not line.is_heading]
        pieces = [piece for place, line in lines for piece in self._pieces(block.heading, place, line, read)]
        for kind, run in groupby(pieces, lambda piece: piece[2]):
            first, words = 0, ""
            for number, text, __ in run:
                if words and (kind[0] is not None or estimate_tokens(words + text) > _A_PASSAGE):
                    yield first, words, kind
                    first, words = 0, ""
                first, words = first or number, f"{words}\n{text}".lstrip()
            yield first, words, kind

    def _pieces(self, heading: str, place: int, line: NoteLine, read: Block | None) -> Iterator[tuple[int, str, _Kind]]:
        marked = [] if read else marked_secret(heading, line.text, guessing=True)
        set_aside = [span.quote for span in (read.set_aside if read else []) if span.paragraph == place]

        def kind(sentence: str) -> _Kind:
            if read:
                secret = next((each.name for each in read.secrets if each.quote == sentence), None)
            elif like := process.extractOne(
                sentence, [*self._secrets], scorer=fuzz.ratio, score_cutoff=_STILL_THE_SECRET
            ):
                secret = self._secrets[like[0]]
            else:
                secret = "" if sentence in marked else None
            return secret, sentence in set_aside

        runs = [(alike, list(run)) for alike, run in groupby(sentences_of(line.text), kind)]
        if len(runs) <= 1:
            yield line.number, line.text, runs[0][0] if runs else (None, False)
            return
        opening, joint = runs[0][1][0][:30], " | " if " | " in line.text else "" if HAN.search(line.text) else " "
        for at, (alike, run) in enumerate(runs):
            # A secret says "he", so it is given the words with which its line begins.
            yield line.number, (f"{opening} […] " if at and alike[0] is not None else "") + joint.join(run), alike


def _stem(term: str) -> str:
    return next((term[: -len(end)] for end in ("ing", "ed", "es", "s", "e") if term[3:].endswith(end)), term)
