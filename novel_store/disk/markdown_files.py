"""Cards, ledger entries and plans as Markdown files with YAML front matter.

A card or an entry carries a stamp: the moment that it shows, and a hash of the rest. So a hand edit can be told, and
compared with what the file said before, from the file alone. It ends with its history, a list that Inkgate writes.
Everything else in its body, wherever it was typed, is the author's notes.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import ValidationError

from novel_store.disk.front_matter import Line, lines_of, read_fields, updated, yaml_lines
from novel_store.disk.typed_values import as_meant
from novel_store.disk.validation import M
from schemas.base import sha256
from schemas.cards import Card, LedgerEntry
from schemas.errors import InkgateError, Wrong, faults
from schemas.plans import Outline
from schemas.spellings import meant
from schemas.words import Language, Words, _

LONGEST_FRONT = 500_000
STAMP_KEY = "inkgate"
_FIELDS = (STAMP_KEY, *Card.model_fields, *LedgerEntry.model_fields, *Outline.model_fields)
# Word, and most phones, turn --- into one long dash.
_FENCE = re.compile(r"^[^\S\n]?(?:\\?[-－]{2,}|[-－]*[—–―─][-－—–―─]*)[^\S\n]*$\n?", re.MULTILINE)
_NESTED = re.compile(r"^  [^#\n]*\n", re.MULTILINE)
_STAMP = re.compile(
    r"^[^\S\n]*inkgate[:：][^\S\n]*[\"'“”]?(?P<moment>\d{1,12})-(?P<hash>\w+)[\"'“”]?[^\S\n]*\n?", re.MULTILINE
)
_REMARK = _("edit anything above this line, then run `inkgate sync`. What follows is rewritten.")
_DIVIDER = re.compile(r"^\\?<!(?:--|[—–]) ?inkgate:(?P<said>.*?)(?: \[(?P<hash>\w{6})\])? ?(?:--|[—–])>", re.MULTILINE)
_HISTORY_LINE = re.compile(
    r"^[-*] +(?:(?P<ref>a?\d+\.\S*) .*|\d+ earlier: see `inkgate state NAME`|更早的 \d+ 条见 inkgate state 名字)\n?",
    re.MULTILINE,
)


class _Parts(NamedTuple):
    before: str
    front: str
    body: str
    first_line: int = 1
    """Of the front matter."""


@dataclass(frozen=True)
class MarkdownFile:
    path: str
    text: str
    then: str = "sync"
    """The command that reads it."""

    @property
    def shown_moment(self) -> int | None:
        stamp = _STAMP.search(self.text)
        return int(stamp["moment"]) if stamp else None

    @property
    def edited(self) -> bool:
        stamp = _STAMP.search(self.text)
        return not stamp or stamp["hash"] != _hash(self.unstamped)

    @property
    def unstamped(self) -> str:
        return _STAMP.sub("", self.text, count=1)

    @cached_property
    def _parts(self) -> _Parts:
        text, fences = self.text, _FENCE.finditer(self.text)
        first, second = next(fences, None), next(fences, None)
        before = text[: first.start()] if first else text
        if first:
            front = text[first.end() : second.start()] if second else text[first.end() :].partition("\n\n")[0]
            proper = not before.strip() and first[0].strip() == "---"
            likely = not proper and any(_fields_in(front))
            if second and (proper or likely):
                return _Parts(before, front, text[second.end() :], before.count("\n") + 2)
            if proper or (likely and not before.strip()):
                raise self.error(1, _("the front matter has no closing ---"))
        # With no fence above them, lines may as well be prose, unless they begin with a name and all are fields.
        opening = before if first and _fields_in(before) else text.partition("\n\n")[0]
        if (found := _fields_in(opening)) and found[0] in ("name", "title") and (all(found) or STAMP_KEY in found):
            return _Parts("", opening, text[first.end() if first and opening == before else len(opening) :])
        if _STAMP.search(text):
            raise self.error(1, _("the fields must stand between two lines of ---"))
        return _Parts("", "", text)

    @property
    def front(self) -> str:
        return self._parts.front

    @cached_property
    def lines(self) -> list[Line]:
        if len(self.front) > LONGEST_FRONT:
            most = f"{LONGEST_FRONT:,}"
            raise self.error(1, _("the front matter is over {most} characters", most=most))
        return lines_of(self.front)

    @cached_property
    def notes(self) -> str:
        """The author's own text, but for any that they typed on a line of the history."""
        before, __, body = self._parts[:3]
        divider = _DIVIDER.search(body)
        above, below = (body[: divider.start()], body[divider.end() :]) if divider else (body, "")
        said = divider["said"].replace(_REMARK.en, "").replace(_REMARK.zh, "") if divider else ""
        above = _HISTORY_LINE.sub("", above) if self.shown_moment is not None and not divider else above
        return "\n\n".join(part.strip() for part in (before, above, said, _HISTORY_LINE.sub("", below)) if part.strip())

    @property
    def doubtful_history(self) -> list[re.Match[str]]:
        """The lines of the history, unless its hash shows that nobody has typed on any."""
        divider = _DIVIDER.search(body := self._parts.body)
        start = divider.end() if divider else 0 if self.shown_moment is not None else len(body)
        found = list(_HISTORY_LINE.finditer(body, start))
        return [] if divider and divider["hash"] == _history_hash(body, start) else found

    def holds_the_authors_words(self, fields: Iterable[str]) -> bool:
        """In its front matter: a comment, a key of their own, or their own way to spell one of these."""
        # A hero's card has hundreds of lines under its fields, where only one with a # could be the author's.
        lines = lines_of(_NESTED.sub("", self.front)) if self.front.startswith("name:") else self.lines
        return any(line.comment or (line.opens_field and line.key not in (STAMP_KEY, *fields)) for line in lines)

    def read(self, model: type[M], **defaults: object) -> M:
        try:
            if not isinstance(fields := read_fields(self.lines), dict):
                raise Wrong(_("the front matter must be lines of `field: value`"), 0)
            typed = as_meant(model, {key: value for key, value in fields.items() if key != STAMP_KEY})
            return model.model_validate(typed | {key: value for key, value in defaults.items() if not typed.get(key)})
        except Wrong as error:
            line = self._parts.first_line + error.where if isinstance(error.where, int) else self.line_of(error.where)
            raise self.error(line, error.words) from None
        except ValidationError as error:
            place = [str(part) for part in error.errors()[0]["loc"]]
            raise self.error(self.line_of(*place[:2]), faults(error)) from None

    def line_of(self, *keys: str) -> int:
        """The line of a field, or of one under it, however the author spelled it."""
        at = 0
        for key in keys:
            lines = ((n, line) for n, line in enumerate(self.lines) if n >= at and meant(line.key or "", [key]))
            at = min(lines, key=lambda pair: (not at and pair[1].indent > 0, pair[0]), default=(at, None))[0]
        return self._parts.first_line + at

    def error(self, line: int, what: Words) -> InkgateError:
        return InkgateError(
            _(
                "{path}, line {line}: {what}. The file is left as it is: mend it, then {then}.",
                path=self.path,
                line=line,
                what=what,
                then=self.then,
            ),
            next_command=f"inkgate {self.then}",
        )


def _fields_in(text: str) -> list[str | None]:
    """For each line that is not indented, its field if it has one. Nothing, unless all are lines of `key: value`."""
    lines = [line for line in lines_of(text[:LONGEST_FRONT]) if not line.blank and not line.indent and not line.dash]
    return [meant(line.key or "", _FIELDS) for line in lines] if all(line.key for line in lines) else []


def render_sheet(
    fields: dict[str, Any], notes: str, history: list[str], moment: int, old: MarkdownFile | None, language: Language
) -> str:
    front = "".join(yaml_lines(fields))
    if old and old.holds_the_authors_words(fields):
        front = updated(lines_of(_STAMP.sub("", old.front)), fields)
    listed = "\n".join(history)
    divider = f"<!-- inkgate: {_REMARK.say(language)} [{_hash(listed)[:6]}] -->"
    body = "\n\n".join(part for part in (notes, divider, listed) if part)
    plain = f"---\n{front}---\n\n{body}\n"
    return f'---\n{front}inkgate: "{moment}-{_hash(plain)}"\n---\n\n{body}\n'


def as_edited(text: str) -> str:
    """With a stamp that no longer holds, as if a hand had made it so."""
    return _STAMP.sub(lambda stamp: stamp[0].replace(stamp["hash"], "edited"), text, count=1)


def restamped(text: str, change: Callable[[str], str], moment: Callable[[int], int] = int) -> str:
    """A card after a change that is no edit of the author's: each of its hashes holds if it held before."""
    if not (stamp := _STAMP.search(text)):
        return change(text)
    above, below = change(text[: stamp.start()]), change(text[stamp.end() :])
    if (divider := _DIVIDER.search(text, stamp.end())) and divider["hash"] == _history_hash(text, divider.end()):
        end = found.end() if (found := _DIVIDER.search(below)) else 0
        below = below.replace(f"[{divider['hash']}]", f"[{_history_hash(below, end)}]", 1)
    digest = stamp["hash"] if MarkdownFile("", text).edited else _hash(above + below)
    line = stamp[0].replace(f"{stamp['moment']}-{stamp['hash']}", f"{moment(int(stamp['moment']))}-{digest}")
    return above + line + below


def _history_hash(text: str, start: int) -> str:
    return _hash("".join(line[0] for line in _HISTORY_LINE.finditer(text, start)))[:6]


def _hash(text: str) -> str:
    return sha256("\n".join(line.rstrip() for line in text.strip().split("\n")))[:12]
