"""The `command` backend: a program of the user's reads the prompt on standard input, and writes the reply."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO

import psutil

from activities.llm.failures import CallFailed, Cause, cause_of_error, sentence_in
from manuscripts.decoding import decode
from manuscripts.prose import estimate_tokens
from schemas.calls import Reply, Request, Usage
from schemas.errors import InkgateError, system_fault
from schemas.user_config import Command
from schemas.words import _, sentences, verbatim

MOST_BYTES = 1_000_000
"""Of a reply. No chapter comes near it, and a program that is stuck passes it at once."""
_THINKING_TOKENS = 4096
_BYTES_A_TOKEN = 1000 / estimate_tokens(1000 * "a")
_GRACE_SECONDS = 1
"""For a program whose reply has passed its limit to end by itself, as one does that prints it all at once."""
_MOST_LOG_BYTES = 100_000_000
_LAST_WORDS = 400
_POLL_SECONDS = 0.02

_NEEDED = """
    PATH HOME USER LOGNAME SHELL TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH __CF_USER_TEXT_ENCODING
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS
    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS
""".split()
"""What any program needs on Linux, macOS or Windows, to start and to find its own files. None of it is a secret."""
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")

_SECRET_NAME = re.compile("(?:key|token|secret|password)$", re.IGNORECASE)
_TERMINAL_CODE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
_MISUSED = re.compile(
    r"not logged in|/login|unauthori[sz]ed|invalid api.key|usage:|(?:unknown|unrecognized) (?:option|argument)",
    re.IGNORECASE,
)
# Bad usage by two conventions, bad settings, and a wrapper script's "cannot run" and "not found".
_MISUSED_STATUS = (2, 64, 78, 126, 127)


def inherited_environment() -> dict[str, str]:
    """A proxy is passed on only if its address holds no password."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in _NEEDED or (name.upper() in _PROXIES and "@" not in value)
    }


class CommandBackend:
    kind = "command"

    def __init__(self, command: Command, name: str) -> None:
        self.model = name
        self._command = command
        self._environment = {"PYTHONIOENCODING": "utf-8", **inherited_environment()}
        self._environment |= {variable: value.get_secret_value() for variable, value in command.env.items()}
        flags = pairwise(part for argument in command.run[1:] for part in argument.split("=", 1))
        named = [*self._environment.items(), *((flag, value) for flag, value in flags if flag.startswith("-"))]
        self._secrets = [value for name, value in named if _SECRET_NAME.search(name) and len(value) >= 8]

    def worst_case(self, request: Request) -> tuple[int, float]:
        most = self._usage(request, request.max_tokens + _THINKING_TOKENS)
        return most.input_tokens + most.output_tokens, most.cost or 0

    async def close(self) -> None:
        """No program outlives its call."""

    async def complete(self, request: Request, run: str) -> Reply:
        most_bytes = min(MOST_BYTES, int(_BYTES_A_TOKEN * (request.max_tokens + _THINKING_TOKENS)))
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="inkgate-", ignore_cleanup_errors=True))
            # Files, not pipes: neither a program that reads nothing nor a child that outlives it can hold a call up.
            prompt, output, log = (stack.enter_context(tempfile.TemporaryFile()) for __ in range(3))
            prompt.write(request.prompt.text.encode("utf-8", "replace"))
            prompt.seek(0)
            status = await self._wait(self._start(folder, prompt, output, log), output, log, most_bytes)
            text = self._read(output, most_bytes if status is None else MOST_BYTES, whole=status == 0)
            said, logged = self._last_words(log) or self._last_words(output), min(_size(log), most_bytes)
        if status:
            ended = _("exit status {status}", status=status)
            detail = _("{name}: {what}", name=ended, what=sentence_in(said)) if said else ended
            raise CallFailed(_cause(status, said), detail)
        if status is None and not text:
            failure = CallFailed(
                "transient", sentences(_("the program did not answer in time, and was ended."), verbatim(said))
            )
            # Some programs print their model's thinking as error output.
            failure.usage = self._usage(request, int(logged / _BYTES_A_TOKEN)) if logged else None
            raise failure
        usage = self._usage(request, estimate_tokens(text))
        return Reply(text=text, finish="broken" if status is None else "stop", finish_assumed=True, **usage.data())

    def _usage(self, request: Request, received: int) -> Usage:
        sent, prices = estimate_tokens(request.prompt.text), self._command.prices
        cost = prices.of(sent, received) if prices else None
        return Usage(input_tokens=sent, output_tokens=received, estimated=True, cost=cost)

    async def _wait(
        self, process: "subprocess.Popen[bytes]", output: IO[bytes], log: IO[bytes], most_bytes: int
    ) -> int | None:
        """Return the exit status, or None if it had to be ended."""
        deadline = time.monotonic() + self._command.deadline_seconds
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if _size(output) > MOST_BYTES or _size(log) > _MOST_LOG_BYTES:
                    break
                if _size(output) > most_bytes:
                    deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
                await asyncio.sleep(_POLL_SECONDS)
            return None if _size(output) > MOST_BYTES else process.returncode
        finally:
            if process.returncode is None:
                _end_tree(process)

    def _start(self, folder: str, prompt: IO[bytes], output: IO[bytes], log: IO[bytes]) -> "subprocess.Popen[bytes]":
        name, *arguments = self._command.run
        # Windows also searches the current folder, as does a PATH with `.` in it, and that may be somebody else's book.
        program = shutil.which(name, path=self._environment.get("PATH"))
        if not program or not Path(program).is_absolute():
            raise CallFailed(
                "configuration", _("there is no program {name}; give its full path in config.toml", name=name)
            )
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return subprocess.Popen(
                [program, *arguments],
                stdin=prompt,
                stdout=output,
                stderr=log,
                cwd=folder,
                env=self._environment | {"PWD": folder, "OLDPWD": folder},
                start_new_session=True,
                creationflags=flags,
            )
        except (OSError, ValueError) as error:
            raise CallFailed(
                "configuration",
                _(
                    "{name} cannot be run: {why}",
                    name=name,
                    why=system_fault(error) if isinstance(error, OSError) else error,
                ),
            ) from None

    def _read(self, output: IO[bytes], most_bytes: int, *, whole: bool) -> str:
        output.seek(0)
        raw = _TERMINAL_CODE.sub(b"", output.read(most_bytes))
        # A program on Windows may write in the system's code page. A text that was cut is too odd to guess from.
        with suppress(InkgateError):
            if whole:
                return self._without_secrets(decode(raw, self.model))
        return self._without_secrets(raw.decode("utf-8", "replace"))

    def _last_words(self, file: IO[bytes]) -> str:
        """Only the end says why it failed. Before that, some programs print the prompt."""
        file.seek(max(0, _size(file) - 50 * _LAST_WORDS))
        raw = _TERMINAL_CODE.sub(b"", file.read(50 * _LAST_WORDS))
        return " ".join(self._without_secrets(raw.decode("utf-8", "replace")).split())[-_LAST_WORDS:]

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _cause(status: int, said: str) -> Cause:
    cause = cause_of_error(None, said, "")
    return "configuration" if cause == "transient" and (status in _MISUSED_STATUS or _MISUSED.search(said)) else cause


def _end_tree(process: "subprocess.Popen[bytes]") -> None:
    """Its descendants, some of which may have left its group; and its group, some of which may have lost a parent."""
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
