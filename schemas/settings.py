"""`inkgate.toml`: a book's settings. It names models, and can never hold an address, a key or a command."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from schemas.base import Closed, NonBlank
from schemas.stages import Role

BOOK_FORMAT = 2
MOST_VOTES_REQUIRED = 100

LengthRule = Literal["characters", "han", "words"]
ModelNames = dict[Literal[Role, "default"], NonBlank]


class ContextBudgets(Closed):
    planner: PositiveInt = 8000
    writer: PositiveInt = 8000
    others: PositiveInt = 5000
    window: NonNegativeInt = 32_000
    """The latest chapters, which all of them read besides."""

    @property
    def of_roles(self) -> tuple[int, int, int]:
        return self.planner, self.writer, self.others


class Spending(Closed):
    chapter_tokens: PositiveInt = 2_500_000
    chapter_cost: PositiveFloat | None = None
    batch_tokens: PositiveInt | None = None
    batch_cost: PositiveFloat | None = None
    book_tokens: PositiveInt | None = None
    book_cost: PositiveFloat | None = None


class Length(Closed):
    rule: LengthRule | None = None
    per_call: PositiveInt | None = None
    project_defaults: bool = True
    """Whether `quality` in `canonloom.json` sets the limits that nothing else does."""

    def for_one_call(self, rule: LengthRule) -> int:
        return self.per_call or (2500 if rule == "words" else 4000)


class Review(Closed):
    repairs: NonNegativeInt = 2
    disagreements: Literal["auditor", "author"] = "auditor"
    votes: int = Field(default=0, ge=0, le=MOST_VOTES_REQUIRED)
    """How many guests must be in favour of a chapter's text before it can be approved."""


class BookSettings(Closed):
    format: PositiveInt
    models: ModelNames = {}
    fallbacks: ModelNames = {}
    context: ContextBudgets = Field(default_factory=ContextBudgets)
    spending: Spending = Field(default_factory=Spending)
    length: Length = Field(default_factory=Length)
    review: Review = Field(default_factory=Review)
