"""Commands for looking after a book."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, console
from inkgate.cli.console import Console
from manuscripts.decoding import decode
from novel_store.book.folder import Book
from novel_store.canonloom.takeover import take_over_if_foreign
from novel_store.disk.loading import read_text
from novel_store.upkeep.migration import migrate_if_old
from schemas.words import Words
from schemas.workflow import Target

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver
    from novel_store.upkeep.health import Problem

commands = typer.Typer()


@commands.command()
def diagnose(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the book's structure and settings."""
    from novel_store.upkeep import health

    out = console(context, as_json)
    _report(out, [], health.diagnose(_unopened(out)))


@commands.command()
def repair(context: typer.Context, as_json: AsJson = False) -> None:
    """Restore missing folders, and files that follow from the records. It never changes the story."""
    from novel_store.upkeep import health

    out = console(context, as_json)
    _report(out, *health.repair(_unopened(out)))


def _unopened(out: Console) -> Book:
    """These two commands are for books that do not open."""
    book = Book.find(out.root)
    out.language = book.language()
    for note in take_over_if_foreign(book):
        out.say(note, error=True)
    migrate_if_old(book)
    return book


def _report(out: Console, mended: "list[Problem]", remaining: "list[Problem]") -> None:
    faults = [problem for problem in remaining if not problem.notice]
    mendable = any(problem.mend for problem in remaining)
    result = "OK" if not faults else "NEEDS_REPAIR" if all(problem.mend for problem in faults) else "BLOCKED"
    command = "inkgate repair" if mendable else "inkgate diagnose" if faults else "inkgate status"

    def described(problem: "Problem") -> str:
        what = out.text(problem.what)
        return what if problem.path in what else f"{problem.path} {what}"

    if out.as_json:
        problems = [{"path": p.path, "problem": described(p), "repairable": bool(p.mend)} for p in remaining]
        out.json({"status": result, "problems": problems, "repaired": [p.path for p in mended], "next": command})
    else:
        for problem in mended:
            out.say(Words(f"Mended: {described(problem)}", f"已修复：{described(problem)}"))
        for problem in remaining:
            out.say(described(problem))
        out.say(result)
        out.next(command)
    if faults:
        raise SystemExit(1)


@commands.command()
def submit(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help="The task's id, or its file.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The answer; - for standard input.")],
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Hand in the answer to a task of the agent backend."""
    from inkgate.cli.following import run
    from inkgate.operations.tasks import hand_in

    out = console(context, as_json)
    book = out.book()
    answer = decode(sys.stdin.buffer.read(), "-") if str(file) == "-" else read_text(file, str(file))
    target = hand_in(book, task, answer)
    out.say(Words("The answer is stored.", "答案已保存。"))

    async def wake(driver: "Driver", work: Target) -> None:
        driver.keep_models()
        await driver.wake(work)

    run(out, book, [target], wake, detach=detach, follow_batch=not detach)


@commands.command()
def mcp(context: typer.Context) -> None:
    """Serve the book to a coding agent over MCP, on standard input and output. It can ask and answer, not decide."""
    from inkgate.mcp.server import make_server

    root = console(context).root
    make_server(Book.find(root).root if root else None).run("stdio")


@commands.command()
def sim(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The loopback port; 0 picks a free one.")] = 0,
    latency: Annotated[float, typer.Option(min=0, help="Seconds that each call takes.")] = 0,
    faults: Annotated[float, typer.Option(min=0, max=1, help="The share of calls that fail.")] = 0,
    plant: Annotated[float, typer.Option(min=0, max=1, help="The share of drafts given a contradiction.")] = 0,
    twins: Annotated[float, typer.Option(min=0, max=1, help="The share given a harmless look-alike of one.")] = 0,
    seed: Annotated[int, typer.Option(help="Makes the text and the faults repeatable.")] = 0,
) -> None:
    """Serve a simulated model on the OpenAI protocol, for rehearsals. Its text is procedural."""
    from evals.sim.model import SimulatedModel
    from evals.sim.server import SimServer

    out = console(context)
    model = SimulatedModel(seed=seed, plant=plant, twins=twins)
    with SimServer(model, port=port, latency=latency, faults=faults) as server:
        out.say(
            Words(
                "A simulated model: it proves the engine, never the writing. Use it with",
                "模拟模型：只能检验引擎，不能检验文笔。用法：",
            )
        )
        out.say(f"  OPENAI_BASE_URL={server.url} INKGATE_MODEL=sim")
        server.serve_forever()
