"""A model call: what is asked, what comes back, and the record that a book keeps of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from schemas.base import Record, sha256
from schemas.stages import Role, Stage
from schemas.workflow import Target


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    shared: tuple[str, ...] = field(default=(), compare=False)
    """How `user` begins in other calls too: the set-up with the summaries, and then each chapter of the window."""
    window: int = field(default=0, compare=False)
    """The size of its window, in tokens."""
    narrowed: "Callable[[int], Prompt] | None" = field(default=None, compare=False)

    def within(self, window: int) -> "Prompt":
        """The same, with a window no larger than this."""
        return self.narrowed(window) if self.narrowed and window < self.window else self

    def followed_by(self, *notes: str) -> "Prompt":
        user = "\n\n".join(filter(None, (self.user, *notes)))
        return replace(self, user=user, narrowed=lambda window: self.within(window).followed_by(*notes))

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
    on_text: Callable[[Callable[[], str]], None] | None = None
    """Called whenever more of the reply has come, with a way to read all of it so far."""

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
