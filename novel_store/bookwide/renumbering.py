"""A chapter more or less: all that belongs to a later chapter, or names one, moves with it."""

import math
import re
from collections.abc import Sequence
from functools import cached_property, partial

from manuscripts.decoding import decode
from novel_store.book import paths
from novel_store.book.extras import new_slot, slots
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import Files
from novel_store.bookwide.headings import numeral_in
from novel_store.bookwide.open_work import carry_over, withdraw_tasks
from novel_store.bookwide.plans import emptied_plans, moved_outline, moved_plan
from novel_store.bookwide.rewriter import Edit, Rewriter, in_style_of
from novel_store.chapters.work import Work
from novel_store.disk.files import json_bytes
from novel_store.disk.markdown_files import restamped
from novel_store.plans.tree import authors_outline
from novel_store.story.rows import end_of, start_of
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.lessons import Learning
from schemas.plans import PLAN_NAME
from schemas.steps import Entry, Frozen
from schemas.words import _

_WORK_ID = re.compile(r"(?<!\dZ-)chapter-(\d{3,9})(?!\d)")
"""But not at the end of a run's id, which never changes."""
_REF = re.compile(r"^\d{1,9}(?=\.[A-Za-z]\d+$)")
_NUMBER_IN = {
    **dict.fromkeys(("ref", "follows", "confirms", "label", "event_id", "knowledge_id"), _REF),
    **dict.fromkeys(("next_action", "next_command"), re.compile(r"(?<=[a-z] )\d{1,9}(?= |$)")),
    **dict.fromkeys(("complaint", "dismissed"), re.compile(r"(?<==:)\d{1,9}$")),  # That something is overdue.
}
_LOOKS_ONLY_BACK = ("drafts/", "manuscript/", "reviews/", "traces/", "handoffs/", "workspace/", "tasks/")
_DUE = re.compile(r"(?<=^due: )\d{1,9}", re.MULTILINE)
PLAN_FILE = re.compile(rf"plan/(?:volumes/|arcs/)?(?:{PLAN_NAME.pattern})\.md|{paths.OUTLINE}")


class Renumberer(Rewriter):
    def __init__(self, book: Book, before: Files, chapter: int, step: int) -> None:
        """`step` is 1 to make room before `chapter`, and -1 to take it out."""
        super().__init__(book, before)
        self.chapter, self.step = chapter, step
        self._moved = emptied_plans(book, chapter) if step < 0 else {}
        for slot in (extras := slots(book)):
            joins = [other.order for other in extras if other.after == chapter - 1 and slot.after == chapter]
            if slot.after >= chapter:
                order = slot.order + (max(joins, default=0) if step < 0 else 0)
                self._moved[slot.path] = new_slot(slot.after + step, order, slot.kind).path

    def number(self, old: int) -> int:
        """What names a chapter that is taken out comes to name the one that takes its place."""
        return max(self.chapter, old + self.step) if old >= self.chapter else old

    def takes_out(self, number: object) -> bool:
        return self.step < 0 and number == self.chapter

    def rewrite(self, works: list[Work]) -> None:
        for work in works:
            if not isinstance(work.target, int):
                raise InkgateError(
                    _("{work} is being planned. Choose one of its options, or `cancel` it, first.", work=work.name),
                    next_command="inkgate status",
                )
        self.rewrite_files()
        for work in works:
            number = int(work.target)
            if self.takes_out(number):
                withdraw_tasks(self, work)
            else:
                carry_over(self, work, self.number(number), partial(self._follows_another, number))

    def _follows_another(self, number: int, entries: list[Entry]) -> None:
        """A chapter that comes to follow another is checked against that one's ending, as if written ahead."""
        for entry in entries:
            if isinstance(entry.step, Frozen) and number >= self.chapter and not self.book.is_settled(number):
                entry.step.package.ahead |= self.step > 0 or number == self.chapter + 1

    def moved_runs(self, aside: str) -> list[tuple[str, str]]:
        """Folder by folder, so that no file in them changes."""
        numbers = [number for number in self.book.chapters_in("runs", "") if number >= self.chapter]
        return [
            (paths.work_paths(n).runs, aside if self.takes_out(n) else paths.work_paths(self.number(n)).runs)
            for n in sorted(numbers, reverse=self.step > 0)
        ]

    def path(self, old: str) -> str | None:
        if old in self._moved:
            return self._moved[old]
        if (number := paths.chapter_in(old)) is None or number < self.chapter:
            return old
        if not self.takes_out(number):
            return old.replace(paths.work_id(number), paths.work_id(self.number(number)), 1)
        # What it cost still counts.
        return old.replace(paths.work_id(number), paths.REMOVED, 1) if old.startswith(paths.SPENDING) else None

    def content(self, path: str, raw: bytes) -> bytes:
        if path.startswith(_LOOKS_ONLY_BACK) and (paths.chapter_in(path) or self.chapter) < self.chapter:
            return raw
        if path == paths.OUTLINE:
            return json_bytes(moved_outline(authors_outline(self.book), self.chapter, self.step).data())
        if PLAN_FILE.fullmatch(path):
            text = decode(raw, path)
            return raw if (new := moved_plan(path, text, self.chapter, self.step)) == text else in_style_of(raw, new)
        if self.step < 0 and path in (paths.EVENTS, paths.KNOWLEDGE):
            own = re.compile(rf'\{{"\w+_id": "{self.chapter}\.[a-z]\d+".*\n?')
            raw = own.sub("", decode(raw, path)).encode()
        if self.step < 0 and path == paths.LEARNING:
            raw = self._without_its_corrections(self.book.read(Learning, path))
        return super().content(path, raw)

    def _without_its_corrections(self, learning: Learning) -> bytes:
        """They would pass for those of the chapter that takes its number. The lessons themselves hold."""
        for lesson in learning.lessons:
            lesson.evidence = [each for each in lesson.evidence if each.chapter != self.chapter]
            lesson.cases = [each for each in lesson.cases if each.chapter != self.chapter]
        return json_bytes(learning.data())

    def edits(self, text: str, chapter: int | None) -> Sequence[Edit]:
        if chapter is None or chapter < self.chapter or not (numeral := numeral_in(text)):
            return []
        ahead = numeral.value - chapter
        if ahead and (ahead != self.heading_ahead or chapter >= self._numbering_restarts):
            return []
        end = numeral.start + len(numeral.written)
        return [Edit(numeral.start, end, numeral.respelled(max(1, numeral.value + self.step)))]

    @cached_property
    def heading_ahead(self) -> int:
        """How far the headings' numbers are from the book's, where the change is: an import may begin at 101."""
        return next(iter(self._headings_ahead.values()), 0)

    @cached_property
    def _numbering_restarts(self) -> float:
        """As it does in each volume of some books. From there on, headings stay as they are."""
        return next((n for n, ahead in self._headings_ahead.items() if ahead != self.heading_ahead), math.inf)

    @cached_property
    def _headings_ahead(self) -> dict[int, int]:
        own = ((n, paths.chapter_paths(n).manuscript) for n in range(self.chapter, self.book.next_chapter()))
        found = ((n, numeral_in(self.prose(path).text)) for n, path in own if path in self.before)
        return {number: numeral.value - number for number, numeral in found if numeral}

    def sheet(self, text: str) -> str:
        return restamped(text, partial(_DUE.sub, self._in_digits), self._moment)

    def _moment(self, old: int) -> int:
        """What held from the start of the chapter holds from the start of the one that takes its number."""
        if old <= start_of(self.chapter):
            return old
        return old + 2 * self.step if self.step > 0 or old > end_of(self.chapter) else old - 1

    def string(self, key: str, value: str) -> str:
        if pattern := _NUMBER_IN.get(key):
            value = pattern.sub(self._in_digits, value)
        if "chapter-" not in value:
            return value
        return _WORK_ID.sub(lambda found: paths.work_id(self.number(int(found[1]))), value)

    def _in_digits(self, found: re.Match[str]) -> str:
        return str(self.number(int(found[0])))

    def fields(self, old: Json, new: Json) -> None:
        for key in ("chapter", "due"):
            if type(old.get(key)) is int:
                new[key] = self.number(old[key])
        if "confirms" in old and "origin" in old:
            self._authors_change(old, new)
        elif "ref" in old and "quote" in old and self.takes_out(old.get("chapter")):
            new["removed"] = True
        elif type(old.get("first")) is int:
            self._range(old, new)
        elif isinstance(old.get("stretches"), list):
            new["stretches"] = [each for each in new["stretches"] if not self._is_emptied(each)]
        elif "tokens" in old and "number" in old:
            self._window_chapter(old, new)

    def _range(self, old: Json, new: Json) -> None:
        """Of a batch, a note, a window or a stretch of the outline. A volume takes in a chapter put at its head."""
        opens_volume = old.get("kind") == "volume" and old["first"] == self.chapter
        new["first"] = old["first"] if opens_volume else self.number(old["first"])
        if type(last := old.get("last")) is int and last >= self.chapter:
            new["last"] = last + self.step
            if "approve_clean" in old and new["last"] < new["first"]:
                new |= {"last": new["first"], "state": "cancelled"}

    def _is_emptied(self, stretch: Json) -> bool:
        return (stretch.get("first"), stretch.get("last")) == (self.chapter, self.chapter - 1)

    def _authors_change(self, old: Json, new: Json) -> None:
        if old["origin"] != "confirm":
            new["chapter"] = self._moment(start_of(old["chapter"])) // 2
        elif self.takes_out(old["chapter"]):
            new |= {"chapter": max(1, self.chapter - 1), "items": [], "confirms": []}

    def _window_chapter(self, old: Json, new: Json) -> None:
        """A chapter's context names the texts that it had, which must stay readable."""
        new["number"] = self.number(old["number"])
        if (text := self.rewritten(old["sha256"])) and old["start"]:
            new["start"] = text.offset(old["start"])
        if (
            self.takes_out(old["number"])
            and (path := paths.work_paths(self.chapter).text(old["sha256"])) in self.before
        ):
            self.after[path] = self.before[path]
