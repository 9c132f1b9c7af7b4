"""The commands for guests' comments, and for the votes that approval needs."""

from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, Detach, OptionalNumber, console
from inkgate.cli.console import Console
from inkgate.cli.following import run
from inkgate.cli.printer import quoted
from inkgate.cli.tallies import news_in_words, tally_in_words
from inkgate.cli.usage import BadUsage
from inkgate.operations import feedback, from_comments, new_feedback, sequences, voting
from inkgate.operations.driver import Driver
from inkgate.operations.feedback import find_thread
from inkgate.operations.threads import THE_AUTHOR, Thread
from inkgate.operations.vote_warnings import too_few_guests, vote_warning
from novel_store.book.folder import Book
from novel_store.settlement.open_chapters import load_chapter
from schemas.settings import MOST_VOTES_REQUIRED
from schemas.words import Words, _, ngettext, pgettext
from workers.home import Home

_CHAPTERS_LISTED = 50
_CLOSED = {"closed": pgettext("comment", "Closed"), "revision": _("Revision ordered"), "taken": _("Wording taken")}


def comments(
    context: typer.Context,
    number: OptionalNumber = None,
    closed_too: Annotated[bool, typer.Option("--all", help="List the closed ones too.")] = False,
    reply: Annotated[str | None, typer.Option(metavar="ID", help="Answer this comment, with --words.")] = None,
    close: Annotated[str | None, typer.Option(metavar="ID", help="Close this comment.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Erase this comment or reply.")] = None,
    revise: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Order a revision from this comment. May be repeated.")
    ] = None,
    take: Annotated[str | None, typer.Option(metavar="ID", help="Take its suggested wording, as your edit.")] = None,
    words: Annotated[
        str | None, typer.Option("--words", "--why", help=f"Your reply; or what the model gets instead, {NOTE_LIMIT}.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Revise, take or remove, as the preview has it.")] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """List guests' comments and votes on a chapter, or what is new; answer one, or revise from it."""
    out = console(context, as_json)
    book, actions = out.book(), sum(map(bool, (reply, close, remove, revise, take)))
    if actions > 1 or (words is not None and not (reply or len(revise or []) == 1)):
        raise BadUsage(_("give one of --reply, --close, --remove, --revise and --take; --words goes with one comment"))
    if not number:
        if actions:
            raise BadUsage(_("give a chapter's number, such as 12"), "N")
        _list_news(out, book)
    elif revise:
        _revise(out, book, number, revise, words, yes=yes, detach=detach)
    elif take:
        _take(out, book, number, take, yes=yes, detach=detach)
    else:
        if reply:
            feedback.reply(book, number, THE_AUTHOR, reply, words or "")
        elif close:
            feedback.close(book, number, THE_AUTHOR, close)
        elif remove and not _remove(out, book, number, remove, yes=yes):
            return
        _list(out, book, number, closed_too=closed_too)


def _list_news(out: Console, book: Book) -> None:
    latest, total = new_feedback.news(book, _CHAPTERS_LISTED)
    for line in [*map(news_in_words, latest)] or [_("There are no new comments or votes.")]:
        out.say(line)
    if more := total - len(latest):
        out.say(ngettext("And in {count} more chapter.", "And in {count} more chapters.", more))
    out.end(f"inkgate comments {latest[0].chapter}" if latest else "inkgate status", new=latest, chapters=total)


def _list(out: Console, book: Book, number: int, *, closed_too: bool) -> None:
    said = feedback.feedback_on(book, number, THE_AUTHOR)
    listed = [
        thread for thread in said.threads if closed_too or not thread.closed or any(r.new for r in thread.remarks)
    ]
    tallies = [tally for tally in (said.votes, said.option_votes) if tally]
    for thread in listed:
        _show_thread(out, thread)
    if not listed:
        out.say(_("Chapter {number} has no open comments.", number=number))
    for tally in tallies:
        out.say(tally_in_words(tally))
    if warning := too_few_guests(Home.current(), book, number):
        out.say(warning)
    for path in said.damaged:
        out.say(_("{path} is damaged, and was passed over.", path=path))
    new_feedback.mark_seen(book, number, said.unread)
    first = next((thread for thread in listed if not thread.closed and thread.remarks[0].words), None)
    then = f"inkgate comments {number} --revise {first.id}" if first else "inkgate status"
    out.end(then, **vars(said) | {"threads": listed})


def _show_thread(out: Console, thread: Thread) -> None:
    out.say(f"{out.text(_subject(thread))}  {out.text(_CLOSED[thread.closed]) if thread.closed else ''}", bold=True)
    if thread.suggestion is not None:
        out.say(_("  → «{words}»", words=thread.suggestion))
    for remark in thread.remarks:
        who = _("The author") if remark.role == "author" else remark.name
        words = _("This comment was withdrawn.") if remark.withdrawn else remark.words.replace("\n", "\n      ")
        mark = "*" if remark.new else " "
        out.say(_("{mark} {id}  {name}: {words}", mark=mark, id=remark.id, name=who, words=words))
    out.say()


def _subject(thread: Thread) -> Words | str:
    quote = " ".join((thread.passage.quote if thread.passage else thread.quote or "").split())
    if thread.passage:
        return f"[{thread.passage.first}] «{quote}»"
    if thread.quote:
        return _("«{quote}», which is no longer in the text", quote=quote)
    if thread.option:
        gone = _("On option {letter} of an earlier set", letter=thread.option)
        return gone if thread.fate == "gone" else _("Option {letter}", letter=thread.option)
    return _("On the whole chapter") if thread.fate == "same" else _("On an earlier version of the chapter")


def _goes_ahead(out: Console, command: str, *, yes: bool, **preview: object) -> bool:
    if yes or (out.interactive and typer.confirm(out.text(_("Go ahead?")))):
        return True
    out.say(_("Nothing was changed."))
    out.end(f"inkgate comments {command} --yes", **preview)
    return False


def _remove(out: Console, book: Book, number: int, name: str, *, yes: bool) -> bool:
    thread = find_thread(load_chapter(book, number), THE_AUTHOR, name)
    if not yes:
        _show_thread(out, thread)
        out.say(_("Its words are erased for everyone, and cannot be brought back."))
    if goes := _goes_ahead(out, f"{number} --remove {name}", yes=yes, thread=thread):
        feedback.withdraw(book, number, THE_AUTHOR, name)
    return goes


def _revise(
    out: Console, book: Book, number: int, names: list[str], words: str | None, *, yes: bool, detach: bool
) -> None:
    chapter = load_chapter(book, number)
    threads = dict(zip(names, feedback.find_threads(chapter, THE_AUTHOR, names), strict=True))
    notes = {name: from_comments.proposed_note(thread, book.language(), name) for name, thread in threads.items()}
    notes = notes if words is None else dict.fromkeys(names, words)
    seen = from_comments.seen_of(chapter, threads[names[0]])
    note = from_comments.revision_from(chapter, notes, seen).why
    out.say(_("The model is given this note. To word it yourself, add --words."), bold=True)
    out.say(note)
    own = f" --words {quoted(words)}" if words else ""
    if _goes_ahead(out, f"{number} --revise {' --revise '.join(names)}{own}", yes=yes, note=note):
        run(
            out,
            book,
            [number],
            lambda driver, __: from_comments.revise(driver, book, number, notes, seen),
            detach=detach,
        )


def _take(out: Console, book: Book, number: int, name: str, *, yes: bool, detach: bool) -> None:
    async def take(driver: Driver, __: object) -> None:
        from_comments.take_suggestion(book, number, name, seen)
        out.say(_("Wording taken"))
        await sequences.check_edit(driver, book, number, "")

    thread = find_thread(chapter := load_chapter(book, number), THE_AUTHOR, name)
    seen = from_comments.seen_of(chapter, thread)
    from_comments.with_suggestion(chapter, thread)
    _show_thread(out, thread)
    if _goes_ahead(out, f"{number} --take {name}", yes=yes, thread=thread):
        run(out, book, [number], take, detach=detach)


def votes(
    context: typer.Context,
    require: Annotated[
        int | None, typer.Option(metavar="COUNT", min=0, max=MOST_VOTES_REQUIRED, help="With 0, none are needed.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say, or set, how many guests must be in favour of a chapter before it can be approved."""
    out = console(context, as_json)
    book = out.book()
    if require is not None:
        voting.require_votes(book, require)
    count, warning = book.settings().review.votes, vote_warning(Home.current(), book)
    needs = ngettext("Approval needs {count} vote in favour.", "Approval needs {count} votes in favour.", count)
    out.say(needs if count else _("Approval needs no votes."))
    if warning:
        out.say(warning)
    out.end("inkgate status", required=count, warning=warning and out.text(warning))
