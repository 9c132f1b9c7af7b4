"""`python -m workers BOOK ADDRESS`: how a command starts a book's worker."""

import asyncio
import gc
import sys
from pathlib import Path


def main(root: str, address: str) -> None:
    gc.disable()  # Starting up makes many objects and no garbage.
    from novel_store.book.folder import Book
    from schemas.errors import InkgateError
    from workers.connection import outside_temporal
    from workers.home import Home
    from workers.worker import serve

    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    try:
        where = outside_temporal() or {"target_host": address}
        asyncio.run(serve(Book(Path(root)), Home.current(), where, managed=True))
    except InkgateError as error:
        sys.exit(error.words.en)


if __name__ == "__main__":
    main(*sys.argv[1:])
