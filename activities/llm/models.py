"""The backends of one worker. Each is kept, so that it remembers what its server has refused."""

from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from activities.llm.agent import AgentBackend
from activities.llm.backend import Backend
from activities.llm.budget import Outlay
from activities.llm.command import CommandBackend
from activities.llm.context_size import window_room, window_rooms
from activities.llm.crowding import Crowding, most_at_once
from activities.llm.replay import ReplayBackend
from activities.llm.routing import Route, fallback_route, route
from activities.llm.shelf_limits import ShelfLimits
from activities.llm.throttle import throttled
from novel_store.book.folder import Book
from schemas.calls import Call
from schemas.lazy import lazy_import
from schemas.stages import Role
from schemas.user_config import UserConfig

if TYPE_CHECKING:
    from activities.llm import openai_backend
else:
    openai_backend = lazy_import("activities.llm.openai_backend")


class Models:
    def __init__(self, book: Book, config: UserConfig, limits: Path | ShelfLimits | None = None) -> None:
        """`limits` is where books take turns at an endpoint: a folder of the user's, or their shelf."""
        self.config = config
        self._limits = limits
        self.in_flight: list[Outlay] = []
        self.unrecorded: dict[tuple[str, str], Call] = {}
        """By run and key, the replies that are paid for and that the disk would not take."""
        self.shrunk: dict[str, int] = {}
        """By model, the window that it took after it had refused a larger one."""
        self.opens_in_thought: set[str] = set()
        """The models whose last reply began with thinking that no tag had opened."""
        self._book = book
        self._crowding: dict[str, Crowding] = {}
        self._backends: list[tuple[Route, Backend]] = []

    def reconfigure(self, config: UserConfig) -> None:
        """For the calls to come. Those under way end with the backends that they began with."""
        self.config, self.shrunk, self._crowding = config, {}, {}

    def routes(self, role: Role) -> tuple[Route, Route | None]:
        """A role's model, and its fallback."""
        settings = self._book.settings()
        first, second = route(role, settings, self.config), fallback_route(role, settings, self.config)
        return first, None if second == first else second

    def room(self, chosen: Route) -> int:
        """The largest window that a model should take, from what is known of it."""
        return window_room(chosen, max(self._book.settings().context.of_roles))

    def windows(self) -> list[int]:
        """The largest window that each role's model takes."""
        rooms = window_rooms(self._book.settings(), self.config)
        return [min(room, self.shrunk.get(name, room)) for name, room in rooms.items()]

    def crowding(self, chosen: Route) -> Crowding:
        return self._crowding.setdefault(chosen.name, Crowding(most_at_once(chosen)))

    def throttled(self, chosen: Route) -> AbstractAsyncContextManager[None]:
        if not isinstance(self._limits, ShelfLimits):
            return throttled(chosen.service, self._limits)
        return self._limits.throttled(chosen.service, self._book.root.name) if chosen.service else nullcontext()

    def backend(self, chosen: Route) -> Backend:
        if not (found := next((backend for own, backend in self._backends if own == chosen), None)):
            self._backends.append((chosen, found := self._new_backend(chosen)))
        return found

    def _new_backend(self, chosen: Route) -> Backend:
        if chosen.endpoint:
            return openai_backend.OpenAIBackend(chosen.endpoint, chosen.model)
        if chosen.command:
            return CommandBackend(chosen.command, chosen.name)
        return ReplayBackend(Path(self.config.replay or "")) if chosen.backend == "replay" else AgentBackend(self._book)

    async def close(self) -> None:
        for __, backend in self._backends:
            await backend.close()
