"""Sharing room fairly among several ranked lists."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turns(*ranked: Iterable[T]) -> Iterator[T]:
    """The first of each, then the second of each, and so on until all have run out."""
    return (each for turn in zip_longest(*ranked) for each in turn if each)
