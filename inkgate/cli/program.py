"""The table of commands. A command's module is imported when it is called, so each loads only what it uses."""

import ast
from collections import UserDict
from importlib import import_module, resources
from importlib.metadata import version as version_of
from pathlib import Path
from typing import Annotated, Any

import typer
from typer._click.exceptions import NoArgsIsHelpError, UsageError
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from inkgate.cli.console import Console
from inkgate.cli.usage import explained
from schemas.words import next_step

COMMANDS = {
    "demo": "demo.demo",
    "init": "start.init",
    "setup": "start.setup",
    "voice": "voice.voice",
    "models": "models.models",
    "status": "show.status",
    "continue": "writing.go_on",
    "work": "writing.work",
    "check": "own_chapter.check",
    "review": "writing.review",
    "revision": "writing.revision",
    "retry": "writing.retry",
    "cancel": "writing.cancel",
    "outline": "outline.outline",
    "idea": "plan.idea",
    "planning": "plan.planning",
    "batch": "batch.batch",
    "steer": "steering.steer",
    "pause": "steering.pause",
    "resume": "batch.resume",
    "notes": "notes.notes",
    "withdraw": "decide.withdraw",
    "lessons": "lessons.lessons",
    "cost": "cost.cost",
    "calls": "calls.calls",
    "impact": "show.impact",
    "restore": "rewrites.restore",
    "sync": "rewrites.sync",
    "rename": "bookwide.rename",
    "insert": "bookwide.insert",
    "remove": "bookwide.remove",
    "undo": "bookwide.undo",
    "show": "show.show",
    "prove": "show.prove",
    "select": "decide.select",
    "merge": "decide.merge",
    "edit": "decide.edit",
    "reject": "decide.reject",
    "defer": "decide.defer",
    "resolve": "decide.resolve",
    "approve": "approve.approve",
    "confirm": "confirm.confirm",
    "extract": "extraction.extract",
    "audit": "extraction.audit",
    "study": "study.study",
    "ask": "ask.ask",
    "ledger": "questions.ledger",
    "who-knows": "questions.who_knows",
    "state": "questions.state",
    "why": "questions.why",
    "search": "questions.search",
    "graph": "graph.graph",
    "context": "context.show_context",
    "import": "transfer.import_",
    "export": "export.export",
    "comments": "comments.comments",
    "votes": "comments.votes",
    "diagnose": "upkeep.diagnose",
    "repair": "upkeep.repair",
    "submit": "writing.submit",
    "mcp": "mcp.mcp",
    "sim": "sim.sim",
    "studio": "studio.studio",
    "invite": "guests.invite",
    "share": "guests.share",
    "unshare": "guests.unshare",
    "shelf": "shelf.shelf",
    "worker": "worker.worker",
    "engine": "engine.group",
    "eval": "evaluate.evaluate",
}
"""Each one's module and function, in the order of `--help`. A module that has `subcommands` is a group."""


def _app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **settings)


class _LoadedOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        file, function = self.data[name].split(".")
        module, app = import_module(f"inkgate.cli.{file}"), _app()
        if hasattr(module, "subcommands"):
            app.add_typer(module.subcommands, name=name)
        else:
            app.command(name)(getattr(module, function))
        return get_group(app).commands[name]


class _Program(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _LoadedOnUse(COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Listing the commands loads none of them."""
        listed = [TyperCommand(name, help=_docstring(*place.split("."))) for name, place in COMMANDS.items()]
        TyperGroup(commands=listed).format_commands(ctx, formatter)


def _docstring(file: str, function: str) -> str | None:
    body = ast.parse(resources.files("inkgate.cli").joinpath(f"{file}.py").read_bytes()).body
    return next(ast.get_docstring(node) for node in body if isinstance(node, ast.FunctionDef) and node.name == function)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"inkgate {version_of('inkgate')}")
        raise typer.Exit


def inkgate(
    context: typer.Context,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="The book; by default, the one you are in.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Write a long novel with a model, without letting the story drift."""
    context.obj.root = root


def program() -> typer.Typer:
    app = _app(cls=_Program, no_args_is_help=True)
    app.callback()(inkgate)
    return app


def run(out: Console, arguments: list[str]) -> int:
    """Return the exit status."""
    if not arguments and out.interactive:
        arguments = ["studio", "--shelf"]
    try:
        with out.afterwards:
            return program()(arguments, prog_name="inkgate", obj=out, standalone_mode=False) or 0
    except NoArgsIsHelpError as error:
        error.show()
    except UsageError as error:
        if error.ctx and (root := error.ctx.find_root().params.get("root")):
            out.root = Path(root)
        out.take_language()
        out.say(explained(error), error=True)
        out.say(next_step(f"{error.ctx.command_path if error.ctx else 'inkgate'} --help"), bold=True, error=True)
    except typer.Abort:
        return 1
    return 2
