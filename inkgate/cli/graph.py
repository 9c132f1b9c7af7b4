"""The command that asks the story's graph, exports it, and makes it anew in Neo4j."""

import json
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.questions import At
from inkgate.cli.usage import BadUsage
from inkgate.operations.live_graph import connections, rebuild_graph, run_cypher
from inkgate.operations.outputs import Output
from inkgate.operations.questions import asking
from novel_store.story.graph import graphml
from schemas.base import Json
from schemas.words import _


def graph(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Whose neighbours to show.")] = None,
    to: Annotated[str | None, typer.Argument(metavar="[OTHER]", help="Show the shortest path to this one.")] = None,
    hops: Annotated[int, typer.Option(min=1, max=10, help="How far the neighbours reach.")] = 1,
    seer: Annotated[str, typer.Option("--as", metavar="NAME", help="As this character believes it to be.")] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the whole graph here, as GraphML.")
    ] = None,
    cypher: Annotated[
        str | None,
        typer.Option(metavar="QUERY", help="Ask Neo4j. The query only reads, and is given $book and $chapter."),
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Give the query a text as $NAME. May be repeated.")
    ] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Make this book's graph in Neo4j anew.")] = False,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Show an entity's neighbours or the path between two; or query, export or rebuild the graph."""
    out = console(context, as_json)
    book = out.book()
    if sum(map(bool, (name, output, cypher, rebuild))) != 1:
        raise BadUsage(_("give one of: a name, -o FILE.graphml, --cypher QUERY, --rebuild"))
    if (seer and not name) or (param and not cypher):
        raise BadUsage(_("--as goes with a name, and --param with --cypher"))
    if name:
        found = connections(book, name, to, hops, seer, at)
        if found.notice:
            out.say(found.notice)
        out.say("\n".join(f"{edge['ref']:<9} {edge['statement']}" for edge in found.edges) or _("Nothing."))
        command = f"inkgate why {found.edges[0]['ref']}" if found.edges else "inkgate status"
        out.end(command, edges=found.edges, at=found.at, store=found.store)
    elif output:
        _export(out, output, at)
    elif cypher:
        _query(out, cypher, dict(map(_named_value, param or [])), at)
    else:
        key = rebuild_graph(book)
        out.say(
            _("The graph has been made anew. In Neo4j, this book's nodes have the property book = '{key}'.", key=key)
        )
        out.end("inkgate status", book=key)


def _export(out: Console, output: Path, at: int | None) -> None:
    if output.suffix not in (".graphml", ".xml"):
        raise BadUsage(_("the file's name must end in .graphml"))
    with asking(book := out.book(), at) as ask:
        Output.of(book, "graph", output).write(graphml(ask.state, out.language))
    out.say(str(output))
    out.end("inkgate status", files=[{"path": str(output)}], at=ask.chapter)


def _named_value(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not (name.strip() and equals):
        raise BadUsage(_("give NAME=VALUE, such as who=Orla"), "--param")
    return name.strip().removeprefix("$"), value


def _query(out: Console, query: str, values: Json, at: int | None) -> None:
    table = run_cypher(out.book(), query, values, at)
    rows = json.loads(json.dumps(table.rows, default=str), parse_constant=str)  # JSON has no dates, and no NaN.
    cells = ([cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False) for cell in row] for row in rows)
    out.say("\n".join(" | ".join(line) for line in (table.columns, *cells)) if rows else _("Nothing."))
    if table.more:
        out.say(_("Only the first {count} rows are shown. Narrow the query, or use SKIP.", count=len(rows)))
    out.end("inkgate status", columns=table.columns, rows=rows, more=table.more)
