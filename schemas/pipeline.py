"""Modes, as data, and the reduced pipelines that an eval compares them with."""

from typing import Literal, get_args

from schemas.base import Record

Mode = Literal["economy", "standard", "deep"]
Condition = Literal["one-prompt", "no-review", "economy", "standard", "deep", "no-state"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Check = Literal["text", "echoes", "continuity"]
Reader = Literal["archivist", "auditor"]
Focus = Literal["whole", "continuity", "character", "promise", "style"]


class Pipeline(Record):
    name: str
    options: int
    context_share: float = 1.0
    """The part of the book's context budgets that this pipeline spends."""
    window_share: float = 1.0
    """Likewise of the book's window."""
    self_review: bool = False
    """The writer rereads the draft before S3, which then repairs MINOR findings too."""
    joint_audit: bool = False
    """One call extracts the delta and audits from it."""
    context: Literal["compiled", "pasted"] = "compiled"
    """`pasted` is the whole earlier text under one plain prompt, as an author would paste it into a chat."""
    story_state: bool = True
    most_parts: int = 100
    """A long chapter is drafted in parts."""
    checks: list[Check] = ["text", "echoes", "continuity"]
    readers: list[Reader] = ["archivist", "auditor"]
    """Who reads the text in S4."""
    reviewers: list[Focus] = ["whole"]

    @property
    def reduced(self) -> bool:
        """It lacks something that every mode has, so what it writes can never be settled."""
        return not (self.checks and "auditor" in self.readers and self.reviewers and self.story_state)

    @property
    def s4_calls(self) -> list[str]:
        return [reader for reader in self.readers if not (self.joint_audit and reader == "archivist")]

    @property
    def s5_calls(self) -> list[str]:
        return ["reviewer" if focus == "whole" else focus for focus in self.reviewers]


def pipeline_of(condition: Condition) -> Pipeline:
    return {
        "economy": Pipeline(name="economy", options=2, context_share=0.6, window_share=0.5, joint_audit=True),
        "standard": Pipeline(name="standard", options=3),
        "deep": Pipeline(
            name="deep",
            options=5,
            window_share=1.5,
            self_review=True,
            reviewers=["continuity", "character", "promise", "style"],
        ),
        "one-prompt": Pipeline(
            name="one-prompt",
            options=3,
            context="pasted",
            story_state=False,
            most_parts=1,
            checks=[],
            readers=[],
            reviewers=[],
        ),
        "no-review": Pipeline(name="no-review", options=3, checks=[], readers=["archivist"], reviewers=[]),
        "no-state": Pipeline(name="no-state", options=3, story_state=False),
    }[condition]


class AssignedCondition(Record):
    """The file beside an eval's book that puts it under a condition."""

    book: str
    """The book's full path, so that a copy of the two is under none."""
    condition: Condition
