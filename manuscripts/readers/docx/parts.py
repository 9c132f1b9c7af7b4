"""The parts of a Word document, and the properties of its paragraphs and runs, which styles hand down."""

import posixpath
import re
from functools import cache

from lxml import etree

from manuscripts.readers.archives import Archive, path_from

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = "{http://purl.oclc.org/ooxml/wordprocessingml/main}"
_USUAL_MAIN = "word/document.xml"
_OFF = ("0", "false", "off")
_TOGGLES = ("i", "b", "strike", "dstrike", "vanish")
_NESTED = (f"{W}numPr", f"{W}pBdr")
_DEEPEST_STYLE = 20

Properties = dict[str, str]
"""`jc` for the value of `<w:jc>`, and `spacing.before` for any other attribute."""


def main_part(archive: Archive) -> str:
    """Word Online, for one, calls it `document2.xml`."""
    return _related(archive, "", "officeDocument") or _USUAL_MAIN


def is_docx(archive: Archive) -> bool:
    return archive.has(main := main_part(archive)) and not main.startswith(("xl/", "ppt/"))


def part_beside(archive: Archive, main: str, kind: str) -> etree._Element:
    """The document's styles or its numbering. An empty element if it has none."""
    path = _related(archive, main, kind) or posixpath.join(posixpath.dirname(main), f"{kind}.xml")
    return read_part(archive, path) if archive.has(path) else etree.Element(W + kind)


def _related(archive: Archive, part: str, kind: str) -> str | None:
    folder, name = posixpath.split(part)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    for relation in archive.xml(path) if archive.has(path) else ():
        if relation.get("Type", "").endswith(f"/{kind}"):
            return path_from(part, relation.get("Target", "")).lstrip("/")
    return None


def read_part(archive: Archive, path: str) -> etree._Element:
    root = archive.xml(path)
    for element in root.iter(f"{_STRICT}*"):
        element.tag = element.tag.replace(_STRICT, W)
        for name, value in element.items():
            element.set(str(name).replace(_STRICT, W), value)
    return root


def properties_in(holder: etree._Element | None) -> Properties:
    """A switch that is simply there has the value `on`."""
    found: Properties = {}
    for element in () if holder is None else holder.iterchildren(f"{W}*"):
        name = element.tag.removeprefix(W)
        found[name] = "on"
        for key, value in element.items():
            found[name if key == f"{W}val" else f"{name}.{str(key).removeprefix(W)}"] = str(value)
        if element.tag in _NESTED:
            found |= properties_in(element)
    return found


def is_on(properties: Properties, switch: str) -> bool:
    return properties.get(switch, "off") not in _OFF


def number_in(properties: Properties, name: str, default: int = 0) -> int:
    digits = re.match(r"-?[0-9]{1,9}", properties.get(name, ""))
    return int(digits[0]) if digits else default


class Styles:
    def __init__(self, root: etree._Element) -> None:
        self._styles = {style.get(f"{W}styleId", ""): style for style in root.iter(f"{W}style")}
        plain = (key for key, style in self._styles.items() if style.get(f"{W}type") == "paragraph")
        self._normal = next((key for key in plain if self._styles[key].get(f"{W}default", "0") not in _OFF), "")
        self._defaults = {
            kind: properties_in(root.find(f"{W}docDefaults/{W}{kind}Default/{W}{kind}")) for kind in ("pPr", "rPr")
        }
        self._inherited = cache(self._inherit)

    def of_paragraph(self, paragraph: etree._Element) -> Properties:
        own, key = properties_in(paragraph.find(f"{W}pPr")), self.key_of(paragraph)
        return self._defaults["pPr"] | self._inherited(key, "pPr") | own | {"pStyle": key}

    def key_of(self, paragraph: etree._Element) -> str:
        named = paragraph.find(f"{W}pPr/{W}pStyle")
        return self._normal if named is None else named.get(f"{W}val", "")

    def of_run(self, run: etree._Element, paragraph_style: str) -> Properties:
        own = properties_in(run.find(f"{W}rPr"))
        outer, inner = self._inherited(paragraph_style, "rPr"), self._inherited(own.get("rStyle", ""), "rPr")
        # An italic style inside an italic paragraph is upright.
        toggled = {name: "off" if is_on(inner, name) else "on" for name in _TOGGLES if inner and is_on(outer, name)}
        return self._defaults["rPr"] | outer | {"name": ""} | inner | toggled | own

    def _inherit(self, key: str, kind: str) -> Properties:
        """With its `name`. Ids differ with Word's language, and the names of its own styles do not."""
        found: Properties = {}
        for _ in range(_DEEPEST_STYLE):
            if not key:
                break
            style = self._styles.get(key)
            about, own = properties_in(style), properties_in(None if style is None else style.find(W + kind))
            name = about.get("name", key).lower()
            if heading := re.fullmatch(r"(?:heading|标题|標題) ?([1-9])", name):
                own["outlineLvl"] = str(int(heading[1]) - 1)
            if style is None and name in ("emphasis", "strong"):
                own["i" if name == "emphasis" else "b"] = "on"
            found, key = {"name": name} | own | found, about.get("basedOn", "")
        return found
