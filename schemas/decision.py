"""An author's decision, which is the payload of the `decide` signal, and the limit on the note that it carries."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from schemas.base import Closed, NonBlank
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.stages import Stage
from schemas.words import _

LONGEST_NOTE = 20_000
"""In characters. It also holds for all the notes that stand together for a batch, a chapter or a plan."""

VERSION_LETTERS = "abc"
MOST_VERSIONS = len(VERSION_LETTERS)

DecisionKind = Literal[
    "work", "select", "merge", "edit", "reject", "defer", "resolve", "approve",
    "review", "revision", "retry", "resume", "cancel", "restore", "adopt", "withdraw", "check",
]  # fmt: skip
Resolution = Literal["fix", "accept", "dismiss"]

_HASH = r"^[0-9a-f]{64}$"


def checked_note(text: str, standing: Iterable[str] = ()) -> str:
    if len(text) > LONGEST_NOTE:
        raise InkgateError(
            _(
                "The note has {count:,} characters, and the limit is {longest_note:,}. Nothing was done. Shorten it.",
                count=len(text),
                longest_note=LONGEST_NOTE,
            )
        )
    if text and (total := len(text) + sum(map(len, standing))) > LONGEST_NOTE:
        raise InkgateError(
            _(
                "With the notes that already stand, this one makes {total:,} characters, and the limit is "
                "{longest_note:,}. Nothing was done. Shorten it, or withdraw another.",
                total=total,
                longest_note=LONGEST_NOTE,
            ),
            next_command="inkgate notes",
        )
    return text


class Decision(Closed):
    id: str = Field(default="", pattern=r"^[\w-]{0,64}$", description="A second decision with this id is ignored.")
    kind: DecisionKind
    by: NonBlank = Field(description="Who decided.")
    why: str = Field(default="", max_length=LONGEST_NOTE, description="The reason; for `revision`, the notes.")
    seen: str | None = Field(default=None, pattern=_HASH, description="SHA-256 of the options or text decided on.")
    seen_delta: str | None = Field(default=None, pattern=_HASH, description="SHA-256 of the state changes approved.")
    delegated: bool = Field(default=False, description="It follows from the author's standing instruction.")
    set_aside: bool = Field(
        default=False,
        description="A rejection that closes the chapter, with no new options; or a plan that is cancelled for good.",
    )
    options: list[str] = Field(
        default=[], description="The options to select, merge or edit, or the version to select."
    )
    contract: str | None = Field(
        default=None, pattern=_HASH, description="An edited contract or plan, stored in `memory/archive/`."
    )
    text: str | None = Field(
        default=None, pattern=_HASH, description="For `check`, the author's chapter, stored in `memory/archive/`."
    )
    paragraphs: tuple[int, int] | None = Field(
        default=None, description="The first and last that a revision may change."
    )
    words: tuple[int, int] | None = Field(
        default=None, description="Within them, the start and end of all that may change, in the text's code points."
    )
    versions: int | None = Field(default=None, ge=1, le=MOST_VERSIONS, description="How many of them to offer.")
    finding: str | None = Field(default=None, description="The finding to resolve.")
    resolution: Resolution | None = None
    skip: list[str] = Field(default=[], description="State changes to leave out.")
    edits: dict[str, dict[str, str]] = Field(default={}, description="New values, by state change and field.")
    stage: Stage | None = Field(default=None, description="The stage to retry.")
    end_at: int | None = Field(default=None, ge=1, description="For the project's plan, the book's last chapter.")
    note: int | None = Field(default=None, description="The step of the journal whose note is withdrawn.")
    assignment: Assignment | None = Field(default=None, description="For a reading, what is to be read.")
