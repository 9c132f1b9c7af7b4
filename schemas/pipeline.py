"""Modes, as data, and the reduced pipelines that an eval compares them with."""

from typing import Literal, get_args

from schemas.base import Record

Mode = Literal["economy", "standard", "deep"]
Condition = Literal["one-prompt", "no-review", "economy", "standard", "deep", "no-state"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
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
    """With none, nothing checks or repairs the draft, not even code."""
    story_state: bool = True
    one_prompt: bool = False
    """The writer is given the earlier text in place of a context package, and no other role is called."""

    @property
    def reduced(self) -> bool:
        """It lacks something that every mode has, so what it writes can never be settled."""
        return self.one_prompt or not (self.reviewers and self.story_state)


def pipeline_of(condition: Condition) -> Pipeline:
    return {
        "economy": Pipeline(name="economy", options=2, context_share=0.6, joint_audit=True),
        "standard": Pipeline(name="standard", options=3),
        "deep": Pipeline(
            name="deep", options=5, self_review=True, reviewers=["continuity", "character", "promise", "style"]
        ),
        "one-prompt": Pipeline(name="one-prompt", options=3, reviewers=[], story_state=False, one_prompt=True),
        "no-review": Pipeline(name="no-review", options=3, reviewers=[]),
        "no-state": Pipeline(name="no-state", options=3, story_state=False),
    }[condition]


class AssignedCondition(Record):
    """The file beside an eval's book that puts it under a condition."""

    book: str
    """The book's full path, so that a copy of the two is under none."""
    condition: Condition
