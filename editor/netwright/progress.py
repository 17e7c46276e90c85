"""How long work reports back, and how it is stopped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[float], None]
"""Called every few milliseconds with the share done, 0 to 1. It stops the work by raising `CancelledError`."""


def ignore_progress(done: float) -> None:
    """The `Progress` of work that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of one stage, which fills the stretch from `start` to `end` of the whole."""
    return lambda done: progress(start + (end - start) * done)


def paced(
    items: Sequence[Item], progress: Progress, start: float = 0.0, end: float = 1.0, *, stride: int = 512
) -> Iterable[Item]:
    """The items, with a report between `start` and `end` before every `stride` of them, at no cost to each."""

    def strides() -> Iterator[Sequence[Item]]:
        for done in range(0, len(items), stride):
            progress(start + (end - start) * done / len(items))
            yield items[done : done + stride]

    return items if len(items) < stride else chain.from_iterable(strides())


def share_of(progress: Progress, done: int, size: int, total: int, start: float, end: float) -> Progress:
    """Report that `done` of `total` are done, and return the `Progress` of the next `size`."""
    step = (end - start) / max(total, 1)
    progress(start + step * done)
    return portion(progress, start + step * done, start + step * (done + size))
