"""A Word document's lines. Headings are known by their outline level or, failing that, by being bold or large."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from novel_store.manuscripts.archives import Archive
from novel_store.manuscripts.emphasis import Run, as_markdown, mark_of
from novel_store.manuscripts.headings import label_of, reads_as_title
from novel_store.manuscripts.lines import PAGE_TOP, Document, Line, aside, printable
from novel_store.manuscripts.manuscript import left_in_source
from schemas.words import Words

BODY = "word/document.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = "{http://purl.oclc.org/ooxml/wordprocessingml/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_GONE = (f"{_W}del", f"{_W}moveFrom", f"{_W}txbxContent", _FALLBACK)
_BY_LOOKS = 8


@dataclass(frozen=True)
class _Style:
    name: str = ""
    level: int = 0
    counts: bool = False


def read_docx(archive: Archive) -> Document:
    body, styles = _part(archive, BODY), _styles(archive)
    document, contents, prominent = Document([], "docx"), [], []
    blank, counted = PAGE_TOP, Counter[int]()
    for number, paragraph in enumerate(_paragraphs(body), 1):
        style = styles.get(_value(paragraph, "pPr/pStyle") or "", _Style())
        level = _outline_level(paragraph) or style.level
        runs = [each for run in _own_runs(paragraph) if (each := _run(run, styles)).text]
        plain = " ".join(printable("".join(run.text for run in runs)).split())
        if level and (style.counts or _value(paragraph, "pPr/numPr/numId") not in (None, "0")):
            counted[level] += 1
            plain = plain or str(counted[level])  # Word supplies "Chapter 3" itself, and it is in no paragraph.
        if not plain:
            blank += 1
            continue
        if style.name.startswith("toc"):
            contents.append(Line(number, plain))
            continue
        texts = [plain] if level else [printable(text).strip() for text in _broken_at_line_ends(runs)]
        lines = [Line(number, text, 0, level=level) for text in texts if text]
        lines[0].gap, blank = blank + 1, 0
        document.lines += lines
        if not level and len(plain) < 100 and (looks := _looks(paragraph, runs)):
            prominent.append((looks, lines[0], printable("".join(run.text for run in runs).strip().split("\n")[0])))
    if sum(line.level > 0 for line in document.lines) < 2:
        _mark_by_looks(prominent, len(document.lines))
    if contents:
        document.asides.append(aside(Words("Contents list", "目录"), contents))
    for tags, what in (
        (("drawing", "pict"), Words("picture(s) or text box(es)", "张图片或文本框")),
        (("footnoteReference", "endnoteReference", "commentReference"), Words("note(s) or comment(s)", "条注释或批注")),
        (("del",), Words("tracked deletion(s)", "处修订中删去的文字")),
    ):
        document.warnings += left_in_source(what, sum(1 for tag in tags for _ in body.iter(_W + tag)))
    return document


def _part(archive: Archive, path: str) -> etree._Element:
    root = archive.xml(path)
    for element in root.iter(f"{_STRICT}*"):
        element.tag = element.tag.replace(_STRICT, _W)
    return root


def _value(element: etree._Element, path: str) -> str | None:
    """Blank for a switch that is simply there."""
    found = element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else found.get(f"{_W}val") or found.get(f"{_STRICT}val") or ""


def _is_on(run: etree._Element, switch: str) -> bool:
    return _value(run, f"rPr/{switch}") not in (None, "0", "false", "off")


def _outline_level(element: etree._Element) -> int:
    level = _value(element, "pPr/outlineLvl") or ""
    return int(level) + 1 if level in list("012345678") else 0


def _styles(archive: Archive) -> dict[str, _Style]:
    """By id. Ids differ with Word's language, and the names of its own styles do not."""
    defined = _part(archive, "word/styles.xml").iter(f"{_W}style") if archive.has("word/styles.xml") else ()
    elements = {style.get(f"{_W}styleId") or style.get(f"{_STRICT}styleId") or "": style for style in defined}
    styles = {f"Heading{level}": _Style(f"heading {level}", level) for level in range(1, 10)}
    for key, element in elements.items():
        name, level, base = (_value(element, "name") or "").lower(), 0, element
        for _ in range(10):
            built_in = re.fullmatch(r"heading ([1-9])", (_value(base, "name") or "").lower())
            level = level or _outline_level(base) or (int(built_in[1]) if built_in else 0)
            base = elements.get(_value(base, "basedOn") or "", base)
        styles[key] = _Style(name, level, _value(element, "pPr/numPr/numId") not in (None, "0"))
    return styles


def _paragraphs(body: etree._Element) -> Iterator[etree._Element]:
    return (paragraph for paragraph in body.iter(f"{_W}p") if next(paragraph.iterancestors(*_GONE), None) is None)


def _own_runs(paragraph: etree._Element) -> Iterator[etree._Element]:
    return (run for run in paragraph.iter(f"{_W}r") if next(run.iterancestors(*_GONE, f"{_W}rt"), None) is None)


def _run(run: etree._Element, styles: dict[str, _Style]) -> Run:
    text = "".join(
        (part.text or "").replace("\n", " ") if part.tag == f"{_W}t" else _CHARACTERS.get(part.tag, "") for part in run
    )
    if run.find(f"{_W}rPr") is None:
        return Run(text)
    style = styles.get(_value(run, "rPr/rStyle") or "", _Style()).name
    italic = "*" if _is_on(run, "i") else "_" if style == "emphasis" else ""
    return Run(text, mark_of(italic=italic, bold=_is_on(run, "b") or style == "strong"))


def _broken_at_line_ends(runs: list[Run]) -> list[str]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        first, *others = run.text.split("\n")
        lines[-1] += [Run(first, run.mark)] if first else []
        lines += [[Run(other, run.mark)] for other in others]
    return [as_markdown(line) for line in lines]


def _looks(paragraph: etree._Element, runs: list[Run]) -> tuple[bool, str] | None:
    """How a paragraph that is wholly bold, or in large type, is set."""
    bold = all("**" in run.mark for run in runs if run.text.strip())
    size = _value(paragraph, "r/rPr/sz") or ""
    return (bold, size) if bold or (size.isdecimal() and int(size[:4]) >= 32) else None


def _mark_by_looks(prominent: list[tuple[tuple[bool, str], Line, str]], total: int) -> None:
    """The commonest look among titles is taken for the chapters'; a label in any look is a heading too."""
    titles = [(looks, line, text) for looks, line, text in prominent if label_of(text) or _is_title(text)]
    if len(titles) < 2 or 2 * len(titles) > total + 1:
        return
    labelled = [looks for looks, _, text in titles if (label := label_of(text)) and label.kind == "chapter"]
    usual = Counter(labelled or [looks for looks, _, _ in titles]).most_common(1)[0][0]
    for looks, line, text in titles:
        if label_of(text) or (looks == usual and 2 * len(labelled) < len(titles) and not labelled[1:]):
            line.level, line.text = _BY_LOOKS, text


def _is_title(text: str) -> bool:
    """A shout is often bold too."""
    return reads_as_title(text) and text[-1] not in '.!”"'
