"""The one way to put off an import, for a module that is slow to load and that a quick command seldom needs.

The type checker and import-linter are shown the plain import:

    if TYPE_CHECKING:
        import chardet
    else:
        chardet = lazy_import("chardet")
"""

from importlib import import_module
from types import ModuleType
from typing import Any


class _Lazy(ModuleType):
    """Unlike `importlib.util.LazyLoader` on Python 3.11, this is safe for threads."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def lazy_import(name: str) -> ModuleType:
    """The module is imported when anything in it is first used."""
    return _Lazy(name)
