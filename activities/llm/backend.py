"""What every backend is."""

from typing import Protocol

from novel_store.prose import estimate_tokens
from schemas.calls import Reply, Request


class Backend(Protocol):
    kind: str
    model: str

    async def complete(self, request: Request, run: str) -> Reply:
        """Return what was received, or raise `CallFailed` or `AwaitingAgent`."""
        ...

    def expected_tokens(self, request: Request) -> int:
        """About how many tokens the prompt will be counted as."""
        ...


class Unmetered:
    """For backends that report no usage, where tokens are estimated."""

    def expected_tokens(self, request: Request) -> int:
        return estimate_tokens(request.prompt.text)

    def reply(self, request: Request, text: str) -> Reply:
        return Reply(
            text=text,
            input_tokens=self.expected_tokens(request),
            output_tokens=estimate_tokens(text),
            estimated=True,
        )
