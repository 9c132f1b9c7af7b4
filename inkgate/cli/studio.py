"""The command that opens the studio."""

import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.usage import BadUsage
from inkgate.operations.my_books import books_in
from inkgate.studio.exposure import Exposure, public_origin
from inkgate.studio.server import Studio
from novel_store.book.folder import Book, is_book
from novel_store.book.served_shelf import shelf_at
from schemas.errors import InkgateError
from schemas.words import _


def studio(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8642, or the next that is free; 0 picks any.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback lets others in.")] = "127.0.0.1",
    cert: Annotated[Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's private key.")] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The https:// address at which guests reach it, as by a proxy.")
    ] = None,
    shelf: Annotated[bool, typer.Option("--shelf", help="Open on your books, even from inside one.")] = False,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the link, and open no browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """Work in a browser: on the book that you are in or, outside any, from the shelf of all your books."""
    out = console(context, as_json)
    if not (host := host.strip().strip("[]")):
        raise BadUsage(_("give an address, such as 127.0.0.1"), "--host")
    if key and not cert:
        raise BadUsage(_("give the key's certificate as well"), "--cert")
    exposure = Exposure(host, cert, key, None if public_url is None else public_origin(public_url))
    root = _folder(out)
    served = Studio(root if not shelf and (out.root or is_book(root)) else None, exposure, port)
    out.say(_("The studio is at {link}", link=served.link), bold=True)
    if not (exposure.is_local or cert):
        out.say(_("Other machines can reach it, unencrypted. Whoever has the link, or overhears it, can act as you."))
    if not served.guests_url:
        out.say(_("Guests are not let in without encryption. Give --cert and --key, or --public-url, for them."))
    elif cert or public_url:
        out.say(_("Guests' links begin with {url}", url=served.guests_url))
    out.say(_("Ctrl-C closes it. Work that has begun goes on."))
    if as_json:
        listening = {"url": served.link, "host": host, "port": served.port, "guests_url": served.guests_url}
        out.json(listening | {"token": served.token, "root": str(root)})
    if not no_open:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(served.link,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        served.serve()
    out.next("inkgate status")


def _folder(out: Console) -> Path:
    """The book's, or else the one in which a book may be begun."""
    try:
        book = Book.find(out.root)
    except InkgateError:
        if (folder := (out.root or Path.cwd()).resolve()).is_file():
            raise
        for root in books_in(folder)[:1] if shelf_at(folder) else ():  # The others come with it.
            out.shelve(Book(root))
        return folder
    out.shelve(book)
    with suppress(InkgateError):  # The page says what is wrong with a damaged book.
        out.book()
    return book.root
