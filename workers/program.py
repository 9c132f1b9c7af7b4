"""Finding the `temporal` program: a setting, else PATH, else conda-forge's build, installed once."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.user_config import EngineSettings
from schemas.words import Words, _
from workers.home import Home

if TYPE_CHECKING:
    import rattler
else:
    rattler = lazy_import("rattler")

PACKAGE, VERSION = "temporalio-cli", "1.7.0"

Tell = Callable[[Words], None]


async def temporal_program(home: Home, settings: EngineSettings, tell: Tell) -> Path:
    if settings.temporal:
        if found := shutil.which(str(Path(settings.temporal).expanduser())):
            return Path(found).resolve()
        raise InkgateError(
            _(
                "engine.temporal in {config} (or INKGATE_TEMPORAL) names {temporal}, which is not a program. "
                "Mend it, or remove it.",
                config=home.config,
                temporal=settings.temporal,
            )
        )
    # Windows also searches the current folder, which may be somebody else's book.
    if (found := shutil.which("temporal")) and Path(found).is_absolute():
        return Path(found)
    prefix = home.cache / f"{PACKAGE}-{VERSION}"
    home.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(home.cache / "install.lock"):
        if not ((prefix / "complete").exists() and _inside(prefix)):
            tell(_("Installing the Temporal server, once (about 50 MB)…"))
            await _install(prefix, settings.channel)
    program = _inside(prefix)
    assert program, "the package holds the program"
    return program


def _inside(prefix: Path) -> Path | None:
    places = ("bin/temporal", "bin/temporal.exe", "Library/bin/temporal.exe", "Scripts/temporal.exe")
    return next((prefix / place for place in places if (prefix / place).is_file()), None)


async def _install(prefix: Path, channel: str) -> None:
    downloads = prefix.with_name("downloads")
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = await rattler.solve(
            [channel], [f"{PACKAGE}=={VERSION}"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, target_prefix=prefix, cache_dir=downloads, show_progress=False)
    except Exception as error:  # rattler's errors have no common base
        reason = " ".join(str(error).split())[:200]
        raise InkgateError(
            _(
                "{package} could not be installed from {channel} ({reason}). Check the network, name a mirror "
                "in INKGATE_CONDA_CHANNEL, or put Temporal's own `temporal` program on PATH.",
                package=PACKAGE,
                channel=channel,
                reason=reason,
            )
        ) from None
    (prefix / "complete").touch()
