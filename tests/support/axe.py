"""axe-core, which checks a page's accessibility. npm fetches it once, into the user's cache folder."""

import shutil
import subprocess

from filelock import FileLock
from platformdirs import user_cache_path

_PACKAGE = "axe-core@4.14.1"


def axe_script():
    """None if it has not been fetched and there is no npm."""
    folder = user_cache_path("inkgate", ensure_exists=True) / _PACKAGE
    script = folder / "node_modules/axe-core/axe.min.js"
    with FileLock(f"{folder}.lock"):
        if not script.exists():
            if not (npm := shutil.which("npm")):
                return None
            only_it = ["--no-save", "--no-audit", "--no-fund", "--ignore-scripts"]
            subprocess.run([npm, "install", "--prefix", folder, *only_it, _PACKAGE], check=True)
    return script.read_text("utf-8")
