import getpass
import os
import random
import shutil

import pytest

from inkgate.operations.sharing import Chapters
from inkgate.studio.server import Studio
from novel_store.book.folder import Book
from novel_store.book.publishing import keep_details
from novel_store.upkeep.health import diagnose
from schemas.errors import InkgateError
from tests.support.books import bring, make_book, snapshot
from tests.support.command import Command
from tests.support.guests import GuestClient, expire, invited


def test_a_link_is_kept_hashed_outside_the_book_and_holds_until_it_is_ended(bare, book, isolated):
    bring(book, "One.", "Two.")
    assert "not serving guests now" in bare("invite", "Early").out
    with Studio(book.root, port=0).in_background() as studio:
        said = bare("invite", "Mei", "--role", "reader", "--json").json
        assert said["url"].startswith(f"http://127.0.0.1:{studio.port}/guest/") and said["studio"]["running"]
        assert said["expires_at"] > said["invited_at"] and said["next"] == "inkgate share 1 --guest Mei"
        assert GuestClient(studio, said["url"]).chapters() == []
    secret, file = said["url"].split("/")[-2], isolated.config.parent / "guests/invitations.json"
    assert not any(secret.encode() in content for content in (file.read_bytes(), *snapshot(book).values()))
    assert os.name != "posix" or file.stat().st_mode & 0o077 == 0
    assert diagnose(book) == []
    listed = bare("invite", "--json")
    assert secret not in listed.out and not listed.json["studio"]["running"]

    with Studio(None, port=0).in_background() as studio:
        mei = GuestClient(studio, said["url"])
        bare("share", "2", "--guest", "mei")
        assert mei.chapters() == [2]
        assert mei.raw(mei.prefix.rstrip("/")).headers["Location"] == f"{secret}/"
        expire(isolated, "Mei")
        assert "has expired" in mei.get("read", 403)["error"][0]
        renewed = GuestClient(studio, bare("invite", "Mei", "--renew", "--days", 0, "--json").json["url"])
        assert renewed.chapters() == [2] and mei.raw(mei.prefix).status == 403
        renewed.post("read/2/vote", seen=renewed.get("read/2")["hash"], choice="for")
        bare("invite", "Mei", "--revoke")
        assert "works no longer" in renewed.get("read", 403)["error"][0]

        again = GuestClient(studio, bare("invite", "ＭＥＩ", "--chapters", "2", "--json").json["url"])
        assert again.get("visit")["name"] == "Mei" and again.get("read/2")["votes"]["counts"]["for"] == 0


def test_neither_a_copy_nor_a_book_put_in_its_place_inherits_links(studio, book, capsys, tmp_path):
    bring(book, "The original.")
    mei = invited(studio, book, "Mei", chapters="1-")
    copy = Book(shutil.copytree(book.root, tmp_path / "copy"))
    bring(copy, "Only in the copy.")
    assert Command(capsys, copy.root)("invite", "--json").json["guests"] == []
    with Studio(copy.root, port=0).in_background() as other:
        assert GuestClient(other, mei.url).chapters() == [1]
    shutil.rmtree(book.root)
    bring(make_book(book.root), "Another book.")
    mei.get("read", 403)


def test_no_two_guests_share_a_name_and_none_passes_for_the_author(bare, book):
    keep_details(book, pen_name="Wenna Roe")
    bare("invite", " Ann \u00a0Lee\u202e")
    bare("invite", "李 明")
    for name in ("ann lee", "Ａｎｎ\u3000Ｌｅｅ", "Ann\u200bLee", "\u0410nn Lee", "Ann-Lee.", "李明", "李\u3164明"):
        assert "invited already" in bare("invite", name, code=1).err, name
    for name in ("Author", "the\u2003AUTHOR", "作 者", "wenna roe", getpass.getuser().upper()):
        assert "taken for the author" in bare("invite", name, code=1).err, name
    for name in ("", "\u200b \u3164", "x" * 41):
        assert "needs a letter" in bare("invite", name, code=1).err
    assert [guest["name"] for guest in bare("invite", "--json").json["guests"]] == ["Ann Lee", "李 明"]


def test_what_is_shared_follows_its_chapters(bare, studio, client, book):
    bring(book, "One.", "Two.", "Three.", "Four.")
    mei, tom = invited(studio, book, "Mei", chapters="1-2,4"), invited(studio, book, "Tom", chapters="3", to_come=True)

    def texts(guest):
        return " ".join(p["text"] for n in guest.chapters() for p in guest.get(f"read/{n}")["paragraphs"])

    numbering = client.get("readers")["numbering"]
    bare("insert", 2, "--yes")
    assert (mei.chapters(), texts(mei), texts(tom)) == ([1, 3, 5], "One. Two. Four.", "Three.")
    assert "renumbered" in client.refusal("readers/share", names=["Mei"], chapters="2", how="add", numbering=numbering)
    bare("remove", 3, "--yes")
    bare("unshare", 1, "--all")
    assert (texts(mei), texts(tom)) == ("Four.", "Three.")
    bare("undo", "--yes")
    bare("undo", "--yes")
    bring(Book(book.root), "Five.")
    assert (mei.chapters(), texts(mei), texts(tom)) == ([4], "Four.", "Three. Five.")
    assert [(g["chapters"], g["to_come"]) for g in bare("invite", "--json").json["guests"]] == [
        ("4", False),
        ("3, 5", True),
    ]
    assert "has not been begun" in bare("share", "1-9", "--all", code=1).err
    assert "--guest NAME or --all" in bare("share", "1", code=2).err


def test_the_first_invitation_keeps_an_older_books_agent_away_from_comments(bare, book):
    usual = book.text("AGENTS.md")
    older = "".join(line for line in usual.splitlines(keepends=True) if "feedback/" not in line)
    book.file("AGENTS.md").write_text(f"Mine.\n{older}", "utf-8")
    bare("invite", "Mei")
    assert book.text("AGENTS.md") == f"Mine.\n{usual}"


def test_chapters_are_read_as_people_type_them():
    assert str(Chapters.typed("第１–３章，5、 7 至 8；4 12-")) == "1-5, 7-8, 12-"
    for typed in ("0", "3-1", "all", "-3", "1--2", "9" * 10):
        with pytest.raises(InkgateError, match="no chapter or range"):
            Chapters.typed(typed)


def test_sets_of_chapters_behave_as_sets_do():
    chance = random.Random(4)
    for _ in range(300):
        one, other = (set(chance.sample(range(1, 12), chance.randrange(9))) for _ in range(2))
        first, second = (Chapters.of((n, n) for n in numbers) for numbers in (one, other))
        at = chance.randrange(1, 12)
        for found, expected in (
            (first | second, one | other),
            (first - second, one - other),
            (first.moved(at, inserted=True), {n + (n >= at) for n in one}),
            (first.moved(at, inserted=False), {n - (n > at) for n in one - {at}}),
        ):
            assert found == Chapters.typed(",".join(map(str, expected))) == Chapters.typed(str(found))
            assert {n for n in range(15) if n in found} == expected
