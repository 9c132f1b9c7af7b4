"""Markdown as novelists write it: the words that a reader would see, with italics and bold left as marks.

A CommonMark parser loses story here. It drops `[Status]: Poisoned` as a link's definition, takes indented paragraphs
and all that follows a `~~~` scene break for code, and joins Chinese paragraphs that have no blank line between them.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from manuscripts.emphasis import as_markdown, as_runs
from manuscripts.lines import Document, Line, lines_of, printable
from schemas.words import _

_KINDS = {
    "front": _("A file's front matter"),
    "comment": _("Comments and struck-out text"),
    "footnote": _("Footnotes"),
    "link": _("Pictures and the addresses of links"),
}
_PLACE = r"<?(?:https?:|data:|mailto:|\#|\.{0,2}/|[\w%/ -]{1,200}\.[a-z]{2,5}\b)"
_CODE = r"``[^`\n]+``|`[^`\n]+`"
_FIELD = r"""["']?[\w-][\w -]{0,40}["']?[ ]?[:：=]"""
_HIDDEN = re.compile(
    rf"""
    (?P<shown> \\. | ^```.*\n(?:.*\n){{0,200}}?```$ | {_CODE} )
    | (?P<front> (?:\A\s*|^)(?:---|\+\+\+)[ ]*\n(?:\#.*\n){{0,9}}
        {_FIELD}.*\n(?:(?:{_FIELD}|[ \t]|-[ ]|\#(?!\#*[ ])).*\n|\n){{0,200}}?(?:---|\.\.\.|\+\+\+)[ ]*$ )
    | (?P<comment> <!--(?:(?!<!--)(?s:.))*?-->
        | (?<![%\d])%%(?!%|[ ]*\n[ ]*\n)(?:(?!\n\#+[ ])(?s:.))+?%%(?!%)
        | ^[ ]*\[(?://|_|(?i:comment|note|todo))?\]:[ ]*(?:\#|<>).*
        | \{{>>[^{{]*?<<\}} | \{{--[^{{]*?--\}}
        | (?<![\w~])~~\w[^~\n]*(?<!\s)~~(?!~) | <(?:del|s)>[^<]*</(?:del|s)> )
    | (?P<footnote> ^[ ]{{0,3}}\[\^[^\[\]\s]+\]:.*(?:\n+(?:[ ]{{2}}|\t).*|\n[a-z].*)*
        | \[\^[^\[\]\s]+\] | \^\[[^\[\]]+\] | <sup>\[?\d{{1,3}}\]?</sup> )
    | (?P<link> ^[ ]{{0,3}}\[[^\[\]\n]+\]:[ ]*{_PLACE}\S*(?:[ ]+["'(].*)?[ ]*$
        | !\[[^\[\]\n]*\](?:\({_PLACE}[^()\n]*\)|\[[\w-]+\]) | !\[\[[^\[\]\n]+\]\] | <img[ ][^<>]*>
        | \[(?P<words>[^\[\]\n]+)\]\({_PLACE}[^()\n]*\) )
    """,
    re.MULTILINE | re.VERBOSE,
)
_HEADING_NEXT = re.compile(r"\s*#+ ")
_ATTRIBUTES = re.compile(r" ?(?<!\\)\{ ?(?:[#.][^{}]+|-)\}$")
_LAYOUT = re.compile(r"\\(?:newpage|pagebreak|clearpage)|:::+ ?(?:\{[^{}]*\}|[\w-]+)?|\[(?:TOC|toc)\]")
_BREAK = re.compile(r"(?<!\\)<br ?/?>", re.IGNORECASE)
_MARKUP = re.compile(
    rf"(?P<code>{_CODE})"
    r"|\\(?P<escaped>[!-/:-@\[-`{}~])|\\$|(?P<entity>&#?\w{2,8};)|(?P<rule><hr ?/?>)"
    r"|<(?P<tag>i|em|b|strong)>(?P<marked>[^<>]+)</(?P=tag)>"
    r"""|</?(?:p|div|span|center|font|small|u|a)(?: [\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[\w#]+))* ?/?>|\{\+\+|\+\+\}"""
)


def read_markdown(text: str, encoding: str) -> Document:
    document = Document([], "md", encoding)
    lines = _with_underlined_headings(list(lines_of(_less_hidden(text, document))))
    document.lines = [shown for line in lines for shown in _shown(line)]
    return document


def _less_hidden(text: str, document: Document) -> str:
    """What no reader sees is set aside. The lines that follow it keep their numbers."""
    parts, start, number, owed, fields = [], 0, 1, 0, set[str]()

    def keep(shown: str) -> None:
        nonlocal owed
        if owed and "\n" in shown:
            shown, owed = shown.replace("\n", "\n" * (owed + 1), 1), 0
        parts.append(shown)

    for match in _HIDDEN.finditer(text):
        kind = match.lastgroup or "shown"
        if kind == "shown" or (kind == "front" and not _is_front_matter(match, fields, document)):
            continue
        spaced_twice = not match["words"] and text[match.end() : match.end() + 1] in tuple(" .,;:!?")
        keep(text[start : match.start()].removesuffix(" " * spaced_twice))
        keep(match["words"] or "")
        number += text.count("\n", start, match.start())
        hidden = document.hidden.setdefault(_KINDS[kind], [])
        hidden += (Line(at, words.strip()) for at, words in enumerate(match[0].split("\n"), number) if words.strip())
        breaks = match[0].count("\n")
        start, number, owed = match.end(), number + breaks, owed + breaks
    keep(text[start:])
    return "".join(parts)


def _is_front_matter(match: re.Match[str], known: set[str], document: Document) -> bool:
    """Joined files have it above each chapter. A character's status, between two rules, looks much the same."""
    fields = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+) ?[:：=] *(.*)", match[0])}
    in_lower_case = all(re.fullmatch("[a-z_-]+", name) for name in re.findall(r"(?m)^(\w+) ?[:：=]", match[0]))
    above = match.string[max(0, match.start() - 200) : match.start()].rstrip().rpartition("\n")[2]
    by_a_heading = _HEADING_NEXT.match(match.string, match.end()) or _HEADING_NEXT.match(above)
    if match.start() and 2 * len(known & fields.keys()) <= len(fields) and not (in_lower_case and by_a_heading):
        return False
    known.update(fields)
    document.title = document.title or fields.get("title", "").strip(" \"'")
    return True


def _with_underlined_headings(lines: list[Line]) -> list[Line]:
    """Authors also put `---` straight below a paragraph, to end a scene, so what is above must be short."""
    rules = set()
    for line, below in pairwise(lines):
        underlined = not below.gap and len(below.text) >= 3 and set(below.text) in ({"="}, {"-"})
        if underlined and line.gap and not line.level and len(line.text) < 80 and line.text[-1] not in '.。”"-':
            line.level = 1 if below.text[0] == "=" else 2
            rules.add(below.number)
    return [line for line in lines if line.number not in rules]


def _shown(line: Line) -> Iterator[Line]:
    if _LAYOUT.fullmatch(line.text):
        return
    parts = [_title(line.text)] if line.level else [line.text] if line.text[0] == "|" else _BREAK.split(line.text)
    for part in parts:
        if words := printable(_MARKUP.sub(_plain, part)).strip():
            yield line if words == line.text else replace(line, text=words)


def _title(text: str) -> str:
    """Less its id, and the bold that a word processor gives every heading."""
    runs = as_runs(_BREAK.sub(" ", _ATTRIBUTES.sub("", text)))
    return as_markdown([run._replace(mark="") if run.mark == "**" or len(runs) == 1 else run for run in runs])


def _plain(match: re.Match[str]) -> str:
    if match["tag"]:
        mark = "*" if match["tag"] in ("i", "em") else "**"
        return mark + _MARKUP.sub(_plain, match["marked"]) + mark
    return "* * *" if match["rule"] else match["code"] or match["escaped"] or html.unescape(match["entity"] or "")
