"""`models --setup`, in a real terminal and without one."""

import os
import select
import subprocess
import sys

import pytest

from tests.support.provider import KEY, KeyedEndpoint
from workers.config import load_config


def test_without_a_terminal_it_asks_nothing_and_says_what_to_do(bare):
    assert "needs a terminal" in bare("models", "--setup", code=1).err
    refused = bare("work", code=1).err
    assert "Models page" in refused and "models --setup" in refused


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
def test_in_a_terminal_a_wrong_key_is_asked_for_again_and_none_is_shown(isolated):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "inkgate", "models", "--setup"]
    program = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    screen = b""

    def reply(question, answer):
        nonlocal screen
        start = len(screen)
        while question.encode() not in screen[start:]:
            assert select.select([ours], [], [], 90)[0], screen
            screen += os.read(ours, 4096)
        os.write(ours, f"{answer}\n".encode())

    try:
        with (endpoint := KeyedEndpoint()).in_background():
            reply("Type its number:", "99")
            reply("Type its number:", endpoint.url)
            reply("needs none:", "sk-wrong-0123456789")
            reply("Try again?", "")
            reply("or Enter for", "")
            reply("the one it has:", f"Bearer {KEY} ")
            reply("its name:", "２")
            reply("Enter to skip:", "0.5")
            reply("of output:", "2")
            reply("Test it now?", "")
            reply("Next:", "")
        assert program.wait(30) == 0
    finally:
        program.kill()
        os.close(ours)
        os.close(theirs)
    shown, config = screen.decode(), load_config(isolated)
    assert all(words in shown for words in ("does not accept the key", "costs about", "The test passed."))
    assert "0123456789" not in shown and "{" not in shown
    assert config.models == {"default": "local/sim-large"}
    assert config.endpoints["local"].api_key.get_secret_value() == KEY
