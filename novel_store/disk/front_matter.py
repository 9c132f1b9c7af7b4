"""The lines of YAML at the top of a card, a ledger entry or a plan.

YAML would read `007` as 7, `no` as false and `#4` as a comment, and knows no full-width colon. So each line is first
taken apart as a person would, and YAML is given its value in quotes. A rewrite changes only the lines that it must.
"""

import json
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from novel_store.disk.typed_values import table_of, unquoted
from schemas.errors import Wrong
from schemas.lazy import lazy_import
from schemas.spellings import meant
from schemas.words import _

if TYPE_CHECKING:
    from ruamel import yaml
else:
    yaml = lazy_import("ruamel.yaml")

DEEPEST = 20
_YAML_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_LINE = re.compile(
    r"(?P<indent>\s*)(?P<dash>[-–—－•*](?:\s+|$)|-(?=[^\W\d]))?"
    rf"(?:(?P<key>{_YAML_QUOTED}|[^\s#\[【［{{｛\"'](?:[^:#]|(?<=\S)#|#(?=\d)){{0,200}}?)"
    r"[^\S\n]?(?::(?=\s|$)|：(?!.*: )|(?<=[^\W\d]):(?!//)))?\s*(?P<rest>.*)"
)
# `#4`, `#B2` and `#ff0000` are values. Any other # after a space begins a comment.
_VALUE = re.compile(rf"((?:{_YAML_QUOTED}|\[\".*\"\])(?=\s+#|\s*$)|.*?)((?:(?<!\s)\s++|^)#(?![A-Za-z]{{0,6}}\d).*)?")
_BLOCK = re.compile(r"[|>][+-]?\d?")
# A list of quoted words, as Inkgate writes one; a list of tables; or one that is not closed, for YAML to refuse.
_FLOW = re.compile(rf"\[(?:(?:{_YAML_QUOTED})(?:, ?)?)*+\]|\[\{{.*|\[[^\]】］]*")
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off)$)[^\W\d_][\w ,.;'’()，。、；（）“”-]*(?<! )", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    indent: int = 0
    dash: bool = False
    key: str | None = None
    value: str = ""
    comment: str = ""
    continues: bool = False
    """It is a further line of the value above it."""

    @property
    def blank(self) -> bool:
        return not (self.dash or self.key or self.value or self.continues)

    @property
    def opens_field(self) -> bool:
        return self.key is not None and not (self.indent or self.dash)


def lines_of(front: str) -> list[Line]:
    lines, block = list[Line](), None
    for text in front.removesuffix("\n").split("\n") if front else ():
        line = _line(text)
        if block is not None and (line.indent > block or not text.strip()):
            line = Line(text, line.indent, value=text.strip(), continues=True)
        else:
            block = line.indent + 2 * (line.dash and bool(line.key)) if _BLOCK.fullmatch(line.value) else None
            line = line._replace(continues=bool(line.value and not line.key and not line.dash))
        lines.append(line)
    margin = min((line.indent for line in lines if line.key), default=0)
    return [line._replace(indent=max(0, line.indent - margin)) for line in lines]


def _line(text: str) -> Line:
    parts = _LINE.fullmatch(text.rstrip())
    assert parts, "every part of the pattern is optional"
    rest = _VALUE.fullmatch(parts["rest"])
    assert rest, "likewise"
    indent = len(re.sub("[\t\u3000]", "  ", parts["indent"]))
    return Line(text, indent, bool(parts["dash"]), parts["key"] and parts["key"].strip(), rest[1], rest[2] or "")


def read_fields(lines: list[Line]) -> Any:
    """Every value is text, a list or a table. A `Wrong` names the line, counted from 0."""
    following, written = Line(""), []
    for line in reversed(lines):
        written.append(_as_yaml(line, following))
        following = following if line.blank else line
    try:
        return _data(yaml.YAML(typ="base").compose("\n".join(reversed(written))), DEEPEST, set())
    except (yaml.error.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        if "block" in str(getattr(error, "context", "")):
            mark = getattr(error, "problem_mark", mark)
        raise Wrong(
            _("this is not a line of `field: value`. Check its colon, its indent, and its quotes and brackets"),
            mark.line if mark else 0,
        ) from None


def _as_yaml(line: Line, following: Line) -> str:
    if line.blank:
        return ""
    value = line.value
    if line.continues:
        return " " * line.indent + value
    if following.continues:
        value = value or ("" if following.value[:1] in ("", *"[{\"'") else "|")
    elif line.opens_field and value in ("null", "~"):
        value = ""
    elif re.fullmatch(r"[{｛](?:.*[:：].*)?[}｝]", value):
        value = "{" + re.sub("[，；、](?=[^，；、]*[:：])", ", ", value[1:-1]).replace("：", ": ") + "}"
    elif value and not (_BLOCK.fullmatch(value) or _FLOW.fullmatch(value)):
        value = _quoted(value)
    key = f"{_quoted(line.key)}: " if line.key else ""
    return f"{' ' * line.indent}{'- ' * line.dash}{key}{value}"


def _quoted(text: str) -> str:
    return text if re.fullmatch(_YAML_QUOTED, text) else _json(unquoted(text))


def _data(node: Any, depth: int, seen: set[int]) -> Any:
    if node is None or isinstance(node.value, str):
        return node.value if node else {}
    if not depth or id(node) in seen:
        raise ValueError("nested too deeply, or by reference")
    seen.add(id(node))
    if node.id == "sequence":
        return [_data(entry, depth - 1, seen) for entry in node.value]
    return table_of([(str(_data(key, depth - 1, seen)), _data(value, depth - 1, seen)) for key, value in node.value])


def yaml_lines(fields: dict[str, Any], indent: str = "") -> list[str]:
    """A JSON value is a YAML value too, and is far quicker to write."""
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
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else _json(value)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def updated(lines: list[Line], fields: dict[str, Any]) -> str:
    """These lines with the fields' new values. The author's comments, and their own keys and spellings, stay."""
    blocks: list[list[Line]] = [[]]
    for line in lines:
        blocks += [[]] if line.opens_field else []
        blocks[-1].append(line)
    out, left = [f"{line.text}\n" for line in blocks[0]], dict(fields)
    margin = next((block[0].text.removesuffix(block[0].text.lstrip()) for block in blocks[1:]), "")
    for block in blocks[1:]:
        if (name := meant(key := unquoted(block[0].key or ""), fields)) is None:
            out += [f"{line.text}\n" for line in block]
        else:
            out += _commented(yaml_lines({key: left.pop(name)}, margin) if name in left else [], block)
    return "".join(out + yaml_lines(left, margin))


def _commented(new: list[str], old: list[Line]) -> list[str]:
    """A comment stays on its line or, if that has gone, on a line of its own."""
    left = {(at > 0, unquoted(_line(text).key or "")): text.rstrip("\n") for at, text in enumerate(new)}
    out, end = [], 0
    for at, line in enumerate(old):
        if line.key and (text := left.pop((at > 0, unquoted(line.key)), None)):
            out.append(f"{text}  {line.comment.strip()}".rstrip() + "\n")
            end = len(out)
        elif line.comment or not line.text.strip():
            out.append(f"{' ' * line.indent}{line.comment.strip()}".rstrip() + "\n")
    return [*out[:end], *(f"{text}\n" for text in left.values()), *out[end:]]
