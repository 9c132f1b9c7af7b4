"""Each command loads what it uses, and no more."""

import subprocess
import sys

from typer.main import get_command

from inkgate.cli.program import COMMANDS, program
from tests.support.command import Command

SLOW = {"temporalio", "openai", "mcp", "starlette", "evals", "rattler", "apprise", "genai_prices", "chardet", "lxml"}
READING = "status show state ledger who-knows why search graph cost notes impact context diagnose engine".split()


def loaded_by(script):
    script = f"import sys; from inkgate.cli.program import *; from typer.main import get_command\n{script}"
    printed = subprocess.run([sys.executable, "-c", f"{script}\nprint(*sys.modules)"], capture_output=True, check=True)
    return set(printed.stdout.decode().splitlines()[-1].split())


def loaded_by_commands(names):
    return loaded_by(f"[get_command(program()).commands[name] for name in {list(names)}]")


def test_reading_commands_load_no_slow_library():
    assert loaded_by_commands(READING) & SLOW == set()


def test_the_studio_the_mcp_server_and_the_evals_load_only_for_their_own_commands():
    others = set(COMMANDS) - {"studio", "mcp", "sim", "eval"}
    assert loaded_by_commands(others) & {"openai", "mcp", "starlette", "evals"} == set()


def test_help_loads_no_command():
    modules = {f"inkgate.cli.{place.partition('.')[0]}" for place in COMMANDS.values()}
    assert loaded_by("program()(['--help'], standalone_mode=False)") & (SLOW | modules) == set()


def test_help_lists_each_command_as_its_own_help_describes_it(capsys):
    listed = Command(capsys, None)("--help").out.partition("Commands:\n")[2].splitlines()
    commands = get_command(program()).commands
    assert [line.split()[0] for line in listed] == list(COMMANDS)
    for name, summary in (line.split(maxsplit=1) for line in listed):
        assert commands[name].help.startswith(summary.removesuffix("...")), name


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert "Perhaps: status" in Command(capsys, None)("statsu", code=2).err
