"""The command by which the tool learns from the author's corrections."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inkgate.cli.arguments import AsJson, Detach, console
from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.cli.usage import BadUsage
from inkgate.operations.lessons import (
    Action,
    Lessons,
    LessonView,
    decide_lessons,
    gather,
    learn_now,
    rates_in_words,
    view_lessons,
)
from inkgate.operations.status import book_status
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.lazy import lazy_import
from schemas.lessons import KINDS, MOST_LESSONS, Correction, Lesson
from schemas.vocabulary import code_word
from schemas.words import Words, _, ngettext
from schemas.workflow import READING

if TYPE_CHECKING:
    from inkgate.cli import following
    from inkgate.operations.driver import Driver
else:
    following = lazy_import("inkgate.cli.following")

_WITH_NO_AFTER = {
    "edit": _("(cut)"),
    "rejection": _("(rejected)"),
    "dismissal": _("(dismissed)"),
    "state": _("(skipped)"),
}


def lessons(
    context: typer.Context,
    action: Annotated[
        Literal["learn", "confirm", "edit", "decline", "retire", "add"] | None,
        typer.Argument(metavar="ACTION", help="learn, confirm ID…, edit ID RULE, decline ID…, retire ID… or add RULE."),
    ] = None,
    words: Annotated[list[str] | None, typer.Argument(metavar="WORDS", show_default=False)] = None,
    roles: Annotated[
        list[str] | None,
        typer.Option("--for", metavar="ROLE", help="writer, planner, reviewer or archivist. May be repeated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it, as the preview has it.")] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Turn what you keep correcting into standing rules, and see whether each correction is getting rarer."""
    out = console(context, as_json)
    book, words = out.book(), words or []
    if action and action != "learn":
        _decide(out, book, action, words, ",".join(roles or []), yes=yes)
        return
    if words or roles:
        raise BadUsage(_("only confirm, edit, decline, retire and add take anything more"))
    if action:
        _learn(out, book, detach=detach)
    shown, status = view_lessons(book), book_status(book)
    if not as_json:
        _show(out, shown)
    if reading := status.reading if action else None:
        out.say("\n  ".join([reading.detail, *reading.tasks]))
    then = "inkgate lessons learn" if shown.can_learn else status.next
    then = f"inkgate lessons confirm {shown.proposed[0].id}" if shown.proposed else then
    out.end(reading.next if reading else then, **vars(shown), reading=status.reading)
    if reading and reading.state == "failed":
        raise SystemExit(1)


def _learn(out: Console, book: Book, *, detach: bool) -> None:
    async def read(driver: "Driver") -> None:
        await learn_now(driver, book)
        if not detach:
            await driver.follow(READING)

    if gather(book):
        out.say(_("Reading your corrections, in one call."))
        following.drive(out, book, read)
    else:
        out.say(_("There is nothing new to learn from. A lesson takes corrections in at least two chapters."))


def _decide(out: Console, book: Book, action: Action, words: list[str], roles: str, *, yes: bool) -> None:
    named = {"add": 0, "edit": 1}.get(action, len(words))
    names, rule = words[:named], " ".join(words[named:])
    if not words or (action == "edit" and not (rule or roles)):
        raise BadUsage(_("give a lesson's id, such as L1; for edit, then its new words; for add, only its words"))
    decided = decide_lessons(book, action, names, rule=rule, roles=roles, apply=yes)
    for lesson in decided:
        out.say(_heading(out, lesson), bold=True)
        out.say(f"    {out.text(_outcome(lesson))}")
    if not yes and out.interactive and (yes := typer.confirm(out.text(_("Go ahead?")))):
        decided = decide_lessons(book, action, names, rule=rule, roles=roles, apply=True)
    if yes:
        left = view_lessons(book).proposed
        then = "inkgate lessons" if left else book_status(book).next
    else:
        out.say(_("Nothing was changed."))
        then = " ".join(
            ["inkgate lessons", action, *map(quoted, words), *(["--for", quoted(roles)] * bool(roles)), "--yes"]
        )
    out.end(then, lessons=decided, done=yes)


def _outcome(lesson: Lesson) -> Words:
    if lesson.status == "confirmed":
        return _("It holds for every chapter that is not yet drafted, and is kept in {path}.", path=paths.LESSONS)
    return _("No role is given it, and it is not proposed again.")


def _show(out: Console, shown: Lessons) -> None:
    if shown.proposed:
        out.say(_("Proposed. Confirm, edit or decline each:"), bold=True)
    for lesson in shown.proposed:
        out.say(f"  {_heading(out, lesson)}")
        for correction in lesson.evidence:
            out.say(f"      {out.text(_evidence(out, correction))}")
    count = len(shown.in_force)
    out.say(_("Lessons that hold: {count} of at most {most}.", count=count, most=MOST_LESSONS), bold=True)
    for lesson in shown.in_force:
        out.say(f"  {_heading(out, lesson)}")
        if lesson.corrected:
            said = _("From chapter {number}. {rates}", number=lesson.since, rates=rates_in_words(lesson.corrected))
            out.say(f"      {out.text(said)}")
    if names := [lesson.id for lesson in shown.set_aside]:
        out.say(_("Declined or retired: {names}. `inkgate lessons confirm ID` brings one back.", names=names))
    if made := {
        kind: rates for kind, rates in shown.kinds.items() if rates.before.corrections + rates.since.corrections
    }:
        out.say(_("Your corrections in the latest settled chapters:"), bold=True)
    for kind, rates in made.items():
        out.say(f"  {out.text(_('{name}: {what}', name=KINDS[kind], what=rates_in_words(rates)))}")
    if shown.unread:
        out.say(
            ngettext("{count} correction has yet to be read.", "{count} corrections have yet to be read.", shown.unread)
        )
    elif not (made or shown.proposed or shown.in_force):
        out.say(_("Lessons come from what you edit, reject and dismiss. `inkgate lessons add RULE` adds your own."))
    for notice in shown.notices:
        out.say(notice)


def _heading(out: Console, lesson: Lesson | LessonView) -> str:
    return f"{lesson.id} [{', '.join(out.text(code_word('role', role)) for role in lesson.roles)}] {lesson.text}"


def _evidence(out: Console, correction: Correction) -> Words:
    before = f"«{correction.before}»" if correction.before else ""
    after = f"→ «{correction.after}»" if correction.after else out.text(_WITH_NO_AFTER.get(correction.kind, ""))
    why = out.text(_("You said: {why}", why=correction.why)) if correction.why else ""
    chapter = _("Chapter {number}", number=correction.chapter)
    return _("{name}: {what}", name=chapter, what=" ".join(filter(None, (before, after, why))))
