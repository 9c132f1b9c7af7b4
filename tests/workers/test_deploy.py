"""Most files in deploy/ cannot be run without Docker and systemd, so they are held against the product instead."""

import configparser
import json
import re
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from evals.cluster.temporal import VERSION
from tests.support.command import Command
from workers.config import load_config
from workers.connection import outside_temporal
from workers.server import _TUNING

TOP = Path(__file__).parents[2]
COMPOSE = ("compose.yaml", "compose.neo4j.yaml")


def read(name):
    return (TOP / "deploy" / name).read_text(encoding="utf-8")


def services(file="compose.yaml"):
    return YAML(typ="safe").load(read(file))["services"]


def unit_command(name):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(read(name))
    return unit["Service"]["ExecStart"].split()


def test_the_image_is_given_all_that_the_package_needs_and_is_not_run_as_root():
    project = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], project["project"]["readme"]}
    needed |= {*project["project"].get("license-files", []), *re.findall(r"--constraint (\S+)", read("Dockerfile"))}
    assert needed <= set(re.findall(r"^!(.*)", read("Dockerfile.dockerignore"), re.MULTILINE))
    extras = re.search(r"'\.\[([\w,]+)\]'", read("Dockerfile"))[1].split(",")
    assert set(extras) == project["project"]["optional-dependencies"].keys() - {"dev"}
    assert re.findall(r"^USER (.*)", read("Dockerfile"), re.MULTILINE)[-1] not in ("root", "0")


def test_the_image_and_the_units_run_a_command_that_exists(capsys):
    image = [
        word for part in re.findall(r"^(?:ENTRYPOINT|CMD) (.*)", read("Dockerfile"), re.M) for word in json.loads(part)
    ]
    composed = [image[0], *services()["worker"]["command"]]
    for program, *words in (image, composed, *map(unit_command, ("inkgate@.service", "inkgate-shelf@.service"))):
        assert Path(program).name == "inkgate"
        assert "foreground" in Command(capsys, None)(*words, "--help").out


def test_the_worker_reads_every_variable_that_compose_gives_it(isolated, monkeypatch):
    names = [name for file in COMPOSE for name in services(file)["worker"]["environment"]]
    given = {name: f"{'bolt' if name == 'NEO4J_URI' else 'http'}://127.0.0.1:{n}" for n, name in enumerate(names, 1)}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    config = load_config(isolated)
    endpoint = config.endpoints["default"]
    secrets = [secret.get_secret_value() for secret in (endpoint.api_key, *config.notify, config.neo4j.password)]
    read_back = [*outside_temporal().values(), *config.models.values(), endpoint.base_url, *secrets]
    read_back += [config.neo4j.uri, config.neo4j.username]
    assert [name for name, value in given.items() if value not in read_back] == []


@pytest.mark.parametrize("file", COMPOSE)
def test_compose_has_no_password_of_its_own_and_opens_ports_only_on_loopback(file):
    ports = [port for service in services(file).values() for port in service.get("ports", [])]
    assert ports and all(re.match(r"(\$\{\w+:-)?127\.0\.0\.1\b", port) for port in ports)
    required = set(re.findall(r"\$\{(\w+):\?", read(file)))
    assert required <= set(re.findall(r"^#?(\w+)=$", read("env.example"), re.MULTILINE))
    given = (each for service in services(file).values() for each in service.get("environment", {}).items())
    passwords = [value for name, value in given if name.endswith("PASSWORD") or name == "NEO4J_AUTH"]
    assert passwords and all(re.fullmatch(r"(neo4j/)?\$\{\w+:\?.*\}", password) for password in passwords)


def test_compose_starts_the_server_that_the_benchmark_runs_from_the_same_files():
    server, schema = services()["temporal"], services()["schema"]
    assert all(service["image"].endswith(f":-{VERSION}}}") for service in (server, schema))
    mounted = {target: source for source, target, _ in (v.split(":") for v in server["volumes"] + schema["volumes"])}
    used = [server["environment"][name] for name in ("TEMPORAL_SERVER_CONFIG_FILE_PATH", "DYNAMIC_CONFIG_FILE_PATH")]
    files = [mounted[target] for target in (*used, schema["entrypoint"][1])]
    assert files == ["./temporal-server.yaml", "./temporal.yaml", "./temporal-schema.sh"]
    assert set(re.findall(r'env "(\w+)"(?! \| default)', read(files[0]))) <= server["environment"].keys()


def test_the_cluster_is_tuned_as_the_embedded_server_is():
    settings = YAML(typ="safe").load(read("temporal.yaml"))
    assert settings and {f"{name}={json.dumps(each['value'])}" for name, [each] in settings.items()} <= set(_TUNING)
