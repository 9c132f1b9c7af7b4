"""The release: a wheel, and then this checkout's git URL, each installed into a clean environment to run the demo."""

import subprocess
import sys
import time
import venv
from pathlib import Path

from evals.rig import Rig, report, rig
from novel_store.book.folder import Book

CHECKOUT = Path(__file__).parents[2]


def demo_from(bench: Rig, name: str, source: str, language: str) -> bool:
    began, folder = time.monotonic(), bench.folder / name
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if sys.platform == "win32" else "bin")
    environment = {key: value for key, value in bench.environment.items() if key != "PYTHONPATH"}
    for program, *arguments in (
        ("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", source),
        ("inkgate", "demo", f"{name}-book", "--language", language),
    ):
        command = [str(programs / program), *arguments]
        subprocess.run(command, env=environment, cwd=bench.folder, stdout=subprocess.DEVNULL, check=True)
    settled = len(Book(bench.folder / f"{name}-book").settled())
    return report(f"demo chapters, from the {name}", settled, 3, f"in {time.monotonic() - began:.0f} s", at_least=True)


def main() -> bool:
    with rig() as bench:
        bench.python("-m", "build", "--outdir", bench.folder / "dist", CHECKOUT)
        [wheel] = (bench.folder / "dist").glob("*.whl")
        sources = ("wheel", str(wheel), "en"), ("repository", f"git+{CHECKOUT.as_uri()}", "zh-CN")
        results = [demo_from(bench, *source) for source in sources]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
