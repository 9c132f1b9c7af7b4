"""Base classes, and the primitives that every record uses: JSON, hashes and times."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

Json = dict[str, Any]
NonBlank = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Record(BaseModel):
    """Something stored in a book. Fields that this version does not know survive a rewrite."""

    # Deferred, so that a command pays only for the models it reads.
    model_config = ConfigDict(extra="allow", defer_build=True)

    def data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class Closed(BaseModel):
    """Something a person types, where an unknown field is a typo that they want to hear about."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def digest(data: object) -> str:
    """Hash JSON data by its meaning, whatever its layout in a file."""
    return sha256(json.dumps(data, sort_keys=True, separators=(",", ":"), check_circular=False))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def storable(data: Any) -> Any:
    """Replace lone surrogates, which JSON escapes and command lines can carry and UTF-8 cannot."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace"))
