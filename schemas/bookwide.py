"""`memory/archive/changes/NNN.json`: a rename, an insertion or a removal, and what it takes to undo it."""

from typing import Annotated, Literal

from pydantic import Field

from schemas.base import Record


class Renaming(Record):
    kind: Literal["rename"] = "rename"
    old: str
    new: str
    also: list[str] = []
    """Look-alikes that the author has asked to have changed."""
    but: list[str] = []
    """Phrases that they have asked to have left."""
    merge: bool = False
    """The new name is in the book already, and means the same."""


class Moving(Record):
    kind: Literal["insert", "remove"]
    chapter: int


class BookChange(Record):
    what: Annotated[Renaming | Moving, Field(discriminator="kind")]
    at: str
    by: str
    why: str = ""
    left_as: str | None = None
    """The book's fingerprint just afterwards. While it holds, every file can be put back as it was."""
    back: Renaming | None = None
    """The rename that would undo this one after later work, if any can."""
    plan: str | None = None
    """For a removal, the hash of the plan as it left it."""
    undone_at: str | None = None
