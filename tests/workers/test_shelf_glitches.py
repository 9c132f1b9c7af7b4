"""A book that one worker cannot see for a moment must not lose its workflows."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from novel_store.book.served_shelf import mark_shelf
from schemas.user_config import UserConfig
from workers.home import Home
from workers.identity import shelved_workflow_id
from workers.open_books import OpenBooks
from workers.shelf_recovery import ShelfRecovery


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "shelf").mkdir()
    return mark_shelf(tmp_path / "shelf")


@pytest.mark.parametrize(("attempt", "is_final"), [(1, False), (20, True)])
def test_a_book_is_looked_for_several_times_before_its_workflow_fails(attempt, is_final, shelf):
    running = ActivityEnvironment()
    running.info = replace(running.info, workflow_id=shelved_workflow_id(shelf, "ferry", 1), attempt=attempt)
    with pytest.raises(ApplicationError, match="no such book") as raised:
        running.run(OpenBooks(shelf, UserConfig()).current)
    assert raised.value.non_retryable == is_final


async def test_only_the_worker_that_would_begin_a_books_workflows_again_ends_them(shelf, monkeypatch):
    ended, books, roll = [], OpenBooks(shelf, UserConfig()), dict.fromkeys(["eldest", "younger"])

    async def end_all(recovery):
        ended.append(name)

    monkeypatch.setattr(ShelfRecovery, "end_all", end_all)
    for name in roll:
        engine = SimpleNamespace(client=SimpleNamespace(identity=name))
        await ShelfRecovery(engine, shelf, "ferry", Home.current(), books, roll).forget()
    assert ended == ["eldest"]
