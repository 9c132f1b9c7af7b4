"""CanonLoom's events, knowledge and reveals, as the items of a delta."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.canonloom.cast import Cast
from novel_store.canonloom.works import number_in
from novel_store.story.names import normalise
from novel_store.story.narrative import ID_FIELDS, check_narrative_state, records_in
from schemas.base import Json
from schemas.delta import TAKEN_FROM, Change, Event, Fact, Knowledge, Move
from schemas.words import Language, _

Records = dict[str, list[Json]]
"""By file."""

_DIES = frozenset("dies died 死 死亡 死去 去世 身亡".split())
_SECRET_STATUS = {"HIDDEN": "hidden", "PARTIAL": "partly_known", "PUBLIC": "revealed"}
# By CanonLoom's status: a thread's, and a secret's.
_REVEAL_STATUS = {
    "OPEN": ("planted", "hidden"),
    "PARTIAL": ("reinforced", "hinted"),
    "PAID_OFF": ("paid", "revealed"),
    "ABANDONED": ("dropped", "hidden"),
}


def read_records(book: Book) -> Records:
    """Raise, naming the line, rather than take over a project without part of its state."""
    present = [path for path in ID_FIELDS if book.has(path)]
    check_narrative_state(book, present)
    return {path: [record for __, record in records_in(book, path)] if path in present else [] for path in ID_FIELDS}


def people_in(records: Records) -> list[str]:
    """Who acts or knows, as the records spell them."""
    named = [*(r["subject"] for r in records[paths.EVENTS]), *(r["holder"] for r in records[paths.KNOWLEDGE])]
    return list(dict.fromkeys(filter(None, map(_text, named))))


@dataclass
class Story:
    """Items by the chapter at whose end they begin to hold; 0 is before the book."""

    confirmed: defaultdict[int, list[Change]] = field(default_factory=lambda: defaultdict(list))
    proposed: defaultdict[int, list[Change]] = field(default_factory=lambda: defaultdict(list))
    unread: list[str] = field(default_factory=list)
    """The records that say too little to be used."""


class Translator:
    def __init__(self, cast: Cast, language: Language, last_settled: int) -> None:
        self._cast = cast
        self._language = language
        self._last_settled = last_settled
        self._secrets: dict[str, int] = {}

    def story(self, records: Records) -> Story:
        story = Story()
        for path, read in ((paths.EVENTS, self._event), (paths.KNOWLEDGE, self._knowledge)):
            # Canon first, so that a proposal never stands in for a secret that canon has.
            for status, items in (("CONFIRMED", story.confirmed), ("PROPOSED", story.proposed)):
                chosen = (record for record in records[path] if _text(record["status"]).upper() == status)
                for record in sorted(chosen, key=_chapter_of):
                    changes = [_marked(item, path, record) for item in read(record)]
                    items[_chapter_of(record)] += changes
                    story.unread += [] if changes else [_text(record[ID_FIELDS[path]])]
            known = ("CONFIRMED", "PROPOSED", "REJECTED")
            story.unread += [
                _text(r[ID_FIELDS[path]]) for r in records[path] if _text(r["status"]).upper() not in known
            ]
        for record in records[paths.REVEALS]:
            moves = list(self._reveal(record))
            for chapter, move in moves:
                story.confirmed[chapter].append(_marked(move, paths.REVEALS, record))
            story.unread += [] if moves else [_text(record["setup_id"])]
        story.confirmed |= {chapter: list(_joined(changes)) for chapter, changes in story.confirmed.items()}
        return story

    def _event(self, record: Json) -> Iterator[Change]:
        subject, action = _text(record["subject"]), _text(record["action"])
        if not (subject and action):
            return
        setting = ", ".join(filter(None, (_text(record.get("time")), _text(record.get("location")))))
        what = " ".join(filter(None, (_text(record["object"]), setting and f"({setting})")))
        yield Event(id="", subject=subject, action=action, object=what)
        if _text(record["status"]).upper() != "CONFIRMED":
            return
        if action.casefold() in _DIES:
            yield Fact(id="", subject=subject, aspect="life", value="dead")
        # What an event changed is free text that nothing will ever replace, so it says when it was so.
        when = _("after chapter {chapter_of}", chapter_of=_chapter_of(record))
        when = when if _chapter_of(record) else _("before the story")
        for change in _texts(record.get("changes")):
            about = self._cast.first_in(change) or subject
            yield Fact(id="", subject=about, aspect="status", key=when.say(self._language), value=change)

    def _knowledge(self, record: Json) -> Iterator[Change]:
        """Whatever someone is recorded as knowing is a secret, as far out as its `reveal_level` says."""
        who, truth = _text(record["holder"]), _text(record["proposition"])
        if not (who and truth):
            return
        status = _SECRET_STATUS.get(_text(record.get("reveal_level")).upper(), "hidden")
        if (openness := [*_SECRET_STATUS.values()].index(status)) > self._secrets.get(normalise(truth), -1):
            self._secrets[normalise(truth)] = openness
            on_the_page = bool(number_in(record.get("source_ref"))) or status == "revealed"
            yield Move(id="", ledger="secret", name=truth, status=status, text=truth, reader_knows=on_the_page)
        yield Knowledge(id="", who=who, secret=truth, stance="knows")

    def _reveal(self, record: Json) -> Iterator[tuple[int, Move]]:
        """A set-up is a secret while the reader or the protagonist is kept from it, and otherwise a thread."""
        name, status = _text(record["setup_id"]), _text(record["status"]).upper()
        if not name or status not in _REVEAL_STATUS:
            return
        reader, hero = (_text(record[key]).lower() == "true" for key in ("reader_knows", "protagonist_knows"))
        is_secret = status in ("OPEN", "PARTIAL") and not (reader and hero)
        evidence = [number for ref in _texts(record.get("evidence_refs")) if (number := number_in(ref))]
        first = number_in(record.get("introduced_in")) or min(evidence, default=0)
        last = max(first, *(evidence or [self._last_settled]))
        payoff = _text(record.get("expected_payoff"))
        # A secret's date forbids an earlier reveal, which only `allowed_reveal` asks for.
        due = number_in(payoff) if not is_secret or record.get("allowed_reveal") == "HIDDEN" else None
        notes = [_("to be paid off: {payoff}", payoff=payoff)] if payoff and not due else []
        if is_secret:
            notes.append(_("the protagonist knows") if hero else _("kept from the protagonist"))
        opening = Move(
            id="",
            ledger="secret" if is_secret else "thread",
            name=name,
            status=_REVEAL_STATUS["OPEN"][is_secret],
            text=_text(record.get("author_note")) or None,
            due=due,
            reader_knows=reader if is_secret else None,
            notes="; ".join(note.say(self._language) for note in notes) or None,
        )
        if status == "OPEN" or last > first:
            yield first, opening
        if status != "OPEN":
            yield last, opening.model_copy(update={"status": _REVEAL_STATUS[status][is_secret]})


def _chapter_of(record: Json) -> int:
    places = (record.get(key) for key in ("chapter_id", "acquired_in", "source_ref"))
    return next(filter(None, map(number_in, places)), 0)


def _marked(item: Change, path: str, record: Json) -> Change:
    return item.model_copy(update={TAKEN_FROM: f"{path}#{record[ID_FIELDS[path]]}"})


def _joined(items: list[Change]) -> Iterator[Change]:
    """One chapter's changes to one person share a slot, where each would otherwise replace the last."""
    firsts: dict[str, Fact] = {}
    for item in items:
        if isinstance(item, Fact) and item.aspect == "status":
            first = firsts.setdefault(normalise(item.subject), item)
            if first is not item:
                first.value += f"; {item.value}"
                continue
        yield item


def _text(value: Any) -> str:
    """CanonLoom checks that a field is there, and never what it holds."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(part)}" for key, part in value.items())
    return (
        ", ".join(_texts(value)) if isinstance(value, list) else " ".join(str("" if value is None else value).split())
    )


def _texts(value: Any) -> list[str]:
    return list(filter(None, map(_text, value if isinstance(value, list) else [value])))
