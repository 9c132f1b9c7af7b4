"""`python -m workers BOOK ADDRESS`: how a command starts a book's worker."""

import gc
import sys
from typing import TYPE_CHECKING

from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from workers import worker
else:
    worker = lazy_import("workers.worker")

if __name__ == "__main__":
    gc.disable()  # Importing the rest makes many objects and no garbage.
    worker.main(*sys.argv[1:])
