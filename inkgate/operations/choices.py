"""Turning what an author asks for into a decision, bound to the hash of what they saw."""

import getpass
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkgate.operations.shown import last_shown
from manuscripts.prose import Prose
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work
from novel_store.disk.files import to_json
from novel_store.disk.validation import parse, plainly, read_text, validate
from schemas.base import Json
from schemas.contract import Contract, Option
from schemas.decision import Decision, DecisionKind
from schemas.delta import SUMMARIES
from schemas.errors import InkgateError
from schemas.spellings import meant
from schemas.words import _

if TYPE_CHECKING:
    from novel_store.plans.plan import Plan


def decision(work: Work, kind: DecisionKind, why: str = "", **fields: Any) -> Decision:
    usual = {"id": uuid.uuid4().hex, "kind": kind, "by": author(), "why": why, "seen": work.position().seen}
    return validate(Decision, usual | fields, kind)


def author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "author"


def letters(work: "Chapter | Plan", names: list[str]) -> list[str]:
    """Options by letter, however they were typed. A name that fits none is left for the check to refuse."""
    offered = work.progress.options
    typed = [part.strip() for name in names for part in name.split(",") if part.strip()]
    return [option.option_id if offered and (option := offered.get(name)) else name for name in typed]


def select(chapter: Chapter, name: str, why: str) -> Decision:
    """An option whose file the author has edited is taken as they left it."""
    chosen = letters(chapter, [name])
    if len(chosen) == 1 and (edited := _edited_option(chapter, chosen[0])):
        return _with_contract(chapter, chosen[0], edited, why)
    return decision(chapter, "select", why, options=chosen)


def merge(work: "Chapter | Plan", names: list[str], why: str) -> Decision:
    offered = work.progress.options
    everything = [option.option_id for option in offered.options] if offered else []
    return decision(work, "merge", why, options=letters(work, names) or everything)


def edit_option(chapter: Chapter, name: str | None, settings: list[str], file: Path | None, why: str) -> Decision:
    """Take the author's own contract if they gave one in any form; otherwise `why` is a note for the planner."""
    offered = chapter.progress.options
    assert offered, "the caller has seen that the chapter waits for a choice"
    edited = [option.option_id for option in offered.options if _edited_option(chapter, option.option_id)]
    chosen = letters(chapter, [name]) if name else edited[:1] or [offered.recommended]
    option = offered.get(chosen[0]) if len(chosen) == 1 else None
    if not option:
        return decision(chapter, "edit", why, options=chosen)
    contract = _edited_option(chapter, option.option_id)
    if file:
        contract = contract_from(chapter, option.contract, file)
    elif not contract and chapter.book.has(chapter.paths.contract):
        contract = chapter.read_contract()
    if settings:
        contract = with_settings(chapter, contract or option.contract, settings)
    if contract:
        return _with_contract(chapter, option.option_id, contract, why)
    return decision(chapter, "edit", why, options=chosen)


def contract_as_left(chapter: Chapter, option: Option) -> Contract:
    return _edited_option(chapter, option.option_id) or option.contract


def contract_in_words(contract: Contract) -> Json:
    """With its beats and required changes as lines of text, which is how a form has them."""
    required = [line for label, line in contract.lines().items() if label.startswith("required-")]
    return contract.data() | {"beats": contract.beat_lines(), "required_changes": required}


def select_reworded(chapter: Chapter, option: Option, fields: dict[str, Any], why: str) -> Decision:
    contract = checked_contract(chapter, contract_as_left(chapter, option).data() | fields, option.option_id)
    return _with_contract(chapter, option.option_id, contract, why)


def contract_from(chapter: Chapter, base: Contract, file: Path) -> Contract:
    """The file holds a contract, an option, or only the fields that change."""
    data = parse(read_text(file, str(file)), str(file), typed=True)
    if isinstance(data, dict):
        data = data["contract"] if "contract" in data else base.data() | plainly(Contract, data, str(file))
    return checked_contract(chapter, data, str(file))


def with_settings(chapter: Chapter, contract: Contract, settings: list[str]) -> Contract:
    """Apply FIELD=VALUE pairs. The entries of a list are separated by `|`."""
    data = contract.data()
    for setting in settings:
        typed, equals, value = setting.partition("=")
        if not (equals and (name := meant(typed, Contract.model_fields))):
            fields = ", ".join(Contract.model_fields)
            raise InkgateError(_("--set takes FIELD=VALUE, where FIELD is one of: {fields}.", fields=fields))
        is_list = isinstance(getattr(contract, name), list)
        data[name] = [entry.strip() for entry in value.split("|") if entry.strip()] if is_list else value
    return checked_contract(chapter, data, "--set")


def checked_contract(chapter: Chapter, data: object, name: str) -> Contract:
    contract = validate(Contract, data, name)
    chapter.check_contract(contract, name)
    return contract


def _edited_option(chapter: Chapter, letter: str) -> Contract | None:
    option = chapter.progress.options.get(letter) if chapter.progress.options else None
    if not option or not chapter.book.has(path := chapter.paths.option(option.option_id)):
        return None
    data = chapter.book.data(path)
    contract = checked_contract(chapter, data.get("contract") if isinstance(data, dict) else data, path)
    return None if contract == validate(Contract, option.contract.data(), path) else contract


def _with_contract(chapter: Chapter, letter: str, contract: Contract, why: str) -> Decision:
    # The contract stays in the book, and the signal carries its hash.
    return decision(chapter, "edit", why, options=[letter], contract=chapter.store(Prose(to_json(contract.data()))))


def approve(chapter: Chapter, *, skip: list[str], edits: list[str], text_hash: str | None, why: str) -> Decision:
    """With neither a `show` nor a hash, this approves the version that passed S5b."""
    at, shown = chapter.position(), last_shown(chapter)
    seen, seen_delta = (shown.text, shown.delta) if shown else (at.seen, at.seen_delta)
    if text_hash is not None and at.seen:
        if len(text_hash) < 8 or not at.seen.startswith(text_hash.lower()):
            raise InkgateError(
                _(
                    "--hash does not match the text of chapter {number}. It takes 8 or more digits of the hash.",
                    number=chapter.number,
                ),
                next_command=f"inkgate show {chapter.number}",
            )
        if seen != at.seen:
            seen, seen_delta = at.seen, at.seen_delta
    skipped = [name.strip() for names in skip for name in names.split(",") if name.strip()]
    return decision(chapter, "approve", why, seen=seen, seen_delta=seen_delta, skip=skipped, edits=_edits(edits))


def _edits(edits: list[str]) -> dict[str, dict[str, str]]:
    changes: dict[str, dict[str, str]] = {}
    for edit in edits:
        target, equals, value = edit.partition("=")
        item, __, name = target.strip().partition(".")
        if not equals or not (name or item in SUMMARIES):
            raise InkgateError(
                _("--edit takes ITEM.FIELD=VALUE, or summary=TEXT. `show` lists the items and their fields.")
            )
        changes.setdefault(item, {})[name or "text"] = value
    return changes
