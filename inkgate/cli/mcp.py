"""The command that serves the book to a coding agent."""

import typer

from inkgate.cli.arguments import console
from inkgate.mcp.server import make_server
from novel_store.book.folder import Book


def mcp(context: typer.Context) -> None:
    """Serve the book to a coding agent over MCP, on standard input and output. It can ask and answer, not decide."""
    root = console(context).root
    make_server(Book.find(root).root if root else None).run("stdio")
