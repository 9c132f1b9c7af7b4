"""`canonloom.json`: the project's defaults, and CanonLoom's single cursor."""

from typing import Literal

from pydantic import Field

from schemas.base import Record
from schemas.intent import LengthRange, RatioRange


class Quality(Record):
    chapter_length: LengthRange | None = None
    dialogue_ratio: RatioRange | None = None


StateMode = Literal["disabled", "optional", "required"]


class NarrativeState(Record):
    mode: StateMode = "optional"


class Project(Record):
    schema_version: Literal["0.2"]
    project_id: str
    phase: str
    mode: str
    work_id: str | None
    stage_id: str | None
    next_action: str
    updated_at: str
    quality: Quality = Field(default_factory=Quality)
    narrative_state: NarrativeState = Field(default_factory=NarrativeState)
