"""The arguments and flags that several commands share."""

import re
from typing import Annotated, Literal

import typer

from inkgate.cli.console import Console
from inkgate.cli.usage import BadUsage
from novel_store.book.paths import chapter_of
from schemas.decision import LONGEST_NOTE, checked_note
from schemas.plans import PLAN_NAME
from schemas.words import _
from schemas.workflow import LAST_CHAPTER, Target

BookLanguage = Literal["zh-CN", "zh", "en"]


def _chapter_number(value: str) -> int:
    value = value[1:-1].strip() if value.startswith("第") and value.endswith("章") else value
    number = int(value) if value.isdecimal() and len(value) < 10 else chapter_of(value)
    if not number or number > LAST_CHAPTER:
        raise BadUsage(_("give a chapter's number, such as 12"))
    return number


def _target(value: str) -> str:
    if not PLAN_NAME.fullmatch(value):
        try:
            _chapter_number(value)
        except typer.BadParameter:
            raise BadUsage(_("give a chapter's number, or idea, project, volume-2 or arc-3")) from None
    return value


def target_of(value: str) -> Target:
    return value if PLAN_NAME.fullmatch(value) else _chapter_number(value)


def plan_name(value: str) -> str:
    if not PLAN_NAME.fullmatch(value):
        raise BadUsage(_("give idea, project, volume-2 or arc-3"))
    return value


def chapter_range(value: str) -> range:
    first, dash, last = value.partition("-") if value[:1].isdecimal() else (value, "", "")
    chapters = range(_chapter_number(first), _chapter_number(last if dash else first) + 1)
    if not chapters:
        raise BadUsage(_("a range runs upward, such as 3-7"))
    return chapters


def paragraph_range(value: str) -> range:
    ends = re.fullmatch(r"第?\s*(\d{1,6})\s*(?:[-–—－~～到至]\s*(\d{1,6}))?\s*段?", value.strip())
    if not ends or not (paragraphs := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
        raise BadUsage(_("give a paragraph's number, or a range that runs upward, such as 4-6"))
    return paragraphs


_CHAPTER = typer.Argument(metavar="N", parser=_chapter_number, help="The chapter's number.", show_default=False)
Number = Annotated[int, _CHAPTER]
OptionalNumber = Annotated[int | None, _CHAPTER]
_TARGET = typer.Argument(metavar="T", parser=_target, help="A chapter's number, idea, project, volume-2 or arc-3.")
Subject = Annotated[str, _TARGET]
OptionalSubject = Annotated[str | None, _TARGET]
Auto = Annotated[bool, typer.Option("--auto", help="Take the planner's recommended option.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Detach = Annotated[bool, typer.Option("--detach", help="Return at once, and leave the work running.")]
EstimateOnly = Annotated[bool, typer.Option("--dry-run", help="Give the estimate, and start nothing.")]
NOTE_LIMIT = f"in up to {LONGEST_NOTE:,} characters"
Why = Annotated[str, typer.Option(help=f"Your reason, for the record, {NOTE_LIMIT}.", show_default=False)]


def console(context: typer.Context, as_json: bool = False) -> Console:
    """Every command begins with this, so a note that is too long is refused before anything is done."""
    out: Console = context.obj
    out.as_json = as_json
    if note := context.params.get("why") or context.params.get("note"):
        out.take_language()
        checked_note(note)
    return out
