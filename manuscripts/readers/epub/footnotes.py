"""An EPUB's notes and the marks that refer to them. Few books label them, so they are also known by their links."""

import re
from urllib.parse import unquote

from lxml import etree

from manuscripts.readers.archives import local_name, path_from
from manuscripts.readers.epub.styles import OPS, Style

_NOTE_TYPES = frozenset("note footnote footnotes endnote endnotes rearnote rearnotes annotation".split())
_NOTE_CLASS = re.compile(
    r"(?:duokan-|zhangyue-|_id|mso|sd)?(?:foot|end)-?notes?(?:-?(?:text|content|item|list))?\d?|fnote"
)
_MARK_NAME = re.compile(r"(?:foot|end)?-?note-?(?:ref(?:erence)?|anchor|anc|link)|fnanchor|annoref|^duokan-footnote$")
_MARK = re.compile(r"[\[(（〔【]?(?:[注註]?\s?\d{1,4}|[a-z]|[ivx]{1,6}|[*†‡§①-⑳⑴-⒇]{1,3}|[注註])[\])）〕】]?\.?")
_HOLDERS = frozenset("p div li dd dl aside td".split())
_LONGEST_NOTE = 5_000


def types_of(element: etree._Element) -> set[str]:
    """What it says that it is, in the words of EPUB or of ARIA."""
    words = f"{element.get(f'{{{OPS}}}type') or element.get('epub:type', '')} {element.get('role', '')}"
    return {word.removeprefix("doc-") for word in words.lower().split()}


def text_of(element: etree._Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


class NoteFinder:
    """It is shown the pages in order, since a note comes after its mark."""

    def __init__(self) -> None:
        self._referred: set[tuple[str, str]] = set()

    def find(self, path: str, styles: dict[etree._Element, Style]) -> tuple[set[etree._Element], set[etree._Element]]:
        """A page's marks and its notes."""
        marks, notes = set(), set()
        for element in styles:
            types, classes = types_of(element), element.get("class", "").lower().split()
            named = any(map(_MARK_NAME.search, (*types, *classes))) and len(text_of(element)) < 8
            file, _, anchor = element.get("href", "").partition("#")
            if named or (anchor and local_name(element) == "a" and _is_mark(element, styles)):
                marks.add(_with_its_brackets(element))
                self._referred.add((path_from(path, file), unquote(anchor)))
            elif (types & _NOTE_TYPES and element.get("role") != "note") or any(map(_NOTE_CLASS.fullmatch, classes)):
                notes.add(element)
            anchors = filter(None, (element.get("id"), element.get("name")))
            if element not in marks and any((path, anchor) in self._referred for anchor in anchors):
                notes.update(_note_at(element))
        return marks, notes


def _is_mark(link: etree._Element, styles: dict[etree._Element, Style]) -> bool:
    """Not a link in a sentence, as in "turn to 12", nor one that begins a note and leads back."""
    if not _MARK.fullmatch(mark := text_of(link)):
        return False
    raised = any(styles.get(each, {}).get("vertical-align", "baseline") != "baseline" for each in _around(link))
    previous, parent = link.getprevious(), link.getparent()
    before = (previous.tail if previous is not None else parent.text if parent is not None else "") or ""
    return (raised or not mark.isalnum() or bool(before[-1:].strip())) and not _opens_its_paragraph(link)


def _around(link: etree._Element) -> list[etree._Element]:
    parent = link.getparent()
    return [*link.iter(), *([] if parent is None or local_name(parent) in _HOLDERS else [parent])]


def _opens_its_paragraph(element: etree._Element) -> bool:
    while local_name(element) not in _HOLDERS and (parent := element.getparent()) is not None:
        before = next((e for e in element.itersiblings(preceding=True) if (e.tail or "").strip() or text_of(e)), None)
        if before is not None or (parent.text or "").strip(" \n\t[("):
            return before is not None and local_name(before) == "br" and not (before.tail or "").strip()
        element = parent
    return True


def _with_its_brackets(mark: etree._Element) -> etree._Element:
    previous, parent = mark.getprevious(), mark.getparent()
    if parent is None:
        return mark
    if local_name(parent) in ("sup", "span") and len(parent) < 4 and _MARK.fullmatch(text_of(parent)):
        return parent
    holder, place = (parent, "text") if previous is None else (previous, "tail")
    if (before := getattr(holder, place) or "").endswith("[") and (mark.tail or "").startswith("]"):
        setattr(holder, place, before[:-1])
        mark.tail = (mark.tail or "")[1:]
    return mark


def _note_at(target: etree._Element) -> list[etree._Element]:
    """The paragraph that a mark leads to, if it begins as a note does, with whatever wraps that note alone."""
    note = next((each for each in (target, *target.iterancestors()) if local_name(each) in _HOLDERS), None)
    if note is None or not _opens_its_paragraph(target) or not _is_slight(note):
        return []
    leads_back = any("#" in link.get("href", "") for link in note.iter("{*}a"))
    if not (leads_back or local_name(note) in ("li", "aside") or _MARK.match(text_of(note))):
        return []
    while (parent := note.getparent()) is not None and parent[0] is note and local_name(parent) in _HOLDERS:
        if (parent.text or "").strip() or not _is_slight(parent):
            break
        note = parent
    return [note]


def _is_slight(element: etree._Element) -> bool:
    headed = next(element.iter("{*}h1", "{*}h2", "{*}h3"), None) is not None
    return not headed and len(text_of(element)) < _LONGEST_NOTE
