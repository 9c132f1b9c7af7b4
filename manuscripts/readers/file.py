"""One file's lines, whatever its format. The format is told by what is in it, since names are often wrong."""

import re
from itertools import islice

from manuscripts.decoding import decode_leniently
from manuscripts.lines import Document, lines_of
from manuscripts.manuscript import listed
from manuscripts.readers.archives import Archive
from manuscripts.readers.docx.document import read_docx
from manuscripts.readers.docx.parts import is_docx
from manuscripts.readers.epub.spine import read_epub
from manuscripts.readers.markdown import read_markdown
from schemas.errors import InkgateError
from schemas.words import _, ngettext

MOST_LINES = 2_000_000
MARKDOWN = (".md", ".markdown")
_OTHER_FORMATS = {
    b"%PDF-": "PDF",
    b"{\\rtf": "RTF",
    b"\xd0\xcf\x11\xe0": "Word 97 (.doc)",
    b"Rar!\x1a": "RAR",
    b"7z\xbc\xaf": "7z",
    b"\x1f\x8b": "gzip",
}


def read_file(raw: bytes, name: str, encoding: str | None) -> Document:
    other = next((kind for mark, kind in _OTHER_FORMATS.items() if raw.startswith(mark)), None)
    if raw.startswith(b"PK\x03\x04") or (name.lower().endswith((".epub", ".docx", ".zip")) and not other):
        archive = Archive(raw, name)
        if archive.has("META-INF/container.xml") or name.lower().endswith(".epub"):
            return read_epub(archive)
        if is_docx(archive) or name.lower().endswith(".docx"):
            return read_docx(archive)
        other = "zip"
    if other:
        raise InkgateError(
            _(
                "{name} is a {other} file, which cannot be imported. Unpack it, or save it as .txt, .md, .docx "
                "or .epub.",
                name=name,
                other=other,
            )
        )
    return _read_text(raw, name, encoding)


def _read_text(raw: bytes, name: str, encoding: str | None) -> Document:
    text, used, unreadable = decode_leniently(raw, name, encoding)
    if (
        text.count("\n") > MOST_LINES
        and sum(1 for __ in islice(re.finditer(r"\S.*", text), MOST_LINES + 1)) > MOST_LINES
    ):
        raise InkgateError(
            _(
                "{name} has more than {most_lines:,} lines, which is the limit. Import it in parts.",
                name=name,
                most_lines=MOST_LINES,
            )
        )
    document = (
        read_markdown(text, used) if name.lower().endswith(MARKDOWN) else Document(list(lines_of(text)), "txt", used)
    )
    if unreadable:
        damaged = [line.number for line in document.lines if "\ufffd" in line.text]
        where = ngettext("line {lines}", "lines {lines}", len(damaged), lines=listed(damaged))
        document.warnings.append(
            ngettext(
                "{name}: {count} character is not valid {encoding}, and was replaced with �, on {where}.",
                "{name}: {count} characters are not valid {encoding}, and were replaced with �, on {where}.",
                unreadable,
                name=name,
                encoding=used,
                where=where,
            )
        )
    return document
