"""The `command` backend, with small Python scripts for programs."""

import asyncio
import json
import sys
from pathlib import Path

import psutil
import pytest

from activities.llm.command import CommandBackend
from activities.llm.failures import CallFailed
from novel_store.calls.log import calls_of
from schemas.calls import Prompt, Request
from schemas.user_config import Command
from tests.support.books import replace_in
from tests.support.command import eventually
from workers.config import load_config
from workers.identity import models_fingerprint

# It asks the simulated model, and notes where and as which process it ran.
RELAY = """
import json, os, sys, urllib.request
with open(sys.argv[2], "a") as log:
    print(json.dumps([os.getpid(), os.getcwd(), os.listdir()]), file=log)
body = json.dumps({"model": "sim", "messages": [{"role": "user", "content": sys.stdin.read()}]}).encode()
request = urllib.request.Request(sys.argv[1] + "/chat/completions", body, {"Content-Type": "application/json"})
with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
    print(json.load(response)["choices"][0]["message"]["content"])
"""
# It starts a child in a session of its own, notes both ids, and hangs.
HANG = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(100)"], start_new_session=True)
print(sys.argv[2], end="", flush=True)
with open(sys.argv[1], "w") as file:
    print(os.getpid(), child.pid, file=file)
time.sleep(100)
"""


def python(script, *arguments):
    return [sys.executable, "-S", "-c", script, *map(str, arguments)]


def ask(run, prompt="Write.", **settings):
    request = Request(1, "S1", 1, "writer", "writer", 1, Prompt("System.", prompt), 100)
    return CommandBackend(Command(run=run, **settings), "mine").complete(request, "run")


def configure(home, **commands):
    home.config.parent.mkdir(exist_ok=True)
    home.config.write_text("".join(f"[commands.{name}]\nrun = {json.dumps(run)}\n" for name, run in commands.items()))


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_the_prompt_and_the_arguments_arrive_as_text():
    prompt, odd = "雪停了。$(touch x)" * 20_000, "$HOME; `id` | *"
    echo = python("import os, sys; print(sys.argv[1], os.environ['EXTRA'], sys.stdin.read())", odd)
    reply = await ask(echo, prompt, env={"EXTRA": "given"}, prices={"input": 1e6, "output": 0})
    assert reply.text == f"{odd} given System.\n\n{prompt}\n\n"
    assert (reply.finish, reply.estimated, reply.cost) == ("stop", True, reply.input_tokens)


async def test_a_reply_in_a_code_page_or_in_colour_is_read():
    raw = "\x1b[32m雪停了，他就走了。\x1b[0m\r\n".encode("gbk")
    assert (await ask(python(f"import sys; sys.stdout.buffer.write({raw!r})"))).text == "雪停了，他就走了。\n"


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (1, "503 overloaded", "transient"),
        (1, "Credit balance is too low", "billing"),
        (1, "Prompt is too long", "overflow"),
        (1, "content_policy_violation", "content_block"),
        (1, "Not logged in", "configuration"),
        (2, "what?", "configuration"),
    ],
)
async def test_a_failure_is_sorted_by_its_status_and_its_last_words(status, said, cause):
    script = f"import sys; print('Half a reply.'); print({said!r}, file=sys.stderr); sys.exit({status})"
    with pytest.raises(CallFailed) as failure:
        await ask(python(script))
    assert (failure.value.cause, failure.value.detail) == (cause, f"exit status {status}: {said}")


async def test_a_key_that_the_program_prints_is_not_kept():
    script = "import os, sys; sys.exit(' '.join([os.environ['MY_KEY'], *sys.argv[1:]]))"
    with pytest.raises(CallFailed) as failure:
        await ask(python(script, "--api-key=sk-argument"), env={"MY_KEY": "sk-configured"})
    assert failure.value.detail == "exit status 1: [key] --api-key=[key]"


async def test_a_program_gets_what_any_needs_and_what_its_entry_names(isolated, monkeypatch):
    withheld = {"OPENAI_API_KEY": "sk-1", "DATABASE_URL": "db://me:pw@x", "https_proxy": "http://me:pw@127.0.0.1:9"}
    given = {"HOME": "/home/me", "SYSTEMROOT": "C:/Windows", "all_proxy": "socks5://127.0.0.1:9", "MY_LOGIN": "me"}
    for name, value in (withheld | given).items():
        monkeypatch.setenv(name, value)
    configure(isolated, mine=python("import json, os; print(json.dumps(dict(os.environ)))"))
    isolated.config.write_text(f'{isolated.config.read_text()}pass_env = ["MY_LOGIN"]\n')
    seen = json.loads((await ask(**dict(load_config(isolated).commands["mine"]))).text)
    assert given.items() <= seen.items() and "PATH" in seen
    assert not seen.keys() & {*withheld, "INKGATE_HOME", "PYTEST_CURRENT_TEST"}


def test_a_variable_that_an_entry_names_must_be_set(bare, isolated, monkeypatch):
    configure(isolated, mine=["answer"])
    isolated.config.write_text(f'{isolated.config.read_text()}pass_env = ["MY_LOGIN"]\n')
    monkeypatch.setenv("INKGATE_MODEL", "mine")
    assert "commands.mine.pass_env names MY_LOGIN, which is not set" in bare("work", code=1).err


async def test_a_program_in_the_current_folder_is_not_run(tmp_path):
    (tmp_path / "answer").write_text("#!/bin/sh\necho ran\n")
    (tmp_path / "answer").chmod(0o755)
    with pytest.raises(CallFailed, match="there is no program answer") as failure:
        await ask(["answer"], env={"PATH": "."})
    assert failure.value.cause == "configuration"


async def test_cancelling_a_call_ends_the_program_and_its_children(tmp_path):
    noted = tmp_path / "pids"
    call = asyncio.create_task(ask(python(HANG, noted, "")))
    await asyncio.to_thread(eventually, lambda: noted.exists() and noted.read_text().endswith("\n"))
    assert not any(map(has_ended, noted.read_text().split()))
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    eventually(lambda: all(map(has_ended, noted.read_text().split())), seconds=5)


@pytest.mark.parametrize("written", ["", "It snowed. Then"])
async def test_at_the_deadline_the_program_is_ended_and_what_it_wrote_is_a_cut_reply(tmp_path, monkeypatch, written):
    noted = tmp_path / "pids"
    # The clock jumps once the program has got going, however long a busy machine takes to start it.
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: 1e9 * (noted.exists() and noted.stat().st_size))})
    monkeypatch.setattr("activities.llm.command.time", clock)
    [result] = await asyncio.gather(ask(python(HANG, noted, written)), return_exceptions=True)
    assert (result.text, result.finish) == (written, "broken") if written else result.cause == "transient"
    eventually(lambda: all(map(has_ended, noted.read_text().split())), seconds=5)


@pytest.mark.parametrize("pause", [0, 0.01])
async def test_a_program_that_never_stops_writing_is_ended_at_its_limit_and_counted(pause):
    reply = await ask(python(f"import time\nwhile True: print('Again. ' * 100, flush=True); time.sleep({pause})"))
    assert (reply.finish, reply.output_tokens) == ("broken", 100 + 4096)


async def test_a_program_that_never_stops_thinking_aloud_is_counted():
    with pytest.raises(CallFailed) as failure:
        await ask(python("import sys\nwhile True: print('Hm. ' * 100_000, file=sys.stderr)"))
    assert failure.value.usage.output_tokens == pytest.approx(100 + 4096, abs=1)


def test_a_program_is_a_fallback_and_has_one(stages, endpoint, tmp_path):
    relay, broke = python(RELAY, endpoint.url, tmp_path / "log"), python("raise SystemExit('insufficient balance')")
    stages.config.commands = {"broke": Command(run=broke), "mine": Command(run=relay, concurrency=1)}
    stages.config.models |= {"planner": "broke"}
    assert stages.write().cause == "billing"
    stages.config.fallbacks = {"planner": "mine"}
    assert stages.write(until="S0").runnable
    [call] = [call for call in calls_of(stages.book, 1) if call.reply]
    assert (call.backend, call.model, call.fallback_for) == ("command", "mine", "broke")


def test_models_check_tries_each_program_and_shows_no_argument(bare, book, isolated):
    configure(isolated, good=python("print('{}')", "sk-argument"), gone=["bin/gone"])
    replace_in(book, "inkgate.toml", "[models]", '[models]\ndefault = "good"\nwriter = "gone"')
    result = bare("models", "--check", "--json", code=1)
    rows = {row["role"]: (row["backend"], row["program"], row["ok"], row["cause"]) for row in result.json["roles"]}
    assert rows["planner"] == ("command", sys.executable, True, None)
    assert rows["writer"] == ("command", str(isolated.config.parent / "bin/gone"), False, "configuration")
    assert "sk-argument" not in result.out


def test_only_the_users_configuration_can_name_a_program_and_only_as_a_list(bare, book, isolated):
    configure(isolated, mine="answer --fast")
    assert "commands.mine.run: Input should be a valid list" in bare("models", code=1).err
    replace_in(book, "inkgate.toml", "[models]", '[commands.mine]\nrun = ["answer"]\n[models]')
    assert "inkgate.toml: commands: Unknown field" in bare("models", code=1).err


def test_a_change_to_a_program_or_its_variables_outdates_the_worker(isolated):
    seen = {models_fingerprint(load_config(isolated))}
    for run, variable in ((["one"], "a"), (["two"], "a"), (["two"], "b")):
        configure(isolated, mine=run)
        isolated.config.write_text(f'{isolated.config.read_text()}env.MODEL = "{variable}"\n')
        seen.add(models_fingerprint(load_config(isolated)))
    assert len(seen) == 4


def test_a_script_writes_a_whole_chapter(inkgate, book, endpoint, shared_home, monkeypatch, tmp_path):
    usual, run = shared_home.config.read_text(), python(RELAY, endpoint.url, tmp_path / "log")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("INKGATE_MODEL", "mine")
    try:
        shared_home.config.write_text(f"{usual}[commands.mine]\nrun = {json.dumps(run)}\n")
        inkgate("work", "--auto")
        assert inkgate("approve", 1, "--json").json["settled"] == 1
    finally:
        shared_home.config.write_text(usual)
    assert [call.backend for call in calls_of(book, 1)] == ["command"] * 5
    pids, folders, contents = zip(*map(json.loads, (tmp_path / "log").read_text().splitlines()), strict=True)
    assert len(set(pids)) == len(set(folders)) == 5 and not any(contents)
    assert not any(Path(folder).is_relative_to(book.root) or Path(folder).exists() for folder in folders)
