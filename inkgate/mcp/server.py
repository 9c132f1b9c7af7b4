"""The tools, gathered into a server. Each returns one JSON object, or an error in the book's language."""

import asyncio
import inspect
import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from inkgate.mcp import questions, tasks
from inkgate.operations.plain import plain
from novel_store.book.folder import Book
from novel_store.upkeep.opening import open_book
from schemas.base import storable
from schemas.errors import InkgateError
from schemas.words import Language, next_step

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server(root: Path | None) -> MCPServer:
    instructions = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
    server = MCPServer("inkgate", instructions=instructions, version=version("inkgate"), log_level="WARNING")
    for function in (*questions.TOOLS, *tasks.TOOLS):
        server.add_tool(
            _on_the_book(root, function),
            function.__name__,
            description=inspect.getdoc(function),
            annotations=_ADDS if function in (tasks.submit_answer, tasks.ask) else _READS,
        )
    return server


def _on_the_book(root: Path | None, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function without its first parameter. The book is opened for each call, since others are changing it."""

    def tool(**arguments: Any) -> CallToolResult:
        language: Language = "en"
        try:
            language = Book.find(root).language()
            result = function(open_book(root), **storable(arguments))
            # Each call has a thread of its own, so one that waits for the book's lock holds up no other.
            text = json.dumps(asyncio.run(result) if inspect.iscoroutine(result) else result, default=plain)
        except InkgateError as error:
            return _failure(error, language)
        except OSError as error:
            return _failure(InkgateError.of_system(error), language)
        data = json.loads(text)
        return CallToolResult(content=[TextContent(text=json.dumps(data, ensure_ascii=False))], structured_content=data)

    parameters = list(inspect.signature(function).parameters.values())[1:]
    vars(tool)["__signature__"] = inspect.Signature(parameters, return_annotation=CallToolResult)
    tool.__name__ = function.__name__
    return tool


def _failure(error: InkgateError, language: Language) -> CallToolResult:
    lines = [error.words, next_step(error.next_command)] if error.next_command else [error.words]
    message = "\n".join(line.say(language) for line in lines)
    return CallToolResult(content=[TextContent(text=message)], is_error=True)
