"""Telling the author what they gave, and a role was not shown, though it bears on the chapter."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import get_args

from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from schemas.context import Audience, LeftOut
from schemas.errors import InkgateError
from schemas.vocabulary import code_word
from schemas.words import Words, _, ngettext, verbatim

NOT_SHOWN = "not_shown"
"""The field of a chapter's context package that lists it."""
_MOST_FILES = 3


def unseen_in(book: Book, chapters: Iterable[int]) -> list[str]:
    missed: dict[object, LeftOut] = {}
    for path in filter(book.has, (chapter_paths(number).context for number in chapters)):
        with suppress(InkgateError):  # `diagnose` names a damaged one.
            listed = book.data(path).get(NOT_SHOWN, []) if f'"{NOT_SHOWN}"' in book.text(path) else []
            missed |= {(left.label, left.missed, *left.audiences): left for left in map(LeftOut.model_validate, listed)}
    return [words.say(book.language()) for words in unseen(missed.values())]


def unseen(left_out: Iterable[LeftOut]) -> list[Words]:
    """A line for each cause."""
    by_cause = defaultdict[str | None, list[LeftOut]](list)
    for left in left_out:
        by_cause[left.missed].append(left)
    said, count = [], {cause: len({left.label for left in missed}) for cause, missed in by_cause.items()}
    paths = {cause: list(dict.fromkeys(left.path for left in by_cause[cause])) for cause in count}
    files = {cause: named[:_MOST_FILES] + ["…"] * (len(named) > _MOST_FILES) for cause, named in paths.items()}
    if "budget" in count:
        roles = [role for role in get_args(Audience) if any(role in left.audiences for left in by_cause["budget"])]
        names = [_("the editor and reviewers") if role == "others" else code_word("role", role) for role in roles]
        said.append(
            ngettext(
                "Not shown to {roles}, for want of room: {count} relevant passage of {files}. "
                "Raise {settings} in inkgate.toml to fit it.",
                "Not shown to {roles}, for want of room: {count} relevant passages of {files}. "
                "Raise {settings} in inkgate.toml to fit them.",
                count["budget"],
                roles=names,
                files=files["budget"],
                settings=[f"context.{role}" for role in roles],
            )
        )
    if "secret" in count:
        said.append(
            ngettext(
                "Kept from the writer until a scene needs it: {count} secret passage of {files}.",
                "Kept from the writer until a scene needs them: {count} secret passages of {files}.",
                count["secret"],
                files=files["secret"],
            )
        )
    if "unreadable" in count:
        said.append(_("No role was shown {files}. Save it as .txt, .md or .docx.", files=files["unreadable"]))
    return said + [verbatim(left.reason) for left in by_cause["spending"]]
