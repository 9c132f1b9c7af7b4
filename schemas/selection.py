"""Words that someone has selected in a chapter."""

from pydantic import Field

from schemas.base import Closed


class Extent(Closed):
    """What a page sends of a selection. It counts code points from the start of the text, as a finding's span does."""

    start: int = Field(ge=0)
    end: int = Field(ge=1)


class Selection(Extent):
    """With enough of its surroundings to be found again in a text that has changed."""

    first: int
    last: int
    """The paragraphs that it begins and ends in."""
    quote: str
    before: str
    after: str
    rival: int
    """How many characters of those surroundings the likest other occurrence of the words had, or -1 with no other."""
