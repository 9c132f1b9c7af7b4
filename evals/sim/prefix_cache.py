"""A provider's prefix cache: the start of a prompt that a model has already answered costs less."""

import threading
from collections import OrderedDict

BLOCK = 256
"""In characters, which is 75 to 150 tokens. Only whole blocks are cached."""


class PrefixCache:
    def __init__(self, most_blocks: int = 100_000) -> None:
        self._most_blocks = most_blocks
        self._blocks = OrderedDict[int, None]()
        self._lock = threading.Lock()

    def held(self, model: str, prompt: str) -> str:
        """The longest start of the prompt that is in the cache."""
        blocks = _blocks(model, prompt)
        with self._lock:
            hits = next((n for n, block in enumerate(blocks) if block not in self._blocks), len(blocks))
        return prompt[: hits * BLOCK]

    def add(self, model: str, prompt: str) -> None:
        """What has gone longest unused is dropped, and a prompt's end before its start."""
        blocks = _blocks(model, prompt)
        with self._lock:
            for block in reversed(blocks):
                self._blocks[block] = None
                self._blocks.move_to_end(block)
            while len(self._blocks) > self._most_blocks:
                self._blocks.popitem(last=False)


def _blocks(model: str, prompt: str) -> list[int]:
    """Each hash stands for a block and for all that comes before it."""
    chain = [hash(model)]
    for end in range(BLOCK, len(prompt) + 1, BLOCK):
        chain.append(hash((chain[-1], prompt[end - BLOCK : end])))
    return chain[1:]
