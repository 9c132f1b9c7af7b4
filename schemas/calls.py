"""A model call: what is asked, what comes back, and the record that a book keeps of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from schemas.base import Record, sha256
from schemas.stages import Role, Stage
from schemas.workflow import Target


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.user}\n"


@dataclass(frozen=True)
class Request:
    target: Target
    stage: Stage
    attempt: int
    role: Role
    job: str
    """Tells apart the calls of one stage, such as `auditor` and `archivist`."""
    number: int
    """Counts the paid tries at this job."""
    prompt: Prompt
    max_tokens: int
    schema: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return f"{self.stage}-{self.attempt}-{self.job}-{self.number}"

    @cached_property
    def key(self) -> str:
        return f"{self.name}-{sha256(self.prompt.text)[:12]}"


class Usage(Record):
    """What a call is charged for. The output includes the model's thinking."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    estimated: bool = False
    cost: float | None = None


class Reply(Usage):
    text: str
    finish: Literal["stop", "length", "broken"] = "stop"
    """`broken` is a stream that was paid for and did not end."""
    finish_assumed: bool | None = None
    """A program or a person gives no finish reason, so only the text can show that it was cut."""


class Call(Record):
    """One request to a model. It has a `reply` or, if nothing of use was received, a `failure`."""

    key: str
    at: str
    stage: Stage
    attempt: int
    role: Role
    job: str
    number: int
    backend: str
    model: str
    latency_ms: int
    reply: Reply | None = None
    failure: str | None = None
    wasted: Usage | None = None
    """What a call that failed was charged for all the same."""
    fallback_for: str | None = None
    """The model that could not serve this call."""
    batch: str | None = None

    @property
    def usage(self) -> Usage | None:
        """What counts as spent."""
        return self.reply or self.wasted
