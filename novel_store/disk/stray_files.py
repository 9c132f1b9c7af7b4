"""Telling a book's files from what sync tools, editors and file managers leave beside them.

Inkgate's own folders need none of this: they are listed by the exact names that it writes. The author's may hold any
name, so there a copy is known by the mark in its name and by the file that it stands beside.
"""

import re
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from rapidfuzz import fuzz
else:
    fuzz = lazy_import("rapidfuzz.fuzz")

_JUNK = re.compile(
    r"(?:\.|~\$|@eaDir$|@SynoResource|__MACOSX$|\$RECYCLE\.BIN$|#recycle$|lost\+found$|System Volume Information$)"
    r"|(?:e?h?thumbs\.db|desktop\.ini|Icon\r?|#.*#|.*~(?:\d+~)?)$"
    r"|.*\.(?:bak\d*|backup|old|orig|rej|sw[op]|te?mp|autosave|save|part|crdownload|lnk)$"
    r"|.*[._](?-i:BACKUP|BASE|LOCAL|REMOTE)[._]\d+\.\w+$",  # git mergetool's
    re.IGNORECASE,
)
# Only what no author would call a file: 核心冲突 is a novel's central conflict, and 副本 a dungeon.
_CONFLICT = re.compile(
    r"conflicted[ _-]copy|[(\[](?:case |SF)?conflict(?:ed)?[)\]]? [^()]*\d{4}|[(\[](?:case conflict|conflicted)"
    r"|\.sync-conflict-|[._-]conflict[_-]?\d{4}-?\d\d-?\d\d|\.conflict\d*$|(?-i:-(?:DESKTOP|LAPTOP)-[A-Z0-9]+)"
    r"|Konflikt.*\d{4}-\d\d|copie en conflit|copia en conflicto|競合コピー"
    r"|[(（].*(?:冲突|衝突)的?[副複]本|[ _(（-](?:冲突|衝突)(?:副本|文件|版本)|(?:冲突|衝突).*\d{4}-?\d\d-?\d\d",
    re.IGNORECASE,
)
_COPY_WORD = r"copy|duplicate|backup|bak|orig|conflict|[kc]opie|的?[副複][本製]|拷[贝貝]|复件|备份|備份|[冲衝]突"
_COPY_AFTER = re.compile(
    rf"(?:[ _-]*[(（\[](?:(?:\w+ )?(?:{_COPY_WORD}) ?\d*|\d+)[)）\]]|[ ._-]*(?:{_COPY_WORD})\d*| \d+)++", re.IGNORECASE
)
_COPY_BEFORE = re.compile(r"(?:copy(?: \(\d+\))? of |(?:副本|复件)(?: ?\(\d+\))?[ _-]?)+", re.IGNORECASE)
_BREAK = re.compile(r"(?<=.)(?=[ _(（\[-]|\.(?:bak|orig|copy)|的?[副複]本|拷[贝貝])")
_SUFFIXED = re.compile(r"(.+)(\.\w{1,5})")
_NAME = re.compile(r"^(?:name|title|名字|名称|姓名|标题) *[:：](.+)", re.IGNORECASE | re.MULTILINE)
_HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)
_CHAPTERS_OWN = re.compile(r"chapter-\d+(?:\.revised|-[a-z])?\.(?:md|json)")
_ALIKE = 80
"""How alike, out of 100, two texts are if one is an edited copy of the other."""
_HEAD = 20_000
_NAMES_REMEMBERED = 8192
"""The studio looks at the same names at every change to the book."""


def is_junk(name: str) -> bool:
    """A hidden file, an editor's lock or backup, or a file manager's own record."""
    return bool(_JUNK.match(name))


def copies_among(folder: Path, names: list[str], *, any_name: bool) -> set[str]:
    """Those that are copies of another. Without `any_name`, nothing is read there but what Inkgate has named."""
    present = set(names)

    def has_original(name: str) -> bool:
        beside = ((original, marked) for original, marked in _originals(name) if original in present)
        return any(not any_name or _is_copy(folder / name, folder / other, marked=marked) for other, marked in beside)

    return {name for name in names if not _CHAPTERS_OWN.fullmatch(name) and (_is_conflict(name) or has_original(name))}


@lru_cache(_NAMES_REMEMBERED)
def _is_conflict(name: str) -> bool:
    return bool(_CONFLICT.search(name))


@lru_cache(_NAMES_REMEMBERED)
def _originals(name: str) -> list[tuple[str, bool]]:
    """Each name that this one could be made from, and whether in the way that a copy's usually is."""
    stem, suffix = found.groups() if (found := _SUFFIXED.fullmatch(name)) else (name, "")
    places = (match.start() for match in _BREAK.finditer(stem))
    shortened = [(stem[:place] + suffix, bool(_COPY_AFTER.fullmatch(stem, place))) for place in places]
    return [*shortened, (name[before.end() :], True)] if (before := _COPY_BEFORE.match(name)) else shortened


def _is_copy(file: Path, original: Path, *, marked: bool) -> bool:
    """`unit 2.md` beside `unit.md` is a file of its own if it calls itself something else.

    OneDrive adds only a computer's name, so under a name with no mark it is the text that must show the copy.
    """
    try:
        if file.is_dir():
            shared = (own.name for own in file.iterdir() if not is_junk(own.name) and (original / own.name).exists())
            return any(marked or _is_copy(file / name, original / name, marked=False) for name in islice(shared, 5))
        text, other = _head(file), _head(original)
    except OSError:
        return False
    (title, named), (other_title, _) = _title(text), _title(other)
    if title and other_title and title != other_title:
        return False
    if marked:
        return bool(other_title) or not title
    return (named and title == other_title) or bool(text.strip() and fuzz.ratio(text, other) >= _ALIKE)


def _head(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="surrogateescape") as opened:
        return opened.read(_HEAD)


def _title(text: str) -> tuple[str, bool]:
    """What a text calls itself, and whether it does so in front matter and not in a heading."""
    found = _NAME.search(text) or _HEADING.search(text)
    return (found[1].partition("  #")[0].strip(" \"'“”").casefold(), found.re is _NAME) if found else ("", False)
