"""Bad input gets an error that names the file and the field, changes nothing, and starts no engine."""

import os
import subprocess

import pytest

from evals.command_line import inkgate_command
from tests.support.books import change_json, make_book, replace_in, snapshot, write_contract
from tests.support.command import Command

CONTRACT = "plan/chapter-contracts/chapter-001.json"


def refused(inkgate, book, home, *arguments):
    before = snapshot(book)
    message = inkgate(*arguments, code=1).err
    assert snapshot(book) == before
    assert not home.state.exists()
    return message


def test_no_model(bare, book, isolated):
    message = refused(bare, book, isolated, "work")
    assert all(part in message for part in ("Models page", "models --setup"))


def test_a_model_with_no_endpoint(bare, book, isolated, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "some-model")
    assert "which provider serves it" in refused(bare, book, isolated, "work")


@pytest.mark.parametrize("command", ["status", "work", "continue", "diagnose", "repair", "setup", "models"])
def test_no_book(capsys, tmp_path, command):
    assert "inkgate.toml" in Command(capsys, tmp_path / "nothing")(command, code=1).err
    assert not (tmp_path / "nothing").exists()


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"objective": " "}, "objective"),
        ({"required_changes": 3}, "required_changes"),
        ({"id": "chapter-009"}, "id"),
        ({"beats": [{"id": "b1"}]}, "beats"),
        ({"min_chars": 900, "max_chars": 100}, "min_chars"),
        ({"evidence_refs": ["../temporal.toml"]}, "evidence_refs"),
    ],
)
def test_a_malformed_contract(alone, book, isolated, fields, named):
    write_contract(book, **fields)
    assert f"{CONTRACT}: {named}" in refused(alone, book, isolated, "work")


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("inkgate.toml", "repairs = 2", 'repairs = "many"', "review.repairs"),
        ("inkgate.toml", "repairs = 2", "repair = 2", "review.repair: Unknown field"),
        ("inkgate.toml", "[models]", '[models]\nwritter = "x"', "models.writter"),
        ("inkgate.toml", "[models]", '[endpoints.x]\nbase_url = "http://x"\n[models]', "endpoints: Unknown field"),
        ("inkgate.toml", "format = 2", "format = 99", "newer Inkgate"),
        ("inkgate.toml", "format = 2", "format = ", "line 1"),
        ("intent/author-setup.json", '"standard"', '"lavish"', "automation_mode"),
        ("intent/author-setup.json", '"min_cjk": 120', '"min_cjk": 999', "min_cjk (999) is above"),
        ("intent/style-profile.json", '"forbidden_terms": []', '"forbidden_terms": "x"', "surface.forbidden_terms"),
        ("intent/style-profile.json", '"name"', "name", "line 4"),
        ("canonloom.json", '"0.2"', '"9"', "schema_version"),
    ],
)
def test_a_malformed_setting(alone, book, isolated, path, old, new, named):
    replace_in(book, path, old, new)
    message = refused(alone, book, isolated, "work")
    assert path in message and named in message
    assert named in alone("diagnose", code=1).out


def test_a_malformed_configuration_does_not_echo_the_key(bare, book, isolated):
    isolated.config.parent.mkdir()
    isolated.config.write_text('[endpoints.x]\nbase_url = "https://me:sk-secret@host"\napikey = "sk-secret"\n')
    message = refused(bare, book, isolated, "work")
    assert all(part in message for part in ("config.toml", "endpoints.x.base_url", "endpoints.x.apikey"))
    assert "sk-secret" not in message


def test_an_unconfirmed_set_up(alone, book, isolated):
    change_json(book, "intent/author-setup.json", author_confirmed=False)
    assert "setup --confirm" in refused(alone, book, isolated, "work")


@pytest.mark.parametrize(
    "arguments",
    [
        "work 5",
        "approve 1",
        "select 1 a",
        "show 1",
        "retry S6 1",
        "review 1",
        "edit 1",
        "cancel 1",
        "submit ../x temporal.toml",
    ],
)
def test_a_command_out_of_turn(alone, book, isolated, arguments):
    assert "Next: inkgate" in refused(alone, book, isolated, *arguments.split())


@pytest.mark.parametrize(
    "arguments", ["work 0", "work x", "approve 3-1", "retry S9 1", "resolve 1 F1", "init x --mode lavish"]
)
def test_bad_usage_exits_2(bare, arguments):
    bare(*arguments.split(), code=2)


def test_errors_are_in_the_books_language_and_in_json_if_asked(capsys, tmp_path):
    result = Command(capsys, make_book(tmp_path / "书", "zh-CN").root)("approve", 1, "--json", code=1)
    assert result.json == {"error": "第 1 章尚未开始。", "next": "inkgate work 1"}


@pytest.mark.parametrize("words", ["status", "status --json", "cost --json"])
def test_a_reader_that_has_gone_is_no_error_to_report(book, words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as gone:
        ended = subprocess.run(
            inkgate_command(book.root, *words.split()), stdout=gone, stderr=subprocess.PIPE, check=False
        )
    assert (ended.returncode, ended.stderr) == (1, b"")
