"""The command line, run in this process."""

import json
import time
from dataclasses import dataclass

from inkgate.cli.main import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __init__(self, capsys, root):
        self._capsys = capsys
        self.root = root

    def __call__(self, *arguments, code=0):
        self._capsys.readouterr()
        try:
            main([*(["--root", str(self.root)] if self.root else []), *map(str, arguments)])
        except SystemExit as exit:
            result = Result(exit.code or 0, *self._capsys.readouterr())
        assert result.code == code, result
        return result

    def open(self):
        [chapter] = self("status", "--json").json["open"]
        return chapter


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result
