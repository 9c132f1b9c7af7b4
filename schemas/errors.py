"""The error that an author sees."""

import errno
import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from schemas.words import Words, _, joined, pgettext, verbatim


class InkgateError(Exception):
    """Something the author can mend. It names the cause and the next step, and is shown without a traceback."""

    def __init__(self, words: Words, *, next_command: str | None = None) -> None:
        super().__init__(words.en)
        self.words = words
        self.next_command = next_command

    @staticmethod
    def of_system(error: OSError) -> "InkgateError":
        what = (
            _("{name}: {what}", name=error.filename, what=system_fault(error))
            if error.filename
            else system_fault(error)
        )
        return InkgateError(_("{what}. Mend that and try again; nothing is lost.", what=what))


class Wrong(ValueError):
    """A value that cannot be read, for whoever knows its file to report."""

    def __init__(self, words: Words, where: str | int = "", *, in_a_form: Words | None = None) -> None:
        super().__init__(words.en)
        self.words = words
        self.where = where
        """A field's name, or a line."""
        self.in_a_form = in_a_form or words
        """What to say beside the field, if `words` use a file's keys."""


def system_fault(error: OSError) -> Words:
    """The system gives its reasons in English, so the usual ones are in the catalogue."""
    usual: dict[int | None, Words] = {
        errno.ENOENT: _("No such file or directory"),
        errno.EACCES: _("Permission denied"),
        errno.EPERM: _("Operation not permitted"),
        errno.ENOSPC: _("No space left on device"),
        errno.EROFS: _("Read-only file system"),
        errno.EBUSY: _("It was changed while Inkgate was writing it"),
        errno.EADDRINUSE: _("Address already in use"),
        errno.EEXIST: _("File exists"),
        errno.EISDIR: _("Is a directory"),
        errno.ENOTDIR: _("Not a directory"),
        errno.ENAMETOOLONG: _("File name too long"),
    }
    said = error.strerror or str(error)
    return usual.get(error.errno, verbatim(said))._replace(en=said)


def faults(error: ValidationError) -> Words:
    """Name each wrong field and what is wrong with it. Values are left out, since one may be a key."""
    lines = []
    for fault in error.errors()[:5]:
        field, what = ".".join(str(part) for part in fault["loc"] if part != "[key]"), _described(fault)
        lines.append(joined([field, what], verbatim(": ")))
    return joined(lines, pgettext("between clauses", "; "))


def _described(fault: ErrorDetails) -> Words:
    kind, about = fault["type"], fault.get("ctx", {})
    if isinstance(wrong := about.get("error"), Wrong):
        return wrong.words
    known = {
        "missing": _("Field required"),
        "extra_forbidden": _("Unknown field"),
        "literal_error": _("Input should be one of {allowed}", allowed=re.split(", | or ", about.get("expected", ""))),
        "string_too_short": _("It must not be empty"),
        "string_too_long": _("It is longer than {most} characters", most=about.get("max_length")),
        "string_pattern_mismatch": _("It should match {pattern}", pattern=about.get("pattern")),
        "too_short": _("It has too few entries: the least is {least}", least=about.get("min_length")),
        "too_long": _("It has too many entries: the most is {most}", most=about.get("max_length")),
        "greater_than": _("Input should be greater than {bound}", bound=about.get("gt")),
        "greater_than_equal": _("Input should be greater than or equal to {bound}", bound=about.get("ge")),
        "less_than": _("Input should be less than {bound}", bound=about.get("lt")),
        "less_than_equal": _("Input should be less than or equal to {bound}", bound=about.get("le")),
        "string": _("Input should be a valid string"),
        "int": _("Input should be a valid integer"),
        "float": _("Input should be a valid number"),
        "bool": _("Input should be true or false"),
        "list": _("Input should be a valid list"),
        "dict": _("Input should be a valid dictionary"),
        "model": _("Input should be a set of fields and values"),
    }
    rare = _("It is not valid")._replace(en=fault["msg"].removeprefix("Value error, "))
    return known.get(kind) or known.get(kind.partition("_")[0]) or rare
