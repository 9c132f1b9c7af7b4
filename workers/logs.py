"""A worker's log: one line of JSON for each event, with the book, chapter, stage and run."""

import io
import logging
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any, TextIO, cast

import structlog


class _Output(io.TextIOBase):
    """Standard error. A line for which the disk has no room is dropped, and fails no work."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
        return len(text)


def configure_logs(book: str | None) -> None:
    """A shelf's worker names the book with each activity."""

    def add_book(_logger: object, _method: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
        return {name: value for name, value in {"book": book, **event}.items() if value is not None}

    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        add_book,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks, with no local variables: one of those could be a key.
        structlog.processors.format_exc_info,
    ]
    renderer = structlog.processors.JSONRenderer(ensure_ascii=False)
    output = cast(TextIO, _Output())
    structlog.configure(processors=[*shared, renderer], logger_factory=structlog.WriteLoggerFactory(output))
    handler = logging.StreamHandler(output)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
