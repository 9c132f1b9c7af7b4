"""EPUB and DOCX files are zip archives of XML, and may come from anywhere. Nothing in one is ever written out."""

import io
import lzma
import posixpath
import re
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from schemas.errors import InkgateError
from schemas.words import Words, _

MOST_BYTES = 100 * 2**20
_MOST_MEMBERS, _MOST_EXPANDED, _MOST_XML = 50_000, 10 * MOST_BYTES, 2 * MOST_BYTES
_MOST_RATIO, _HARMLESS = 200, 20 * 2**20
_OUTSIDE = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError, OverflowError)


class Archive:
    def __init__(self, raw: bytes, name: str) -> None:
        self.name, self._read = name, 0
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(raw))
        except _DAMAGE:
            raise self.broken(_("it is not a whole zip archive")) from None
        members = self._zip.infolist()
        for member in members:
            self.check_inside(member.filename)
        swollen = any(m.file_size > max(_HARMLESS, _MOST_RATIO * m.compress_size) for m in members)
        total = sum(member.file_size for member in members)
        if (
            swollen
            or len(members) > _MOST_MEMBERS
            or total > min(_MOST_EXPANDED, max(_HARMLESS, _MOST_RATIO * len(raw)))
        ):
            raise self._too_large(total)
        self._members = {member.filename: member for member in members}

    def has(self, path: str) -> bool:
        return path in self._members

    def size(self, path: str) -> int:
        return self._members[path].file_size if self.has(path) else 0

    def read(self, path: str) -> bytes:
        if not (member := self._members.get(path)):
            raise self.broken(_("{path} is missing from it", path=path))
        self._read += member.file_size
        if self._read > _MOST_XML:
            raise self._too_large(self._read)
        try:
            # These two are read no further than asked, so a member that understates its size cannot fill the memory.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with self._zip.open(member) as file:
                content = file.read(member.file_size + 1)
        except _DAMAGE:
            raise self.broken(_("{path} in it is damaged or has a password", path=path)) from None
        if b"<!ENTITY" in content.replace(b"\0", b""):
            raise self._unsafe(_("{path} in it declares XML entities", path=path))
        return content

    def xml(self, path: str) -> etree._Element:
        try:
            return parse_xml(self.read(path))
        except etree.XMLSyntaxError:
            raise self.broken(_("{path} in it is not valid XML", path=path)) from None

    def check_inside(self, path: str) -> None:
        if _OUTSIDE.search(path):
            raise self._unsafe(_("it names a path outside itself, {path}", path=path))

    def broken(self, why: Words) -> InkgateError:
        return InkgateError(
            _(
                "{name} is broken: {why}. Save or download it again, or import the text as a .txt file.",
                name=self.name,
                why=why,
            )
        )

    def _unsafe(self, why: Words) -> InkgateError:
        return InkgateError(
            _("{name} is not safe to read: {why}. Import the text as a .txt file instead.", name=self.name, why=why)
        )

    def _too_large(self, size: int) -> InkgateError:
        megabytes = f"{size / 2**20:,.0f} MB"
        return self._unsafe(_("it expands hugely, to {megabytes}", megabytes=megabytes))


def parse_xml(content: bytes) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(content, parser)


def path_from(base: str, href: str) -> str:
    """Where a link in one member leads."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href))) if href else base


def local_name(element: etree._Element) -> str:
    """Blank for an entity, which is not an element."""
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""
