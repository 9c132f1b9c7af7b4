"""Proxies and certificates, with servers on loopback."""

import asyncio
import os
import ssl
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import SecretStr

from activities.llm.failures import CallFailed
from activities.llm.openai_backend import OpenAIBackend
from activities.notify import notify
from schemas.calls import Prompt, Request
from schemas.user_config import Endpoint, UserConfig
from tests.support import endpoint as scripted
from workers.identity import models_fingerprint

BEHIND_THE_PROXY = "http://model.test/v1"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def ask(address):
    backend = OpenAIBackend(Endpoint(base_url=address), "m")
    try:
        return await backend.complete(Request(1, "S1", 1, "writer", "writer", 1, Prompt("Be.", "Hello."), 100), "")
    finally:
        await backend.close()


async def pipe(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


@asynccontextmanager
async def socks_proxy(server):
    """It takes every connection to this one server. Yields its address, and the hosts that it was asked for."""
    wanted = []

    async def relay(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\5\0")
        *_, length = await reader.readexactly(5)
        wanted.append((await reader.readexactly(length + 2))[:-2].decode())
        writer.write(b"\5\0\0\1" + bytes(6))
        answers, requests = await asyncio.open_connection("127.0.0.1", server.server_port)
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        yield f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}", wanted


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
async def test_a_socks_proxy_is_used_except_for_this_machine(endpoint, monkeypatch, scheme):
    async with socks_proxy(endpoint) as (proxy, wanted):
        monkeypatch.setenv("all_proxy", f"{scheme}://{proxy}")
        endpoint.script("", "Snow.", "Rain.")
        assert [(await ask(address)).text for address in (BEHIND_THE_PROXY, endpoint.url)] == ["Snow.", "Rain."]
    assert wanted == ["model.test"]


async def test_a_notification_goes_through_a_socks_proxy(inbox, monkeypatch):
    async with socks_proxy(inbox) as (proxy, wanted):
        monkeypatch.setenv("all_proxy", f"socks5h://{proxy}")
        assert await notify([SecretStr("json://inbox.test")], "Inkgate", "Done.") == [True]
    assert (wanted, inbox.messages) == (["inbox.test"], ["Done."])


async def test_a_proxy_that_does_not_speak_socks_is_a_failed_call(monkeypatch):
    async def refuse(reader, writer):
        await reader.read(3)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        with pytest.raises(CallFailed, match="proxy"):
            await ask(BEHIND_THE_PROXY)


@pytest.mark.parametrize("proxy", ["socks4://me:hunter2@127.0.0.1:9", "http://127.0.0.1:hunter2"])
async def test_a_proxy_setting_that_cannot_be_used_is_named_without_its_password(monkeypatch, proxy):
    monkeypatch.setenv("all_proxy", proxy)
    with pytest.raises(CallFailed, match="proxy") as failure:
        await ask(BEHIND_THE_PROXY)
    assert failure.value.cause == "configuration" and "hunter2" not in failure.value.detail


@pytest.mark.parametrize("variable", ["all_proxy", "HTTPS_PROXY", "SSL_CERT_FILE"])
def test_mending_a_proxy_or_a_certificate_outdates_the_worker(monkeypatch, variable):
    before = models_fingerprint(config := UserConfig(models={"default": "m"}))
    monkeypatch.setenv(variable, "mended")
    assert models_fingerprint(config) != before


def self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path


async def test_an_untrusted_certificate_is_named_and_the_remedy_works(tmp_path, monkeypatch):
    server, context = scripted.Endpoint(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate := self_signed(tmp_path / "loopback.pem"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.script("", "Snow.")
    with server.in_background():
        with pytest.raises(CallFailed, match="certificate is not trusted") as failure:
            await ask(address := server.url.replace("http", "https"))
        assert failure.value.cause == "configuration" and "SSL_CERT_FILE" in failure.value.advice.en
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await ask(address)).text == "Snow."
