"""The continuity rules: a chapter's delta, read in page order against the state before it.

Only what happens in the story's present is held to them. A dream, a memory, a lie and hearsay raise nothing.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from manuscripts.prose import estimate_tokens
from novel_store.story.names import normalise
from novel_store.story.near_matches import agree, is_misspelling, one_holds_other
from novel_store.story.rows import Row
from novel_store.story.state import State, slot
from schemas.delta import LIFE_CYCLES, OPEN_STATES, Change, Delta, Entity, Fact, Grounded, Knowledge, Move, Use
from schemas.findings import Category, Finding, Span
from schemas.vocabulary import VOCABULARY
from schemas.words import Language, Words, _

_GONE = ("lost", "destroyed")
_PLAIN_VALUE = 10
"""In tokens."""
_MOST_OVERDUE = 5


@dataclass(frozen=True)
class Breach:
    rule: str
    issue: Words
    against: Row | None
    claim: str = ""
    category: Category = "continuity"
    certain: bool = True
    """False where the record, and not the chapter, may be what is wanting."""

    @property
    def complaint(self) -> str:
        """By what is claimed against what, not by wording or row, so that it is the same in any draft and chapter."""
        row, fact = self.against, ""
        if row:
            fact = f"{slot(row.kind, row.subject, row.key)}={'' if row.kind == 'ledger' else normalise(row.value)}"
        return f"{self.rule}:{fact}:{normalise(self.claim)}"

    def finding(self, span: Span | None, language: Language, *, strict: bool = False) -> Finding:
        return Finding(
            raised_by="code",
            rule=self.rule,
            severity="MAJOR" if self.certain or (strict and self.rule != "overdue") else "MINOR",
            category=self.category,
            issue=self.issue.say(language),
            span=span,
            against=self.against.evidence(language) if self.against else None,
            complaint=self.complaint,
        )


class Continuity:
    """Reads one chapter. `state` is at its start."""

    def __init__(self, delta: Delta, state: State) -> None:
        self._delta = delta
        self._state = state
        self._chapter = state.moment // 2
        self._so_far: dict[str, Row] = {}
        self._handed_over: set[tuple[str, str, int]] = set()
        self._entities = [item for item in delta.items if isinstance(item, Entity) and item.verified]
        self._new_names = {
            normalise(name): self._known_as(entity)
            for entity in self._entities
            for name in (entity.name, *entity.aliases)
        }

    def breaches(self) -> list[tuple[Change | Use, Breach]]:
        """Each with the item at fault, other than those that the author has dismissed."""
        found = ((item, breach) for item in self._in_page_order() for breach in self._read(item))
        return [(item, breach) for item, breach in found if not self._state.was_dismissed(breach.complaint)]

    def _in_page_order(self) -> list[Change | Use]:
        def place(item: Change | Use) -> tuple[int, int]:
            # Within a paragraph, a thing may be got and used in either order, and someone may act and then die.
            ends = isinstance(item, Fact) and item.value in ("dead", *_GONE)
            return item.span.paragraph if item.span else 0, 1 if isinstance(item, Use) else 2 if ends else 0

        return sorted((item for item in [*self._delta.items, *self._delta.uses] if item.span), key=place)

    def _read(self, item: Change | Use) -> Iterator[Breach]:
        match item:
            case Entity():
                yield from self._name_drift(item)
            case Fact(frame="present", believer=""):
                yield from self._fact(item)
            case Move():
                yield from self._move(item)
            case Knowledge():
                self._note(item, "knowledge", self._name(item.who), item.secret, item.stance)
            case Use(frame="present"):
                yield from self._dead_acting(item)
                yield from self._lacks_it(item) if item.how == "handles" else ()
                yield from self._knows_too_soon(item) if item.how == "knows" else ()

    def _known_as(self, entity: Entity) -> str:
        return next(filter(None, map(self._state.resolve, (entity.name, *entity.aliases))), entity.name)

    def _name(self, name: str) -> str:
        return self._state.resolve(name) or self._new_names.get(normalise(name), name)

    def _get(self, kind: str, subject: str, key: str = "") -> Row | None:
        return self._so_far.get(slot(kind, subject, key)) or self._state.get(kind, subject, key)

    def _note(self, item: Grounded, kind: str, subject: str, key: str, value: str, extra: str = "{}") -> None:
        assert item.span
        ref, said = f"{self._chapter}.{item.id}", item.span
        row = Row(ref, kind, subject, key, value, "", "", extra, said.quote, said.paragraph, self._state.moment + 1)
        self._so_far[slot(kind, subject, key)] = row

    def _fact(self, fact: Fact) -> Iterator[Breach]:
        subject = self._name(fact.subject)
        key = self._name(fact.key) if fact.aspect in ("kin", "relation") else fact.key
        value = self._name(fact.value) if fact.aspect in ("place", "holder") else fact.value
        before = self._get(fact.aspect, subject, key)
        breaches = list(self._contradiction(fact, subject, value, before)) if before and not fact.changed else []
        yield from breaches
        if any(breach.certain and not self._state.was_dismissed(breach.complaint) for breach in breaches):
            return  # The rest of the chapter is read against the truth, not against the slip.
        if before and fact.aspect == "holder" and fact.span:
            self._handed_over.add((subject, before.value, fact.span.paragraph))
        self._note(fact, fact.aspect, subject, key, value)

    def _contradiction(self, fact: Fact, subject: str, value: str, before: Row) -> Iterator[Breach]:
        was = before.value
        if fact.aspect in ("trait", "kin") and not agree(was, value):
            what = _("{subject}'s {key}", subject=subject, key=fact.key)
            if fact.aspect == "kin":
                what = _("What {key} is to {subject}", key=before.key, subject=subject)
            issue = _("{what} was “{was}”, and here is “{value}”.", what=what, was=was, value=value)
            # A long value is a description, and whether two of those agree is for the auditor to judge.
            plain = max(estimate_tokens(was), estimate_tokens(value)) <= _PLAIN_VALUE
            yield Breach("fixed-trait" if fact.aspect == "trait" else "kinship", issue, before, value, certain=plain)
        elif fact.aspect == "life" and (was, value) == ("dead", "alive"):
            yield _dead(subject, before)
        elif fact.aspect == "holder" and was == "destroyed" and value not in _GONE:
            yield _gone(subject, before, value)
        elif fact.aspect == "time" and was.isdecimal() and value.isdecimal() and int(value) < int(was):
            issue = _(
                "Time runs backward: the story had reached {key} (day {was}), and this is {fact_key} (day {value}).",
                key=before.key,
                was=was,
                fact_key=fact.key,
                value=value,
            )
            # Within one chapter, the later date may have been only spoken of.
            yield Breach("time-backward", issue, before, value, certain=before.chapter < self._chapter)
        elif fact.aspect == "place" and fact.key:
            for other in [before, *reversed(self._state.history("place", subject)[-20:])]:
                if normalise(other.key) == normalise(fact.key) and not self._same_place(other.value, value):
                    issue = _(
                        "At {key}, {subject} is both at {value} and at {other_value}.",
                        key=fact.key,
                        subject=subject,
                        value=other.value,
                        other_value=value,
                    )
                    yield Breach("two-places", issue, other, value)
                    break

    def _same_place(self, one: str, other: str) -> bool:
        """A room is in its house, and the house in its town."""

        def around(place: str) -> Iterator[str]:
            for __ in range(5):
                yield place
                if not (row := self._get("place", place)):
                    return
                place = row.value

        return any(one_holds_other(outer, other) for outer in around(one)) or any(
            one_holds_other(outer, one) for outer in around(other)
        )

    def _dead_acting(self, use: Use) -> Iterator[Breach]:
        who = self._name(use.who)
        if (life := self._get("life", who)) and life.value == "dead":
            yield _dead(who, life)

    def _lacks_it(self, use: Use) -> Iterator[Breach]:
        who, thing = self._name(use.who), self._name(use.what)
        held = self._get("holder", thing)
        assert use.span
        if not held or held.value == who or (thing, who, use.span.paragraph) in self._handed_over:
            return
        if held.value in _GONE:
            yield _gone(thing, held, who)
        elif (holder := self._state.get("entity", held.value)) and holder.key == "character":
            on_stage = any(u.frame == "present" and self._name(u.who) == held.value for u in self._delta.uses)
            issue = _("{who} uses {thing}, which {value} has.", who=who, thing=thing, value=held.value)
            # With its holder in the chapter, it may simply have been passed across.
            yield Breach("lacks-item", issue, held, who, certain=not on_stage)

    def _knows_too_soon(self, use: Use) -> Iterator[Breach]:
        who, secret = self._name(use.who), self._state.get("ledger", use.what, "secret")
        now, stance = self._get("ledger", use.what, "secret"), self._get("knowledge", who, use.what)
        if secret and now and now.value != "revealed" and not (stance and stance.value in ("knows", "suspects")):
            truth = secret.details.get("text") or secret.subject
            issue = _("{who} relies on something they have not learned: {truth}", who=who, truth=truth)
            first = self._state.history("ledger", use.what, "secret")[0]
            yield Breach("unlearned", issue, stance or first, who, category="information")

    def _move(self, move: Move) -> Iterator[Breach]:
        before, name = self._get("ledger", move.name, move.ledger), move.name
        __, closed = LIFE_CYCLES[move.ledger]
        entry = before.details if before else {}
        if not before and move.status in ("fulfilled", "settled", "paid"):
            issue = _("«{name}» is paid off, but was never set up.", name=name)
            yield Breach("no-set-up", issue, None, name, category="reader_promise", certain=False)
        elif before and move.ledger == "secret":
            if (
                move.status in ("partly_known", "revealed")
                and move.status != before.value
                and self._chapter < entry.get("due", 0)
            ):
                issue = _("«{name}» comes out here, and is not to before chapter {due}.", name=name, due=entry["due"])
                yield Breach("told-too-early", issue, before, category="information")
        elif before and before.value in ("settled", "forgiven") and move.status not in (*closed, "incurred"):
            issue = _(
                "«{name}» is treated as still owing, and was {status}.",
                name=name,
                status=VOCABULARY[f"status.{before.value}"],
            )
            yield Breach("debt-reopened", issue, before)
        self._note(
            move, "ledger", name, move.ledger, move.status, json.dumps(entry | ({"due": move.due} if move.due else {}))
        )

    def _name_drift(self, entity: Entity) -> Iterator[Breach]:
        new = [name for name in (entity.name, *entity.aliases) if not self._state.resolve(name)]
        if known := self._state.get("entity", self._known_as(entity)):
            rivals = [known]
        elif entity.type == "character":
            # Someone new, with nearly the name of someone who is not in the chapter, may be that person.
            present = {self._name(use.who) for use in self._delta.uses}
            near = {owner for name, owner in self._state.names if name == owner and is_misspelling(entity.name, name)}
            rivals = [row for owner in sorted(near - present) if (row := self._state.get("entity", owner))]
        else:
            return
        for rival in rivals[:1]:
            for name in (name for name in new if is_misspelling(name, rival.subject)):
                issue = _("{subject} is called {name} here.", subject=rival.subject, name=name)
                if not known:
                    issue = _("{name} is new, and easily taken for {subject}.", name=name, subject=rival.subject)
                first = self._state.history("entity", rival.subject)[0]
                yield Breach("name-drift", issue, first, name, certain=bool(known))

    def overdue(self) -> Iterator[Breach]:
        late = "r.standing = 'open' AND r.key != 'secret' AND json_extract(r.extra, '$.due') BETWEEN 1 AND ?"
        breaches = []
        for row in self._state.rows(late, self._chapter - 1, order="r.id DESC LIMIT 50"):
            now, due = self._get("ledger", row.subject, row.key), row.details["due"]
            if now and now.value in OPEN_STATES and now.details["due"] == due:
                issue = _(
                    "«{subject}» was due by chapter {due}, and this chapter ends with it still open.",
                    subject=row.subject,
                    due=due,
                )
                first = self._state.history("ledger", row.subject, row.key)[0]
                breaches.append(Breach("overdue", issue, first, str(due), category="reader_promise", certain=False))
        yield from [breach for breach in breaches if not self._state.was_dismissed(breach.complaint)][:_MOST_OVERDUE]


def _dead(who: str, death: Row) -> Breach:
    return Breach("dead-acting", _("{who} acts here, and is dead.", who=who), death)


def _gone(thing: str, loss: Row, who: str) -> Breach:
    lost = _("{who} has {thing}, which was lost.", who=who, thing=thing)
    destroyed = _("{who} has {thing}, which was destroyed.", who=who, thing=thing)
    return Breach("lacks-item", lost if loss.value == "lost" else destroyed, loss, who)
