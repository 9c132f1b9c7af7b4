"""A folder of chapter files, in the order of their numbers. A folder inside it is a volume."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from manuscripts.headings import CHAPTER_WORDS, Trust, label_of, reads_as_title
from manuscripts.lines import PAGE_TOP, Document, Line, printable
from manuscripts.manuscript import listed
from manuscripts.numerals import CHINESE, value_of
from manuscripts.readers.file import MARKDOWN
from schemas.words import _

_SUFFIXES = (".txt", ".text", ".docx", *MARKDOWN)
_OPENINGS = re.compile(
    r"prologue|preface|foreword|introduction|prelude|letter|楔子|[自代原]?序|前言|引[子言]", re.IGNORECASE
)
_VOLUME, _CHAPTER = 1, 2


def files_in(folder: Path, passes_over: Callable[[Path], bool], depth: int = 3) -> tuple[list[Path], list[Path]]:
    """The files to read, in order, and those that are passed over. A link is never followed."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$", "__MACOSX"))]
    readable = [entry for entry in entries if not entry.is_symlink() and (entry.is_dir() or _is_text(entry))]
    named = [entry for entry in readable if _is_named_as_story(entry)]
    wanted = set(named if 2 * len(named) >= len(readable) else readable)
    files, passed_over = [], [entry for entry in entries if entry not in wanted]
    for entry in sorted(wanted, key=_order):
        if not entry.is_dir():
            files.append(entry)
        elif depth and not passes_over(entry):
            inner = files_in(entry, passes_over, depth - 1)
            files, passed_over = files + inner[0], passed_over + inner[1]
        else:
            passed_over.append(entry)
    return files, passed_over


def _is_text(file: Path) -> bool:
    return file.is_file() and file.suffix.lower() in _SUFFIXES and file.stem.lower() not in ("readme", "license")


def _name(entry: Path) -> str:
    return " ".join(printable(entry.name if entry.is_dir() else entry.stem).replace("_", " ").split())


def _is_named_as_story(entry: Path) -> bool:
    return entry.is_dir() or bool(re.search(r"\d", entry.stem) or label_of(_name(entry)))


def _order(entry: Path) -> tuple[int, list[int], str]:
    name = _name(entry)
    label = label_of(name)
    numbers = [value_of(numeral) for numeral in re.findall(rf"\d{{1,12}}|(?<=[第卷外]){CHINESE}", name)]
    if label and label.kind == "extra":
        return (0 if _OPENINGS.match(name) else 2), numbers, name
    if label and label.number is not None and not label.volume and not name[0].isdecimal():
        numbers = [label.number, *numbers[1:]]
    return 1, numbers or ["上中下".find(name[:1])], name.casefold()


def joined(folder: Path, parts: dict[Path, Document], passed_over: list[Path]) -> Document:
    """With a chapter to a file, each file is one whatever it says. Files that hold several are split as one text."""
    encodings = Counter(part.encoding for part in parts.values())
    whole = Document([], "folder", ", ".join(name for name, __ in encodings.most_common()))
    several = any(_holds_several(part.lines) for part in parts.values())
    whole.chapter_level, volume = 0 if several else _CHAPTER, folder
    in_volumes = len({file.parent for file in parts}) > 1
    for file, part in parts.items():
        name = file.relative_to(folder).as_posix()
        for line in chain(part.lines, *part.hidden.values()):
            line.file = name
        for what, lines in part.hidden.items():
            whole.hidden.setdefault(what, []).extend(lines)
        if in_volumes and file.parent not in (volume, folder):
            volume = file.parent
            whole.lines.append(Line(1, _name(volume), PAGE_TOP, level=_VOLUME, file=name))
        if several:
            own = any(line.level or label_of(line.text) for line in part.lines)
            heading = [] if own else [Line(1, part.title or _name(file), PAGE_TOP, level=_CHAPTER, file=name)]
            whole.lines += heading + part.lines
        else:
            whole.lines += _as_one_chapter(part.lines, part.title or _title_in(_name(file)), name)
        whole.asides += part.asides
        whole.warnings += part.warnings
    if names := listed(sorted(entry.relative_to(folder).as_posix() for entry in passed_over)):
        whole.warnings.append(_("Not read, as not chapter files: {names}.", names=names))
    return whole


def _holds_several(lines: list[Line]) -> bool:
    labels = (label for line in lines if (label := label_of(line.text)) and label.trust == Trust.FIRM)
    return len({label.number for label in labels if label.family in CHAPTER_WORDS}) > 1


def _title_in(name: str) -> str:
    """`003 - Prologue` is the prologue, and `book-12` has only its number."""
    rest = re.sub(r"^\d+[\s.、-]*", "", name)
    if (
        rest != name
        and (label := label_of(rest))
        and label.trust
        and (label.kind == "extra" or label.family in CHAPTER_WORDS)
    ):
        return rest
    numbers = re.findall(r"\d{1,6}", name)
    says_more = (label := label_of(name)) and label.kind != "volume"
    return numbers[0] if len(numbers) == 1 and name.endswith(numbers[0]) and not says_more else name


def _as_one_chapter(lines: list[Line], fallback: str, file: str) -> list[Line]:
    labels = [label_of(line.text) for line in lines[:3]]
    at = next((at for at, label in enumerate(labels) if label and label.trust and label.family in CHAPTER_WORDS), 0)
    if not all(line.level or reads_as_title(line.text) for line in lines[:at]):
        at = 0
    own = labels[at] if labels else None
    repeats_name = len(lines) > 1 and fallback.endswith(lines[0].text) and reads_as_title(lines[0].text)
    if lines and (lines[at].level or (own and own.trust)):
        heading, above, body = lines[at], lines[:at], lines[at + 1 :]
        named = label_of(fallback)
        if not own and named and named.kind == "extra":
            heading.text = f"{fallback}: {heading.text}"
    else:
        heading, above, body = Line(1, fallback, PAGE_TOP, file=file), [], lines[repeats_name:]
    for line in body:
        line.level = line.level and line.level + _CHAPTER
    for line in above:
        line.level = _VOLUME if (label := label_of(line.text)) and label.kind == "volume" else 0
    heading.level = _CHAPTER
    return [*(line for line in above if line.level), heading, *(line for line in above if not line.level), *body]
