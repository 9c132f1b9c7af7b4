"""A Chinese book shows no English to its author or to its model."""

import re

import pytest
from temporalio.api.failure.v1 import Failure

from inkgate.cli.program import COMMANDS
from inkgate.operations.driver import why_retried
from tests.support.books import make_book
from tests.support.endpoint import claim

# What is typed, or is a name, and so is the same in every language.
TYPED = re.compile(
    r"inkgate[ -~]*"  # a command
    r"|\b(?:INKGATE|OPENAI)_[\w=]+"  # a setting
    r"|(?<![\w-])--?[a-z][\w-]*|'[^']*'"  # an option, or a value that one takes
    r"|http://\S+|[\w.:~-]*[/.][A-Za-z][\w./:-]*"  # a path, an address or a ref
    r"|[A-Za-z-]*\d[\w-]*"  # a stage, an id or a hash
    r"|\[[\w./-]+\]"  # a label that a reply cites
    r"|</?[a-z_]+[^>\n]*>"  # a part of a prompt
    rf"|\b(?:token|JSON|Inkgate|Temporal|sim|project|prices|{'|'.join(COMMANDS)})\b",
    re.ASCII,
)


def english_in(text):
    return "\n".join(line for line in text.splitlines() if re.search("[A-Za-z]{2}", TYPED.sub("", line)))


@pytest.fixture
def book(tmp_path):
    return make_book(
        tmp_path / "书", "zh-CN", project_title="渡口", premise="船家欠了一笔债。", content_boundaries=["不写酷刑"]
    )


@pytest.fixture(autouse=True)
def author(monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "作者")


def said_by(inkgate, *commands, code=0):
    results = [inkgate(*command.split(), code=code) for command in commands]
    return "".join(result.out + result.err for result in results)


def test_the_scan_finds_a_code_word_and_passes_over_what_is_typed():
    assert english_in(coded := "陆青 · trait(性别): 男\n  S4-1 MAJOR 有矛盾") == coded
    assert not english_in("见 canon/entities/陆青.md，下一步：inkgate resolve 1 S4-1 --fix")


def test_a_session_and_its_prompts_are_in_chinese(inkgate, endpoint):
    endpoint.script("auditor", claim(2, issue="与前文矛盾。", fix="改掉。", cites="beat-1"))
    endpoint.script("archivist", "", {"facts": []})
    said = said_by(inkgate, "setup", "models --check", "idea --auto", "work 1", "select 1 a", "show 1", "status")
    said += said_by(inkgate, "approve 1 --dry-run", "approve 1", "batch --chapters 2 --approve-clean", "confirm")
    said += said_by(inkgate, "state", "ledger --all", "who-knows", "why 2.f1", "context 3", "cost", "impact 1")
    said += said_by(inkgate, "audit", "export", "diagnose", "notes", "engine status")
    assert not (found := english_in(said)), found
    for exchange in endpoint.exchanges:
        # The task itself names the reply's fields and their values.
        context = exchange.asked.user.partition("<task ")[0]
        assert not (found := english_in(context)), found
    again = [re.findall("无法使用：(.*)", prompt) for prompt in endpoint.prompts("archivist")[1:3]]
    assert again[0][0].startswith("回复是空的") and "必须填写" in again[1][0]


@pytest.mark.parametrize(
    ("cause", "message", "told"),
    [
        ("unusable", "sim: a reply that cannot be used", "sim："),
        ("transient", "sim: HTTP 503", "503"),
        ("abandoned", "Its worker stopped", "中断"),
    ],
)
def test_a_retry_is_told_in_chinese(cause, message, told):
    said = why_retried("call", Failure(message=message, application_failure_info={"type": cause}))
    assert told in said.zh and not english_in(said.zh) and said.en == f"call: {message}"


def test_an_import_is_told_in_chinese(bare, tmp_path):
    chapters = (f"第{number}章 渡口\n\n" + f"第{number}天，陆青解开缆绳。\n" * 30 for number in (1, 2, 2, 5))
    (source := tmp_path / "稿.txt").write_text("\n".join(chapters), "utf-8")
    assert not english_in(said_by(bare, f"import {source} --dry-run", f"import {source} --yes", "status"))


def test_mistakes_are_explained_in_chinese(bare, book):
    misused = [
        "show",
        "show 甲",
        "写",
        "show 1 --快",
        "cost --last 0",
        "cost --last",
        "cost 甲",
        "ledger 甲",
        "resolve 1 1",
    ]
    said = said_by(bare, *misused, code=2) + said_by(bare, "approve 9", "state 无名", "import 无.txt", code=1)
    (book.root / "inkgate.toml").write_text('format = 2\n[context]\nwriter = "多"\n', "utf-8")
    said += said_by(bare, "status", code=1)
    assert "应当是整数" in said and "没有 写 这个命令" in said
    assert not (found := english_in(said)), found
