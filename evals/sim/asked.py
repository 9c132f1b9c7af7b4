"""What the simulated model makes of a prompt. The request is all that it ever sees."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from manuscripts.prose import HAN
from schemas.words import Language


@dataclass(frozen=True)
class Asked:
    system: str
    user: str

    @classmethod
    def from_body(cls, body: dict[str, Any]) -> "Asked":
        contents = (message["content"] for message in body["messages"])
        messages = [each if isinstance(each, str) else "".join(block["text"] for block in each) for each in contents]
        return cls("\n".join(messages[:-1]), messages[-1])

    @property
    def language(self) -> Language:
        return "zh" if HAN.search(self.system) else "en"

    @property
    def role(self) -> str:
        return self.attribute("task", "role")

    @property
    def chapter(self) -> int:
        return self.number("task", "chapter")

    def attribute(self, tag: str, name: str) -> str:
        found = re.findall(rf'\n<{tag} [^>\n]*?\b{name}="([^"]*)"', self._lines)
        return found[-1] if found else ""

    def number(self, tag: str, name: str) -> int:
        return int(self.attribute(tag, name) or 0)

    def section(self, tag: str) -> str:
        found = re.findall(rf"\n<{tag}(?: [^>\n]*)?>\n((?:.*\n)*?)</{tag}>", self._lines)
        return found[-1] if found else ""

    @cached_property
    def _lines(self) -> str:
        """A pattern that starts with a line break is found many times faster than one that starts with `^`."""
        return "\n" + self.user

    @cached_property
    def paragraphs(self) -> dict[int, str]:
        return {
            int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)", self.section("chapter"), re.MULTILINE)
        }

    @cached_property
    def forbidden(self) -> list[str]:
        lines = re.findall(r"^(?:Never use: |禁用词：)(.*)", self.section("task"), re.MULTILINE)
        return [term.casefold() for line in lines for term in line.split(" | ")]

    @cached_property
    def dialogue_share(self) -> float:
        bounds = re.search(r"^(?:Dialogue makes up|对话占全文的) (\d+)%?–(\d+)%", self.section("task"), re.MULTILINE)
        return (int(bounds[1]) + min(int(bounds[2]), int(bounds[1]) + 30)) / 200 if bounds else 0.15
