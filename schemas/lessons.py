"""What the author has corrected, and the standing rules that come of it."""

from typing import Literal, get_args

from pydantic import Field

from schemas.base import Record
from schemas.words import Words, _, pgettext

MOST_LESSONS = 12
LONGEST_RULE = 200
"""In characters."""

Kind = Literal["edit", "note", "rejection", "dismissal", "state"]
KINDS: dict[Kind, Words] = {
    "edit": _("edits by hand"),
    "note": _("requests for a change"),
    "rejection": _("rejected options and chapters"),
    "dismissal": _("dismissed findings"),
    "state": _("skipped or edited state changes"),
}

Learner = Literal["writer", "planner", "reviewer", "archivist"]
LEARNERS: tuple[Learner, ...] = get_args(Learner)
TAUGHT_BY: dict[Kind, tuple[Learner, ...]] = {
    "edit": ("writer", "planner"),
    "note": ("writer", "planner"),
    "rejection": ("planner", "writer"),
    "dismissal": ("reviewer",),
    "state": ("archivist",),
}
"""The roles that can learn from each kind of correction, the likeliest first."""

Trend = Literal["too_early", "rarer", "commoner", "unclear"]
TRENDS: dict[Trend, Words] = {
    "too_early": pgettext("trend", "too few chapters to tell"),
    "rarer": pgettext("trend", "getting rarer"),
    "commoner": pgettext("trend", "getting commoner"),
    "unclear": pgettext("trend", "no clear change"),
}


class Case(Record):
    """A correction, by reference."""

    id: str
    chapter: int


class Correction(Case):
    kind: Kind
    before: str = ""
    """What Inkgate had written, offered, objected to or recorded."""
    after: str = ""
    why: str = ""
    """The author's own words."""


class Corrections(Record):
    """`memory/corrections/chapter-NNN.json`."""

    corrections: list[Correction] = []


class Lesson(Record):
    id: str = Field(pattern=r"^L\d{1,9}$")
    text: str
    roles: list[Learner]
    status: Literal["proposed", "declined", "confirmed", "retired"] = "confirmed"
    chapter: int | None = None
    """The first that was written with it."""
    evidence: list[Correction] = []
    cases: list[Case] = []
    """The corrections that it would have spared the author."""


class Learning(Record):
    """`memory/lessons.json`: every lesson's history. Which of them hold is for `intent/lessons.md` to say."""

    chapter: int = 1
    """The one in hand when corrections were last read."""
    read: list[str] = []
    """The ids of the latest corrections that have been."""
    lessons: list[Lesson] = []
