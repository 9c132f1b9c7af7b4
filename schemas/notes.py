"""The one limit on whatever an author types as a note or a reason."""

from collections.abc import Iterable

from schemas.errors import InkgateError
from schemas.words import _

LONGEST_NOTE = 20_000
"""In characters. It also holds for all the notes that stand together for a batch, a chapter or a plan."""


def checked_note(text: str, standing: Iterable[str] = ()) -> str:
    if len(text) > LONGEST_NOTE:
        raise InkgateError(
            _(
                "The note has {count:,} characters, and the limit is {longest_note:,}. Nothing was done. Shorten it.",
                count=len(text),
                longest_note=LONGEST_NOTE,
            ),
        )
    if text and (total := len(text) + sum(map(len, standing))) > LONGEST_NOTE:
        raise InkgateError(
            _(
                "With the notes that already stand, this one makes {total:,} characters, and the limit is "
                "{longest_note:,}. Nothing was done. Shorten it, or withdraw another.",
                total=total,
                longest_note=LONGEST_NOTE,
            ),
            next_command="inkgate notes",
        )
    return text
