"""What is said of a command that was typed wrongly. Typer says it in English alone."""

import re

import typer
from pydantic import ValidationError
from typer._click.exceptions import BadOptionUsage, MissingParameter, NoSuchOption, UsageError

from schemas.errors import faults
from schemas.words import NOTHING, Words, _, sentences


class BadUsage(typer.BadParameter):
    def __init__(self, words: Words, option: str | None = None) -> None:
        super().__init__(words.en, param_hint=option)
        self.words = words


def explained(error: UsageError) -> Words:
    if isinstance(error, MissingParameter):
        return _("Missing {name}.", name=_name(error))
    if isinstance(error, typer.BadParameter):
        if name := _name(error):
            return _("Invalid value for {name}: {why}", name=name, why=_why(error))
        return _("Invalid value: {why}", why=_why(error))
    if isinstance(error, NoSuchOption):
        hint = _("Perhaps: {names}.", names=sorted(error.possibilities)) if error.possibilities else NOTHING
        return sentences(_("There is no option {name}.", name=error.option_name), hint)
    if isinstance(error, BadOptionUsage):
        lacks = _("Option {name} needs a value.", name=error.option_name)
        return lacks if "requires" in error.message else _("Option {name} takes no value.", name=error.option_name)
    # Typer tells the rest apart only by their wording.
    if found := re.match(r"No such command '(.*?)'", error.message):
        hint = _("Perhaps: {names}.", names=near) if (near := re.findall("'(.*?)'", error.message)[1:]) else NOTHING
        return sentences(_("No such command '{name}'.", name=found[1]), hint)
    if found := re.match(r"Got unexpected extra .*? \((.*)\)", error.message):
        return _("The command does not take: {extra}", extra=found[1])
    return _("The command is not whole.")


def _name(error: typer.BadParameter) -> object:
    return error.param_hint or (error.param and error.param.get_error_hint())


def _why(error: typer.BadParameter) -> Words | str:
    if isinstance(error, BadUsage):
        return error.words
    if found := re.search("is not one of (.*)[.]", error.message):
        return _("Input should be one of {allowed}", allowed=found[1].split(", "))
    return faults(error.__cause__) if isinstance(error.__cause__, ValidationError) else error.message
