"""Sending a decision from a command, and following the work that it starts."""

from collections.abc import Callable
from typing import Any

from inkgate.cli.console import Console
from inkgate.cli.following import run
from novel_store.decisions.open_work import load_work
from schemas.decision import Decision
from schemas.workflow import Target


def send(out: Console, targets: Target | range, make: Callable[[Any], Decision], *, detach: bool) -> None:
    book = out.book()
    listed = list(targets) if isinstance(targets, range) else [targets]
    run(out, book, listed, lambda driver, target: driver.decide(target, make(load_work(book, target))), detach=detach)
