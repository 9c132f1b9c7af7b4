"""What a chapter, or the author, changes in the story."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from schemas.base import NonBlank, Record, digest
from schemas.errors import Wrong
from schemas.findings import Finding, Span
from schemas.words import _

SUMMARIES = ("summary", "arc", "volume")
"""The names by which the author edits or skips a summary."""
TAKEN_FROM = "taken_from"
"""A further field of an item that was made from a record of CanonLoom's: its file, `#` and its id."""
ARC_CHAPTERS, VOLUME_CHAPTERS = 10, 100

Frame = Literal["present", "flashback", "dream", "speech"]
EntityType = Literal["character", "item", "place", "group", "other"]
Aspect = Literal["life", "place", "holder", "trait", "status", "kin", "relation", "rule", "time", "note"]
Ledger = Literal["desire", "cost", "secret", "thread"]
Stance = Literal["knows", "suspects", "believes", "unaware"]

LIFE_CYCLES: dict[Ledger, tuple[tuple[str, ...], tuple[str, ...]]] = {
    # The states in which an entry is open, beginning with its first, and those in which it is closed.
    "desire": (("opened", "reminded", "advanced"), ("fulfilled", "dropped")),
    "cost": (("incurred", "due", "part_paid"), ("settled", "forgiven", "defaulted")),
    "secret": (("hidden", "hinted", "partly_known"), ("revealed",)),
    "thread": (("planted", "reinforced", "deferred"), ("paid", "dropped")),
}
OPEN_STATES = frozenset(state for states, __ in LIFE_CYCLES.values() for state in states)


class Grounded(Record):
    """Something that rests on a sentence, or on the author's word."""

    id: str
    span: Span | None = None
    claimed_quote: str | None = None
    edited: bool = False
    """The author wrote or confirmed it, so it needs no quote."""
    flagged: Finding | None = None
    """The contradiction for which it is kept out of the story until the author decides it."""
    follows: str | None = None
    """The item that it was left out with, such as `12.n1`."""

    @property
    def verified(self) -> bool:
        return self.span is not None or self.edited


class Entity(Grounded):
    kind: Literal["entity"] = "entity"
    name: NonBlank
    type: EntityType = "other"
    aliases: list[NonBlank] = []
    dropped_aliases: list[NonBlank] = []
    description: str = ""


NOBODY_NAMED = "?"
"""Who holds a claim that was spoken, when the record does not say by whom."""


class Fact(Grounded):
    """Holds until another fact about the same subject, aspect and key replaces it. A blank value only ends that one."""

    kind: Literal["fact"] = "fact"
    subject: NonBlank
    aspect: Aspect
    key: str = ""
    """Which trait or rule; for kin and relation, the other person; for a place, the moment."""
    value: str
    believer: str = ""
    """Whose belief or claim it is. Blank, it is true of the world."""
    frame: Frame = "present"
    changed: bool = False
    """The page shows it changing, so it contradicts nothing."""

    @property
    def holds_now(self) -> bool:
        """A dream fixes nothing, and a flashback only what does not change."""
        return self.frame != "dream" and (self.frame != "flashback" or self.aspect in ("trait", "kin", "rule"))

    @property
    def held_by(self) -> str:
        return self.believer or (NOBODY_NAMED if self.frame == "speech" else "")

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if self.aspect == "life" and self.value not in ("alive", "dead", ""):
            raise Wrong(_("life is “alive” or “dead”"), "value")
        if self.aspect in ("trait", "status", "kin", "relation") and not self.key.strip():
            raise Wrong(_("a {aspect} needs a key", aspect=self.aspect), "key", in_a_form=_("Fill this in."))
        return self


class Move(Grounded):
    """A step in the life of a ledger entry. What it leaves unset stays as it was."""

    kind: Literal["ledger"] = "ledger"
    ledger: Ledger
    name: NonBlank
    status: str
    text: str | None = None
    due: int | None = Field(default=None, ge=0)
    """The chapter by which it should close; for a secret, the earliest in which it may come out. 0 is none."""
    weight: Literal["major", "minor"] | None = None
    """For a desire, a long line or a short one."""
    debtor: str | None = None
    creditor: str | None = None
    gain: str | None = None
    trigger: str | None = None
    reader_knows: bool | None = None
    notes: str | None = None

    @model_validator(mode="after")
    def _in_its_life_cycle(self) -> Self:
        states = [state for group in LIFE_CYCLES[self.ledger] for state in group]
        if self.status not in states:
            allowed = _("the status of a {ledger} is one of: {states}", ledger=self.ledger, states=states)
            raise Wrong(allowed, "status", in_a_form=_("Choose one of those that are offered."))
        return self


class Knowledge(Grounded):
    kind: Literal["knowledge"] = "knowledge"
    who: NonBlank
    secret: NonBlank
    stance: Stance
    belief: str = ""
    """What they wrongly believe."""
    source: str = ""


class Event(Grounded):
    kind: Literal["event"] = "event"
    subject: NonBlank
    action: NonBlank
    object: str = ""


Change = Entity | Fact | Move | Knowledge | Event
Item = Annotated[Change, Field(discriminator="kind")]


class Use(Grounded):
    """What a chapter relies on. It changes nothing, and is there to be checked."""

    who: NonBlank
    how: Literal["acts", "handles", "knows"]
    what: str = ""
    frame: Frame = "present"


class Delta(Record):
    summary: str = ""
    arc: str = ""
    """In the last chapter of an arc, the arc's summary; likewise `volume`."""
    volume: str = ""
    recap_bases: dict[str, int] | None = None
    """For each of those two, a number that stands for the other chapters' summaries as they then were."""
    items: list[Item] = []
    uses: list[Use] = []

    @property
    def sha256(self) -> str:
        return digest(self.data())

    def holding(self, pieces: Iterable[Change | Use]) -> Self:
        """The same summaries, with these items and uses."""
        listed = list(pieces)
        items, uses = [p for p in listed if not isinstance(p, Use)], [p for p in listed if isinstance(p, Use)]
        return self.model_copy(update={"items": items, "uses": uses})
