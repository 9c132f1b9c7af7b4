"""Records workflow histories for the replay test: `python -m tests.support.record_histories`.

Add new ones when a workflow changes, and keep the old: they are what shows that running workflows survive the change.
"""

import asyncio
import json
import re
from importlib.metadata import version
from pathlib import Path

from evals.benchmarks.rig import rig
from novel_store.book import Book
from workers.connection import connect
from workers.identity import workflow_id

FOLDER = Path(__file__).parents[1] / "workflows/histories"


async def save(address, book, targets):
    client = await connect({"target_host": address})
    for target in targets:
        handle = client.get_workflow_handle(workflow_id(book, target))
        await handle.result()
        text = re.sub(r'"\d+@[^"]*"', '"recorder"', (await handle.fetch_history()).to_json())
        (FOLDER / f"{version('inkgate')}-{target}.json").write_text(json.dumps(json.loads(text)) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with rig() as bench:
        bench.environment["LOGNAME"] = "author"
        bench.new_book("--language", "en", "--chapter-min", 200, "--chapter-max", 400)
        for command in (
            "idea",
            "reject idea",
            "select idea b",
            "work",
            "defer 1",
            "select 1 a",
            "revision 1 --why Rain",
        ):
            bench.inkgate(*command.split())
        bench.inkgate("approve", 1)
        bench.inkgate("batch", "--chapters", 2, "--approve-clean")
        address = json.loads(bench.inkgate("engine", "status", "--json"))["address"]
        asyncio.run(save(address, Book(bench.folder / "book"), ["idea", 1, 2, "batch"]))
