"""What every backend is."""

from typing import Protocol

from manuscripts.prose import estimate_tokens
from schemas.calls import Reply, Request


class Backend(Protocol):
    kind: str
    model: str

    async def complete(self, request: Request, run: str) -> Reply:
        """Return what was received, or raise `CallFailed` or `AwaitingAgent`."""
        ...

    def worst_case(self, request: Request) -> tuple[int, float]:
        """The tokens and the money that a call takes if the reply runs to its limit."""
        ...

    async def close(self) -> None: ...


class Unmetered:
    """For backends that report no usage, where tokens are estimated."""

    def worst_case(self, request: Request) -> tuple[int, float]:
        return estimate_tokens(request.prompt.text) + request.max_tokens, 0

    async def close(self) -> None:
        """There is no connection to close."""

    def reply(self, request: Request, text: str) -> Reply:
        return Reply(
            text=text,
            input_tokens=estimate_tokens(request.prompt.text),
            output_tokens=estimate_tokens(text),
            estimated=True,
            finish_assumed=True,
        )
