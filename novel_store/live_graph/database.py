"""Reaching Neo4j, and saying what went wrong in words that hold no password."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from schemas.base import storable
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.user_config import Neo4j
from schemas.words import Words, _

if TYPE_CHECKING:
    import neo4j
else:
    neo4j = lazy_import("neo4j")

_CONNECT_SECONDS = 3


class GraphUnavailable(InkgateError):
    """The graph cannot be reached, or will not do what it is asked. The book is none the worse."""


def open_driver(settings: Neo4j) -> "neo4j.Driver":
    if not find_spec("neo4j"):
        raise GraphUnavailable(_("Neo4j needs its driver. Install Inkgate with the `neo4j` extra."))
    password = settings.password.get_secret_value() if settings.password else None
    try:
        _check_address(settings.uri)
        return neo4j.GraphDatabase.driver(
            settings.uri,
            auth=(storable(settings.username), storable(password)) if password else None,
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            max_transaction_retry_time=0,  # Temporal retries, and a command answers from SQLite instead.
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (neo4j.exceptions.DriverError, ValueError):
        raise GraphUnavailable(
            _("Neo4j's address should look like bolt://localhost:7687, with no name or password in it.")
        ) from None


def _check_address(uri: str) -> None:
    """The driver would find some faults only as it connects, and would take part of a password for a host's name."""
    parts = urlsplit(uri)
    if "@" in uri or parts.port == 0 or not (parts.hostname or "").encode("idna"):
        raise ValueError("not an address")


@contextmanager
def session_of(driver: "neo4j.Driver", settings: Neo4j, *, read_only: bool = False) -> Iterator["neo4j.Session"]:
    try:
        with driver.session(
            database=storable(settings.database), default_access_mode="READ" if read_only else "WRITE"
        ) as session:
            yield session
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError) as error:
        raise GraphUnavailable(_cause(error, settings)) from None


def _cause(error: Exception, settings: Neo4j) -> Words:
    if isinstance(error, neo4j.exceptions.AuthError):
        return _("Neo4j refused the name or the password. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
    if isinstance(error, neo4j.exceptions.Neo4jError):
        return _("Neo4j said: {message}", message=error.message or type(error).__name__)
    return _("Neo4j cannot be reached at {address}. Start it, or check NEO4J_URI.", address=settings.uri)
