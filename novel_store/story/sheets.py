"""Cards and ledger entries as Markdown files with YAML front matter.

Each file carries a stamp: the moment that it shows, and a hash of the rest. So a hand edit can be told, and compared
with what the file said before, from the file alone.
"""

import io
import json
import re
from dataclasses import dataclass
from typing import Any

from schemas.base import sha256
from schemas.errors import InkgateError

_FILE = re.compile(r"\s*---[ \t]*\n(?P<front>.*?)^---[ \t]*$\n?(?P<body>.*)", re.DOTALL | re.MULTILINE)
_STAMP = re.compile(r"^inkgate: *\"?(?P<moment>\d+)-(?P<hash>\w+)\"? *\n", re.MULTILINE)
_TOP_KEY = re.compile(r"^([^\s:][^:\n]*):", re.MULTILINE)
_PLAIN = re.compile(
    r"(?!(?:true|false|null|yes|no|on|off)$)[^\W\d_][\w ,.;'’()，。、；：（）“”-]*(?<! )", re.IGNORECASE
)
# The start of a line as an input method types it, or as it is pasted from a page.
_TYPED = re.compile(
    r"^(?P<indent>[ \xa0\u3000]*(?:-[ \xa0\u3000])?)(?:(?P<key>\w+)(?:：(?!.*: )|:[\xa0\u3000]))?", re.MULTILINE
)
_DIVIDER = "<!-- inkgate:"


@dataclass(frozen=True)
class Sheet:
    path: str
    text: str
    then: str = "sync"
    """The command that reads it."""

    @property
    def shown_moment(self) -> int | None:
        stamp = _STAMP.search(self.text)
        return int(stamp["moment"]) if stamp else None

    @property
    def edited(self) -> bool:
        stamp = _STAMP.search(self.text)
        return not stamp or stamp["hash"] != _hash(self.unstamped)

    @property
    def unstamped(self) -> str:
        return _STAMP.sub("", self.text, count=1)

    @property
    def front(self) -> str:
        match = _FILE.match(self.text)
        if not match and self.text.lstrip().startswith("---"):
            raise self.error(1, "the front matter has no closing ---", "开头的 YAML 缺少结尾的 ---")
        return _TYPED.sub(_as_yaml, _STAMP.sub("\n", match["front"])) if match else ""

    @property
    def notes(self) -> str:
        """The author's own text: the body, down to the part that Inkgate writes."""
        match = _FILE.match(self.text)
        return (match["body"] if match else self.text).partition(_DIVIDER)[0].strip()

    def fields(self) -> Any:
        from ruamel.yaml import YAML  # slow to import, and needed only for a file that a hand has touched
        from ruamel.yaml.error import YAMLError

        try:
            fields = YAML().load(self.front)
        except (YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
            problem = " ".join(str(getattr(error, "problem", None) or error).split())[:120]
            raise self.error(
                mark.line + 2 if mark else 2, f"broken YAML ({problem})", f"YAML 有误（{problem}）"
            ) from None
        if not isinstance(fields, dict | None):
            raise self.error(
                2, "the front matter must be lines of `field: value`", "开头的 YAML 应当是一行行的“字段: 值”"
            )
        return fields or {}

    def line_of(self, field: str) -> int:
        match = re.search(rf"^{re.escape(field)} *:", self.text, re.MULTILINE)
        return self.text.count("\n", 0, match.start()) + 1 if match else 1

    def error(self, line: int, en: str, zh: str) -> InkgateError:
        return InkgateError(
            f"{self.path}, line {line}: {en}. The file is left as it is: mend it, then {self.then}.",
            f"{self.path} 第 {line} 行：{zh}。文件保持原样，请改正后再 {self.then}。",
            next_command=f"inkgate {self.then}",
        )


def render_sheet(
    fields: dict[str, Any], notes: str, remark: str, lines: list[str], moment: int, old: Sheet | None
) -> str:
    own = old and ("#" in old.front or not set(_TOP_KEY.findall(old.front)) <= set(fields))
    front = _keeping_the_authors_part(fields, old) if old and own else "".join(yaml_lines(fields))
    body = "\n\n".join(part for part in (notes, f"{_DIVIDER} {remark} -->", "\n".join(lines)) if part)
    plain = f"---\n{front}---\n\n{body}\n"
    return f'---\n{front}inkgate: "{moment}-{_hash(plain)}"\n---\n\n{body}\n'


def _as_yaml(start: re.Match[str]) -> str:
    return start["indent"].replace("\xa0", " ").replace("\u3000", "  ") + (f"{start['key']}: " if start["key"] else "")


def _hash(text: str) -> str:
    return sha256("\n".join(line.rstrip() for line in text.strip().split("\n")))[:12]


def yaml_lines(fields: dict[str, Any], indent: str = "") -> list[str]:
    """A JSON value is a YAML value too. This is some fifty times quicker than the round trip below."""
    lines = []
    for key, value in fields.items():
        if isinstance(value, dict) and value:
            lines += [f"{indent}{_scalar(key)}:\n", *yaml_lines(value, indent + "  ")]
        else:
            lines.append(f"{indent}{_scalar(key)}: {_scalar(value)}".rstrip() + "\n")
    return lines


def _scalar(value: object) -> str:
    if value in (None, "", {}):
        return ""
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return re.sub(
        r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]",
        lambda m: f"\\u{ord(m[0]):04x}",
        json.dumps(value, ensure_ascii=False),
    )


def _keeping_the_authors_part(fields: dict[str, Any], old: Sheet) -> str:
    """Update the values in place, so that comments and fields of the author's own survive."""
    from ruamel.yaml import YAML

    document = old.fields()
    for key, value in fields.items():
        present = document.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            for name in [name for name in present if str(name) not in value]:
                del present[name]
            present.update({name: text for name, text in value.items() if present.get(name) != text})
        elif (present or None) != (value or None) or key not in document:
            document[key] = value if value not in ("", {}) else None
    yaml, out = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.dump(document, out)
    return out.getvalue().rstrip("\n") + "\n"
