"""Guests are served on loopback, over the studio's own TLS, or through a proxy that was stated; and in no other way."""

import json
import shutil
import ssl
import subprocess
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from inkgate.studio import server
from inkgate.studio.exposure import Exposure, public_origin
from inkgate.studio.server import Studio
from tests.support.books import bring
from tests.support.guests import invited
from tests.support.studio import Client

PUBLIC = "https://read.example.com"
FORWARDED = {"X-Forwarded-Proto": "https"}


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_with_a_certificate_it_speaks_tls_itself(book, bare, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=studio -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    bring(book, "One.")
    browser = build_opener(ProxyHandler({}), HTTPSHandler(context=ssl.create_default_context(cafile=cert)))

    def fetch(*request):
        with browser.open(Request(*request)) as response:
            return json.load(response)

    with Studio(book.root, Exposure(cert=cert, key=key), port=0).in_background() as studio:
        mei, origin = invited(studio, book, "Mei", chapters="1"), f"https://127.0.0.1:{studio.port}"
        assert mei.url.startswith(origin) and fetch(f"{studio.link}api/book")["exists"]
        vote = json.dumps({"seen": fetch(f"{mei.url}api/read/1")["hash"], "choice": "for"}).encode()
        fetch(f"{mei.url}api/read/1/vote", vote, {"Content-Type": "application/json", "Origin": origin})
        assert fetch(f"{mei.url}api/read/1")["votes"]["mine"] == "for"
        with pytest.raises(ConnectionError):
            mei.raw(mei.prefix)
    for wrong in (["--cert", key, "--key", cert], ["--cert", cert], ["--cert", tmp_path / "none.pem", "--key", key]):
        assert "not a certificate and its key" in bare("studio", "--no-open", "--port", 0, *wrong, code=1).err


def test_on_the_network_without_tls_it_serves_the_author_alone(book, bare, monkeypatch):
    listen = server._listen
    monkeypatch.setattr(server, "_listen", lambda host, port: listen("127.0.0.1", port))
    with Studio(book.root, Exposure("0.0.0.0"), port=0).in_background() as studio:
        mei = invited(studio, book, "Mei")
        assert Client(studio).get("book")["exists"] and not bare("invite", "--json").json["studio"]["running"]
        for headers in ({}, FORWARDED, {"Host": "localhost"}):
            refused = mei.raw(mei.prefix, headers=headers)
            assert refused.status == 403 and "only over HTTPS" in refused.text


def test_a_proxy_that_was_not_stated_is_not_believed(studio, book):
    mei = invited(studio, book, "Mei")
    assert [mei.raw(mei.prefix, headers=each).status for each in ({}, FORWARDED, {"Via": "1.1 x"})] == [200, 403, 403]


def test_a_stated_proxy_brings_guests_and_not_the_author(book, bare):
    with Studio(book.root, Exposure(public_url=PUBLIC), port=0).in_background() as studio:
        mei, author, named = invited(studio, book, "Mei"), Client(studio), {"Host": "read.example.com"}
        assert mei.url.startswith(f"{PUBLIC}/guest/") and author.get("book")["exists"]
        for headers, guests in (
            (named | FORWARDED | {"Origin": PUBLIC}, 200),
            (FORWARDED, 200),
            (named, 403),
            (named | {"X-Forwarded-Proto": "http"}, 403),
            (named | FORWARDED | {"Origin": "http://read.example.com"}, 403),
            (FORWARDED | {"Host": "elsewhere.example"}, 403),
        ):
            assert mei.raw(mei.api("visit"), headers=headers).status == guests, headers
            assert author.raw(author.api("book"), headers=headers).status == 403, headers
        assert mei.raw(mei.prefix).status == 403
    later = bare("invite", "Tom", "--to-come", "--json").json
    assert (
        later["url"].startswith(PUBLIC)
        and later["next"] == f"inkgate studio --port {studio.port} --public-url {PUBLIC}"
    )


def test_a_public_url_is_https_and_a_host(bare):
    assert public_origin(" HTTPS://Read.Example.com:443/ ") == PUBLIC
    for typed in ("http://a.example", "a.example", "https://", "https://a.example/b", "https://a:b", "https://u@a", ""):
        assert "--public-url takes" in bare("studio", "--no-open", "--public-url", typed, code=1).err, typed
