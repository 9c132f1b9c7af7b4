"""Compact forms for JSON that holds hundreds of like records, and is still to be read by eye."""

from collections.abc import Container
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from schemas.base import Json, storable


def record_a_line(data: object) -> bytes:
    """JSON that is indented down to its lists, whose records then take a line each."""
    try:
        return _laid_out(data, b"\n") + b"\n"
    except PydanticSerializationError:  # a lone surrogate
        return record_a_line(storable(data))


def _laid_out(data: object, margin: bytes) -> bytes:
    inner = margin + b"  "
    if isinstance(data, dict) and data:
        fields = (inner + to_json(name) + b": " + _laid_out(value, inner) for name, value in data.items())
        return b"{" + b",".join(fields) + margin + b"}"
    if isinstance(data, list) and data and isinstance(data[0], dict | list):
        indent = b"\n" if isinstance(data[0], list) else inner  # A table's rows start at the edge.
        return b"[" + b",".join(indent + to_json(record) for record in data) + margin + b"]"
    return to_json(data)


def as_table(records: list[Json], repeating: Container[str]) -> Json:
    """Records with the same fields, as rows. A `repeating` column gives the place of its value in a list of them."""
    table: Json = {"columns": list(records[0]) if records else [], "values": {}, "fields": {}}
    columns = []
    for name in table["columns"]:
        cells = [record[name] for record in records]
        if name in repeating:
            distinct = {repr(cell): cell for cell in cells}
            places = {key: place for place, key in enumerate(distinct)}
            table["values"][name], cells = list(distinct.values()), [places[repr(cell)] for cell in cells]
        elif fields := next((list(cell) for cell in cells if isinstance(cell, dict)), None):
            table["fields"][name], cells = fields, [cell and [cell[field] for field in fields] for cell in cells]
        columns.append(cells)
    return table | {"rows": [list(row) for row in zip(*columns, strict=True)]}


def from_table(table: Json) -> list[Json]:
    records: list[dict[str, Any]] = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
    for record in records:
        for name, values in table["values"].items():
            record[name] = values[record[name]]
        for name, fields in table["fields"].items():
            record[name] = record[name] and dict(zip(fields, record[name], strict=True))
    return records
