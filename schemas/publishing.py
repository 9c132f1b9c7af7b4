"""`publishing/details.json`: what stands in front of the story in an EPUB or a Word file. No model is shown it."""

from pydantic import Field

from schemas.base import Record

LONGEST_NAME, LONGEST_BLURB = 100, 4000


class Details(Record):
    pen_name: str = Field(default="", max_length=LONGEST_NAME)
    blurb: str = Field(default="", max_length=LONGEST_BLURB)
    """A line to each paragraph."""
