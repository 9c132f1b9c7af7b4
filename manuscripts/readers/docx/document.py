"""A Word document's lines, as Word shows them once every tracked change is accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from manuscripts.headings import BARE, label_of, reads_as_title
from manuscripts.lines import TITLE_PAGE_STYLE, Document
from manuscripts.manuscript import left_in_source
from manuscripts.readers.archives import Archive
from manuscripts.readers.blocks import EM, HIDDEN, STRUCK, Flow, Font, Setting
from manuscripts.readers.docx.numbering import Numbering
from manuscripts.readers.docx.parts import Properties, Styles, W, is_on, main_part, number_in, part_beside, read_part
from manuscripts.readers.scene_breaks import BREAK_STYLE
from manuscripts.readers.typeset import document_of
from schemas.words import Words, _

_CONTENTS, _TITLE_PAGE = _("Contents list"), _("Title, contents and publisher's pages")
_PICTURES, _SYMBOLS = _("Pictures or text boxes"), _("Symbols")
_COUNTED = {
    _("Notes or comments"): ("footnoteReference", "endnoteReference", "commentReference"),
    _("Tracked deletions"): ("del",),
    _("Embedded documents or objects"): ("altChunk", "object"),
}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = (f"{W}del", f"{W}moveFrom")
_UNREAD = (*_GONE, f"{W}txbxContent", f"{W}rt", _FALLBACK)
_LINE, _PAGE, _UNKNOWN = "\n", "\f", "\ufffc"
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}cr": _LINE, f"{W}noBreakHyphen": "-"}
_SYMBOL_FONT = dict(
    zip("abgdezhqiklmnxoprstufcywDGFLPQSW¨©§ª·®¼¾", "αβγδεζηθικλμνξοπρστυφχψωΔΓΦΛΠΘΣΩ♦♥♣♠•→…—", strict=True)
)
_WINGDINGS = dict(zip("JLßàçè", "☺☹←→←→", strict=True))
_DINGBAT_FONT = re.compile("wingdings|webdings|dingbats|ornaments", re.IGNORECASE)
_PINYIN_FIELD = re.compile(r"\\o\s*(?:\\a\w)?\(\\s\\up\s*\d+\([^()]*\),([^()]+)\)")
_TALLEST_ORNAMENT = 72


class _Span(NamedTuple):
    text: str
    font: Font
    omitted: Words | None
    """Why it is no part of the story."""


def read_docx(archive: Archive) -> Document:
    body = read_part(archive, main := main_part(archive))
    reader = _Reader(Styles(part_beside(archive, main, "styles")), Numbering(part_beside(archive, main, "numbering")))
    for pieces in _paragraphs(body):
        reader.read(pieces)
    document = document_of(reader.flow, "docx")
    reader.left_out.update(
        {what: sum(1 for __ in body.iter(*(W + t for t in tags))) for what, tags in _COUNTED.items()}
    )
    for what, count in reader.left_out.items():
        document.warnings += left_in_source(what, count)
    return document


def _paragraphs(body: etree._Element) -> Iterator[list[etree._Element]]:
    """Word keeps a paragraph in pieces where it has a drop cap, or a paragraph mark is deleted, moved or hidden."""
    pieces: list[etree._Element] = []
    for piece in body.iter(f"{W}p"):
        rows = piece.iterancestors(f"{W}tr")
        if _is_inside(piece, *_UNREAD) or any(row.find(f"{W}trPr/{W}del") is not None for row in rows):
            continue
        if pieces and _is_inside(piece, f"{W}tc") and pieces[-1].getparent() is not piece.getparent():
            yield pieces
            pieces = []
        pieces.append(piece)
        if not _runs_on(piece):
            yield pieces
            pieces = []
    yield from [pieces] if pieces else []


def _is_inside(element: etree._Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def _runs_on(paragraph: etree._Element) -> bool:
    if (own := paragraph.find(f"{W}pPr")) is None:
        return False
    mark = {each.tag for each in own.iterfind(f"{W}rPr/*") if each.get(f"{W}val") not in ("0", "false", "off")}
    drop_cap = any(frame.get(f"{W}dropCap") in ("drop", "margin") for frame in own.iterchildren(f"{W}framePr"))
    return drop_cap or not mark.isdisjoint(_GONE) or (f"{W}vanish" in mark and f"{W}specVanish" not in mark)


class _Reader:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.flow, self.left_out = Flow(), Counter[Words]()
        self._styles, self._numbering = styles, numbering
        self._border_above = ""
        self._rows: dict[etree._Element, int] = {}

    def read(self, pieces: list[etree._Element]) -> None:
        flow, own = self.flow, self._styles.of_paragraph(pieces[-1])
        following, setting = flow.number + len(pieces), _setting(pieces[-1], own)
        spans = [span for piece in pieces for span in self._spans(piece)]
        text = "".join(text for text, __, omitted in spans if not omitted)
        if _is_in_contents(pieces[-1], setting, text):
            flow.omit(_CONTENTS, text)
        elif setting.style.startswith(TITLE_PAGE_STYLE.lower()) and not any(block.level for block in flow.blocks[1:]):
            flow.omit(_TITLE_PAGE, text)
        elif text.strip() or not any(omitted for *__, omitted in spans):
            known = len(flow.blocks)
            self._lay_out(pieces[-1], own, setting, spans)
            for block in flow.blocks[known:]:
                block.listed, block.cell = own.get("numId", "0") != "0", self._cell_of(pieces[-1])
        else:
            self._add_spans([span for span in spans if span.omitted], setting)
        flow.number = following

    def _cell_of(self, paragraph: etree._Element) -> tuple[int, int] | None:
        cell = next(paragraph.iterancestors(f"{W}tc"), None)
        if cell is None or (row := next(cell.iterancestors(f"{W}tr"), None)) is None:
            return None
        column = sum(1 for __ in cell.itersiblings(f"{W}tc", preceding=True))
        return self._rows.setdefault(row, len(self._rows)), column

    def _lay_out(self, paragraph: etree._Element, own: Properties, setting: Setting, spans: list[_Span]) -> None:
        flow, text = self.flow, "".join(span.text for span in spans if not span.omitted)
        before, after = (number_in(own, f"spacing.{side}") / 20 for side in ("before", "after"))
        border = _border(own)
        pictures = list(_pictures(paragraph))
        flow.above.page |= is_on(own, "pageBreakBefore")
        flow.add_space(before, padding=before == after)
        # Word draws one border around a run of paragraphs that have the same.
        flow.above.rule |= border != self._border_above and (border == "top" or self._border_above == "bottom")
        self._border_above = border
        only_symbols = _UNKNOWN in text and not any(map(str.isalnum, text))
        if only_symbols or (not text.strip() and pictures and all(map(_is_ornament, pictures))):
            flow.above.rule = True
            return
        self.left_out.update({_PICTURES: len(pictures), _SYMBOLS: text.count(_UNKNOWN)})
        flow.above.rule |= bool(BREAK_STYLE.search(setting.style))
        number = _with_joint(self._numbering.count(own), text.strip(), is_heading=setting.level > 0)
        flow.add(number, next((font for text, font, omitted in spans if text.strip() and not omitted), Font()))
        self._add_spans(spans, setting)
        if not flow.end_paragraph(setting) and _PAGE not in text and not pictures and "sectPr" not in own:
            flow.above.blanks += 1
        flow.above.page |= "sectPr" in own
        flow.add_space(after, padding=before == after)

    def _add_spans(self, spans: list[_Span], setting: Setting) -> None:
        for text, font, omitted in spans:
            if omitted:
                self.flow.omit(omitted, text)
                continue
            for piece in re.split(f"([{_LINE}{_PAGE}])", text.replace(_UNKNOWN, "")):
                if piece == _LINE:
                    self.flow.break_line(setting)
                elif piece == _PAGE:
                    self.flow.end_paragraph(setting)
                    self.flow.above.page = True
                else:
                    self.flow.add(piece, font)

    def _spans(self, paragraph: etree._Element) -> list[_Span]:
        """Runs that are set alike are one span, however Word has cut them up."""
        spans: list[tuple[list[str], Font, Words | None]] = []
        style, instruction = self._styles.key_of(paragraph), ""
        for run in paragraph.iter(f"{W}r"):
            if _is_inside(run, *_UNREAD):
                continue
            own = self._styles.of_run(run, style)
            text = _text(run, dingbats=bool(_DINGBAT_FONT.search(own.get("rFonts.ascii", ""))))
            instruction += "".join(part.text or "" for part in run.iterchildren(f"{W}instrText"))
            refers = "NOTEREF" in instruction or (own["name"].endswith(("note reference", "anchor")) and len(text) < 6)
            if any(mark.get(f"{W}fldCharType") == "end" for mark in run.iterchildren(f"{W}fldChar")):
                text, instruction = "".join(_PINYIN_FIELD.findall(instruction)) + text, ""
            if not text or refers:
                continue
            struck = is_on(own, "strike") or is_on(own, "dstrike")
            how = _font(own), HIDDEN if is_on(own, "vanish") else STRUCK if struck else None
            if not spans or spans[-1][1:] != how:
                spans.append(([], *how))
            spans[-1][0].append(text)
        return [_Span("".join(texts), font, omitted) for texts, font, omitted in spans]


def _setting(paragraph: etree._Element, own: Properties) -> Setting:
    level = number_in(own, "outlineLvl", 9) + 1
    margin = (number_in(own, "ind.left") or number_in(own, "ind.start")) / 20
    set_in = _is_inside(paragraph, f"{W}tc") + (own.get("numId", "0") != "0") + (_border(own) == "box")
    return Setting(level if 0 < level < 10 else 0, own.get("name", ""), own.get("jc") == "center", margin + EM * set_in)


def _font(own: Properties) -> Font:
    italic = ("_" if own["name"] == "emphasis" else "*") if is_on(own, "i") else ""
    return Font(italic, is_on(own, "b"), number_in(own, "sz", 22) / 2, own.get("vertAlign") == "superscript")


def _border(own: Properties) -> str:
    sides = [side for side in ("top", "bottom", "left", "right") if own.get(side, "nil") not in ("nil", "none")]
    return "".join(sides) if sides in ([], ["top"], ["bottom"]) else "box"


def _is_in_contents(paragraph: etree._Element, setting: Setting, text: str) -> bool:
    if re.match(r"(?:toc|contents|目录) ?(?:\d|heading)", setting.style):
        return True
    links = [link for link in paragraph.iter(f"{W}hyperlink") if link.get(f"{W}anchor")]
    linked = "".join(words.text or "" for link in links for words in link.iter(f"{W}t"))
    kinds = (box.find(f"{W}sdtPr/{W}docPartObj/{W}docPartGallery") for box in paragraph.iterancestors(f"{W}sdt"))
    return not setting.level and (
        any(link.get(f"{W}anchor", "").startswith("_Toc") for link in links)
        or (bool(linked) and linked == text and reads_as_title(text))
        or any(kind is not None and kind.get(f"{W}val") == "Table of Contents" for kind in kinds)
    )


def _text(run: etree._Element, *, dingbats: bool) -> str:
    parts = []
    for part in run:
        if part.tag == f"{W}t":
            words = (part.text or "").replace("\n", " ")
            parts.append(re.sub(r"\S", lambda char: _symbol(ord(char[0]), "wingdings"), words) if dingbats else words)
        elif part.tag == f"{W}br":
            parts.append(_PAGE if part.get(f"{W}type") == "page" else _LINE)
        elif part.tag == f"{W}sym" and re.fullmatch("[0-9A-Fa-f]{1,4}", code := part.get(f"{W}char", "")):
            parts.append(_symbol(int(code, 16), part.get(f"{W}font", "").lower()))
        elif part.get(f"{W}customMarkFollows") in ("1", "true", "on"):
            break  # The rest is a note's mark.
        else:  # An emoji is there twice, and plain only in its fallback.
            parts += [_CHARACTERS.get(part.tag, ""), part.findtext(f"{_FALLBACK}/{W}t") or ""]
    return "".join(parts)


def _symbol(code: int, font: str) -> str:
    """A symbol font puts its pictures in the places of letters, or at those places in the private use area."""
    if code > 0xFF and not 0xF000 <= code <= 0xF0FF:
        return chr(code)
    char = chr(code & 0xFF)
    if font == "symbol":
        return _SYMBOL_FONT.get(char, char if char.isascii() and not char.isalpha() else _UNKNOWN)
    if font == "wingdings":
        return _WINGDINGS.get(char, _UNKNOWN)
    return _UNKNOWN if code > 0xFF or _DINGBAT_FONT.search(font) else char


def _pictures(paragraph: etree._Element) -> Iterator[etree._Element]:
    return (picture for picture in paragraph.iter(f"{W}drawing", f"{W}pict") if not _is_inside(picture, *_UNREAD))


def _is_ornament(picture: etree._Element) -> bool:
    """A low picture or a drawn line, as against an illustration or a text box."""
    extents = (number_in({"cy": each.get("cy", "")}, "cy") / 12_700 for each in picture.iter("{*}extent"))
    styles = (re.search(r"height:([0-9]{1,9})[.0-9]*(pt|in)", each.get("style", "")) for each in picture)
    heights = [*extents, *(int(style[1]) * (72 if style[2] == "in" else 1) for style in styles if style)]
    return max(heights, default=0) <= _TALLEST_ORNAMENT and picture.find(f".//{W}txbxContent") is None


def _with_joint(number: str, text: str, *, is_heading: bool) -> str:
    """A list's number is nothing without its item, and a title that has its own label needs no other."""
    label, own = label_of(number) if number else None, label_of(text)
    worded = label is not None and label.family not in BARE
    if not number or not (text or is_heading or worded) or (own and own.trust and own.family not in BARE):
        return ""
    if number.endswith(("、", "）", "：")):
        return number
    return number + (": " if worded and text and number[-1].isascii() and number[-1].isalnum() else " ")
