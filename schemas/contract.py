"""What a chapter must do, and the directions that the author chooses it from."""

from typing import Any, Self

from pydantic import NonNegativeInt, field_validator, model_validator

from schemas.base import NonBlank, Record
from schemas.errors import Wrong
from schemas.intent import Ratio, check_order
from schemas.words import _


class Contract(Record):
    id: NonBlank
    title: str | None = None
    objective: NonBlank
    whats_new: str | None = None
    """What the reader gets here that no recent chapter gave them."""
    scene_shape: str | None = None
    """The kind of scene, and how it ends, in a few words. Later chapters are planned to differ."""
    viewpoint: NonBlank
    time: NonBlank
    location: NonBlank
    cast: list[NonBlank] = []
    points: list[NonBlank] | None = None
    """The sentences of the author's outline that this chapter holds, word for word."""
    told_earlier: list[NonBlank] | None = None
    """Points of its range that chapters from before the outline had told already."""
    beats: list[str | dict[str, Any]] = []
    required_changes: list[str | dict[str, Any]]
    forbidden_changes: list[NonBlank] = []
    exit_state: NonBlank
    forbidden_terms: list[NonBlank] = []
    forbidden_punctuation: list[NonBlank] = []
    evidence_refs: list[NonBlank] = []
    look_up: list[NonBlank] | None = None
    """Searches for the earlier passages that the writer will need."""
    min_chars: NonNegativeInt | None = None
    max_chars: NonNegativeInt | None = None
    word_target_min: NonNegativeInt | None = None
    word_target_max: NonNegativeInt | None = None
    dialogue_ratio_min: Ratio | None = None
    dialogue_ratio_max: Ratio | None = None

    @field_validator("beats", "required_changes")
    @classmethod
    def _each_says_something(cls, entries: list[str | dict[str, Any]]) -> list[str | dict[str, Any]]:
        for number, entry in enumerate(entries, 1):
            if not _wording(entry):
                raise Wrong(_("entry {number} is blank, or has no goal", number=number))
        return entries

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self, "min_chars", "max_chars")
        check_order(self, "word_target_min", "word_target_max")
        check_order(self, "dialogue_ratio_min", "dialogue_ratio_max")
        return self

    def beat_lines(self) -> list[str]:
        return [_wording(beat) for beat in self.beats]

    def lines(self) -> dict[str, str]:
        """Each demand of the contract, under the label by which a finding cites it."""
        lines = {name: getattr(self, name) for name in ("objective", "viewpoint", "time", "location")}
        lines |= {"new": self.whats_new} if self.whats_new else {}
        for label, entries in (
            ("point", self.points or ()),
            ("beat", self.beats),
            ("required", self.required_changes),
            ("forbidden", self.forbidden_changes),
        ):
            lines |= {f"{label}-{number}": _wording(entry) for number, entry in enumerate(entries, 1)}
        return lines | {"exit": self.exit_state}

    def demands(self) -> list[str]:
        """All that it says, for recalling context by and for counting against a budget."""
        return [*self.lines().values(), *self.cast]


def _wording(entry: str | dict[str, Any]) -> str:
    if isinstance(entry, str):
        return entry.strip()
    return str(entry.get("goal") or entry.get("objective") or entry.get("required_text") or "").strip()


class Option(Record):
    option_id: str
    summary: str
    risks: list[str] = []
    contract: Contract


class Options(Record):
    options: list[Option]
    recommended: str
    why: str

    def get(self, name: str) -> Option | None:
        """Find an option by its letter, or by its place in the list."""
        for place, option in enumerate(self.options, 1):
            if name.lower() in (option.option_id, str(place)):
                return option
        return None
