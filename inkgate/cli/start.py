"""Commands for starting out."""

from pathlib import Path
from typing import Annotated, Any

import typer

from activities.context.brief import brief
from inkgate.cli.arguments import AsJson, BookLanguage, console
from inkgate.cli.console import Console
from inkgate.cli.usage import BadUsage
from inkgate.operations.publishing import blurb_in, change_publishing, publishing_of
from inkgate.operations.status import book_status
from manuscripts.prose import HAN, UNITS
from novel_store.book import paths
from novel_store.book.folder import Book, book_around
from novel_store.book.limits import resolve_limits
from novel_store.book.setup import change_setup, create_book
from schemas.pipeline import Mode
from schemas.vocabulary import code_word, label_name
from schemas.words import _, language_of

Name = Annotated[str | None, typer.Option(help="The book's title.")]
Premise = Annotated[str | None, typer.Option(help="What the story is, in a few sentences.")]
Genre = Annotated[str | None, typer.Option(help="Such as mystery, or xianxia.")]
Audience = Annotated[str | None, typer.Option(help="Who it is for.")]
Pov = Annotated[str | None, typer.Option(help="Such as close third, past tense.")]
Tone = Annotated[list[str] | None, typer.Option(help="A word for the tone. May be repeated.")]
Boundary = Annotated[list[str] | None, typer.Option(help="Something the book must never do. May be repeated.")]
Shortest = Annotated[int | None, typer.Option(min=0, help="A chapter's least length, in words or characters.")]
Longest = Annotated[int | None, typer.Option(min=0, help="A chapter's greatest length.")]
Exact = Annotated[
    bool | None,
    typer.Option("--exact-limits/--no-exact-limits", help="Whether a near miss of a limit blocks a chapter."),
]
ModeFlag = Annotated[Mode | None, typer.Option(help="How much review each chapter gets.")]

_SETUP_FIELDS = {
    "name": "project_title",
    "premise": "premise",
    "genre": "genre",
    "audience": "audience",
    "pov": "pov",
    "tone": "tone",
    "boundary": "content_boundaries",
    "exact_limits": "exact_limits",
    "mode": "automation_mode",
}


def _fields(given: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, under their names in the set-up."""
    fields = {field: given[flag] for flag, field in _SETUP_FIELDS.items() if given[flag] not in (None, (), [])}
    bounds = {"min_cjk": given["chapter_min"], "max_cjk": given["chapter_max"]}
    if bounds := {name: bound for name, bound in bounds.items() if bound is not None}:
        fields["chapter_length"] = bounds
    return fields


def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make the book in.")],
    name: Name = None,
    language: Annotated[BookLanguage | None, typer.Option(help="By default, that of the title and premise.")] = None,
    premise: Premise = None,
    genre: Genre = None,
    audience: Audience = None,
    pov: Pov = None,
    tone: Tone = None,
    boundary: Boundary = None,
    chapter_min: Shortest = None,
    chapter_max: Longest = None,
    exact_limits: Exact = None,
    mode: ModeFlag = None,
    as_json: AsJson = False,
) -> None:
    """Start a book."""
    out = console(context, as_json)
    if language:
        out.language = language_of(language)
    elif HAN.search(f"{name or folder.name}{premise or ''}"):
        out.language = "zh"
    elif premise:
        out.language = "en"
    book = create_book(folder, _fields(context.params) | {"language": "en" if out.language == "en" else "zh-CN"})
    if outer := book_around(book.root.parent):
        out.say(_("Note: this book is inside another, {outer}.", outer=outer))
    out.root = folder
    _print_setup(out, book)


def setup(
    context: typer.Context,
    confirm: Annotated[bool, typer.Option("--confirm", help="Confirm it, so that writing can begin.")] = False,
    name: Name = None,
    premise: Premise = None,
    genre: Genre = None,
    audience: Audience = None,
    pov: Pov = None,
    tone: Tone = None,
    boundary: Boundary = None,
    chapter_min: Shortest = None,
    chapter_max: Longest = None,
    exact_limits: Exact = None,
    mode: ModeFlag = None,
    pen_name: Annotated[str | None, typer.Option(help="The author's name in EPUB and DOCX exports.")] = None,
    blurb: Annotated[str | None, typer.Option(help="What those exports say of the book, on the title page.")] = None,
    blurb_file: Annotated[Path | None, typer.Option(metavar="FILE", help="The blurb, from a file.")] = None,
    cover: Annotated[Path | None, typer.Option(metavar="FILE", help="Their cover: a JPEG or PNG picture.")] = None,
    no_cover: Annotated[bool, typer.Option("--no-cover", help="Take the cover away.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show, change or confirm the author's set-up."""
    out = console(context, as_json)
    if (cover and no_cover) or (blurb_file and blurb is not None):
        raise BadUsage(_("give one of --cover and --no-cover, and one of --blurb and --blurb-file"))
    book = out.book()
    resolve_limits(book, None)
    blurb = blurb_in(blurb_file) if blurb_file else blurb
    if cover or no_cover or pen_name is not None or blurb is not None:
        change_publishing(book, pen_name=pen_name, blurb=blurb, cover=cover, no_cover=no_cover)
    if (fields := _fields(context.params)) or confirm:
        change_setup(book, fields, confirm=confirm)
    _print_setup(out, book)


def _print_setup(out: Console, book: Book) -> None:
    chosen, limits, status = book.setup(), resolve_limits(book, None), book_status(book)
    given = publishing_of(book)
    if out.as_json:
        out.end(status.next, root=str(book.root), setup=chosen, limits=limits, publishing=given, notices=status.notices)
        return
    for source in brief(book, out.language):
        out.say(
            source.text
            if source.section in ("book", "style")
            else f"[{out.text(label_name(source.label))}] {source.text}"
        )
    span, unit, mode = (
        limits.length_range,
        UNITS[limits.rule],
        chosen.automation_mode,
    )
    out.say(_("Chapter length: {span} {unit}\nMode: {mode}", span=span, unit=unit, mode=code_word("mode", mode)))
    if limits.exact:
        out.say(_("The limits are exact: even a near miss blocks a chapter."))
    for what, value in ((_("The pen name"), given.pen_name), (_("The blurb"), given.blurb), (_("Cover"), given.cover)):
        if value:
            out.say(_("{name}: {what}", name=what, what=value))
    if not chosen.premise:
        out.say(_("There is no premise yet. Give one with `setup --premise`."))
    files = f"{paths.SETUP}, {paths.STYLE}, {paths.INTENT}, {paths.POLICY}"
    out.say(_("\nYours to edit: {files}", files=files))
    for notice in status.notices:
        out.say(notice)
    out.next(status.next)
