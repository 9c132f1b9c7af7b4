"""The error that an author sees."""

from pydantic import ValidationError

from schemas.words import Language, Words


class InkgateError(Exception):
    """Something the author can mend. It names the cause and the next step, and is shown without a traceback."""

    def __init__(self, words: Words | str, zh: str = "", *, next_command: str | None = None) -> None:
        self.words = words if isinstance(words, Words) else Words(words, zh)
        super().__init__(self.words.en)
        self.next_command = next_command

    @staticmethod
    def of_system(error: OSError) -> "InkgateError":
        what = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        return InkgateError(
            f"{what}. Mend that and try again; nothing is lost.", f"{what}。请处理后重试，没有丢失任何内容。"
        )


class Wrong(ValueError):
    """A value that cannot be read, for whoever knows its file to report."""

    def __init__(self, en: str, zh: str, where: str | int = "") -> None:
        super().__init__(en)
        self.words = Words(en, zh)
        self.where = where
        """A field's name, or a line."""


_IN_CHINESE = {
    "missing": "必须填写",
    "extra_forbidden": "没有这个字段",
    "literal_error": "只能是 {expected}",
    "string_too_short": "不能为空",
    "greater_than": "须大于 {gt}",
    "greater_than_equal": "不能小于 {ge}",
    "less_than_equal": "不能大于 {le}",
    "string": "应当是一段文字",
    "int": "应当是整数",
    "float": "应当是数字",
    "bool": "应当是 true 或 false",
    "list": "应当是列表，如 [甲, 乙]",
    "dict": "应当在它下面缩进，写成一行行的“名称: 内容”",
    "model": "应当是一组“字段: 值”",
}


def faults(error: ValidationError, language: Language = "en") -> str:
    """Name each wrong field and what is wrong with it. Values are left out, since one may be a key."""
    lines = []
    for fault in error.errors()[:5]:
        field = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        kind, about = fault["type"], fault.get("ctx", {})
        message = "Unknown field" if kind == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        if isinstance(wrong := about.get("error"), Wrong):
            message = wrong.words.say(language)
        elif language == "zh" and (said := _IN_CHINESE.get(kind) or _IN_CHINESE.get(kind.partition("_")[0])):
            message = said.format(**about).replace("' or '", "' 或 '")
        lines.append(f"{field}: {message}" if field else message)
    return "; ".join(lines)
