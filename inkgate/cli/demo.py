"""Playing a recording through the real engine."""

import asyncio
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from inkgate.cli.arguments import BookLanguage, console
from inkgate.cli.console import Console
from inkgate.cli.display import show_items, show_looks
from inkgate.cli.following import driver_for, tell_what_waits
from inkgate.demo.recording import Recording, folder_of, load_recording
from inkgate.operations import choices
from inkgate.operations.show import view
from inkgate.operations.status import standing
from manuscripts.prose import Prose
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.served_shelf import kept_apart
from novel_store.book.setup import create_book
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from schemas.errors import InkgateError
from schemas.words import _, language_of, verbatim
from workers.home import Home
from workers.processes import live_workers


def play(out: Console, folder: Path | None) -> None:
    recording = load_recording(out.language)
    out.root = folder = folder or _unused_folder()
    if folder.is_dir() and any(folder.iterdir()):
        raise InkgateError(_("{folder} is not empty. Name a new folder.", folder=folder))
    book = create_book(folder, recording.setup)
    for path, text in recording.files.items():
        Writer(book.root, "demo", recording.files).write(path, text)
    out.say(book.setup().project_title, bold=True)
    out.say(f"{book.setup().premise}\n")
    out.say(
        _(
            "REPLAY. Temporal and the gates are real, and no model is called. The story is model-written: its "
            "replies and the author's decisions are replayed from real runs with {model}.",
            model=recording.model,
        )
    )
    with kept_apart(book.root), _replaying(book, folder_of(out.language)):
        asyncio.run(_write(out, book, recording))
    out.say(
        _(
            "\nThe three chapters are in {folder}. `inkgate engine stop` stops the server.\nTo write with your "
            "own model, run `inkgate` to open the studio, or connect it with `inkgate models --setup`.",
            folder=folder / "manuscript",
        )
    )
    out.next(out.text(_('inkgate init my-book --premise "..."')))


def _unused_folder() -> Path:
    names = itertools.chain(["inkgate-demo"], (f"inkgate-demo-{number}" for number in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


@contextmanager
def _replaying(book: Book, replies: Path) -> Iterator[None]:
    """The replay is set for the demo's worker alone, so the book can go on with a real model afterwards."""
    before = dict(os.environ)
    os.environ.update(INKGATE_MODEL="replay", INKGATE_REPLAY=str(replies), OPENAI_BASE_URL="", OPENAI_API_KEY="")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        for worker in live_workers(Home.current(), book.root):
            worker.stop()


async def _write(out: Console, book: Book, recording: Recording) -> None:
    driver = driver_for(out, book)
    if ui := (await driver.engine()).ui:
        out.say(_("Watch it in Temporal's web UI: {ui}", ui=ui))
    for number, decisions in enumerate(recording.decisions, 1):
        for fields in decisions:
            chapter = load_chapter(book, number)
            if fields["kind"] == "hand-edit":
                _edit_by_hand(out, chapter, Prose(fields["text"]))
                await driver.go_on(number)
            else:
                _announce(out, chapter, fields)
                seen_delta = chapter.position().seen_delta
                await driver.decide(number, choices.decision(chapter, seen_delta=seen_delta, **fields))
            await driver.follow(number)
            chapter = load_chapter(book, number)
            if chapter.position().cause:
                raise InkgateError(verbatim(standing(chapter).detail), next_command="inkgate status")
    await driver.finished(len(recording.decisions))


def _edit_by_hand(out: Console, chapter: Chapter, prose: Prose) -> None:
    path, changed = chapter.paths.revised, prose.changed_since(chapter.stored(chapter.progress.current.text))
    out.say(_("\nThe author edits {path}, and misremembers:", path=path), bold=True)
    for paragraph in (paragraph for paragraph in prose.paragraphs if paragraph.paragraph in changed):
        out.say(f"    [{paragraph.paragraph}] {paragraph.text}")
    Writer(chapter.book.root, "demo", [path]).write(path, prose.text)
    out.say("\n$ inkgate continue", bold=True)


def _announce(out: Console, chapter: Chapter, fields: dict[str, Any]) -> None:
    if fields["kind"] == "approve" and (version := chapter.progress.current).delta:
        opening = chapter.stored(version.text).paragraphs[:3]
        out.say("".join(f"\n    {paragraph.text}\n" for paragraph in opening) + "\n    …\n")
        items, looks = version.delta.items, view(chapter).needs_a_look
        if looks:  # After a small change, there may be none.
            out.say(_("Some of its {count} state changes:", count=len(items)), bold=True)
        show_looks(out, {item.id: item for item in items}, looks, quotes=False)
        skipped = set(fields.get("skip", [])) - {look.id for look in looks}
        show_items(out, {item.id: item for item in items if item.id in skipped})
    else:
        tell_what_waits(out, chapter)
    words = ["inkgate", fields["kind"], str(chapter.number), *fields.get("options", [])]
    words += [fields["finding"], f"--{fields['resolution']}"] if "finding" in fields else []
    words += [f"--skip {item}" for item in fields.get("skip", [])]
    words += [f'--why "{fields["why"]}"'] if "why" in fields else []
    out.say(f"\n$ {' '.join(words)}", bold=True)
    if out.interactive:
        input(out.text(_("(Enter to go on) ")))


def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to put the demo's book.")] = None,
    language: Annotated[BookLanguage | None, typer.Option(help="The story's language.")] = None,
) -> None:
    """Write three chapters through the real gates, with recorded replies. Needs no key."""
    out = console(context)
    out.language = language_of(language) if language else out.language
    play(out, folder)
