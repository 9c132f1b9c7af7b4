"""How the studio is reached: where it listens, whether over TLS, and whether through a proxy."""

import ipaddress
import platform
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from schemas.errors import InkgateError
from schemas.words import _

_OF_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")


@dataclass(frozen=True)
class Exposure:
    host: str = "127.0.0.1"
    cert: Path | None = None
    key: Path | None = None
    public_url: str | None = None
    """As `public_origin` gives it."""

    @property
    def scheme(self) -> str:
        return "https" if self.cert else "http"

    @property
    def is_local(self) -> bool:
        return is_loopback(self.host)

    @property
    def is_behind_proxy(self) -> bool:
        """A studio that faces the network with a certificate of its own is only given its name by `public_url`."""
        return bool(self.public_url) and (self.is_local or not self.cert)

    def authors_url(self, port: int) -> str:
        if self.public_url and not self.is_behind_proxy:
            return self.public_url
        return self._url(("::1" if ":" in self.host else "127.0.0.1") if self._is_everywhere else self.host, port)

    def guests_url(self, port: int) -> str | None:
        """None if it cannot serve them."""
        if self.public_url or not (self.cert or self.is_local):
            return self.public_url
        return self._url(platform.node().lower() if self._is_everywhere else self.host, port)

    def flags(self, port: int) -> list[str]:
        """Those of `inkgate studio` that expose it so."""
        given = {
            "--host": self.host != Exposure.host and self.host,
            "--port": port,
            "--cert": self.cert and self.cert.absolute(),
            "--key": self.key and self.key.absolute(),
            "--public-url": self.public_url,
        }
        return [word for flag, value in given.items() if value for word in (flag, str(value))]

    def answers_to(self, host: str) -> bool:
        """Anyone can point a name of theirs at this machine, so only our own names will do. An address is no name."""
        if not (name := _name_in(host)):
            return False
        if name == self._public_name:
            return True
        if self._is_everywhere:
            own = platform.node().lower()
            return bool(_address(name)) or name in ("localhost", own, f"{own}.local")
        return is_loopback(name) or name == self.host.lower()

    def came_through_proxy(self, headers: Headers) -> bool:
        """Through the one that was stated."""
        named = f"https://{headers.get('host', '').lower().removesuffix(':443')}" == self.public_url
        return self.is_behind_proxy and (named or _is_forwarded(headers))

    def is_private(self, headers: Headers) -> bool:
        """Whether nobody can have overheard the request. Only a proxy that was stated is taken at its word."""
        if _is_forwarded(headers):
            return self.is_behind_proxy and headers.getlist("x-forwarded-proto") == ["https"]
        # A proxy that adds no header serves nobody. So one that works cannot pass for the author's own browser.
        return bool(self.cert) or (self.is_local and not self.is_behind_proxy)

    @property
    def _is_everywhere(self) -> bool:
        return bool((address := _address(self.host)) and address.is_unspecified)

    @property
    def _public_name(self) -> str | None:
        return urlsplit(self.public_url).hostname if self.public_url else None

    def _url(self, name: str, port: int) -> str:
        return f"{self.scheme}://{f'[{name}]' if ':' in name else name}:{port}"


def public_origin(typed: str) -> str:
    """As a browser writes it."""
    with suppress(ValueError):
        url = urlsplit(typed.strip())
        more = url.path.strip("/") or url.query or url.fragment or "@" in url.netloc or " " in url.netloc
        if url.scheme == "https" and url.hostname and not more:
            name = f"[{url.hostname}]" if ":" in url.hostname else url.hostname.encode("idna").decode()
            return f"https://{name}" if url.port in (None, 443) else f"https://{name}:{url.port}"
    raise InkgateError(_("--public-url takes https:// and a host with no path, such as https://read.example.com."))


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def _is_forwarded(headers: Headers) -> bool:
    return any(name in headers for name in _OF_A_PROXY)


def _name_in(host: str) -> str:
    with suppress(ValueError):
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
