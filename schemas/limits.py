"""A spending limit that has stopped the work."""

from typing import Literal

from schemas.base import Record
from schemas.words import Words, _

Scope = Literal["chapter", "batch", "book"]
Unit = Literal["tokens", "cost"]


class ReachedLimit(Record):
    scope: Scope
    unit: Unit
    most: float
    needed: float
    """The least with which the next call could be made."""

    @property
    def setting(self) -> str:
        return f"{self.scope}_{self.unit}"

    @property
    def name(self) -> Words:
        return {
            "chapter_tokens": _("the chapter's limit on tokens"),
            "chapter_cost": _("the chapter's limit on cost"),
            "batch_tokens": _("the batch's limit on tokens"),
            "batch_cost": _("the batch's limit on cost"),
            "book_tokens": _("the book's limit on tokens"),
            "book_cost": _("the book's limit on cost"),
        }[self.setting]

    @property
    def words(self) -> Words:
        return _(
            "The next call could pass {limit}, which is {most}. To go on, it must be at least {needed}.",
            limit=self.name,
            most=figure(self.most),
            needed=figure(self.needed),
        )


def figure(amount: float) -> str:
    return f"{amount:,.6f}".rstrip("0").rstrip(".")
