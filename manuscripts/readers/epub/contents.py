"""An EPUB's table of contents, which says where its headings are and how they rank, and may supply some."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from manuscripts.headings import label_of
from manuscripts.lines import printable
from manuscripts.readers.archives import Archive, local_name, path_from
from manuscripts.readers.blocks import Block, supplied_heading
from manuscripts.readers.epub.footnotes import text_of, types_of
from manuscripts.readers.epub.pages import Page

_BELOW_CONTENTS = 10


class Entry(NamedTuple):
    path: str
    anchor: str
    depth: int
    title: str


def entries_in(archive: Archive, path: str, root: etree._Element) -> Iterator[Entry]:
    """Of the navigation page of EPUB 3, or the NCX of EPUB 2. A volume with no link leads to its first chapter."""
    tables = [element for element in root.iter() if local_name(element) in ("nav", "navmap")]
    table = next((table for table in tables if "toc" in types_of(table)), tables[0] if tables else root)
    for item in table.iter():
        if local_name(item) not in ("li", "navpoint"):
            continue
        links = (each.get("href") or each.get("src") for each in item.iter() if local_name(each) in ("a", "content"))
        file, _, anchor = next(filter(None, links), "://").partition("#")
        named = next((each for each in item if local_name(each) not in ("ol", "ul") and text_of(each)), None)
        title = printable((item.text or "").strip() if named is None else text_of(named))
        if "://" not in file and title:
            depth = 1 + sum(local_name(above) in ("li", "navpoint") for above in item.iterancestors())
            archive.check_inside(target := path_from(path, file))
            yield Entry(target, unquote(anchor), depth, title)


def mark_headings(pages: list[Page], entries: list[Entry]) -> bool:
    """A heading's level is its depth in the contents, since pages use `h1` to `h6` for their looks.

    Return whether the contents were of any use.
    """
    by_path = {page.path: page for page in pages}
    entries = [e for e in entries if e.path in by_path and e.anchor in by_path[e.path].anchors]
    if len(entries) < 2:
        return False
    places = [(by_path[entry.path], by_path[entry.path].anchors[entry.anchor]) for entry in entries]
    found = _headings_on_pages(entries, places)
    depths = {id(places[which][0].blocks[at]): entries[which].depth for which, at in found.items()}
    tags = Counter((places[which][0].blocks[at].level, entries[which].depth) for which, at in found.items())
    usual = {tag: depth for (tag, depth), _ in reversed(tags.most_common())}
    for block in (block for page in pages for block in page.blocks):
        if level := depths.get(id(block)) or (block.level and usual.get(block.level, _BELOW_CONTENTS + block.level)):
            block.make_heading(level)
    for which, at in found.items():  # The page may have only the title, and the contents its number too.
        block, title = places[which][0].blocks[at], entries[which].title
        if at == places[which][1] and _is_title_of(block, title):
            block.text = block.plain = title
    supplied = []
    for which, (entry, (page, at)) in enumerate(zip(entries, places, strict=True)):
        if which not in found:
            shared = which - 1 in found and places[which - 1][0] is page and places[which - 1][1] == at
            supplied.append((found[which - 1] + 1 if shared else at, which, page, entry))
    for at, _, page, entry in sorted(supplied, reverse=True):
        number = page.blocks[min(at, len(page.blocks) - 1)].number if page.blocks else 0
        page.blocks.insert(at, supplied_heading(entry.title, number, entry.depth))
    return True


def _headings_on_pages(entries: list[Entry], places: list[tuple[Page, int]]) -> dict[int, int]:
    """Each entry's block, by their places. Where a volume and a chapter lead to one heading, it is the chapter's."""
    found: dict[int, int] = {}
    taken = set()
    for by_wording in (True, False):
        for which, (page, start) in reversed(list(enumerate(places))):
            for at, block in enumerate(page.blocks[start : start + (3 if by_wording else 1)], start):
                title = entries[which].title
                fits = _same_heading(block, title) if by_wording else block.level or _is_title_of(block, title)
                if fits and which not in found and id(block) not in taken:
                    found[which] = at
                    taken.add(id(block))
    return found


def _same_heading(block: Block, title: str) -> bool:
    if _letters(block.plain) == _letters(title):
        return True
    first, second = label_of(block.plain), label_of(title)
    return bool(first and second and first.trust and (first.kind, first.number) == (second.kind, second.number))


def _is_title_of(block: Block, heading: str) -> bool:
    label = label_of(heading)
    return bool(label and label.trust and label.title and _letters(label.title) == _letters(block.plain))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
