"""Modes, as data."""

from typing import Literal

from schemas.base import Record

Mode = Literal["economy", "standard", "deep"]
Focus = Literal["whole", "continuity", "character", "promise", "style"]


class Pipeline(Record):
    name: str
    options: int
    context_share: float = 1.0
    """The part of the book's context budgets that this pipeline spends."""
    self_review: bool = False
    """The writer rereads the draft before S3, which then repairs MINOR findings too."""
    joint_audit: bool = False
    """One call extracts the delta and audits from it."""
    reviewers: list[Focus] = ["whole"]


def pipeline_of(mode: Mode) -> Pipeline:
    return {
        "economy": Pipeline(name="economy", options=2, context_share=0.6, joint_audit=True),
        "standard": Pipeline(name="standard", options=3),
        "deep": Pipeline(
            name="deep", options=5, self_review=True, reviewers=["continuity", "character", "promise", "style"]
        ),
    }[mode]
