"""What operations return, as JSON data."""

import dataclasses
from typing import Any

from pydantic import BaseModel


def plain(value: Any) -> Any:
    """For `json.dumps(default=...)`."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # A finding is shown as one object, with its standing beside its own fields.
    return plain(fields.pop("finding")) | fields if "finding" in fields else fields
