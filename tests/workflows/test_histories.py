"""Anyone on the machine can read a history, so it holds nothing of the book, whichever way a decision came."""

import asyncio
import errno
import shutil

import pytest
from temporalio.exceptions import ApplicationError

from activities.running import labelled
from evals.sim.server import error
from inkgate.operations import driver
from inkgate.studio.server import Studio
from manuscripts.prose import Prose
from schemas.errors import InkgateError
from schemas.words import verbatim
from tests.support.studio import Client
from workers.connection import connect
from workers.identity import task_queue, workflow_id

PRIVATE = "Quince"


def everything_published(inkgate, book):
    """Each run's history and description, and the details of chapter 1's. A payload is JSON in UTF-8, in the raw."""

    async def fetch():
        client, messages = await connect({"target_host": address}), []
        async for run in client.list_workflows(f"TaskQueue = '{task_queue(book)}'"):
            handle = client.get_workflow_handle(run.id, run_id=run.run_id)
            messages += [*(await handle.fetch_history()).events, (await handle.describe()).raw_description]
        details = await client.get_workflow_handle(workflow_id(book, 1)).query("__temporal_workflow_metadata")
        return b"".join(message.SerializeToString() for message in [*messages, details]).decode("utf-8", "ignore")

    address = inkgate("engine", "status", "--json").json["address"]
    return asyncio.run(fetch())


def test_notes_edits_and_errors_stay_out_of_every_history(inkgate, book, endpoint):
    endpoint.script("writer", error(400, f"Cannot write of {PRIVATE}", "content_filter"))
    inkgate("idea", "--why", f"{PRIVATE} is the ferryman.")
    inkgate("work")
    inkgate("reject", 1, "--why", f"No {PRIVATE} here.")
    inkgate("edit", 1, "a", "--set", f"exit_state={PRIVATE} is ashore.")
    assert inkgate.open()["cause"] == "content_block"
    inkgate("continue")
    inkgate("revision", 1, "--why", f"More of {PRIVATE}.")
    with Studio(book.root, port=0).in_background() as studio:
        page = (client := Client(studio)).get("review/1")
        note = f"[1] «{page['paragraphs'][0]['text']}» {PRIVATE} would not say so."
        client.post("review/1/decide", kind="revision", why=note, snapshot=page["snapshot"])
    inkgate("continue")
    inkgate("approve", 1, "--edit", f"summary={PRIVATE} crosses.", "--why", f"For {PRIVATE}.")
    inkgate("batch", "--chapters", 2, "--ahead", 1, "--why", f"{PRIVATE} by night.")
    inkgate("steer", f"Bring {PRIVATE} back.")
    inkgate("approve", 2)
    inkgate("cancel", "--why", f"Enough of {PRIVATE}.")

    published = everything_published(inkgate, book)
    assert all(word in published for word in ('"kind":"revision"', '"standing":"batch"', "content_block", "Plan"))
    assert PRIVATE in book.settlement(1).delta.summary and PRIVATE not in published
    sentences = Prose(book.text("manuscript/chapter-001.md")).sentences
    assert not [sentence.text for sentence in sentences if sentence.text in published]


@pytest.mark.parametrize(
    "fault", [InkgateError(verbatim(PRIVATE)), KeyError(PRIVATE), OSError(errno.ENOSPC, PRIVATE, f"{PRIVATE}.md")]
)
async def test_a_failure_says_nothing_of_the_book(fault):
    async def fail():
        raise fault

    with pytest.raises(ApplicationError) as raised:
        await labelled(1, "S1", fail())
    failure = raised.value
    assert PRIVATE not in str(failure) and failure.__cause__ is None and failure.__suppress_context__
    assert failure.non_retryable == isinstance(fault, InkgateError)


def test_a_decision_whose_proof_is_deleted_on_the_way_is_sent_again(inkgate, book, monkeypatch):
    issued, issue = [], driver.issue_proof

    def issue_and_lose_the_first(work, decision):
        issued.append(issue(work, decision))
        if len(issued) == 1:
            shutil.rmtree(book.root / ".inkgate/proofs")
        return issued[-1]

    monkeypatch.setattr(driver, "issue_proof", issue_and_lose_the_first)
    assert inkgate("work", "--json").json["open"][0]["waiting_for"] == "selection" and len(issued) == 2
