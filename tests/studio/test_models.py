"""Connecting a model, and mending what has stopped a chapter."""

import json
import random
import stat
import sys

import keyring
import pytest
from playwright.sync_api import expect

from activities.llm.failures import sentence_in
from activities.llm.keys import clean_key
from activities.llm.providers import PROVIDERS, clean_address
from activities.llm.routing import route
from evals.sim.server import Response
from inkgate.operations import batches, limits
from inkgate.operations.my_books import begin_book
from inkgate.operations.settings_files import change_settings
from novel_store.book import paths
from novel_store.plans.batch_file import active_batch, save_batch
from schemas.errors import InkgateError
from tests.support.browser import answer, meanwhile, press
from tests.support.command import eventually
from tests.support.endpoint import Held
from tests.support.provider import KEY, FileKeyring, KeyedEndpoint, refusal
from workers.config import load_config
from workers.processes import live_workers


@pytest.fixture
def endpoint():
    with (server := KeyedEndpoint()).in_background():
        yield server


@pytest.fixture
def ring(isolated, monkeypatch):
    isolated.config.parent.mkdir(exist_ok=True)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.provider.FileKeyring")
    before = keyring.get_keyring()
    keyring.set_keyring(own := FileKeyring())
    yield own
    keyring.set_keyring(before)


def connect(client, endpoint, place=None, test=False, **choice):
    usual = {"address": endpoint.url, "key": KEY, "model": "sim"}
    return client.post("models/connect", choice=usual | choice, place=place or {}, test=test)


def said(answered):
    return " ".join(words[0] for words in answered["told"])


def files_holding(text, *folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return sorted(file.name for file in files if text.encode() in file.read_bytes())


def test_a_key_is_the_same_however_it_was_pasted():
    chance = random.Random(1)
    wide = "".join(chr(ord(each) + 0xFEE0) for each in KEY)
    wrappings = [" {} ", "{}\r\n", '"{}"', "“{}”", "'{}',", "\u200b{}\ufeff", "\u3000{}\xa0", "Bearer {}", "「{}」"]
    wrappings += ["Authorization: Bearer {}", "export OPENAI_API_KEY={}", "API Key：{}"]
    for __ in range(300):
        pasted = chance.choice([KEY, wide, f"{KEY[:5]}\u200d{KEY[5:]}"])
        for wrapping in chance.sample(wrappings, 2):
            pasted = wrapping.format(pasted)
        assert clean_key(pasted) == KEY, pasted


@pytest.mark.parametrize(
    ("pasted", "named"),
    [("sk-abc\ndef", "line break"), ("sk-abc****def", "stars"), ("sk-abc…def", "dots"), ("sk-abc钥def", "«钥»")],
)
def test_what_cannot_be_a_key_is_named_and_not_repeated(pasted, named):
    with pytest.raises(InkgateError, match=named) as refused:
        clean_key(pasted)
    assert "abc" not in str(refused.value)


def test_an_address_is_read_as_it_was_meant():
    for typed in ("example.com/v1/", " “https://Example.com/v1/chat/completions”", "ｈｔｔｐｓ：//example。com/v1"):
        assert clean_address(typed) == "https://example.com/v1"
    assert clean_address("localhost:1234/v1") == "http://localhost:1234/v1"
    assert all(clean_address(known.address) == known.address for known in PROVIDERS)
    for typed in ("", KEY, f"https://me:{KEY}@example.com", f"https://example.com/v1?key={KEY}", "file:///x", "a:b:c"):
        with pytest.raises(InkgateError, match="not a provider's address"):
            clean_address(typed)


@pytest.mark.parametrize(
    "body",
    [
        '{"error": {"message": "No entry.", "code": 7}}',
        '[{"error": {"code": 400, "message": "No entry."}}]',
        '{"error": "No entry."}',
        '{"detail": [{"msg": "No entry."}]}',
        '{"code": 1, "message": "No entry.", "data": {"cut',
        json.dumps({"error": {"message": json.dumps({"error": {"message": "No entry."}})}}),
        "{'error': {'message': 'No entry.'}}",
        "No entry.",
    ],
)
def test_a_providers_sentence_is_taken_out_of_its_json(body):
    assert sentence_in(body) == "No entry."


def test_with_no_keyring_the_key_is_in_one_private_file_and_goes_to_one_address(client, endpoint, isolated, tmp_path):
    listed = client.post("models/list", address=endpoint.url.removesuffix("/v1"), key=f'"Bearer {KEY}"\n')
    assert (listed["address"], listed["models"]) == (endpoint.url, ["sim", "sim-large"])
    failed = connect(client, endpoint, test=True, key="sk-wrong-0123456789")
    assert "does not accept the key" in failed["trouble"]["plain"][0]
    assert "sk-wrong" not in json.dumps(failed)
    assert not isolated.config.exists()

    assert "a file that only you can read" in said(connect(client, endpoint, test=True))
    assert files_holding(KEY, tmp_path) == ["keys.json"]
    assert sys.platform == "win32" or stat.S_IMODE(isolated.config.with_name("keys.json").stat().st_mode) == 0o600
    assert KEY not in json.dumps(client.get("models"))

    with (other := KeyedEndpoint()).in_background():
        assert "needs a key" in client.post("models/list", address=other.url)["trouble"]["plain"][0]
        endpoint.refuses = Response("", 307, {"Location": f"{other.url}/models"})
        assert "at that address" in client.post("models/list", endpoint="local")["trouble"]["plain"][0]
        assert "at that address" in client.post("models/test")["tried"][0]["trouble"]["plain"][0]
        isolated.config.write_text(isolated.config.read_text().replace(endpoint.url, other.url))
        client.post("models/test")
        assert other.keys_seen == ["none", "none"]


def test_a_keyring_holds_the_key_and_is_named_when_it_is_locked(client, endpoint, isolated, ring, monkeypatch):
    home = isolated.config.parent
    connect(client, endpoint, key="sk-older-0123456789")
    assert "system's keyring" in said(connect(client, endpoint))
    assert (list(ring.entries().values()), files_holding(KEY, home)) == ([KEY], ["keyring"])
    assert client.post("models/test")["tried"] == [{"model": "sim", "trouble": None}]
    for state in ("locked", "hangs"):
        (home / state).touch()
        monkeypatch.setattr("activities.llm.keys.KEYRING_SECONDS", 0.3 if state == "hangs" else 30)
        assert client.get("models")["connected"][0]["has_key"]
        assert "locked or does not answer" in client.post("models/test")["tried"][0]["trouble"]["plain"][0]
        (home / state).unlink()
    monkeypatch.setattr("activities.llm.keys.KEYRING_SECONDS", 30)
    client.post("models/disconnect", endpoint="local")
    assert (ring.entries(), load_config(isolated).models) == ({}, {})
    (home / "locked").touch()
    assert "locked or did not answer" in said(connect(client, endpoint, test=True))


def test_saving_keeps_what_the_author_wrote_and_holds_over_what_was_there(
    client, endpoint, isolated, book, monkeypatch
):
    isolated.config.parent.mkdir(exist_ok=True)
    isolated.config.write_text(
        '# mine\n[models]\nreviewer = "old" # strict\n\n[endpoints.first]\nbase_url = "http://127.0.0.1:9/v1"\n'
        'api_key = "typed"\ntemperature = 0.5 # warm\n\n[retry]\nattempts = 2\n'
    )
    isolated.config.chmod(0o640)
    book.file(paths.SETTINGS).write_text(
        "format = 2\n【模型】 # 我的\n写手 ＝ “big”\n[Spending]\nChapter-Tokens = '50万' # 上限\n", "utf-8"
    )
    connect(client, endpoint, prices={"input": 1, "output": 2})
    connect(client, endpoint, {"role": "writer", "only_this_book": True}, key="", model="sim-large")
    connect(client, endpoint, {"section": "fallbacks"}, agent=True)
    client.post("models/limits", chapter_tokens=900_000, book_cost=5.5)
    config, settings = load_config(isolated), book.settings()
    assert (config.models, config.fallbacks) == ({"reviewer": "old", "default": "local/sim"}, {"default": "agent"})
    assert route("reviewer", settings, config).table == "endpoints.first"
    assert config.endpoints["local"].prices["sim"].output == 2
    assert all(kept in isolated.config.read_text() for kept in ("# mine", "# strict", "0.5 # warm", "attempts = 2"))
    assert sys.platform == "win32" or stat.S_IMODE(isolated.config.stat().st_mode) == 0o640
    assert settings.models == {"writer": "local/sim-large"}
    assert (settings.spending.chapter_tokens, settings.spending.book_cost) == (900_000, 5.5)
    assert all(kept in book.text(paths.SETTINGS) for kept in ("# 我的", "Chapter-Tokens = 900000 # 上限"))

    monkeypatch.setenv("INKGATE_MODEL", "agent")
    assert "INKGATE_MODEL set to agent" in client.get("models")["override"][0]
    assert "holds for this book" in said(connect(client, endpoint, key=""))
    assert (book.settings().models["default"], client.get("models")["override"]) == ("local/sim", None)
    client.post("models/connect", 400, choice={"run": ["sh"], "model": "mine"})


def test_a_pasted_key_holds_over_the_environments(client, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-stale-0123456789")
    for __ in range(2):
        connect(client, endpoint)
    assert client.post("models/test")["tried"] == [{"model": "sim", "trouble": None}]
    assert [each["endpoint"] for each in client.get("models")["connected"]] == ["local", "default"]


@pytest.mark.parametrize(
    ("response", "english", "chinese"),
    [
        (refusal(401, "Who are you?"), "does not accept the key", "密钥"),
        (refusal(400, "API key not valid."), "does not accept the key", "密钥"),
        (refusal(402, "Pay up."), "out of credit", "余额"),
        (refusal(429, "Pay up.", code="insufficient_quota"), "out of credit", "余额"),
        (refusal(400, "Model Not Exist"), "no model called sim", "没有"),
        (refusal(429, "Slow down."), "limiting how fast", "频率"),
        (refusal(403, "Not from there."), "this region", "地区"),
        (None, "cannot be reached", "连不上"),
    ],
)
def test_a_stopped_chapter_names_its_cause(client, endpoint, stages, isolated, bare, response, english, chinese):
    connect(client, endpoint, address=endpoint.url if response else "http://127.0.0.1:9/v1")
    stages.config, endpoint.refuses = load_config(isolated), response
    stages.write()
    [stopped] = client.get("models")["stopped"]
    plain, details = (stopped["stoppage"][part] for part in ("plain", "details"))
    assert english in plain[0] and chinese in plain[1] and "`" not in plain[0]
    assert not response or details[0].endswith(json.loads(response.body)["error"]["message"])
    assert english in (printed := bare("status").out) and details[0] in printed and "{" not in printed


@pytest.mark.parametrize("setting", ["chapter_tokens", "batch_tokens", "book_tokens"])
def test_only_a_figure_that_would_help_raises_a_limit(client, endpoint, stages, isolated, book, bare, setting):
    connect(client, endpoint)
    client.post("models/limits", **{setting: 100})
    save_batch(book, batches.draft_batch(book, 2))
    stages.config = load_config(isolated)
    stages.write()
    name = f"the {setting.partition('_')[0]}'s limit on tokens"
    assert name in client.refusal("models/raise", target=1, setting=setting, most=101)
    assert "no longer" in client.refusal("models/raise", target=1, setting="book_cost", most=1e9)
    useless = ["--max-cost", 50] if setting == "batch_tokens" else ["--max-tokens", 10**9]
    connect(client, endpoint, prices={"input": 1, "output": 2})
    assert name in bare("resume", *useless, code=1).err
    assert (active_batch(book).max_tokens, active_batch(book).max_cost) == (None, None)
    limits.raise_limit(book, 1, setting, 3e6)
    assert stages.decide("work", delegated=True).waiting_for == "approval"


def test_a_chapter_goes_on_from_the_models_page_once_it_is_mended(
    page, studio, client, endpoint, ring, isolated, book, stages
):
    endpoint.lists = False
    page.goto(studio.link)
    expect(page.locator(".notice").get_by_role("link", name="Models")).to_have_attribute("href", "#/models")
    page.goto(f"{studio.link}shelf/#/models")
    page.locator("[name=provider]").select_option(label="Another address")
    page.locator("[name=address]").fill(endpoint.url)
    page.locator("[name=key]").fill(f" {KEY}\u200b")
    press(page, "Show its models")
    page.locator("[name=model_name]").fill("sim")
    expect(page.locator(".chooser")).to_contain_text("No price is known for sim")
    page.get_by_label("Price of input").fill("1")
    page.get_by_label("Price of output").fill("4")
    expect(page.locator(".chooser")).to_contain_text("at the prices that you gave")
    press(page, "Test and use")
    expect(page.locator(".usual")).to_contain_text("costs about")
    page.goto(f"{studio.link}#/models")
    page.get_by_label("Most tokens for a chapter").fill("100")
    press(page, "Save the limits")
    eventually(lambda: book.settings().spending.chapter_tokens == 100)

    stages.config = load_config(isolated)
    save_batch(book, batches.draft_batch(book, 1))
    meanwhile(stages.write)
    endpoint.key, endpoint.lists = "sk-newer-0123456789", True
    page.goto(f"{studio.link}#/inbox")
    expect(page.locator(".entry")).to_contain_text("the chapter's limit on tokens, which is 100")
    expect(page.locator(".batch")).to_contain_text("Chapter 1 has stopped.")
    press(page, "Raise the limit")
    answer(page, "Raise the limit", most="3000000")
    expect(page.locator(".entry")).to_contain_text("The provider does not accept the key.")
    expect(page.get_by_text("Incorrect API key provided: [key].")).to_be_hidden()
    [worker] = live_workers(isolated)

    page.get_by_role("link", name="Mend it in Models").click()
    press(page, "Change the model, key or price")
    page.locator("[name=key]").fill(endpoint.key)
    press(page, "Show its models")
    answer(page, "Test and use")
    endpoint.script("writer", draft := Held())
    press(page, "Go on")
    assert draft.key() == endpoint.key
    connect(client, endpoint, {"role": "reviewer"}, key="", model="other", prices={"input": 1, "output": 4})
    draft.released.set()
    expect(page.locator(".entry")).to_contain_text("Waiting for your approval")
    assert [each.pid for each in live_workers(isolated)] == [worker.pid] and endpoint.roles().count("writer") == 1
    assert "other" in {call["model"] for call in client.get("review/1/calls")["calls"]}

    assert "sk-" not in page.evaluate("JSON.stringify([localStorage, sessionStorage]) + document.body.outerHTML")
    assert [files_holding(key, book.root, isolated.config.parent) for key in (KEY, endpoint.key)] == [[], ["keyring"]]
    process = live_workers(isolated)[0].find()
    assert endpoint.key not in str([process.cmdline(), process.environ()])


def test_a_second_provider_takes_no_role_from_the_one_that_a_key_alone_stood_for(
    client, endpoint, isolated, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other-0123456789")
    monkeypatch.setenv("INKGATE_MODEL", "gpt-4o")
    connect(client, endpoint, {"role": "writer"})
    assigned = {each["place"]["role"]: each["endpoint"] for each in client.get("models")["assigned"]}
    assert assigned == {"default": "default", "writer": "local"}
    assert load_config(isolated).endpoints["default"].api_key.get_secret_value() == "sk-other-0123456789"


def test_a_second_provider_changes_no_bare_name_in_another_book(client, endpoint, isolated):
    isolated.config.parent.mkdir(exist_ok=True)
    isolated.config.write_text(f'[endpoints.gateway]\nbase_url = "{endpoint.url}/gateway"\n')
    other = begin_book(isolated, {"project_title": "Other", "language": "en"})
    change_settings(other, "models", names := {"writer": "sim", "editor": "local/sim"})
    connect(client, endpoint, {"role": "reviewer"})
    for role, name in names.items():
        chosen = route(role, other.settings(), load_config(isolated))
        assert (chosen.endpoint.base_url, chosen.model) == (f"{endpoint.url}/gateway", name)
    client.post("models/disconnect", endpoint="gateway")
    assert "gateway" not in isolated.config.read_text()


def test_an_address_that_names_no_computer_is_explained(client):
    assert "not a provider's address" in client.post("models/list", address="http://127.0.0.300")["trouble"]["plain"][0]


def test_a_stopped_plan_is_listed_as_a_chapter_is(client, endpoint, stages):
    stages.number = "idea"
    meanwhile(stages.write)
    [stopped] = client.get("models")["stopped"]
    assert stopped["target"] == "idea" and "needs a key" in stopped["stoppage"]["plain"][0]
    assert client.get("inbox")["planning"][0]["stoppage"] == stopped["stoppage"]
