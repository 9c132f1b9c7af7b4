"""The names of a chapter's steps, of who works in them, and of what they can wait for."""

from typing import Literal, get_args

from schemas.words import Words, _

Stage = Literal["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"]
STAGES: tuple[Stage, ...] = get_args(Stage)

Role = Literal["planner", "writer", "editor", "archivist", "auditor", "reviewer"]
ROLES: tuple[Role, ...] = get_args(Role)

WaitingFor = Literal["selection", "version", "votes", "approval", "finding", "split", "agent", "model", "budget"]

STAGE_TITLES: dict[Stage, Words] = {
    "options": _("options"),
    "S0": _("S0 freeze the contract"),
    "S1": _("S1 draft"),
    "S2": _("S2 quick check"),
    "S3": _("S3 repair"),
    "S4": _("S4 strict check"),
    "S5": _("S5 independent review"),
    "S5b": _("S5b cross-check"),
    "S6": _("S6 settle"),
}

WAIT_TITLES: dict[WaitingFor, Words] = {
    "selection": _("the author to choose a direction"),
    "version": _("the author to pick a version"),
    "votes": _("votes in favour"),
    "approval": _("the author's approval"),
    "finding": _("the author to decide a blocking finding"),
    "split": _("the author to decide a split"),
    "agent": _("an answer to a task"),
    "model": _("the model"),
    "budget": _("a higher spending limit"),
}
