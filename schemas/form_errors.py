"""What is wrong with the values that an author gave in a form, in the form's own words.

A file that is edited by hand has keys where a form has labels, so its faults are worded by `errors.faults`.
"""

from dataclasses import dataclass

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from schemas.errors import InkgateError, Wrong
from schemas.field_names import FIELD_NAMES
from schemas.words import NOTHING, Words, _, ngettext, sentences

_MOST = 20


@dataclass(frozen=True)
class FieldFault:
    path: tuple[str, ...]
    """The keys that lead to the value, by which a page finds its field."""
    words: Words
    """To stand beside the field."""

    @property
    def labelled(self) -> Words:
        """To stand alone. A key that has no label is left out."""
        label = next((FIELD_NAMES[key] for key in reversed(self.path) if key in FIELD_NAMES), None)
        return _("{name}: {what}", name=label, what=self.words) if label else self.words


class Invalid(InkgateError):
    """Its `words` name fields by their keys, as a flag or a program gives them. `labelled` is for a form."""

    def __init__(self, words: Words, faults: list[FieldFault], about: Words = NOTHING) -> None:
        super().__init__(words)
        self.faults = faults
        self.labelled = sentences(about, *dict.fromkeys(fault.labelled for fault in faults))

    @staticmethod
    def field(name: str, what: Words) -> "Invalid":
        """For a check that no model makes."""
        fault = FieldFault(tuple(name.split(".")), what)
        return Invalid(fault.labelled, [fault])


def field_faults(error: ValidationError) -> list[FieldFault]:
    found = []
    for fault in error.errors()[:_MOST]:
        path = [str(key) for key in fault["loc"]]
        if isinstance(wrong := fault.get("ctx", {}).get("error"), Wrong):
            found.append(FieldFault((*path, *filter(None, [str(wrong.where)])), wrong.in_a_form))
        else:
            found.append(FieldFault(tuple(path), _advice(fault)))
    return found


def _advice(fault: ErrorDetails) -> Words:
    """Pydantic's own message is never used: it is in English, and about types."""
    about = fault.get("ctx", {})
    match fault["type"]:
        case "string_too_short" if about["min_length"] > 1:
            return _("Use at least {least} characters.", least=about["min_length"])
        case "missing" | "string_too_short" | "string_type":
            return _("Fill this in.")
        case "string_too_long":
            return _("Use at most {most:,} characters.", most=about["max_length"])
        case "too_short":
            return ngettext("Give at least {count} entry.", "Give at least {count} entries.", about["min_length"])
        case "too_long":
            return ngettext("Give at most {count} entry.", "Give at most {count} entries.", about["max_length"])
        case "greater_than":
            return _("Give a number above {bound}.", bound=about["gt"])
        case "greater_than_equal":
            return _("Give {bound} or more.", bound=about["ge"])
        case "less_than":
            return _("Give a number below {bound}.", bound=about["lt"])
        case "less_than_equal":
            return _("Give {bound} or less.", bound=about["le"])
        case "int_type" | "int_parsing" | "int_from_float" | "int_parsing_size":
            return _("Give a whole number.")
        case "float_type" | "float_parsing" | "finite_number":
            return _("Give a number.")
        case "literal_error" | "enum" | "union_tag_invalid" | "bool_type" | "bool_parsing":
            return _("Choose one of those that are offered.")
    return _("This cannot be used as it is. Check it, and try again.")
