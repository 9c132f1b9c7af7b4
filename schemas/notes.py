"""The one limit on whatever an author types as a note or a reason."""

from collections.abc import Iterable

from schemas.errors import InkgateError

LONGEST_NOTE = 20_000
"""In characters. It also holds for all the notes that stand together for a batch, a chapter or a plan."""


def checked_note(text: str, standing: Iterable[str] = ()) -> str:
    if len(text) > LONGEST_NOTE:
        raise InkgateError(
            f"The note has {len(text):,} characters, and the limit is {LONGEST_NOTE:,}. Nothing was done. Shorten it.",
            f"这条意见有 {len(text):,} 个字符，上限是 {LONGEST_NOTE:,}。没有执行任何操作，请缩短后重试。",
        )
    if text and (total := len(text) + sum(map(len, standing))) > LONGEST_NOTE:
        raise InkgateError(
            f"With the notes that already stand, this one makes {total:,} characters, and the limit is "
            f"{LONGEST_NOTE:,}. Nothing was done. Shorten it, or withdraw another.",
            f"连同仍然有效的意见共 {total:,} 个字符，上限是 {LONGEST_NOTE:,}。没有执行任何操作，请缩短，或先撤回一条。",
            next_command="inkgate notes",
        )
    return text
