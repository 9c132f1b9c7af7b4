"""The manual's links lead somewhere, and the commands, flags and source files that it names exist."""

import re
from functools import cache
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from inkgate.cli.program import program

TOP = Path(__file__).parents[2]
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md")])
PACKAGES = "inkgate|evals|workers|workflows|activities|novel_store|manuscripts|schemas|tests|deploy"
FLAG = re.compile(r"--?[a-z][a-z-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or []))]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def anchors(page):
    found = tokens(page)
    titles = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@cache
def inkgate():
    return typer.main.get_command(program())


def flags_of(command):
    return {"--help", *(flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts)}


@cache
def every_flag(command):
    return flags_of(command).union(*map(every_flag, getattr(command, "commands", {}).values()))


def unknown_words(line):
    """Those of a command line that name no command, or no flag of their command."""
    command, words = inkgate(), re.sub(r"\"[^\"]*\"|'[^']*'|#.*|--root \S+", "", line).split()
    while words and hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", words[0]):
        if (name := words.pop(0)) not in command.commands:
            return [name]
        command = command.commands[name]
    return [word for word in words if FLAG.fullmatch(word) and word not in flags_of(command)]


def command_lines(page):
    """In a sentence, a command often stands without `inkgate` before it."""
    examples = [token.content for token in tokens(page) if token.info in ("sh", "console")]
    for text in (*examples, *spans(page)):
        yield from re.findall(r"(?:^|[ `])inkgate ([^`&\n]*)", text, re.MULTILINE)
    yield from (span for span in spans(page) if span.split()[0] in inkgate().commands)


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    links = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    for link in (MarkdownIt().normalizeLinkText(link) for link in links if link and "://" not in link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_every_command_and_flag_exists(page):
    assert {line: unknown for line in command_lines(page) if (unknown := unknown_words(line))} == {}
    assert {flag[0] for flag in map(FLAG.match, spans(page)) if flag} <= every_flag(inkgate())


@each_page
def test_every_source_file_exists(page):
    named = [span for span in spans(page) if re.fullmatch(rf"(?:{PACKAGES})/[\w./]*", span)]
    assert [path for path in named if not (TOP / path).exists()] == []


def test_a_wrong_command_or_flag_is_noticed():
    lines = ["engine halt", "--root book approve 3 --max-cost 1", 'revision 3 --why "no --such flag"']
    assert [unknown_words(line) for line in lines] == [["halt"], ["--max-cost"], []]
