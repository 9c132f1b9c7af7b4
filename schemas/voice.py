"""The author's voice: their sample, and what code measures in it."""

from schemas.base import Record


class Sample(Record):
    """Prose that the author has given, or as much of it as is kept."""

    sources: list[str]
    """The names of its files, or of its chapters."""
    stretches: list[list[str]]
    """Each is a run of paragraphs."""
    is_of_the_book: bool = False
    """Its people and events are then the story's own."""


class Spread(Record):
    """The lengths of a text's sentences, or of its paragraphs."""

    count: int
    mean: float
    deviation: float
    short: int
    """A tenth are no longer than this."""
    long: int
    """A tenth are no shorter than this."""


class Measured(Record):
    """A text's habits. Lengths are in words for English, and in characters for Chinese."""

    size: int
    sentences: Spread
    paragraphs: Spread
    dialogue: float
    quotes: str
    """The pair of marks that speech is mostly set in, if there is any."""
    marks: dict[str, int]
    words: dict[str, int]
    """Of the small words that show a manner, whatever the subject."""


class HeldVoice(Record):
    """What one chapter is held to."""

    habits: Measured
    tics: dict[str, int] = {}
    """How often the sample itself has each habit of machine prose."""
    names: list[str] = []
    """Those of the sample that the book does not have."""
    passages: list[str] = []
    """As the writer is shown them."""
    is_of_the_book: bool = False
