"""The error that an author sees."""

from pydantic import ValidationError

from schemas.words import Words


class InkgateError(Exception):
    """Something the author can mend. It names the cause and the next step, and is shown without a traceback."""

    def __init__(self, en: str, zh: str, *, next_command: str | None = None) -> None:
        super().__init__(en)
        self.words = Words(en, zh)
        self.next_command = next_command

    @staticmethod
    def of_system(error: OSError) -> "InkgateError":
        what = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        return InkgateError(
            f"{what}. Mend that and try again; nothing is lost.", f"{what}。请处理后重试，没有丢失任何内容。"
        )


def faults(error: ValidationError) -> str:
    """Name each wrong field and what is wrong with it. Values are left out, since one may be a key."""
    lines = []
    for fault in error.errors()[:5]:
        field = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        message = "Unknown field" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        lines.append(f"{field}: {message}" if field else message)
    return "; ".join(lines)
