"""The command that an ending names must lead somewhere."""

import json

import pytest

from inkgate.cli import main
from inkgate.cli.arguments import target_of
from inkgate.cli.console import Console
from inkgate.cli.following import session
from novel_store.book.paths import chapter_paths
from schemas.extraction import Extracted
from tests.support.books import append_to, bring
from tests.support.manuscripts import prose


def test_an_import_gets_past_a_chapter_that_has_only_options(inkgate, book, endpoint, tmp_path):
    (source := tmp_path / "novel.txt").write_text("".join(f"Chapter {n}\n\n{prose('en', str(n))}\n\n" for n in (1, 2)))
    inkgate("work")
    calls, command = len(endpoint.exchanges), inkgate("import", source, "--yes", "--no-extract", "--json", code=1)
    inkgate(*command.json["next"].split()[1:])
    inkgate("import", source, "--yes", "--no-extract")
    status = inkgate("status", "--json").json
    assert (status["settled"], status["open"], len(endpoint.exchanges)) == (2, [], calls)
    assert inkgate("diagnose", "--json").json["problems"] == []


def test_status_tells_of_an_edit_that_is_not_synced_and_of_chapters_that_nobody_has_read(bare, book):
    bring(book, "The tide came in.", "The tide went out.")
    before = bare("status", "--json").json
    assert (before["edited"], before["unread"], before["next"]) == ([], 1, "inkgate work")
    assert "inkgate extract" in bare("status").out
    text = book.text(path := "manuscript/chapter-002.md")
    append_to(book, path, "\nIt stayed out.\n")
    for _ in range(2):
        after = bare("status", "--json").json
        assert (after["edited"], after["next"]) == ([2], "inkgate sync")
    (book.root / path).write_text(text)
    (book.root / ".inkgate/unedited.txt").write_text("[broken")
    assert bare("status", "--json").json["edited"] == []


def test_the_folder_above_a_book_points_to_the_book(bare, book):
    bare.root = None
    assert bare("status", "--json", code=1).json["next"] == "inkgate --root book status"


def test_a_chapter_may_be_named_as_status_names_it_in_chinese():
    assert target_of("第12章") == target_of("第 12 章") == 12


def test_ctrl_c_at_any_moment_gives_no_traceback(bare, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(main, "_run", interrupted)
    with pytest.raises(SystemExit, match="130"):
        main.main(["status"])


def test_a_dry_run_of_confirm_names_what_it_listed_and_no_more(bare, book):
    bring(book, "The tide came in.", "The tide went out.")
    for number in (1, 2):
        proposed = Extracted(chapter=number, text_sha256=book.settlement(number).text_sha256, summary="The tide turns.")
        (book.root / chapter_paths(number).extracted).write_text(json.dumps(proposed.data()))
    assert bare("confirm", 2, "--dry-run", "--json").json["next"] == "inkgate confirm 2"
    assert bare("confirm", 2, "--drop", "--dry-run", "--json").json["next"] == "inkgate confirm 2 --drop"
    assert bare("confirm", "--json").json["next"] == "inkgate confirm --all"


def test_another_chapters_options_wait_for_their_turn(stages, book, capsys):
    async def nothing(_):
        pass

    stages.settle()
    stages.number = 2
    stages.decide("work")
    stages.number = 1
    assert stages.decide("revision", "More rain.").waiting_for == "approval"
    for about, shown in ((1, False), (2, True)):
        session(Console(), book, nothing, about=[about])
        assert ("(recommended)" in capsys.readouterr().out) == shown
