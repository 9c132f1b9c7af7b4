"""The commands that invite readers and editors, and share chapters with them."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.cli.usage import BadUsage
from inkgate.operations import invitations
from inkgate.operations.guest_list import GuestAddress, guest_address
from inkgate.operations.invitations import MOST_DAYS, USUAL_DAYS, Guest, Link
from novel_store.book.folder import Book
from schemas.invitations import GuestRole
from schemas.words import Words, _, pgettext, sentences
from workers.home import Home

_ROLES = {"reader": pgettext("guest", "reader"), "editor": pgettext("guest", "editor")}
_WHICH = "Such as 1-3,5."

Which = Annotated[str, typer.Argument(metavar="CHAPTERS", help=_WHICH, show_default=False)]
Whom = Annotated[list[str] | None, typer.Option("--guest", metavar="NAME", help="For this guest. May be repeated.")]
Everyone = Annotated[bool, typer.Option("--all", help="For every guest whose link holds.")]
ToCome = Annotated[bool, typer.Option("--to-come", help="Also every chapter that is not written yet.")]
Options = Annotated[bool, typer.Option("--options", help="Also, for a reader, the titles and pitches of options.")]


def invite(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="With none, list the guests.", show_default=False)
    ] = None,
    role: Annotated[
        GuestRole | None, typer.Option(help="By default reader. An editor also sees findings and options.")
    ] = None,
    chapters: Annotated[str, typer.Option(help=f"Those to share; by default, none. {_WHICH}", show_default=False)] = "",
    to_come: ToCome = False,
    options: Options = False,
    days: Annotated[int, typer.Option(min=0, max=MOST_DAYS, help="Until the link expires; 0 for never.")] = USUAL_DAYS,
    renew: Annotated[bool, typer.Option("--renew", help="Give them a new link in place of the old.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="End their link now. Their comments stay.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give a reader or an editor a personal link to the studio, renew or revoke one, or list them."""
    out, home = console(context, as_json), Home.current()
    book, describes = out.book(), bool(role or chapters or to_come or options)
    if describes + renew + revoke > 1:
        raise BadUsage(_("--renew and --revoke take only a guest's name, and --renew also --days"))
    if name is None:
        if describes or renew or revoke:
            raise BadUsage(_("give the guest's name"), "NAME")
        _list(out, home, book)
    elif revoke:
        out.say(_described(guest := invitations.revoke(home, book, name)))
        out.end("inkgate invite", **vars(guest))
    elif renew:
        _show_link(out, invitations.renew(home, book, name, days=days))
    else:
        link = invitations.invite(
            home, book, name, role or "reader", days=days, chapters=chapters, to_come=to_come, options=options
        )
        _show_link(out, link)


def share(
    context: typer.Context,
    chapters: Which = "",
    names: Whom = None,
    everyone: Everyone = False,
    to_come: ToCome = False,
    options: Options = False,
    as_json: AsJson = False,
) -> None:
    """Let guests read chapters that are settled or waiting for your approval."""
    out = console(context, as_json)
    book, whom = out.book(), _whom(names, everyone=everyone, anything=bool(chapters or to_come or options))
    _show_shared(out, invitations.share(Home.current(), book, whom, chapters, to_come=to_come, options=options or None))


def unshare(
    context: typer.Context,
    chapters: Which = "",
    names: Whom = None,
    everyone: Everyone = False,
    to_come: ToCome = False,
    options: Options = False,
    as_json: AsJson = False,
) -> None:
    """Stop sharing chapters with guests."""
    out = console(context, as_json)
    book, whom = out.book(), _whom(names, everyone=everyone, anything=bool(chapters or to_come or options))
    shown = False if options else None
    _show_shared(
        out, invitations.share(Home.current(), book, whom, chapters, how="remove", to_come=to_come, options=shown)
    )


def _whom(names: list[str] | None, *, everyone: bool, anything: bool) -> list[str]:
    if not anything:
        raise BadUsage(_("give the chapters, such as 1-3,5"), "CHAPTERS")
    if bool(names) == everyone:
        raise BadUsage(_("give either --guest NAME or --all"))
    return names or []


def _list(out: Console, home: Home, book: Book) -> None:
    guests, address = invitations.list_guests(home, book), guest_address(home)
    for line in [*map(_described, guests), *_advice_on(address)] if guests else [_("Nobody is invited yet.")]:
        out.say(line)
    out.end(_to_serve(address) if guests else "inkgate invite NAME --role reader", guests=guests, studio=address)


def _show_link(out: Console, link: Link) -> None:
    guest = link.guest
    out.say(link.url, bold=True)
    out.say(_("Send this link to {name} alone. It is shown only this once.", name=guest.name))
    for line in (_described(guest), *_advice_on(link.studio)):
        out.say(line)
    then = _to_serve(link.studio)
    if not (guest.chapters or guest.to_come):
        then = f"inkgate share 1 --guest {quoted(guest.name)}"
    out.end(then, **vars(guest), url=link.url, studio=link.studio)


def _advice_on(address: GuestAddress) -> list[Words]:
    """What must be so for a link to work."""
    advice = [
        _("Links work while the studio is running at {url}, as it is now.", url=address.url)
        if address.running
        else _("The studio is not serving guests now. Links work while it is running at {url}.", url=address.url)
    ]
    local = _(
        "That address opens on this computer only. For a guest elsewhere, start the studio with a certificate or "
        "behind an HTTPS proxy, as the manual's page on readers shows."
    )
    return advice if address.public else [*advice, local]


def _to_serve(address: GuestAddress) -> str:
    return "inkgate status" if address.running else " ".join(["inkgate studio", *map(quoted, address.flags)])


def _show_shared(out: Console, guests: list[Guest]) -> None:
    for guest in guests:
        out.say(_described(guest))
    out.end("inkgate invite", guests=guests)


def _described(guest: Guest) -> Words:
    name, role, day = guest.name, _ROLES[guest.role], (guest.expires_at or "")[:10]
    if guest.state == "revoked":
        return _("{name}, {role}: the link is revoked.", name=name, role=role)
    if guest.state == "expired":
        return _("{name}, {role}: the link expired on {day}.", name=name, role=role, day=day)
    until = _("{name}, {role}, until {day}.", name=name, role=role, day=day)
    said = [until if day else _("{name}, {role}, with no expiry.", name=name, role=role)]
    if guest.chapters:
        said.append(_("Shared chapters: {chapters}.", chapters=guest.chapters))
    if guest.to_come:
        said.append(_("The chapters to come are shared."))
    elif not guest.chapters:
        said.append(_("No chapter is shared yet."))
    if guest.options and guest.role == "reader":
        said.append(_("They see the titles and pitches of options."))
    return sentences(*said)
