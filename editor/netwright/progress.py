"""How long work reports back, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called every few milliseconds with the share done, 0 to 1. It stops the work by raising `CancelledError`."""


def ignore_progress(done: float) -> None:
    """The `Progress` of work that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of one stage, which fills the stretch from `start` to `end` of the whole."""
    return lambda done: progress(start + (end - start) * done)
