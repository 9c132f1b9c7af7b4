"""What guests say of a chapter: their comments and votes, a file each under `feedback/`, and the limits on them."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from schemas.base import Closed, NonBlank, Record
from schemas.errors import InkgateError
from schemas.selection import Extent

LONGEST_COMMENT = 2_000
"""In characters, like the next."""
LONGEST_PASSAGE = 4_000
"""Both the words that are selected, and those suggested in their place."""
MOST_REPLIES = 50
"""To one comment. A reply has none of its own."""
MOST_OF_ONE_GUEST = 200
"""Comments and replies on one chapter, like the next."""
MOST_OF_A_CHAPTER = 1_000
MOST_A_MINUTE = 30
"""Of all that one guest does in a book."""

Role = Literal["author", "editor", "reader"]
Subject = Literal["text", "options"]
IN_FAVOUR, AGAINST = "for", "against"
ID = r"[0-9a-f]{12}"

Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Refused(InkgateError):
    """Words that give nothing of the book away. A guest is shown no other error."""


class Person(Record):
    name: NonBlank
    """No two guests of a book have the same."""
    role: Role
    options: bool = Field(default=False, exclude=True)
    """Whether options are shared with a reader. It is not stored."""

    @property
    def sees_options(self) -> bool:
        return self.options or self.role != "reader"


class Comment(Record):
    id: str
    at: str
    by: Person
    words: str
    reply_to: str | None = None
    text_sha256: Hash | None = None
    """The text that they saw. With no `quote`, the comment is on all of it."""
    start: int | None = None
    end: int | None = None
    quote: str | None = None
    suggestion: str | None = None
    """Wording to take the quote's place. An empty one cuts it."""
    options_sha256: Hash | None = None
    option: str | None = None
    withdrawn_at: str | None = None
    """Its words are erased. The file is kept only for the sake of its replies."""
    closed: Literal["closed", "revision", "taken"] | None = None
    """By hand; or because the author has ordered a revision from it, or taken its wording."""


class Vote(Record):
    id: str
    at: str
    by: Person
    seen: Hash
    """The hash of the text, or of the options."""
    choice: str
    """`for` or `against` a text, or an option's letter."""


class Unread(Record):
    """The ids of a chapter's comments and votes that the author has yet to see."""

    comments: list[str] = []
    votes: list[str] = []


class NewComment(Closed):
    """On a passage, on an option, or with neither on the whole chapter."""

    seen: Hash
    words: str = ""
    passage: Extent | None = None
    suggestion: str | None = None
    option: str | None = Field(default=None, max_length=8)


class NewVote(Closed):
    on: Subject = "text"
    seen: Hash
    choice: str | None = Field(max_length=8)
    """None takes the vote back."""
