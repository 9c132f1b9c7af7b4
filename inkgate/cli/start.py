"""Commands for starting out. Like all commands, they import what they use when they run, to keep `status` quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from novel_store.book import paths
from novel_store.book.folder import Book, book_around
from schemas.pipeline import Mode
from schemas.words import Words, language_of

if TYPE_CHECKING:
    from inkgate.operations.models import RoleModel

commands = typer.Typer()

BookLanguage = Literal["zh-CN", "zh", "en"]
Name = Annotated[str | None, typer.Option(help="The book's title.")]
Premise = Annotated[str | None, typer.Option(help="What the story is, in a few sentences.")]
Genre = Annotated[str | None, typer.Option(help="Such as mystery, or xianxia.")]
Audience = Annotated[str | None, typer.Option(help="Who it is for.")]
Pov = Annotated[str | None, typer.Option(help="Such as close third, past tense.")]
Tone = Annotated[list[str] | None, typer.Option(help="A word for the tone. May be repeated.")]
Boundary = Annotated[list[str] | None, typer.Option(help="Something the book must never do. May be repeated.")]
Shortest = Annotated[int | None, typer.Option(min=0, help="A chapter's least length, in words or characters.")]
Longest = Annotated[int | None, typer.Option(min=0, help="A chapter's greatest length.")]
ModeFlag = Annotated[Mode | None, typer.Option(help="How much review each chapter gets.")]

_SETUP_FIELDS = {
    "name": "project_title",
    "premise": "premise",
    "genre": "genre",
    "audience": "audience",
    "pov": "pov",
    "tone": "tone",
    "boundary": "content_boundaries",
    "mode": "automation_mode",
}


def _fields(given: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, under their names in the set-up."""
    fields = {field: given[flag] for flag, field in _SETUP_FIELDS.items() if given[flag] not in (None, (), [])}
    bounds = {"min_cjk": given["chapter_min"], "max_cjk": given["chapter_max"]}
    if bounds := {name: bound for name, bound in bounds.items() if bound is not None}:
        fields["chapter_length"] = bounds
    return fields


@commands.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to put the demo's book.")] = None,
    language: Annotated[BookLanguage | None, typer.Option(help="The story's language.")] = None,
) -> None:
    """Write three chapters through the real gates, with recorded replies. Needs no key."""
    from inkgate.cli.demo import play

    out = console(context)
    out.language = language_of(language) if language else out.language
    play(out, folder)


@commands.command()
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
    mode: ModeFlag = None,
    as_json: AsJson = False,
) -> None:
    """Start a book."""
    from manuscripts.prose import HAN
    from novel_store.book.setup import create_book

    out = console(context, as_json)
    if language:
        out.language = language_of(language)
    elif HAN.search(f"{name or folder.name}{premise or ''}"):
        out.language = "zh"
    elif premise:
        out.language = "en"
    book = create_book(folder, _fields(context.params) | {"language": "en" if out.language == "en" else "zh-CN"})
    if outer := book_around(book.root.parent):
        out.say(Words(f"Note: this book is inside another, {outer}.", f"注意：这本书建在了另一本书（{outer}）里面。"))
    out.root = folder
    _print_setup(out, book)


@commands.command()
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
    mode: ModeFlag = None,
    as_json: AsJson = False,
) -> None:
    """Show, change or confirm the author's set-up."""
    from novel_store.book.limits import resolve_limits
    from novel_store.book.setup import change_setup

    out = console(context, as_json)
    book = out.book()
    resolve_limits(book, None)
    if (fields := _fields(context.params)) or confirm:
        change_setup(book, fields, confirm=confirm)
    _print_setup(out, book)


def _print_setup(out: Console, book: Book) -> None:
    from activities.context.brief import brief
    from inkgate.operations.status import book_status
    from manuscripts.prose import UNITS
    from novel_store.book.limits import resolve_limits

    chosen, limits, status = book.setup(), resolve_limits(book, None), book_status(book)
    if out.as_json:
        out.json(
            {"root": str(book.root), "setup": chosen, "limits": limits, "notices": status.notices, "next": status.next}
        )
        return
    for source in brief(book, out.language):
        out.say(source.text if source.section in ("book", "style") else f"[{source.label}] {source.text}")
    span, unit, mode = (
        f"{limits.min_length or 0}–{limits.max_length or '∞'}",
        UNITS[limits.rule],
        chosen.automation_mode,
    )
    out.say(Words(f"Chapter length: {span} {unit.en}\nMode: {mode}", f"每章篇幅：{span} {unit.zh}\n模式：{mode}"))
    if not chosen.premise:
        out.say(
            Words(
                "There is no premise yet. Give one with `setup --premise`.",
                "还没有故事前提，可用 setup --premise 填写。",
            )
        )
    files = f"{paths.SETUP}, {paths.STYLE}, {paths.INTENT}, {paths.POLICY}"
    out.say(Words(f"\nYours to edit: {files}", f"\n可以直接编辑：{files}"))
    for notice in status.notices:
        out.say(notice)
    out.next(status.next)


@commands.command()
def models(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Try each with one call of a chapter's size.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the model of each role, its fallback, and their prices."""
    import asyncio

    from inkgate.operations.models import list_models
    from workers.home import Home

    out, home = console(context, as_json), Home.current()
    book = out.book_if_any()
    firsts, fallbacks = asyncio.run(list_models(book, home, out.language, check=check))
    rows = firsts + fallbacks
    ready = all(row.ok is not False for row in rows)
    command = "inkgate models --check" if not (ready and check) else "inkgate status" if book else "inkgate init DIR"
    if as_json:
        out.json({"config": str(home.config), "roles": firsts, "fallbacks": fallbacks, "next": command})
    else:
        for row in firsts:
            out.say(_model_line(row))
        if fallbacks:
            out.say(Words("Fallbacks:", "备用模型："))
        for row in fallbacks:
            out.say(_model_line(row))
        for detail in {row.model: row.detail for row in reversed(rows) if row.ok is False}.values():
            out.say(detail)
        out.say(Words(f"Your configuration: {home.config}", f"你的配置文件：{home.config}"))
        if not ready:
            out.say(
                Words(
                    "Mend that first. To rehearse with no model of your own, run `inkgate sim` in another terminal.",
                    "请先改好上面的设置。若还没有模型，可在另一个终端运行 inkgate sim 来演练。",
                )
            )
        out.next(command)
    if check and not ready:
        raise SystemExit(1)


def _model_line(row: "RoleModel") -> Words:
    price = Words("no price", "没有价格") if row.base_url or row.program else Words("", "")
    if row.prices:
        sent, received = (f"{'$' * row.list_prices}{row.prices[side]:g}" for side in ("input", "output"))
        price = Words(f"{sent} in, {received} out per million", f"每百万 token 输入 {sent}、输出 {received}")
    verdict = f"ok, {row.detail}" if row.ok else row.cause or ""
    head = f"{row.role:<10} {row.model or '-'}  {row.base_url or row.program or ''}"
    return Words(*("  ".join(filter(None, [head, words, verdict])).rstrip() for words in price))
