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
from schemas.words import Words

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
            f"{name} is a {other} file, which cannot be imported. Unpack it, or save it as .txt, .md, .docx or .epub.",
            f"{name} 是 {other} 文件，无法导入。请先解压，或另存为 .txt、.md、.docx 或 .epub。",
        )
    return _read_text(raw, name, encoding)


def _read_text(raw: bytes, name: str, encoding: str | None) -> Document:
    text, used, unreadable = decode_leniently(raw, name, encoding)
    if (
        text.count("\n") > MOST_LINES
        and sum(1 for _ in islice(re.finditer(r"\S.*", text), MOST_LINES + 1)) > MOST_LINES
    ):
        raise InkgateError(
            f"{name} has more than {MOST_LINES:,} lines, which is the limit. Import it in parts.",
            f"{name} 超过了 {MOST_LINES:,} 行的上限。请分成几部分导入。",
        )
    document = (
        read_markdown(text, used) if name.lower().endswith(MARKDOWN) else Document(list(lines_of(text)), "txt", used)
    )
    if unreadable:
        places = listed([line.number for line in document.lines if "\ufffd" in line.text])
        document.warnings.append(
            Words(
                f"{name}: {unreadable} character(s) are not valid {used}, and were replaced with \ufffd, "
                f"on line(s) {places}.",
                f"{name} 有 {unreadable} 个字符不是有效的 {used} 编码，已用 \ufffd 代替，在第 {places} 行。",
            )
        )
    return document
