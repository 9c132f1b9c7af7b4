"""Applying the author's skips and edits to a proposed delta."""

from novel_store.reading import validate
from schemas.decision import Decision
from schemas.delta import SUMMARY, Delta, Event
from schemas.errors import InkgateError

_FIXED_FIELDS = {"id", "kind", "span", "claimed_quote", "edited"}


def approved_delta(proposed: Delta, approval: Decision) -> tuple[Delta, list[Event]]:
    """What enters canon, and what stays unconfirmed for want of a quote."""
    names = [SUMMARY, *(item.id for item in proposed.items)]
    for name in [*approval.skip, *approval.edits]:
        if name not in names:
            raise InkgateError(
                f"There is no state change called {name}. They are: {', '.join(names)}.",
                f"没有名为 {name} 的状态变更。现有：{'、'.join(names)}。",
            )
        if name in approval.skip and name in approval.edits:
            raise InkgateError(f"{name} cannot be both skipped and edited.", f"{name} 不能既跳过又修改。")
    summary = "" if SUMMARY in approval.skip else proposed.summary
    if SUMMARY in approval.edits:
        summary = _known(SUMMARY, approval.edits[SUMMARY], ["text"]).get("text", summary)
    items = [_edited(item, approval.edits.get(item.id)) for item in proposed.items if item.id not in approval.skip]
    return Delta(summary=summary, items=[i for i in items if i.verified]), [i for i in items if not i.verified]


def _edited(item: Event, changes: dict[str, str] | None) -> Event:
    if changes is None:
        return item
    fields = [name for name in type(item).model_fields if name not in _FIXED_FIELDS]
    return validate(type(item), item.data() | _known(item.id, changes, fields) | {"edited": True}, item.id)


def _known(item: str, changes: dict[str, str], fields: list[str]) -> dict[str, str]:
    for name in changes:
        if name not in fields:
            raise InkgateError(
                f"{item} has no field {name}. Write --edit {item}.FIELD=VALUE, with one of: {', '.join(fields)}.",
                f"{item} 没有字段 {name}。请写成 --edit {item}.字段=值，可用字段：{'、'.join(fields)}。",
            )
    return changes
