"""`intent/lessons.md`: the lessons that hold, one to a line, as the author may type them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.context import ContextPackage
from schemas.lessons import LEARNERS, LONGEST_RULE, MOST_LESSONS, Learner, Lesson
from schemas.vocabulary import code_word
from schemas.words import Language, Words, _

_COMMENT = re.compile(r"<!--(?:(?:(?!<!--).)*?-->|[^\n]*)", re.DOTALL)
_INVISIBLE = re.compile("[\u200b\u200c\u2060\ufeff]")
_LINE = re.compile(
    r"\s*(?P<bullet>[-*+]\s|[-－＊•·]|\d{1,3}(?:[.)]\s|[、．）]))?\s*(?:[LlＬｌ](?P<number>\d{1,6})(?![\dA-Za-z])[.:：、]?\s*)?(?P<rest>.*)"
)
_ROLES = re.compile(r"(?:[\[［【(（](?P<named>[^\]］】)）]{1,60})[\]］】)）][:：]?|(?P<led>[^:：]{1,60})[:：])\s*")
_ALSO_CALLED: dict[str, Learner] = {
    "editor": "writer",
    "编辑": "writer",
    "auditor": "reviewer",
    "审核": "reviewer",
    "审稿": "reviewer",
}
_RULING = re.compile(r"[\s=_*-]*")


@dataclass(frozen=True)
class Line:
    id: str
    """Blank, if the author typed none."""
    roles: list[Learner]
    rule: str
    rows: range
    """Where it is in the file, counting from 0."""


def roles_named(words: str) -> list[Learner]:
    """In either language. None, unless every word is a role."""
    known = {name.casefold(): role for role in LEARNERS for name in (role, *code_word("role", role))} | _ALSO_CALLED
    names = re.findall(r"\w+", unicodedata.normalize("NFKC", words).casefold())
    roles = [
        known.get(name) or known.get(name.removesuffix("s")) for name in names if name not in ("and", "for", "the")
    ]
    return [role for role in LEARNERS if role in roles] if all(roles) else []


def lines_of(book: Book) -> list[Line]:
    text = book.text(paths.LESSONS) if book.has(paths.LESSONS) else ""
    return book.cache.get((Line, text), lambda: _parsed(text))


def _parsed(text: str) -> list[Line]:
    """A line that names no role is for the role that its heading names, or else for the writer."""
    lines, usual, is_listed = list[Line](), list[Learner](), False
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), _INVISIBLE.sub("", text))
    for at, row in enumerate(text.split("\n")):
        if row.lstrip().startswith(("#", "＃")):
            usual = roles_named(row)
        elif not _RULING.fullmatch(row) and (found := _LINE.match(row)):
            head = _ROLES.match(found["rest"])
            roles = roles_named(head["named"] or head["led"]) if head else []
            rule = " ".join(found["rest"][head.end() if head and roles else 0 :].split())
            if is_listed and lines[-1].rows.stop == at and not (found["bullet"] or found["number"] or roles):
                last = lines.pop()
                rule = " " * (last.rule[-1].isascii() or rule[0].isascii()) + rule
                lines.append(replace(last, rule=last.rule + rule, rows=range(last.rows.start, at + 1)))
            elif rule:
                name, is_listed = f"L{int(found['number'])}" if found["number"] else "", bool(found["bullet"])
                lines.append(Line(name, roles or usual or ["writer"], rule, range(at, at + 1)))
    return lines


def in_force(book: Book) -> list[Line]:
    return [line for line in lines_of(book) if len(line.rule) <= LONGEST_RULE][:MOST_LESSONS]


def by_label(book: Book) -> dict[str, tuple[Learner, str]]:
    """Each lesson once for each of its roles, under the label by which a finding cites it."""
    numbered = enumerate(in_force(book), 1)
    return {f"{role}-lesson-{n}": (role, line.rule) for n, line in numbered for role in line.roles}


def have_changed_since(book: Book, package: ContextPackage) -> bool:
    frozen = {piece.label: piece.text for piece in package.sources if piece.section == "lessons"}
    return frozen != {label: rule for label, (role, rule) in by_label(book).items() if role != "planner"}


def faults_in(book: Book) -> Iterator[Words]:
    """What the author typed that no role is given, or not the role that they may have meant."""
    lines = lines_of(book)
    for line in lines[: 2 * MOST_LESSONS]:
        place = f"{paths.LESSONS}:{line.rows.start + 1}"
        if len(line.rule) > LONGEST_RULE:
            yield _(
                "{place}: this lesson is not used, since it has over {longest} characters. Shorten it.",
                place=place,
                longest=LONGEST_RULE,
            )
        elif (head := _ROLES.match(line.rule)) and head["named"]:
            yield _(
                "{place}: «{named}» is read as part of the lesson. The roles are: {roles}.",
                place=place,
                named=head["named"],
                roles=[code_word("role", role) for role in LEARNERS],
            )
    if sum(len(line.rule) <= LONGEST_RULE for line in lines) > MOST_LESSONS:
        yield _("Only the first {most} lessons in {path} are used. Retire some.", most=MOST_LESSONS, path=paths.LESSONS)


def rewritten(book: Book, changes: list[tuple[range | None, Lesson]]) -> str:
    """The file, with each lesson in place of these rows, or at the end. One that no longer holds is taken out."""
    language = book.language()
    text = book.text(paths.LESSONS) if book.has(paths.LESSONS) else _opening(language)
    rows: list[str | None] = [*text.rstrip("\n").split("\n")]
    for old, lesson in changes:
        roles = ", ".join(code_word("role", role).say(language) for role in lesson.roles)
        row = f"- {lesson.id} [{roles}] {lesson.text}" if lesson.status == "confirmed" else None
        if old:
            rows[old.start : old.stop] = [row, *[None] * (len(old) - 1)]
        elif row:
            rows.append(row)
    return "".join(f"{row}\n" for row in rows if row is not None)


def _opening(language: Language) -> str:
    return _(
        "# Lessons\n\n<!-- One to a line, at most {most}. Reword, add or delete lines as you like. "
        "In brackets is who is told: {roles}. -->",
        most=MOST_LESSONS,
        roles=[code_word("role", role) for role in LEARNERS],
    ).say(language)
