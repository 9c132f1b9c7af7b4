"""What every page shares: the books' addresses, sending files, and work that takes minutes."""

import json
import threading
import time
from urllib.parse import quote

import pytest

from inkgate.operations.my_books import forget_book, my_books, remember_book
from inkgate.studio.jobs import Jobs
from inkgate.studio.server import Studio
from novel_store.book.setup import create_book
from schemas.errors import InkgateError
from schemas.words import _
from tests.support.studio import Client
from workers.home import Home
from workers.processes import book_key


def send_files(client, files):
    parts = (
        f'--cut\r\nContent-Disposition: form-data; name="{quote(name, safe="")}"; filename="file"\r\n\r\n{text}\r\n'
        for name, text in files
    )
    kind = {"Content-Type": "multipart/form-data; boundary=cut"}
    return json.loads(client.raw(client.api("uploads"), "POST", f"{''.join(parts)}--cut--\r\n".encode(), kind).text)


def test_each_of_the_authors_books_is_served_under_its_key_and_no_other_folder_is(tmp_path, monkeypatch):
    monkeypatch.setenv("INKGATE_HOME", str(tmp_path / "home"))
    home = Home.current()
    roots = [create_book(root, {}).root for root in (home.books / "near", tmp_path / "far", tmp_path / "unopened")]
    remember_book(home, roots[1])
    with Studio(None, port=0).in_background() as studio:
        client, top = Client(studio), f"/{studio.token}"
        answers = [client.raw(f"{top}/books/{book_key(root)}/api/book") for root in roots]
        assert [json.loads(answer.text).get("title") for answer in answers] == ["near", "far", None]
        assert client.raw(f"{top}/").headers["Location"] == f"{top}/shelf/"
        assert json.loads(client.raw(f"{top}/shelf/api/book").text)["shelf"]
        assert "Open a book first" in client.raw(f"{top}/shelf/api/inbox").text
    forget_book(home, roots[0])
    assert list(my_books(home).values()) == [roots[1]]


def test_a_files_name_is_only_text(client, tmp_path, monkeypatch):
    monkeypatch.setenv("INKGATE_HOME", str(tmp_path / "home"))
    names = [
        "../../up.txt",
        "/top.txt",
        "C:\\a\\b.txt",
        "卷一/第1章 «雨».txt",
        "nul.txt",
        "..",
        "章" * 300 + ".md",
        "a\0b",
    ]
    upload = Home.current().state / "uploads" / send_files(client, [(name, "text") for name in names])["id"]
    kept = {file.relative_to(upload / "files").as_posix() for file in upload.rglob("*") if file.is_file()}
    assert kept == {
        "up.txt",
        "top.txt",
        "C_/a/b.txt",
        "卷一/第1章 «雨».txt",
        "_nul.txt",
        "file",
        "章" * 65 + ".md",
        "a_b",
    }
    assert "Rename one" in send_files(client, [("a.txt", "1"), ("./a.txt", "2")])["error"][0]
    assert "too much" in client.raw(client.api("uploads"), "POST", headers={"Content-Length": "999999999"}).text


def test_a_job_runs_once_at_a_time_and_its_ending_waits_to_be_seen(book):
    jobs, go_on = Jobs(), threading.Event()

    async def work(job):
        go_on.wait()
        raise InkgateError(_("Choose a file first."))

    begun = jobs.start("audit", book, work)
    with pytest.raises(InkgateError, match="begun already"):
        jobs.start("audit", book, work)
    jobs.dismiss("audit", begun["id"])
    go_on.set()
    while jobs.view("audit")["state"] == "running":
        time.sleep(0.01)
    assert jobs.view("audit")["error"].en == "Choose a file first."
    jobs.dismiss("audit", begun["id"])
    assert jobs.view("audit") is None
