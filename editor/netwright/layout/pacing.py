"""Progress reports from tight loops, at no cost to each turn."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from netwright.progress import Progress

T = TypeVar("T")


def paced(
    items: Sequence[T], progress: Progress, start: float = 0.0, end: float = 1.0, *, stride: int = 512
) -> Iterable[T]:
    """The items, with a report between `start` and `end` before every `stride` of them."""

    def strides() -> Iterator[Sequence[T]]:
        for done in range(0, len(items), stride):
            progress(start + (end - start) * done / len(items))
            yield items[done : done + stride]

    return items if len(items) < stride else chain.from_iterable(strides())
