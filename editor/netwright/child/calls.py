"""The parent's side of a call."""

import atexit
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from typing import Any

from netwright.child.process import Process, Reply
from netwright.errors import Error
from netwright.progress import Progress, ignore_progress
from netwright.text import counted, printable, shorten

_POLL = 0.005  # seconds
_KEPT = 2
_idle: list[Process] = []
"""Shared by threads without a lock: `pop` and `append` are atomic."""


class ChildError(Error):
    """The child process could not start, crashed, hung or met a fault. The next call gets a new one."""


class CrashError(ChildError):
    """The child process died during the call."""


def call(
    function: str,
    *arguments: object,
    progress: Progress = ignore_progress,
    on_partial: Callable[[Any], None] | None = None,
    patience: float = 60,
) -> Any:
    """What `function(*arguments, progress=...)` returns in the child, where `function` is "module:name".

    Arguments and results are plain data, and paths among them must be absolute. If the function is a generator, what
    it yields goes to `on_partial`, on the caller's thread. An `Error` that it raises is raised here. The child is
    killed if `progress` raises, or if it reports nothing for `patience` seconds. Calls at the same time get a child
    each.
    """
    progress(0)
    process = _take()
    try:
        kind, content = _wait(process, function, arguments, progress, on_partial, patience)
    except BaseException:
        process.stop()
        raise
    if kind in ("result", "error") and len(_idle) < _KEPT:
        _idle.append(process)
    else:
        process.stop()
    match kind:
        case "result":
            return content
        case "error":
            raise content
        case "hung":
            raise ChildError(f"The background process gave no answer for {counted(round(patience), 'second')}.")
        case "died":
            raise CrashError(f"The background process crashed, with exit code {process.stop()}.")
    fault = ChildError(f"The background process failed: {shorten(printable(content.splitlines()[-1]), 300)}")
    fault.add_note(content)
    raise fault


def _take() -> Process:
    with suppress(IndexError):
        while not (process := _idle.pop()).alive:
            process.stop()
        return process
    try:
        return Process()
    except OSError as error:
        raise ChildError(f"Cannot start the background process: {error.strerror}.") from error


def _wait(
    process: Process,
    function: str,
    arguments: tuple[object, ...],
    progress: Progress,
    on_partial: Callable[[Any], None] | None,
    patience: float,
) -> Reply:
    replies = process.ask(function, arguments)
    done = silence = 0.0
    while silence < patience:
        progress(done)
        try:
            kind, content = replies.get(timeout=_POLL)
        except Empty:
            silence += _POLL  # counted rather than clocked, so that a computer's sleep is not taken for a hang
            continue
        silence = 0
        if kind == "progress":
            done = content
        elif kind != "partial":
            return kind, content
        elif on_partial:
            on_partial(content)
    return "hung", None


@atexit.register
def stop_children() -> None:
    """End the children that are waiting for work, which frees their memory. The next call starts a new one."""
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # a forked copy must not talk on its parent's pipes
