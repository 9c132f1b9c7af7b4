"""Applying the author's skips and edits to a proposed delta."""

from novel_store.loading import validate
from schemas.decision import Decision
from schemas.delta import SUMMARIES, Change, Delta
from schemas.errors import InkgateError

_FIXED_FIELDS = {"id", "kind", "span", "claimed_quote", "edited", "dropped_aliases"}


def approved_delta(proposed: Delta, approval: Decision) -> tuple[Delta, list[Change]]:
    """What enters canon, and what stays unconfirmed for want of a quote."""
    summaries = {name: getattr(proposed, name) for name in SUMMARIES}
    names = [*(name for name, text in summaries.items() if text), *(item.id for item in proposed.items)]
    for name in [*approval.skip, *approval.edits]:
        if name not in names:
            raise InkgateError(
                f"There is no state change called {name}. They are: {', '.join(names)}.",
                f"没有名为 {name} 的状态变更。现有：{'、'.join(names)}。",
            )
        if name in approval.skip and name in approval.edits:
            raise InkgateError(f"{name} cannot be both skipped and edited.", f"{name} 不能既跳过又修改。")
    for name, text in summaries.items():
        summaries[name] = (
            "" if name in approval.skip else _known(name, approval.edits.get(name, {}), ["text"]).get("text", text)
        )
    items = [_edited(item, approval.edits.get(item.id)) for item in proposed.items if item.id not in approval.skip]
    uses = [use for use in proposed.uses if use.verified]
    return Delta(**summaries, items=[i for i in items if i.verified], uses=uses), [i for i in items if not i.verified]


def _edited(item: Change, changes: dict[str, str] | None) -> Change:
    if changes is None:
        return item
    fields = [name for name in type(item).model_fields if name not in _FIXED_FIELDS]
    values: dict[str, object] = {
        name: [part for part in value.split("|") if part.strip()] if name == "aliases" else value
        for name, value in _known(item.id, changes, fields).items()
    }
    return validate(type(item), item.data() | values | {"edited": True}, item.id)


def _known(item: str, changes: dict[str, str], fields: list[str]) -> dict[str, str]:
    for name in changes:
        if name not in fields:
            raise InkgateError(
                f"{item} has no field {name}. Write --edit {item}.FIELD=VALUE, with one of: {', '.join(fields)}.",
                f"{item} 没有字段 {name}。请写成 --edit {item}.字段=值，可用字段：{'、'.join(fields)}。",
            )
    return changes
