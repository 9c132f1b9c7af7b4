"""A run's folder is made before its first step takes its name, so a death or a full disk can leave it with no step."""

import errno
from contextlib import contextmanager

import pytest

from activities.llm.budget import Outlay, check_budget
from activities.llm.failures import OverBudget
from inkgate.operations import choices
from novel_store.book.folder import runs_of
from novel_store.calls.log import calls_of, tokens_spent
from novel_store.calls.spending import spent
from novel_store.disk import files
from novel_store.rewrites.adoption import adopt_text
from schemas.extraction import Assignment
from schemas.workflow import READING
from tests.support.books import append_to, bring, replace_in
from tests.support.stages import Stages


@contextmanager
def no_step_lands(kind=""):
    """As after a kill, the hidden file stays."""
    real = files.put_in_place

    def refuse(partial, path):
        if path.parent.name == "steps" and kind in path.name:
            raise OSError(errno.ENOSPC, "No room")
        real(partial, path)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No room"):
        patch.setattr(files, "put_in_place", refuse)
        yield


def test_a_chapter_that_took_three_tries_to_begin_has_one_run(stages):
    for _ in range(2):
        with no_step_lands():
            stages.write()
    stages.settle()
    assert runs_of(stages.book, 1) == [stages.book.settlement(1).run_id]


def test_a_retry_that_never_began_leaves_no_run(stages):
    stages.write()
    with no_step_lands():
        stages.decide("retry", stage="S4")
    stages.approve()
    assert runs_of(stages.book, 1) == [stages.book.settlement(1).run_id]


def test_a_run_whose_steps_were_set_aside_keeps_its_paid_replies(stages):
    stages.write(until="S2")
    [run] = runs_of(stages.book, 1)
    for step in stages.book.root.glob("runs/*/*/steps/*"):
        step.unlink()
    stages.record(choices.decision(stages.chapter, "work", "", delegated=True))
    assert len(calls_of(stages.book, 1, [run])) == 2


def test_a_plans_spending_still_counts_against_its_limit(book, endpoint):
    plan = Stages(book, endpoint, "idea")
    assert plan.decide("work").waiting_for == "selection"
    with no_step_lands():
        plan.decide("work", why="Start again.")
    replace_in(book, "inkgate.toml", "= 2500000", f"= {tokens_spent(calls_of(book, 'idea'))}")
    with pytest.raises(OverBudget):
        check_budget(book, Outlay("idea", tokens=1, cost=0), [])


def test_a_readings_later_calls_are_still_counted(book, endpoint):
    bring(book, "Wenna crossed the ford.", "Wenna came home.")
    reading = Stages(book, endpoint, READING)
    with no_step_lands("read"):
        reading.decide("work", assignment=Assignment(task="extract", last=2))
    before = spent(book).calls
    append_to(book, "manuscript/chapter-001.md", "\nShe did not look back.\n")
    adopt_text(book, 1, "author", "")
    assert reading.run().outcome == "read"
    assert spent(book).calls == len(calls_of(book, READING)) > before
