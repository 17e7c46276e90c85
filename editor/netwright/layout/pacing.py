"""Progress reports from tight loops, at no cost to each turn."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from netwright.progress import Progress

T = TypeVar("T")

STRIDE = 1024


def paced(items: Sequence[T], progress: Progress, start: float = 0.0, end: float = 1.0) -> Iterable[T]:
    """The items, with a report between `start` and `end` before every `STRIDE` of them."""

    def strides() -> Iterator[Sequence[T]]:
        for done in range(0, len(items), STRIDE):
            progress(start + (end - start) * done / len(items))
            yield items[done : done + STRIDE]

    return items if len(items) < STRIDE else chain.from_iterable(strides())
