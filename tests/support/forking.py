"""Workers that are forked from a process which has already imported what they need.

Each is a process of its own, with the environment, the log and the entry point that `spawn` would give it, and can be
killed like any other. It only skips the loading, which takes longer than most tests. Commands that a test runs as
programs, such as the storm's, still start their workers from nothing.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
from pydantic import BaseModel

from workers.processes import birth

_PRELOADED = ("workers.worker", "activities.llm.openai_backend", "httpcore2", "anyio.abc", "genai_prices.data")


class Forker:
    def __init__(self):
        self._parent, self._lock = None, threading.Lock()

    def spawn(self, command, log, environment):
        log.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            self._parent = self._parent or subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            request = [command[command.index("-m") + 1 :], str(log), environment]
            print(json.dumps(request), file=self._parent.stdin, flush=True)
            return tuple(json.loads(self._parent.stdout.readline()))

    def close(self):
        if self._parent:
            self._parent.communicate()


def _fork_on_request():
    """Return only in a child, with what it is to run."""
    gc.disable()
    for name in _PRELOADED:
        import_module(name)
    _build_validators(BaseModel)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for line in sys.stdin:
        _reap()
        if not (pid := os.fork()):
            return json.loads(line)
        print(json.dumps([pid, birth(psutil.Process(pid))]), flush=True)
    _reap()
    sys.exit()


def _build_validators(base):
    """Otherwise each worker would build them on first use."""
    for model in base.__subclasses__():
        if model.__module__.startswith("schemas."):
            model.model_rebuild()
            _build_validators(model)


def _reap():
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _run(arguments, log, environment):
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(Path(log).parent)
    os.environ.clear()
    os.environ.update(environment)
    with Path(os.devnull).open() as nothing, Path(log).open("ab") as output:
        for number, file in enumerate((nothing, output, output)):
            os.dup2(file.fileno(), number)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")


if __name__ == "__main__":
    _run(*_fork_on_request())
