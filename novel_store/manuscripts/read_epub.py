"""An EPUB's lines, in the order of its spine, with the headings that its pages and its table of contents mark."""

import html
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from novel_store.manuscripts.archives import Archive, local_name, parse_xml
from novel_store.manuscripts.emphasis import Run, as_markdown, mark_of
from novel_store.manuscripts.encodings import decode_leniently
from novel_store.manuscripts.headings import label_of
from novel_store.manuscripts.lines import PAGE_TOP, Document, Line, aside, printable
from novel_store.manuscripts.manuscript import left_in_source
from schemas.errors import InkgateError
from schemas.words import Words

_BLOCKS = frozenset(
    "p div li tr dt dd pre blockquote section article aside header footer figure figcaption caption center hr "
    "h1 h2 h3 h4 h5 h6".split()
)
_UNREAD = frozenset("head script style rt rp".split())
_TYPE = "{http://www.idpf.org/2007/ops}type"
_NOT_STORY = frozenset("cover titlepage halftitlepage copyright-page imprint colophon toc landmarks".split())
_NAMED_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z][A-Za-z0-9]{1,30};")
_LINE_END = re.compile(r"[ \t]*[\r\n][ \t\r\n]*")
_BETWEEN_HAN = re.compile(r"(?<=[\u2e80-\uffef])\n(?=[\u2e80-\uffef])")
_BELOW_CONTENTS = 10


class _Entry(NamedTuple):
    path: str
    anchor: str
    depth: int
    title: str


@dataclass
class _Page:
    path: str
    lines: list[Line] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=lambda: {"": 0})
    images: int = 0
    story: bool = True
    _runs: list[Run] = field(default_factory=list)
    _gap: int = PAGE_TOP
    _ruled: bool = False

    def walk(self, element: etree._Element, level: int = 0, italic: str = "", *, bold: bool = False) -> None:
        name, roles = local_name(element), f"{element.get(_TYPE, '')} {element.get('class', '')}".split()
        if not name or name in _UNREAD or {"pagebreak", "pagenum"} & set(roles):
            return
        self.images += name in ("img", "image")
        if name in ("body", "section", "nav") and not self.lines and _NOT_STORY & set(element.get(_TYPE, "").split()):
            self.story = False
        if name in _BLOCKS or (name == "br" and not level):
            self._flush(level, gap=name != "br")
        for anchor in filter(None, (element.get("id"), element.get("name"))):
            self.anchors.setdefault(anchor, len(self.lines))
        level = int(name[1]) if re.fullmatch("h[1-6]", name) else level
        italic, bold = italic or {"em": "*", "i": "_"}.get(name, ""), bold or name in ("b", "strong")
        mark = "" if level else mark_of(italic=italic, bold=bold)
        self._ruled = self._ruled or name == "hr"
        self._add((" " if name in ("br", "td") else "") + (element.text or ""), mark, name)
        for child in element:
            self.walk(child, level, italic, bold=bold)
            self._add(child.tail or "", mark, name)
        if name in _BLOCKS or name == "body":
            self._flush(level, gap=True)

    def _add(self, text: str, mark: str, inside: str) -> None:
        first, *others = text.split("\n") if inside == "pre" else [text]
        self._runs += [Run(first, mark)] if first else []
        for other in others:
            self._flush(0, gap=not other.strip())
            self._runs.append(Run(other, mark))

    def _flush(self, level: int, *, gap: bool) -> None:
        spaced = _BETWEEN_HAN.sub("", _LINE_END.sub("\n", as_markdown(self._runs))) if self._runs else ""
        self._runs = []
        if text := printable(spaced).strip():
            # A rule between paragraphs is a change of scene, and beside a heading only an ornament.
            if self._ruled and not level and self.lines and not self.lines[-1].level:
                self.lines.append(Line(0, "* * *"))
            self.lines.append(Line(0, text, self._gap, level=level))
            self._gap, self._ruled = 0, False
        self._gap = max(self._gap, gap)


def read_epub(archive: Archive) -> Document:
    roots = [e.get("full-path") for e in archive.xml("META-INF/container.xml").iter() if local_name(e) == "rootfile"]
    if not roots or not roots[0]:
        raise archive.broken("it names no package", "其中没有指明内容清单")
    package = archive.xml(opf := _resolve(archive, "", roots[0]))
    items = {e.get("id"): e for e in package.iter() if local_name(e) == "item" and e.get("href")}
    spine = [items[name] for e in package.iter() if local_name(e) == "itemref" and (name := e.get("idref")) in items]
    texts = [item for item in spine if "html" in item.get("media-type", "html")]
    paths = list(dict.fromkeys(_resolve(archive, opf, item.get("href", "")) for item in texts))
    _check_not_encrypted(archive, paths)
    document, pages = Document([], "epub"), []
    for path in paths:
        (page := _Page(path)).walk(_parse_page(archive, path))
        pages.append(page)
    _mark_headings([page for page in pages if page.story], list(_contents(archive, opf, list(items.values()))))
    number = 0
    for page in pages:
        for line in page.lines:
            line.number = number = number + 1
        if page.story:
            document.lines += page.lines
        elif page.lines:
            document.asides.append(aside(Words("Title, contents or copyright page", "扉页、目录或版权页"), page.lines))
    document.warnings += left_in_source(Words("picture(s)", "张图片"), sum(page.images for page in pages))
    return document


def _resolve(archive: Archive, base: str, href: str) -> str:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href))) if href else base
    archive.check_inside(path)
    return path


def _check_not_encrypted(archive: Archive, paths: list[str]) -> None:
    listed = archive.xml("META-INF/encryption.xml").iter() if archive.has("META-INF/encryption.xml") else ()
    if {unquote(element.get("URI", "")) for element in listed if local_name(element)} & set(paths):
        raise InkgateError(
            f"{archive.name} is locked with DRM. Import the manuscript that it was made from.",
            f"{archive.name} 有 DRM 加密。请导入制作它所用的原稿。",
        )


def _parse_page(archive: Archive, path: str) -> etree._Element:
    """As XHTML if it is that, and otherwise as forgivingly as a browser would."""
    text = decode_leniently(archive.read(path), f"{archive.name}: {path}").text
    text = re.sub(r"^\s*<\?xml[^>]*>", "", text)
    content = _NAMED_ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), text).encode("utf-8", "replace")
    try:
        return parse_xml(content)
    except etree.XMLSyntaxError:
        parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = etree.fromstring(re.sub(rb"<(title|script|style)\b[^<>]*/>", b"", content) + b"<p></p>", parser)
        if root is None or any(error.level_name == "FATAL" for error in parser.error_log):
            raise archive.broken(f"{path} in it cannot be read whole", f"其中的 {path} 无法完整读取") from None
        return root


def _contents(archive: Archive, opf: str, items: list[etree._Element]) -> Iterator[_Entry]:
    """From the navigation page of EPUB 3, or else the NCX of EPUB 2."""
    tables = [item for item in items if "nav" in item.get("properties", "").split()]
    tables += [item for item in items if "dtbncx" in item.get("media-type", "")]
    paths = [path for item in tables if archive.has(path := _resolve(archive, opf, item.get("href", "")))]
    if not paths:
        return
    root = _parse_page(archive, paths[0])
    root = next((element for element in root.iter() if local_name(element) in ("nav", "navmap")), root)
    for element in root.iter():
        if local_name(element) in ("a", "content") and (link := element.get("href") or element.get("src")):
            above = [up for up in element.iterancestors() if local_name(up) in ("li", "navpoint")]
            named = element if local_name(element) == "a" or not above else above[0][0]
            title = " ".join(printable("".join(map(str, named.itertext()))).split())
            file, _, anchor = link.partition("#")
            if "://" not in file:
                yield _Entry(_resolve(archive, paths[0], file), unquote(anchor), len(above) or 1, title)


def _mark_headings(pages: list[_Page], entries: list[_Entry]) -> None:
    """A heading's level is its depth in the contents, since pages use `h1` to `h6` for their looks."""
    by_path = {page.path: page for page in pages}
    entries = [e for e in entries if e.path in by_path and e.anchor in by_path[e.path].anchors and e.title]
    if len(entries) < 2:
        if not any(line.level or label_of(line.text) for page in pages for line in page.lines[:3]):
            for number, page in enumerate((page for page in pages if page.lines and pages[1:]), 1):
                page.lines.insert(0, Line(0, str(number), PAGE_TOP, level=1))
        return
    depths, tags, made = {}, Counter[tuple[int, int]](), []
    for entry in entries:
        page = by_path[entry.path]
        at = page.anchors[entry.anchor]
        near = [line for line in page.lines[at : at + 3] if id(line) not in depths]
        line = next((line for line in near if _same_heading(line, entry.title)), None)
        line = line or next((line for line in near[:1] if line.level), None)
        if line:
            tags[line.level, entry.depth] += 1
            line.text = line.text if line.level else line.text.strip("*_")
        else:
            made.append((page, at, line := Line(0, entry.title, PAGE_TOP)))
        depths[id(line)] = entry.depth
    for page, at, line in sorted(made, key=lambda each: each[1])[::-1]:
        page.lines.insert(at, line)
    usual = {tag: depth for (tag, depth), _ in reversed(tags.most_common())}
    for line in (line for page in pages for line in page.lines):
        line.level = depths.get(id(line)) or (line.level and usual.get(line.level, _BELOW_CONTENTS + line.level))


def _same_heading(line: Line, title: str) -> bool:
    own, listed = (re.sub(r"[\W_]", "", text).lower() for text in (line.text, title))
    if own == listed:
        return True
    first, second = label_of(line.text), label_of(title)
    return bool(first and second and first.trust and (first.kind, first.number) == (second.kind, second.number))
