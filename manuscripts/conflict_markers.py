"""Refusing a text in which git, or another tool, has left two versions for its author to choose between."""

import re

from schemas.errors import InkgateError

# A row of = alone underlines a heading, and >>>>>>> ALERT <<<<<<< is decoration.
_MARKER = re.compile(
    r"^[ \t]*(?:([<>|])\1{6} [^<>|\n]+$|<{7} *$(?=(?:\n(?![ \t]*<{7}|={7}).*+)*+\n={7}$))", re.MULTILINE
)


def merged(text: str, name: str) -> str:
    if any(sign * 7 in text for sign in "<>|") and (marker := _MARKER.search(text)):
        line, shown = text.count("\n", 0, marker.start()) + 1, marker[0].strip()[:40]
        raise InkgateError(
            f"{name}, line {line}: «{shown}» is a conflict marker, left by a merge. "
            "Keep the version that you want, delete the marker lines, and try again.",
            f"{name} 第 {line} 行：«{shown}» 是合并时留下的冲突标记。请留下你要的版本，删去标记行后重试。",
        )
    return text
