"""What a storm does, drawn from its seed. Where each kill then lands is up to the machine's timing."""

from dataclasses import dataclass
from random import Random
from typing import Literal

Target = Literal["worker", "server", "command", "all", "database"]
Aim = Literal["anywhere", "settlement", "reply"]

_TARGETS: dict[Target, int] = {"worker": 40, "server": 20, "command": 24, "all": 8, "database": 8}
# Chance alone would seldom find the few milliseconds after a reply arrives or a settlement is committed.
_AIMS: dict[Aim, tuple[int, float]] = {"anywhere": (60, 1.5), "settlement": (25, 0.04), "reply": (15, 0.02)}
_FULL_DISKS, _AGAIN = 0.08, 0.08


@dataclass(frozen=True)
class Kill:
    target: Target
    """For `database`, the server is killed and its files are deleted."""
    aim: Aim = "anywhere"
    delay: float = 0
    """Seconds after the work has resumed, or after what is aimed at."""
    full_disk: float = 0
    """The disk fills at that moment instead, this many seconds before the kill, and stays full as long after it."""
    spare: int = 0
    again: bool = False
    """The next kill does not wait for the book to recover from this one."""

    @property
    def name(self) -> str:
        return f"{self.target} on a full disk" if self.full_disk else self.target

    @property
    def parts(self) -> list[str]:
        return {"all": ["worker", "server", "command"], "database": ["server"]}.get(self.target, [self.target])


def draw(kills: int, seed: int) -> list[Kill]:
    random, planned = Random(seed), list[Kill]()
    for _ in range(kills):
        [target] = random.choices(list(_TARGETS), list(_TARGETS.values()))
        [aim] = random.choices(list(_AIMS), [weight for weight, _ in _AIMS.values()])
        aim = "anywhere" if planned and planned[-1].again else aim
        full = random.uniform(1, 3) if random.random() < _FULL_DISKS else 0
        spare = random.choice([0, random.randrange(60_000)])
        planned.append(Kill(target, aim, random.uniform(0, _AIMS[aim][1]), full, spare, random.random() < _AGAIN))
    return planned
