"""The draft, as it is written."""

import json
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest
from playwright.sync_api import expect

from activities.llm.parsing import opens_in_thought, unfinished_without_reasoning
from evals.sim.server import Response
from tests.support.browser import meanwhile

STREAMED = Response("")


@pytest.fixture
def stream(endpoint):
    """What is put here is sent at once, as the reply that is scripted as STREAMED. None breaks it off."""
    deltas = Queue()

    class Streaming(endpoint.RequestHandlerClass):
        def _send(self, response):
            if response is not STREAMED:
                super()._send(response)
                return
            self.send_response(200)
            self.send_header("Connection", "close")
            self.end_headers()
            while delta := deltas.get(timeout=100):
                self.wfile.write(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode())

    endpoint.RequestHandlerClass = Streaming
    return deltas


def test_the_draft_appears_without_reasoning_and_goes_on_after_a_broken_reply(
    page, studio, stages, endpoint, stream, monkeypatch
):
    monkeypatch.setattr("inkgate.operations.status._engine_is_up", lambda book: True)
    meanwhile(stages.write, "S1")
    endpoint.script("writer", STREAMED, STREAMED)
    live = page.locator(".live .prose")
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(stages.run)
        try:
            page.goto(studio.link)
            page.get_by_role("link", name="Read along").click()
            stream.put({"reasoning_content": "Let me plan."})
            stream.put({"content": "<think>And plan again.</think>The rope was wet.\n\nOrla pulled, and"})
            expect(live).to_have_text(["The rope was wet.", "Orla pulled, and"])
            assert stages.progress.version is None
            stream.put(None)
            stream.put({"content": "The lamp went out. <thi"})
            expect(live).to_have_text(["The rope was wet.", "The lamp went out."])
        finally:
            stream.put(None)
            stream.put(None)
        writing.result()
    expect(page.locator("[data-paragraph] .prose").first).to_have_text("The rope was wet.")
    assert not list((stages.book.root / ".inkgate/live").iterdir())


def test_a_draft_left_by_a_dead_worker_is_neither_shown_later_nor_taken_for_a_reply(client, stages, book):
    meanwhile(stages.write, "S1")
    step = stages.progress.entries[-1].seal
    (folder := book.root / ".inkgate/live").mkdir(exist_ok=True)
    (folder / "chapter-001.json").write_text(json.dumps({"step": step, "written": ["Part one."], "reply": "Left."}))
    assert client.get("review/1/draft", step=step)["paragraphs"] == ["Part one.", "Left."]
    assert client.get("review/1/draft", step="a later step")["paragraphs"] is None
    meanwhile(stages.run)
    assert "Left." not in stages.text()


def test_a_later_part_is_shown_under_the_earlier_and_unmarked_thinking_is_held_back(stages, endpoint, monkeypatch):
    left = []
    monkeypatch.setattr("schemas.settings.Length.for_one_call", lambda *_: 100)
    monkeypatch.setattr("activities.live_drafting._SECONDS_APART", 0)
    monkeypatch.setattr("activities.live_drafting.leave_live_draft", lambda book, number, draft: left.append(draft))
    endpoint.script("writer", "A plan.</think>The rope was wet.", f"{'Pondering. ' * 80}</think>The lamp went out.")
    meanwhile(stages.write, "S2")
    assert any(draft.written == ["The rope was wet."] for draft in left[:-1])
    assert not any("Pondering" in draft.reply for draft in left[:-1])
    assert left[-1] is None


def test_thinking_that_no_tag_opened_is_known_by_its_end():
    assert opens_in_thought("Hmm.</think>Prose.")
    assert not opens_in_thought("<think>Hmm.</think>Prose.")
    assert unfinished_without_reasoning("<think>Hmm.</thi") == ""
