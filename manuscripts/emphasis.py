"""Italics and bold: Markdown's marks in a book, and runs of styled text in EPUB and DOCX.

A CommonMark parser will not do: it finds no emphasis in 他说**“走。”**然后, where a mark has punctuation on one side
and no space on the other, as is usual in Chinese.
"""

import re
from itertools import groupby
from typing import NamedTuple

_MARKED = re.compile(r"(\*{1,3})([^\s*](?:[^*]*[^\s*])?)\1|(?<!\w)(_)([^\s_](?:[^_]*[^\s_])?)_(?!\w)")


class Run(NamedTuple):
    text: str
    mark: str = ""
    """`*` or `_` for italics, `**` for bold, `***` for both."""


def mark_of(*, italic: str, bold: bool) -> str:
    return "***" if italic and bold else "**" if bold else italic


def as_markdown(runs: list[Run]) -> str:
    merged = [Run("".join(run.text for run in same), mark) for mark, same in groupby(runs, lambda run: run.mark)]
    parts = []
    for at, (text, mark) in enumerate(merged):
        words = text.strip()
        if not mark or not any(char.isalnum() for char in words):
            parts.append(text)
            continue
        before, after = text[: text.index(words)], text[len(text.rstrip()) :]
        neighbours = (before or (parts[-1] if parts else ""))[-1:] + (
            after or "".join(r.text for r in merged[at + 1 : at + 2])
        )[:1]
        used = "*" if mark == "_" and any(char.isalnum() for char in neighbours) else mark  # `_` fails inside a word
        parts.append(f"{before}{used}{words}{used}{after}")
    return "".join(parts)


def as_runs(text: str) -> list[Run]:
    """Marks that would not come back as they were are left in the text."""
    runs, start = [], 0
    for match in _MARKED.finditer(text):
        runs += [Run(text[start : match.start()]), Run(match[2] or match[4], match[1] or match[3])]
        start = match.end()
    runs = [run for run in (*runs, Run(text[start:])) if run.text]
    return runs if as_markdown(runs) == text else [Run(text)]
