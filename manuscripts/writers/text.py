"""A book as plain text, and as Markdown."""

import re

from manuscripts.headings import numbered
from manuscripts.splitting.reader_notes import is_posted_note
from manuscripts.writers.edition import Edition, subheading

_AS_MARKUP = re.compile(
    r"""\\(?=[!-/:-@\[-`{}~]|$) | <(?=\S) | &(?=\#?\w+;) | ` | \[(?=\^|[^\[\]]*\][(\[:]|TOC\]|toc\]) | (?<=[!^])\[
    | ~(?=~) | (?<=~)~ | %(?=%) | (?<=%)% | \{(?=[ ]?[\#.>+-]) | (?<=\+\+)\} | ^:(?=::)
    | (?<![^ \n])\#(?=\#*$)
    | ^[-+*](?=[ ](?![-* ]+$)|$) | (?:(?<=^\d)|(?<=^\d\d)|(?<=^\d{3})|(?<=^\d{4}))[.)](?=[ ]|$)""",
    re.VERBOSE | re.MULTILINE,
)
"""What a viewer would hide or restyle. Emphasis, quotations, tables and scene breaks are Markdown in a book too."""


def write_txt(edition: Edition) -> bytes:
    """As serial platforms split an upload: nothing before the first heading, and a line to each paragraph."""
    parts = []
    for section in edition.sections:
        heading = section.heading
        if section.kind == "extra" and not is_posted_note(heading, section.paragraphs):
            heading = numbered(heading, "extra", 0, edition.language)
        if edition.language == "zh":
            body = "\n".join(f"\u3000\u3000{paragraph}" for paragraph in section.paragraphs)
        else:
            body = "\n\n".join(section.paragraphs)
        parts.append(f"{heading}\n\n{body}".rstrip("\n"))
    return ("\n\n\n".join(parts) + "\n").encode()


def write_markdown(edition: Edition) -> bytes:
    blocks, inner = [f"# {_escaped(edition.title)}"], "#" * (edition.chapter_level + 2)
    for section in edition.sections:
        blocks.append(f"{'#' * (edition.level_of(section) + 1)} {_escaped(section.heading)}")
        blocks += [
            f"{inner} {_escaped(title)}" if (title := subheading(block)) else _escaped(block)
            for block in section.blocks()
        ]
    return ("\n\n".join(blocks) + "\n").encode()


def _escaped(text: str) -> str:
    return _AS_MARKUP.sub(r"\\\g<0>", text)
