"""An EPUB's lines, in the order of its spine, less the pages that are no part of the story."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from manuscripts.headings import BARE, label_of
from manuscripts.lines import Document
from manuscripts.manuscript import left_in_source
from manuscripts.readers.archives import Archive, local_name, path_from
from manuscripts.readers.blocks import NOTES, supplied_heading
from manuscripts.readers.epub.contents import Entry, entries_in, mark_headings
from manuscripts.readers.epub.footnotes import types_of
from manuscripts.readers.epub.pages import Page, PageReader, parse_page
from manuscripts.readers.typeset import document_of
from manuscripts.splitting.front_and_back_matter import RIGHTS, is_publishers
from schemas.errors import InkgateError
from schemas.words import Words, _

_PUBLISHERS = _("Title, contents and publisher's pages")
_NON_LINEAR = _("Pages outside the reading order")
_STORY_TYPES = frozenset("chapter prologue epilogue part volume division".split())
_NOTE_TYPES = frozenset("notes footnotes endnotes rearnotes".split())
_PUBLISHERS_TYPES = frozenset(
    "cover titlepage title-page halftitlepage copyright-page imprint colophon toc landmarks loi dedication "
    "acknowledgments acknowledgements contributors other-credits credits seriespage bibliography index".split()
)
_PUBLISHERS_FILE = re.compile(
    r"(?:^|/)[\d_-]*(?:copyright|title[_-]?page|dedication|(?:front|back)[_-]?(?:matter|ad)|also[_-]?by|"
    r"about[_-]?(?:the)?[_-]?author|newsletter|colophon|teaser)[^/]*$",
    re.IGNORECASE,
)


def read_epub(archive: Archive) -> Document:
    package = _Package(archive)
    reader, entries = PageReader(archive), package.contents()
    pages = [reader.read(path) for path in package.spine]
    listed, story, flow = {entry.path for entry in entries}, [], reader.flow
    for page in pages:
        page.types |= package.types[page.path]
        if what := _NON_LINEAR if page.path in package.non_linear else _why_not_story(page, page.path in listed):
            flow.omitted[what] += page.blocks
        else:
            story.append(page)
    if not mark_headings(story, entries):
        _number_pages(story)
    flow.blocks = [block for page in story for block in page.blocks]
    document = document_of(flow, "epub")
    document.warnings += left_in_source(_("Pictures"), reader.pictures)
    return document


class _Package:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        roots = [each.get("full-path") for each in _named(archive.xml("META-INF/container.xml"), "rootfile")]
        if not roots or not roots[0]:
            raise archive.broken(_("it names no package"))
        archive.check_inside(opf := path_from("", roots[0]))
        package = archive.xml(opf)
        items = {item.get("id"): item for item in _named(package, "item") if item.get("href")}
        paths = {key: path_from(opf, item.get("href", "")) for key, item in items.items()}
        texts = {key for key, item in items.items() if "html" in item.get("media-type", "html")}
        spine = [(paths[key], each) for each in _named(package, "itemref") if (key := each.get("idref")) in texts]
        self.spine = list(dict.fromkeys(path for path, __ in spine))
        linear = {path for path, each in spine if each.get("linear") != "no"}
        self.non_linear = set(self.spine) - linear if linear else set()
        self._check_readable()
        tables = [paths[key] for key, item in items.items() if "nav" in item.get("properties", "").split()]
        tables += [paths[key] for key, item in items.items() if "dtbncx" in item.get("media-type", "")]
        self._tables = {path: parse_page(archive, path) for path in tables[:2] if archive.has(path)}
        self.types: dict[str, set[str]] = defaultdict(set, {path: {"toc"} for path in tables})
        """What the guide of EPUB 2, or the landmarks of EPUB 3, call each page."""
        guide = [(opf, each, {each.get("type", "")}) for each in _named(package, "reference")]
        guide += [(path, link, types_of(link)) for path, root in self._tables.items() for link in _named(root, "a")]
        for base, link, types in guide:
            if "#" not in (href := link.get("href", "#")):
                self.types[path_from(base, href)] |= types

    def contents(self) -> list[Entry]:
        tables = (list(entries_in(self._archive, path, root)) for path, root in self._tables.items())
        return next((entries for entries in tables if len(entries) > 1), [])

    def _check_readable(self) -> None:
        archive, listing = self._archive, "META-INF/encryption.xml"
        for path in self.spine:
            archive.check_inside(path)
        locked = archive.xml(listing).iter("{*}*") if archive.has(listing) else ()
        if {unquote(element.get("URI", "")) for element in locked} & set(self.spine):
            raise InkgateError(
                _("{name} is locked with DRM. Import the manuscript that it was made from.", name=archive.name)
            )


def _named(root: etree._Element, name: str) -> Iterator[etree._Element]:
    return (element for element in root.iter() if local_name(element) == name)


def _why_not_story(page: Page, listed: bool) -> Words | None:
    """A page that the contents list under a heading of its own is left for the splitter, unless it says what it is."""
    if page.types & _STORY_TYPES or not page.blocks:
        return None
    if page.types & _NOTE_TYPES:
        return NOTES
    labels = [label for block in page.blocks[:3] if (label := label_of(block.plain)) and label.trust]
    opens_chapter = any(label.kind == "chapter" and label.family not in BARE for label in labels)
    opens_chapter &= listed or "titlepage" not in page.types  # A blurb may begin in any way.
    # A guide may call the first page the cover, though the whole story is on it.
    if page.types & _PUBLISHERS_TYPES and (page.types & {"toc", "index"} or not opens_chapter) and _is_slight(page):
        return _PUBLISHERS
    if page.types & {"frontmatter", "backmatter"} and not any(label.kind != "chapter" for label in labels):
        return _PUBLISHERS
    opening = page.blocks[:5]
    unheaded = not listed and not labels and not opening[0].level
    told = _PUBLISHERS_FILE.search(page.path) or is_publishers(opening[0].plain)
    return _PUBLISHERS if unheaded and (told or any(RIGHTS.match(block.plain) for block in opening)) else None


def _is_slight(page: Page) -> bool:
    return sum(len(block.plain) > 200 for block in page.blocks) < 20


def _number_pages(pages: list[Page]) -> None:
    """With no contents and no headings, each page is a chapter."""
    full = [page for page in pages if page.blocks]
    if full[1:] and not any(block.level or label_of(block.plain) for page in full for block in page.blocks[:3]):
        for number, page in enumerate(full, 1):
            page.blocks.insert(0, supplied_heading(str(number), page.blocks[0].number, level=1))
