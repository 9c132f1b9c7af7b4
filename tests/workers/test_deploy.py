"""The files in deploy/ cannot be run without Docker and systemd, so they are held against the product instead."""

import configparser
import json
import re
import tomllib
from pathlib import Path

from ruamel.yaml import YAML

from tests.support.command import Command
from workers.config import load_config
from workers.connection import outside_temporal
from workers.server import _TUNING

TOP = Path(__file__).parents[2]


def read(name):
    return (TOP / "deploy" / name).read_text(encoding="utf-8")


def services():
    return YAML(typ="safe").load(read("compose.yaml"))["services"]


def test_the_image_is_given_all_that_the_package_needs_and_is_not_run_as_root():
    project = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], project["project"]["readme"]}
    needed |= {*project["project"].get("license-files", []), *re.findall(r"--constraint (\S+)", read("Dockerfile"))}
    assert needed <= set(re.findall(r"^!(.*)", read("Dockerfile.dockerignore"), re.MULTILINE))
    assert re.search(r"'\.\[(\w+)\]'", read("Dockerfile"))[1] in project["project"]["optional-dependencies"]
    assert re.findall(r"^USER (.*)", read("Dockerfile"), re.MULTILINE)[-1] not in ("root", "0")


def test_the_image_and_the_unit_run_a_command_that_exists(capsys):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(read("inkgate@.service"))
    image = [
        word for part in re.findall(r"^(?:ENTRYPOINT|CMD) (.*)", read("Dockerfile"), re.M) for word in json.loads(part)
    ]
    for program, *words in (image, unit["Service"]["ExecStart"].split()):
        assert Path(program).name == "inkgate"
        assert "foreground" in Command(capsys, None)(*words, "--help").out


def test_the_worker_reads_every_variable_that_compose_gives_it(isolated, monkeypatch):
    given = {name: f"http://127.0.0.1/{name}" for name in services()["worker"]["environment"]}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    config = load_config(isolated)
    endpoint = config.endpoints["default"]
    secrets = [secret.get_secret_value() for secret in (endpoint.api_key, *config.notify)]
    read_back = [*outside_temporal().values(), *config.models.values(), endpoint.base_url, *secrets]
    assert [name for name, value in given.items() if value not in read_back] == []


def test_compose_keeps_a_books_queue_and_opens_ports_only_on_loopback():
    assert services()["worker"]["hostname"].startswith("${MACHINE:?")
    ports = [port for service in services().values() for port in service.get("ports", [])]
    assert ports and all(re.match(r"(\$\{\w+:-)?127\.0\.0\.1\b", port) for port in ports)
    required = set(re.findall(r"\$\{(\w+):\?", read("compose.yaml")))
    assert required <= set(re.findall(r"^(\w+)=", read("env.example"), re.MULTILINE))


def test_the_cluster_is_tuned_as_the_embedded_server_is():
    settings = YAML(typ="safe").load(read("temporal.yaml"))
    assert settings and {f"{name}={json.dumps(each['value'])}" for name, [each] in settings.items()} <= set(_TUNING)
