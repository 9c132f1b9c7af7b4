"""One user's own folders: their configuration, the engine's state, and the cache."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    config: Path
    state: Path
    cache: Path
    is_default: bool

    @classmethod
    def current(cls) -> "Home":
        cache = platformdirs.user_cache_path("inkgate", appauthor=False)
        if moved := os.environ.get("INKGATE_HOME"):
            folder = Path(moved).expanduser().resolve()
            return cls(folder / "config.toml", folder / "engine", cache, is_default=False)
        config = platformdirs.user_config_path("inkgate", appauthor=False) / "config.toml"
        return cls(config, platformdirs.user_state_path("inkgate", appauthor=False) / "engine", cache, is_default=True)

    @property
    def books(self) -> Path:
        """Where the studio makes new books."""
        return platformdirs.user_documents_path() / "Inkgate" if self.is_default else self.config.with_name("books")

    @property
    def shelf(self) -> Path:
        """Notes of the books that the user has opened."""
        return self.config.with_name("shelf")

    def log(self, name: str) -> Path:
        return self.state / "logs" / f"{name}.log"
