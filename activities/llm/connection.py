"""The HTTP client for an endpoint, and what its faults mean."""

import os
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx2
import openai

from activities.llm.failures import CallFailed
from novel_store.book.served_shelf import require_the_stage
from schemas.user_config import Endpoint
from schemas.words import _, pgettext

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_UNTRUSTED = _(
    "Check the address and this computer's clock. If a company proxy or an antivirus signs your "
    "traffic, or the server is your own, set SSL_CERT_FILE to the file of its certificate."
)
_UNUSABLE_SETTING = _(
    "all_proxy, https_proxy and http_proxy must each begin with http://, https:// or socks5://, "
    "and SSL_CERT_FILE must name a file of certificates."
)


def open_client(endpoint: Endpoint, key: str) -> openai.AsyncOpenAI:
    _check_address(endpoint.base_url)
    # The SDK would send these to any address at all.
    headers: dict[str, Any] = {}
    if endpoint.provider != "openai":
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers = dict.fromkeys(filter(None, ["OpenAI-Organization", "OpenAI-Project", *custom]), openai.omit)
    headers["Authorization"] = f"Bearer {key or 'none'}"
    try:
        http_client = _http_client(endpoint.base_url)
    except (ValueError, OSError, httpx2.InvalidURL):  # Its words may hold the proxy's password.
        detail = _("a proxy or certificate setting in the environment cannot be used")
        raise CallFailed("configuration", detail, advice=_UNUSABLE_SETTING) from None
    http_client.event_hooks["request"].append(_send_only_with_the_stage)
    return openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key=key or "none",
        default_headers=headers,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=20),
        http_client=http_client,
    )


async def _send_only_with_the_stage(request: httpx2.Request) -> None:
    """A shelf's worker may be frozen while it connects, and wake when another has made the same call."""

    async def check(event: str, _details: object) -> None:
        if event.endswith(".send_request_body.started"):
            require_the_stage()

    request.extensions["trace"] = check


def _check_address(base_url: str) -> None:
    try:
        httpx2.URL(base_url).raw_host.decode().encode("idna")
    except (httpx2.InvalidURL, UnicodeError):
        advice = _("That is not a provider's address. One looks like https://api.example.com/v1, and has no key in it.")
        raise CallFailed("configuration", urlsplit(base_url).netloc, advice=advice) from None


def _http_client(base_url: str) -> httpx2.AsyncClient:
    address = urlsplit(base_url)
    if address.hostname in _THIS_MACHINE:
        # Loading the certificates is slow. Plain HTTP to this machine needs none, so its context trusts nobody.
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if address.scheme == "http" else httpx2.create_ssl_context()
        return httpx2.AsyncClient(trust_env=False, verify=verify)
    # Desktop proxy settings write SOCKS 5 as `socks://`, which the HTTP client refuses.
    for name, value in list(os.environ.items()):
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5", 1)
    return httpx2.AsyncClient()


def connection_failure(error: BaseException, base_url: str) -> CallFailed:
    """For a request that got no response, or only part of one."""
    if isinstance(error, TimeoutError):
        return CallFailed("transient", _("the model did not answer in time"))
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            detail = _("the server's TLS certificate is not trusted: {why}", why=cause)
            return CallFailed("configuration", detail, advice=_UNTRUSTED, trouble="certificate")
        cause = cause.__cause__ or cause.__context__
    cause, address = error.__cause__ or error, urlsplit(base_url)
    proxied = address.hostname not in _THIS_MACHINE and getproxies().keys() & {address.scheme, "all"}
    said = f"{type(cause).__name__}: {cause}".removesuffix(": ")
    failed = pgettext("connection", "{error}", error=said)
    detail = _("{what}; a proxy is set, and may be at fault", what=failed) if proxied else failed
    return CallFailed("transient", detail, trouble="unreachable")


def retry_after(headers: httpx2.Headers) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
