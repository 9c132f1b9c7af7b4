from novel_store.book.tasks import open_tasks
from workers.home import Home
from workers.processes import live_workers


def test_an_answer_never_changes_which_model_serves_the_book(inkgate, book, endpoint, monkeypatch, tmp_path):
    (answer := tmp_path / "answer").write_text("Not JSON, so the planner is asked again.")
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    inkgate("work")
    [worker], [first] = live_workers(Home.current(), book.root), open_tasks(book)

    monkeypatch.setenv("INKGATE_MODEL", "sim")
    inkgate("submit", first, answer)
    [second] = open_tasks(book)
    assert second != first and [each.pid for each in live_workers(Home.current(), book.root)] == [worker.pid]

    worker.stop()
    refused = inkgate("submit", second, answer, code=1)
    assert "is stored" in refused.out and "would call sim" in refused.err
    assert not endpoint.exchanges and not live_workers(Home.current(), book.root)
