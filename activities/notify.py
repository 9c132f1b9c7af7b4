"""Telling the author, through apprise. Its addresses hold keys, so none is ever logged."""

import asyncio
import logging
from importlib.util import find_spec
from typing import TYPE_CHECKING

import structlog
from pydantic import SecretStr

from schemas.lazy import lazy_import

if TYPE_CHECKING:
    import apprise
else:
    apprise = lazy_import("apprise")

log = structlog.get_logger()


def can_notify() -> bool:
    return find_spec("apprise") is not None


async def notify(addresses: list[SecretStr], title: str, body: str) -> list[bool]:
    """Return whether each was reached. It never raises."""
    sent = await asyncio.gather(*(asyncio.to_thread(_send, address, title, body) for address in addresses))
    for number in (number for number, reached in enumerate(sent, 1) if not reached):
        log.warning("notification failed", address=number)
    return sent


def _send(address: SecretStr, title: str, body: str) -> bool:
    logging.getLogger("apprise").disabled = True
    try:
        sender = apprise.Apprise()
        return sender.add(address.get_secret_value()) and bool(sender.notify(body, title, body_format="text"))
    except Exception:  # It is an optional extra, with a plugin for each service.
        return False
