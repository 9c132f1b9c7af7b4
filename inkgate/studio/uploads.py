"""Files that a page sends. They wait in a folder that only the user can read, and a later request names them by id."""

import json
import os
import re
import secrets
import shutil
import time
from pathlib import Path
from typing import Annotated, BinaryIO

from pydantic import BeforeValidator

from manuscripts.readers.archives import MOST_BYTES
from schemas.errors import InkgateError, Wrong
from schemas.words import _
from workers.home import Home

MOST_FILES = 10_000
MOST_SENT_MEGABYTES = MOST_BYTES >> 20
MOST_SENT = MOST_BYTES + 1000 * MOST_FILES
"""All that can be imported at once, with each file's name and wrapping."""
_KEPT_SECONDS = 24 * 3600
_ID = "[0-9a-f]{24}"
_NAME_BYTES, _DEPTH = 200, 8
_ILLEGAL = re.compile(r'[\x00-\x1f\x7f<>:"|?*]|[ .]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)


def _folder() -> Path:
    return Home.current().state / "uploads"


def keep_upload(files: list[tuple[str, BinaryIO]]) -> str:
    """Return its id. Several files that came in no one folder are put in one."""
    _folder().mkdir(0o700, parents=True, exist_ok=True)
    for old in _folder().iterdir():
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    upload, paths = _folder() / secrets.token_hex(12), [_harmless(name) for name, __ in files]
    top = upload if len({path.parts[0] for path in paths}) == 1 else upload / "files"
    for path, (name, content) in zip(paths, files, strict=True):
        try:
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            with (top / path).open("xb") as file:
                shutil.copyfileobj(content, file)
        except (FileExistsError, NotADirectoryError):
            shutil.rmtree(upload)
            raise InkgateError(_("Two of the files are called {name}. Rename one of them.", name=name)) from None
    return upload.name


def _harmless(name: str) -> Path:
    """A path that leads nowhere but down, and that every system can hold."""
    parts = [_ILLEGAL.sub("_", part) for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return Path(*map(_shortened, parts[-_DEPTH:] or ["file"]))


def _shortened(name: str) -> str:
    raw = name.encode("utf-8", "replace")
    return (raw if len(raw) <= _NAME_BYTES else raw[: _NAME_BYTES - 20] + raw[-20:]).decode("utf-8", "ignore")


def _uploaded(given: object) -> Path:
    if not (isinstance(given, str) and re.fullmatch(_ID, given) and (upload := _folder() / given).is_dir()):
        raise Wrong(_("The file is no longer here. Choose it again."))
    return next(upload.iterdir())


Upload = Annotated[Path, BeforeValidator(_uploaded)]
"""For a request's field. The page gives an upload's id, and the route gets the one file, or the folder of them all."""


def without_upload_folders(answer: str) -> str:
    """In an answer's JSON, call each file what its sender calls it."""
    folder = json.dumps(f"{_folder()}{os.sep}", ensure_ascii=False)[1:-1]
    return re.sub(rf"{re.escape(folder)}{_ID}[/\\]+", "", answer)
