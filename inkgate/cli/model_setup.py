"""`models --setup`: connecting a model by answering a few questions."""

import asyncio
import getpass
import math
import unicodedata
from collections.abc import Callable
from typing import TypeVar

from pydantic import SecretStr

from activities.llm.keys import clean_key
from activities.llm.providers import PROVIDERS, clean_address
from activities.llm.troubles import Explanation
from inkgate.cli.console import Console, padded
from inkgate.operations.connecting import connect
from inkgate.operations.limits import stopped_work
from inkgate.operations.model_check import try_model
from inkgate.operations.model_choice import Choice, Listing, Place, Provider, models_of, route_of
from inkgate.operations.model_prices import chapter_price, size_of_test
from inkgate.operations.model_settings import connected, routes_with
from novel_store.book.folder import Book
from schemas.errors import InkgateError
from schemas.stages import ROLES
from schemas.user_config import Prices
from schemas.words import Words, _
from workers.config import load_config
from workers.home import Home

_LISTED = 30

T = TypeVar("T")


def set_up_model(out: Console, home: Home, book: Book | None) -> None:
    if not out.interactive:
        raise InkgateError(
            _(
                "This asks questions, so it needs a terminal. Run it in one, or use the Models page of `inkgate "
                "studio`. A script can set OPENAI_BASE_URL, OPENAI_API_KEY and INKGATE_MODEL, or write {config}.",
                config=home.config,
            )
        )
    try:
        choice = _choose(out, home, book)
    except (EOFError, KeyboardInterrupt):
        print()
        raise InkgateError(_("Nothing was saved.")) from None
    for words in asyncio.run(connect(home, book, choice, Place())):
        out.say(words)
    out.next("inkgate studio" if not book else "inkgate continue" if stopped_work(book) else "inkgate status")


def _choose(out: Console, home: Home, book: Book | None) -> Choice:
    provider = _provider(out, home)
    if provider.agent:
        return Choice(agent=True)
    provider, listing = _key_and_models(out, home, provider)
    while True:
        choice = _priced(out, home, book, Choice(**dict(provider), model=_model(out, listing.models)))
        out.say(size_of_test(book))
        if not _agrees(out, _("Test it now?")):
            return choice
        tried = asyncio.run(try_model(book, route_of(load_config(home), choice), list(ROLES), out.language))
        if not tried.trouble:
            out.say(_("The test passed."))
            return choice
        _tell(out, tried.trouble)
        if _agrees(out, _("Save it all the same?"), usually=False):
            return choice
        provider, listing = _key_and_models(out, home, provider)


def _provider(out: Console, home: Home) -> Provider:
    own = connected(home, load_config(home))
    rows = [(_("{name} (connected)", name=each.name), each.address, Provider(endpoint=each.endpoint)) for each in own]
    others = (known for known in PROVIDERS if all(known.address != each.address for each in own))
    rows += [(known.name, known.address, Provider(address=known.address)) for known in others]
    rows += [(_("Another address"), "", Provider()), (_("A coding agent, or myself by hand"), "", Provider(agent=True))]
    for number, (name, address, __) in enumerate(rows, 1):
        out.say(f"{number:3}  {padded(out.text(name), 28)} {address}".rstrip())

    def read(answer: str) -> Provider:
        if "://" in answer:
            return Provider(address=clean_address(answer))
        if not (answer.isdecimal() and len(answer) < 4 and 1 <= int(answer) <= len(rows)):
            raise InkgateError(_("Type a number from 1 to {last}.", last=len(rows)))
        return rows[int(answer) - 1][2]

    chosen = _ask(out, _("Which provider? Type its number:"), read)
    return Provider(address=_ask(out, _("Its address:"), clean_address)) if chosen == Provider() else chosen


def _key_and_models(out: Console, home: Home, provider: Provider) -> tuple[Provider, Listing]:
    while True:
        if provider.endpoint or provider.key.get_secret_value():
            question = _("Paste its key, which will not show, or press Enter to keep the one it has:")
        else:
            question = _("Paste its key, which will not show, or press Enter if it needs none:")
        if key := _ask(out, question, clean_key, hidden=True):
            provider = provider.model_copy(update={"key": SecretStr(key)})
        listing = asyncio.run(models_of(home, provider))
        if listing.trouble:
            _tell(out, listing.trouble)
            if _agrees(out, _("Try again?")):
                if not provider.endpoint:
                    provider = _same_or_moved(out, provider)
                continue
        return provider.model_copy(update={"address": listing.address}), listing


def _same_or_moved(out: Console, provider: Provider) -> Provider:
    """Another address has none of the key."""
    question = _("Its address, or Enter for {address}:", address=provider.address)
    address = _ask(out, question, lambda answer: clean_address(answer or provider.address))
    return provider if address == provider.address else Provider(address=address)


def _model(out: Console, names: list[str]) -> str:
    if not names:
        return _ask(out, _("The provider gave no list. Type the model's name:"), _not_blank)
    shown = names
    while True:
        for number, name in enumerate(shown[:_LISTED], 1):
            out.say(f"{number:3}  {name}")
        if shown[_LISTED:]:
            out.say(_("There are {more} more. Type a part of a name to find it.", more=len(shown) - _LISTED))
        answer = _ask(out, _("Which model? Type its number or its name:"), _not_blank)
        if answer.isdecimal() and len(answer) < 4 and 1 <= int(answer) <= len(shown[:_LISTED]):
            return shown[int(answer) - 1]
        found = [name for name in names if answer.casefold() in name.casefold()]
        if answer in names or (not found and _agrees(out, _("It is not in the list. Use it?"), usually=False)):
            return answer
        shown = found or names


def _priced(out: Console, home: Home, book: Book | None, choice: Choice) -> Choice:
    def has_price() -> bool:
        config = load_config(home)
        price = chapter_price(book, routes_with(book, config, Place(), route_of(config, choice)), out.language)
        out.say(price.words)
        return price.cost is not None

    question = _("Its price for a million tokens of input (0 if free), or Enter to skip:")
    if not has_price() and (sent := _ask(out, question, lambda answer: _price(answer) if answer else None)) is not None:
        choice.prices = Prices(input=sent, output=_ask(out, _("And for a million tokens of output:"), _price))
        has_price()
    return choice


def _price(answer: str) -> float:
    try:
        if math.isfinite(price := float(answer.strip("$¥元 ").replace("。", "."))) and price >= 0:
            return price
    except ValueError:
        pass
    raise InkgateError(_("Type a number, such as 0.5."))


def _not_blank(answer: str) -> str:
    if not 0 < len(answer) <= 200:
        raise InkgateError(_("Choose a model, or type its name as the provider writes it."))
    return answer


def _tell(out: Console, trouble: Explanation) -> None:
    out.say(Explanation(trouble.plain, trouble.details).whole)


def _agrees(out: Console, question: Words, *, usually: bool = True) -> bool:
    asked = _("{question} {keys}", question=question, keys="[Y/n]" if usually else "[y/N]")
    return _ask(out, asked, lambda answer: answer.lower().startswith(("y", "是", "好")) if answer else usually)


def _ask(out: Console, question: Words, read: Callable[[str], T], *, hidden: bool = False) -> T:
    """Until the answer can be read."""
    while True:
        answer = (getpass.getpass if hidden else input)(f"{out.text(question)} ")
        try:
            return read(unicodedata.normalize("NFKC", answer).strip())
        except InkgateError as error:
            out.say(error.words)
