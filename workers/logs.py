"""A worker's log: one line of JSON for each event, with the book, chapter, stage and run."""

import logging
import sys
from collections.abc import MutableMapping
from typing import Any

import structlog


def configure_logs(book: str) -> None:
    def add_book(_logger: object, _method: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
        return {"book": book, **{name: value for name, value in event.items() if value is not None}}

    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        add_book,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks, with no local variables: one of those could be a key.
        structlog.processors.format_exc_info,
    ]
    renderer = structlog.processors.JSONRenderer(ensure_ascii=False)
    structlog.configure(processors=[*shared, renderer], logger_factory=structlog.WriteLoggerFactory(sys.stderr))
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
