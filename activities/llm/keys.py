"""The keys that an author has pasted. Each belongs to one address, and lies in the system's keyring or in a file."""

import os
import re
import tempfile
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from activities.llm.failures import CallFailed
from novel_store.disk.files import put_in_place, to_json
from novel_store.disk.validation import read_model
from schemas.base import Closed
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.words import Words, _

if TYPE_CHECKING:
    import keyring
else:
    keyring = lazy_import("keyring")

KEYRING_SECONDS = 30.0
"""Long enough to type a password, if the keyring asks for one."""
LONGEST_KEY = 4000
_SERVICE = "inkgate"
_QUOTES = "\"'`“”‘’「」『』<>"
_LABEL = re.compile(r"^(?:export\s+)?(?:authorization|[\w -]*api[ _-]?key|密钥)\s*[:=]|^bearer\s", re.IGNORECASE)

T = TypeVar("T")


def clean_key(pasted: str) -> str:
    """The key in what was copied from a web page or a chat. No refusal repeats any of it but one odd character."""
    if len(pasted) > LONGEST_KEY:
        raise InkgateError(_("That is far longer than any key. Copy only the key."))
    key, before = visible(pasted), None
    while key != before:
        key, before = _LABEL.sub("", key.strip().strip(f"{_QUOTES},;。")), key
    if re.search(r"\*\*\*|\.\.\.|[•●]", key):
        raise InkgateError(_("That key has a part hidden by stars or dots. Copy the whole key, or make a new one."))
    if re.search(r"\s", key):
        raise InkgateError(_("That key has a space or a line break inside it. Copy it again, by itself."))
    if odd := re.search(r"[^!-~]", key):
        raise InkgateError(_("That key has «{character}» in it, which no key has. Copy it again.", character=odd[0]))
    return key


def visible(pasted: str) -> str:
    """With full-width letters made plain, and without the characters that cannot be seen."""
    return "".join(each for each in unicodedata.normalize("NFKC", pasted) if unicodedata.category(each) != "Cf").strip()


class StoredKey(Closed):
    key: str | None = None
    entry: str | None = None
    """Its name in the keyring. Each key gets a new one, so that a change shows without opening the keyring."""


class KeyFile(Closed):
    by_address: dict[str, StoredKey]


def keys_file(config: Path) -> Path:
    return config.with_name("keys.json")


class Keys:
    def __init__(self, config: Path) -> None:
        self.path = keys_file(config)
        self._all = read_model(KeyFile, self.path, str(self.path)).by_address if self.path.exists() else {}

    def at(self, address: str) -> StoredKey:
        return self._all.get(address.rstrip("/"), StoredKey())

    def save(self, address: str, key: str) -> Words:
        """Return where it went."""
        entry = f"{address} {os.urandom(4).hex()}"
        try:
            _in_time(lambda: keyring.set_password(_SERVICE, entry, key))
            kept = _in_time(lambda: keyring.get_password(_SERVICE, entry)) == key
            said = _("The key is in your system's keyring.") if kept else _IN_A_FILE
        except Exception as error:  # Each system's keyring has errors of its own.
            kept, said = False, _IN_A_FILE if isinstance(error, keyring.errors.NoKeyringError) else _PASSED_OVER
        self._replace(address, StoredKey(entry=entry) if kept else StoredKey(key=key))
        return said

    def forget(self, address: str) -> None:
        self._replace(address, None)

    def _replace(self, address: str, new: StoredKey | None) -> None:
        old = self._all.pop(address.rstrip("/"), None)
        if new:
            self._all[address.rstrip("/")] = new
        if old or new:
            write_private(self.path, to_json(KeyFile(by_address=self._all).model_dump(exclude_none=True)))
        if old and (entry := old.entry):
            with suppress(Exception):
                _in_time(lambda: keyring.delete_password(_SERVICE, entry))


_IN_A_FILE = _("This computer has no keyring, so the key is in a file that only you can read.")
_PASSED_OVER = _("The system's keyring is locked or did not answer, so the key is in a file that only you can read.")


def key_in_keyring(entry: str) -> str:
    """Only a call needs it, so a locked keyring stops nothing else."""
    try:
        key = _in_time(lambda: keyring.get_password(_SERVICE, entry))
    except Exception as error:
        raise CallFailed("configuration", type(error).__name__, trouble="keyring") from None
    if not key:
        raise CallFailed("configuration", _("it is no longer in the system's keyring"), trouble="no_key")
    return key


def _in_time(ask: Callable[[], T]) -> T:
    """A keyring may wait for ever on a dialog that nobody sees. A pool's thread would keep the program from ending."""
    answer = Future[T]()

    def run() -> None:
        try:
            answer.set_result(ask())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer.result(KEYRING_SECONDS)


def write_private(path: Path, text: str) -> None:
    """Whole or not at all, and at no moment readable by another user."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    put_in_place(Path(file.name), path)
