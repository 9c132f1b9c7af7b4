"""An EPUB's pages, read as a reading system shows them."""

import html
import re
from dataclasses import dataclass, field

from lxml import etree

from manuscripts.decoding import decode_leniently
from manuscripts.readers.archives import Archive, local_name, parse_xml, path_from
from manuscripts.readers.blocks import EM, HIDDEN, NOTES, STRUCK, Above, Block, Flow, Font, Setting
from manuscripts.readers.epub.footnotes import NoteFinder, text_of, types_of
from manuscripts.readers.epub.styles import Style, StyleSheets, font_size, points
from manuscripts.readers.scene_breaks import BREAK_STYLE
from schemas.words import _

_BLOCKS = frozenset(
    "body p div li tr dt dd pre blockquote section article aside header footer figure figcaption caption center hr "
    "ol ul dl table h1 h2 h3 h4 h5 h6".split()
)
_UNREAD = frozenset("head script style rt rp title desc".split())
_SPANS = frozenset("span br i em b".split())
_PAGE_NUMBERS = frozenset(("pagebreak", "pagenum"))
_NAMED_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z][A-Za-z0-9]{1,30};")
_BOLD = re.compile("bold(?:er)?|[6-9]00")
_LETTER = re.compile(r"\W?[^\W_]")
_ILLUSTRATION = re.compile("fig|illus|photo|map|plate", re.IGNORECASE)
_LARGEST_ORNAMENT = 20_000
"""In bytes."""


@dataclass
class Page:
    path: str
    blocks: list[Block] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=lambda: {"": 0})
    """The place among its blocks that each leads to."""
    types: set[str] = field(default_factory=set)
    """What it is said to be: `chapter`, `copyright-page`, `backmatter`."""


def parse_page(archive: Archive, path: str) -> etree._Element:
    """As XHTML if it is that, and otherwise as forgivingly as a browser would."""
    text = decode_leniently(archive.read(path), f"{archive.name}: {path}").text
    text = re.sub(r"^\s*<\?xml[^>]*>", "", text)
    content = _NAMED_ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), text).encode("utf-8", "replace")
    try:
        return parse_xml(content)
    except etree.XMLSyntaxError:
        parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = etree.fromstring(re.sub(rb"<(title|script|style)\b[^<>]*/>", b"", content) + b"<div></div>", parser)
        if root is None or any(error.level_name == "FATAL" for error in parser.error_log):
            raise archive.broken(_("{path} in it cannot be read whole", path=path)) from None
        return root


class PageReader:
    def __init__(self, archive: Archive) -> None:
        self.flow, self.pictures = Flow(), 0
        self._archive, self._sheets, self._note_finder = archive, StyleSheets(archive), NoteFinder()

    def read(self, path: str) -> Page:
        root, self._page = parse_page(self._archive, path), Page(path)
        self._styles = self._sheets.styles_in(path, root)
        self._marks, self._notes = self._note_finder.find(path, self._styles)
        self.flow.blocks, self.flow.above = self._page.blocks, Above(page=True)
        self._walk(root, Font(), Setting())
        self.flow.end_paragraph(Setting())
        if self._notes and all(block.level for block in self._page.blocks):
            self._page.types.add("endnotes")
        inward = (link for link in root.iter("{*}a") if "://" not in link.get("href", "://"))
        links = [text_of(link) for link in inward if not self._notes]
        if len(links) > 2 and sum(map(len, links)) > 0.7 * sum(len(block.plain) for block in self._page.blocks):
            self._page.types.add("toc")
        return self._page

    def _walk(self, element: etree._Element, font: Font, setting: Setting) -> None:
        name, flow = local_name(element), self.flow
        if not name or name in _UNREAD or element in self._marks:
            return
        style, types, classes = self._styles[element], types_of(element), element.get("class", "")
        if _PAGE_NUMBERS & {*types, *classes.split()} and len(text_of(element)) < 20:
            return
        floats = style.get("float") == "left" and bool(_LETTER.fullmatch(text_of(element)))
        is_block = (name in _BLOCKS or style.get("display") == "block") and not floats and name not in ("br", "img")
        if is_block and not self._continues_drop_cap(element):
            flow.end_paragraph(setting)
        self._note_place(element, types)
        breaks = is_block and (name == "hr" or BREAK_STYLE.search(classes) or "separator" in types)
        if breaks and name not in ("body", "section"):
            flow.above.rule = True
        if self._omit(element, style):
            return
        font = _font(name, style, font)._replace(size=3 * EM) if floats else _font(name, style, font)
        if name == "br":
            flow.break_line(setting)
        elif name in ("img", "svg"):
            self._picture(element, font)
        elif is_block:
            self._block(element, style, font, _setting(name, classes, style, setting))
        else:
            self._inside(element, font, setting)

    def _continues_drop_cap(self, element: etree._Element) -> bool:
        before = element.getprevious()
        return before is not None and self._styles.get(before, {}).get("float") == "left" and self.flow.has_text

    def _note_place(self, element: etree._Element, types: set[str]) -> None:
        for anchor in filter(None, (element.get("id"), element.get("name"))):
            self._page.anchors.setdefault(anchor, len(self._page.blocks))
        if types and _holds_whole_page(element):
            self._page.types |= types

    def _omit(self, element: etree._Element, style: Style) -> bool:
        is_title = local_name(element) in ("h1", "h2") and not self._page.blocks  # A picture is shown in its place.
        hidden = not is_title and (style.get("display") == "none" or style.get("visibility") == "hidden")
        struck = "line-through" in style.get("text-decoration", "")
        if not (what := NOTES if element in self._notes else HIDDEN if hidden else STRUCK if struck else None):
            return False
        if what == NOTES and local_name(element) in _BLOCKS:
            self.flow.begin_notes()
        if any(map(str.isalnum, text := text_of(element))):
            self.flow.omit(what, text + " ")
        for inner in element.iterdescendants("{*}*"):
            self._note_place(inner, set())
        return True

    def _block(self, element: etree._Element, style: Style, font: Font, setting: Setting) -> None:
        flow, name, count = self.flow, local_name(element), len(self._page.blocks)
        top, bottom = (points(style, f"margin-{side}", f"padding-{side}") for side in ("top", "bottom"))
        padding, borders = name == "p" and top == bottom, _borders(style)
        flow.add_space(top, padding=padding)
        flow.above.rule |= borders == ["top"] or (_is_ornament(style.get("before", "")) and name in ("p", "div"))
        flow.above.page |= style.get("break-before") in ("always", "page", "left", "right")
        blanks = flow.above.blanks
        self._inside(element, font, setting)
        flow.end_paragraph(setting)
        if len(self._page.blocks) == count and flow.above.blanks == blanks and _is_empty(element):
            flow.above.rule |= bool(borders or re.search(r"url|\(\)", style.get("background", "")))
            flow.above.blanks += name == "p" or "\xa0" in "".join(map(str, element.itertext())) or "height" in style
        flow.above.rule |= borders == ["bottom"] or (_is_ornament(style.get("after", "")) and name in ("p", "div"))
        flow.add_space(bottom, padding=padding)

    def _inside(self, element: etree._Element, font: Font, setting: Setting) -> None:
        name = local_name(element)
        self._add((" " if name in ("td", "th") else "") + (element.text or ""), name, font, setting)
        for child in element:
            self._walk(child, font, setting)
            self._add(child.tail or "", name, font, setting)

    def _add(self, text: str, inside: str, font: Font, setting: Setting) -> None:
        first, *others = text.split("\n") if inside == "pre" else [text]
        self.flow.add(first, font)
        for other in others:
            self.flow.break_line(setting)
            self.flow.add(other, font)

    def _picture(self, picture: etree._Element, font: Font) -> None:
        """It may stand for a letter, as a drop cap or a rare character does, or part two scenes."""
        source, words, parent = picture.get("src", ""), picture.get("alt", "").strip(), picture.getparent()
        if _LETTER.fullmatch(words):
            self.flow.add(words, font)
            return
        path = path_from(self._page.path, source)
        names = " ".join(f"{local_name(e)} {e.get('class', '')}" for e in (picture, parent) if e is not None)
        slight = self._archive.size(path) < _LARGEST_ORNAMENT and len(re.findall(r"\w+", words)) < 3
        ornament = (slight and not _ILLUSTRATION.search(names)) or BREAK_STYLE.search(f"{names} {source} {words}")
        if ornament and not self.flow.has_text and not (picture.tail or "").strip():
            self.flow.above.rule = True
        self.pictures += 1


def _font(name: str, style: Style, outer: Font) -> Font:
    slant, weight = style.get("font-style", "inherit"), style.get("font-weight", "inherit")
    mark = outer.italic or ("_" if name == "i" else "*")
    return Font(
        outer.italic if slant == "inherit" else mark if slant.startswith(("italic", "oblique")) else "",
        outer.bold if weight == "inherit" else bool(_BOLD.fullmatch(weight)),
        font_size(style, outer.size),
        outer.raised or style.get("vertical-align") == "super",
    )


def _setting(name: str, classes: str, style: Style, outer: Setting) -> Setting:
    set_in = points(style, "margin-left", "padding-left") + EM * (len(_borders(style)) > 1)
    return Setting(
        int(name[1]) if re.fullmatch("h[1-6]", name) else outer.level,
        classes.lower() if name == "p" or name.startswith("h") else "",
        style["text-align"] == "center" if "text-align" in style else outer.centred,
        outer.margin + set_in,
    )


def _borders(style: Style) -> list[str]:
    return [side for side in ("top", "bottom", "left") if style.get(f"border-{side}")]


def _is_ornament(content: str) -> bool:
    """Of what a style sheet puts before or after a paragraph. A quotation mark, a dash or a bullet is none."""
    signs = content.strip("\"' ")
    return content.startswith("url") or (bool(signs) and not re.search(r"[\w“”‘’«»()\[\]]|^[-–—•]$", signs))


def _is_empty(element: etree._Element) -> bool:
    """Not so if it holds a picture, or only serves as the end of a link."""
    inside = element.iterdescendants("{*}*")
    return all(local_name(each) in _SPANS and not each.get("id") for each in inside) and not text_of(element)


def _holds_whole_page(element: etree._Element) -> bool:
    while local_name(element) != "body" and (parent := element.getparent()) is not None:
        others = (each for each in parent if each is not element and next(each.itertext(), None) is not None)
        if (parent.text or "").strip() or next(others, None) is not None:
            return False
        element = parent
    return True
