"""What the commands share: a progress bar, opening a model under it, and `--dim`."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import netwright
from netwright.errors import Error
from netwright.progress import Progress, ignore_progress
from netwright.text import quoted

_WIDTH = 30
_PATIENCE = 0.5  # seconds; quick work shows no bar


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on stderr, if that is a terminal. It is wiped at the end."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    due = time.monotonic() + _PATIENCE
    line = ""

    def show(done: float) -> None:
        nonlocal due, line
        if time.monotonic() >= due:
            due = time.monotonic() + 0.1
            line = f"{label} [{'#' * round(done * _WIDTH):<{_WIDTH}}] {done:4.0%}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def open_model(path: Path) -> "netwright.Document":
    with progress_bar("Opening") as progress:
        return netwright.open(path, progress=progress)


def parse_dims(settings: list[str]) -> dict[str, int]:
    """The sizes that `--dim NAME=N` gave."""
    dims = {}
    for setting in settings:
        name, _, size = setting.rpartition("=")
        if not name or not size.isdecimal() or len(size) > 18:  # no longer number is sure to fit in 64 bits
            raise Error(f"--dim takes NAME=N with a whole number, not {quoted(setting)}.")
        dims[name] = int(size)
    return dims
