"""The simulated story, and its ground truth. A seed fixes every chapter, whatever order they are asked for in."""

import threading
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from evals.sim.lines import Line
from evals.sim.naming import WORDS, Names
from evals.sim.sentences import VOCABULARY
from schemas.words import Language, Words

_NEWCOMERS = ("person", "thing", "person", "place")
_NEW_TRAITS = 5
_LEDGERS = {
    # The lines that open and close an entry, the state that it opens in, and the beat that closes it.
    "secret": ("hides", "reveals", "hidden", Words("{who} stops hiding the {matter}.", "{who}不再隐瞒{matter}。")),
    "cost": ("borrows", "repays", "incurred", Words("{who} clears a debt to {other}.", "{who}与{other}清账。")),
    "desire": ("wants", "wins", "opened", Words("{who} goes after the {matter} again.", "{who}再争{matter}。")),
    "thread": ("plants", "pays", "planted", Words("The {matter} comes back to {who}.", "{who}又想起{matter}。")),
}  # fmt: skip


class Slot(NamedTuple):
    """Where a fact is kept, in the terms of story state."""

    kind: str
    subject: str
    key: str = ""


class Truth(NamedTuple):
    value: str
    touched: int
    """The last chapter that stated it."""


@dataclass
class Episode:
    number: int
    cast: list[str] = field(default_factory=list)
    place: str = ""
    beats: list[str] = field(default_factory=list)
    """As a planner would put them: what happens, and not the facts that it rests on."""
    lines: list[Line] = field(default_factory=list)
    depends_on: dict[Slot, Truth] = field(default_factory=dict)
    contradictions: dict[str, Line] = field(default_factory=dict)
    """By the rule that should catch it, a line that would contradict the story if the chapter opened with it."""


class World:
    def __init__(self, seed: int, language: Language) -> None:
        self._random = Random(seed)
        self._language = language
        self._names = Names(self._random, language)
        self._episodes: list[Episode] = []
        self._lock = threading.Lock()
        self._truths: dict[Slot, Truth] = {}
        self._leads = VOCABULARY[language].people[:3]
        self._others: list[str] = []
        self._dead: list[str] = []
        self._aliases: dict[str, str] = {}
        self._places: list[str] = []
        self._things: list[str] = []
        self._traits: list[tuple[Slot, str]] = []
        self._kin: list[Slot] = []
        self._open: dict[str, list[dict[str, str]]] = {ledger: [] for ledger in _LEDGERS}

    def chapter(self, number: int) -> Episode:
        with self._lock:
            while len(self._episodes) < number:
                self._episodes.append(Episode(len(self._episodes) + 1))
                self._tell()
            return self._episodes[number - 1]

    @property
    def _now(self) -> Episode:
        return self._episodes[-1]

    def _tell(self) -> None:
        now, random = self._now, self._random
        now.contradictions = self._contradictions()
        self._say("day", value=str(now.number))
        if now.number == 1:
            for lead in self._leads:
                self._arrive(lead)
        self._cast(random.choice(self._leads), *random.sample(self._others[-10:], min(1, len(self._others))))
        newcomer = _NEWCOMERS[now.number // 4 % 4] if now.number % 4 == 0 else None
        for kind in ("place", "thing") if now.number == 1 else (newcomer,):
            self._introduce(kind)
        now.place = random.choice(self._places)
        self._call_back()
        scenes = [self._hand_over, self._use_thing, self._confide, self._open_entry, self._close_entry, self._family]
        for scene in random.sample(scenes, 2):
            scene()
        for who in now.cast[:3]:
            self._say("goes", who=self._called(who), place=now.place)
        if now.number % 30 == 0:
            self._death()
        self._describe()

    def _say(self, kind: str, beat: Words | None = None, **slots: str) -> None:
        self._now.lines.append(Line(kind, slots))
        if beat:
            self._now.beats.append(beat.say(self._language).format(**slots))

    def _set(self, slot: Slot, value: str) -> None:
        self._truths[slot] = Truth(value, self._now.number)

    def _need(self, slot: Slot) -> str:
        if (truth := self._truths[slot]).touched < self._now.number:
            self._now.depends_on[slot] = truth
        return truth.value

    def _cast(self, *people: str) -> None:
        for who in people:
            if who not in self._now.cast:
                self._now.cast.append(who)
                self._need(self._gender(who))

    def _gender(self, who: str) -> Slot:
        return Slot("trait", who, Words("gender", "性别").say(self._language))

    def _called(self, who: str) -> str:
        return self._aliases[who] if who in self._aliases and self._random.random() < 0.5 else who

    def _someone(self, but: str) -> str:
        who = self._random.choice([person for person in self._leads + self._others if person != but])
        self._cast(who)
        return who

    def _arrive(self, who: str) -> None:
        slot, gender = self._gender(who), self._names.pick("gender")
        self._say("person", Words("{who} turns up.", "{who}登场。"), who=who, key=slot.key, value=gender)
        self._set(slot, gender)
        self._cast(who)

    def _introduce(self, kind: str | None) -> None:
        name, lead = self._names.coin(kind) if kind else "", self._now.cast[0]
        if kind == "person":
            self._others.append(name)
            self._arrive(name)
        elif kind == "place":
            self._places.append(name)
            self._say("place", place=name)
        elif kind == "thing":
            self._things.append(name)
            key, price = Words("price", "代价").say(self._language), self._names.pick("price")
            self._say("thing", Words("{who} finds the {thing}.", "{who}得到{thing}。"), who=lead, thing=name)
            self._say("rule", thing=name, key=key, value=price)
            self._set(Slot("holder", name), lead)
            self._set(Slot("rule", name, key), price)

    def _call_back(self) -> None:
        """Any detail of the whole book is as likely to come back as any other."""
        if self._traits:
            slot, noun = self._random.choice(self._traits)
            who, topic = self._called(slot.subject), self._random.choice([slot.key, noun])
            beat = Words(f"Talk turns to {who}'s {topic}.", f"话头转到{who}的{topic}上。")
            self._say("trait", beat, who=who, key=slot.key, value=self._need(slot))
            self._set(slot, self._truths[slot].value)
        if self._dead and self._random.random() < 0.1:
            self._need(Slot("life", gone := self._random.choice(self._dead)))
            self._say(
                "mourns", Words("{who} thinks of {other}.", "{who}想起{other}。"), who=self._now.cast[0], other=gone
            )

    def _holder(self) -> tuple[str, str]:
        thing = self._random.choice(self._things)
        self._cast(who := self._need(Slot("holder", thing)))
        return who, thing

    def _hand_over(self) -> None:
        who, thing = self._holder()
        other = self._someone(but=who)
        beat = Words("{other} asks for the {thing}, and gets it.", "{other}讨要{thing}，如愿以偿。")
        self._say("gives", beat, who=self._called(who), thing=thing, other=other)
        self._set(Slot("holder", thing), other)

    def _use_thing(self) -> None:
        who, thing = self._holder()
        self._need(Slot("rule", thing, Words("price", "代价").say(self._language)))
        beats = [
            Words("{who} resorts to the {thing}, and suffers for it.", "{who}动用{thing}，吃了苦头。"),
            Words("{who} falls back on something long carried, and suffers for it.", "{who}动用随身之物，吃了苦头。"),
        ]
        self._say("uses", self._random.choice(beats), who=self._called(who), thing=thing)

    def _confide(self) -> None:
        if self._open["secret"]:
            entry = self._random.choice(self._open["secret"])
            who, matter = entry["who"], entry["matter"]
            self._cast(who)
            self._need(Slot("ledger", matter, "secret"))
            self._need(Slot("knowledge", who, matter))
            other = self._someone(but=who)
            beat = Words("{who} confides in {other} about the {matter}.", "{who}向{other}吐露{matter}的事。")
            self._say("tells", beat, who=who, other=other, matter=matter)
            self._set(Slot("knowledge", other, matter), "knows")

    def _open_entry(self) -> None:
        ledger, who = self._random.choice(list(_LEDGERS)), self._random.choice(self._now.cast)
        opens, _, status, _ = _LEDGERS[ledger]
        entry = {"who": who, "other": self._someone(but=who), "matter": self._names.coin("matter")}
        self._open[ledger].append(entry)
        self._say(opens, Words("{who} is drawn into the {matter}.", "{who}卷进了{matter}的事。"), **entry)
        self._set(Slot("ledger", entry["matter"], ledger), status)
        if ledger == "secret":
            self._set(Slot("knowledge", who, entry["matter"]), "knows")

    def _close_entry(self) -> None:
        """Fewer close than open, so that the book comes to owe more and more."""
        ledger = self._random.choice(list(_LEDGERS))
        if self._open[ledger] and self._random.random() < 0.8:
            entry = self._open[ledger].pop(self._random.randrange(len(self._open[ledger])))
            self._cast(entry["who"], *([entry["other"]] if ledger == "cost" else []))
            self._need(Slot("ledger", entry["matter"], ledger))
            self._say(_LEDGERS[ledger][1], _LEDGERS[ledger][3], **entry)

    def _family(self) -> None:
        who = self._now.cast[-1]
        if who not in self._aliases and self._random.random() < 0.3:
            self._aliases[who] = self._names.coin("alias")
            self._say("alias", who=who, value=self._aliases[who])
            return
        other = self._someone(but=who)
        slot = Slot("kin", who, other)
        value = self._need(slot) if slot in self._truths else self._names.pick("kin")
        self._say(
            "kin",
            Words("{who} and {other} talk of family.", "{who}与{other}叙起家常。"),
            who=who,
            other=other,
            value=value,
        )
        self._set(slot, value)
        self._kin.append(slot)

    def _death(self) -> None:
        busy = {self._truths[Slot("holder", thing)].value for thing in self._things}
        busy |= {name for entries in self._open.values() for entry in entries for name in entry.values()}
        if free := [who for who in self._others if who not in busy and who not in self._now.cast]:
            self._others.remove(who := self._random.choice(free))
            self._dead.append(who)
            self._say("dies", Words("Word comes of {who}'s death.", "传来{who}的死讯。"), who=who)
            self._set(Slot("life", who), "dead")

    def _describe(self) -> None:
        for _ in range(_NEW_TRAITS):
            for _ in range(20):
                key, noun = self._names.belonging()
                if (slot := Slot("trait", self._random.choice(self._now.cast), key)) not in self._truths:
                    self._set(slot, colour := self._names.pick("colour"))
                    self._say("trait", who=slot.subject, key=key, value=colour)
                    self._traits.append((slot, noun))
                    break

    def _contradictions(self) -> dict[str, Line]:
        pick, found = self._random.choice, {}

        def unlike(slot: Slot, kind: str) -> str:
            return pick([w for w in WORDS[kind].say(self._language).split() if w != self._truths[slot].value])

        if self._now.number > 2:
            found["time-backward"] = Line("day", {"value": str(self._now.number - 2)})
        if self._traits:
            slot, _ = pick(self._traits)
            found["fixed-trait"] = Line(
                "trait", {"who": slot.subject, "key": slot.key, "value": unlike(slot, "colour")}
            )
        if self._kin:
            slot = pick(self._kin)
            found["kinship"] = Line("kin", {"who": slot.subject, "other": slot.key, "value": unlike(slot, "kin")})
        if self._dead:
            found["dead-acting"] = Line("speaks", {"who": pick(self._dead)})
        if self._things:
            holder = self._truths[Slot("holder", thing := pick(self._things))].value
            found["lacks-item"] = Line("uses", {"who": pick([w for w in self._leads if w != holder]), "thing": thing})
        if self._open["secret"]:
            matter = pick(self._open["secret"])["matter"]
            if outsiders := [who for who in self._leads if Slot("knowledge", who, matter) not in self._truths]:
                found["unlearned"] = Line("knows", {"who": pick(outsiders), "matter": matter})
        return found
