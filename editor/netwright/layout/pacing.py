"""Progress reports from tight loops, at no cost to each turn."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from netwright.progress import Progress, portion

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


def share_of(progress: Progress, done: int, size: int, total: int, start: float, end: float) -> Progress:
    """Report that `done` of `total` are done, and return the `Progress` of the next `size`."""
    step = (end - start) / max(total, 1)
    progress(start + step * done)
    return portion(progress, start + step * done, start + step * (done + size))
