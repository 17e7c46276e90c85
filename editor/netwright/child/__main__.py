"""The child's side: answers one call after another until its input ends."""

import os
import pickle
import pkgutil
import sys
import time
import traceback
from collections.abc import Generator
from typing import Any

from netwright.errors import Error

_REPORT_EVERY = 0.05  # seconds


class _Server:
    def __init__(self) -> None:
        # The channel moves to private descriptors, so that whatever a library prints or reads cannot touch it.
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self._next_report = 0.0

    def serve(self) -> None:
        while self._requests.peek(1):
            try:
                self._send("result", self._answer(*pickle.load(self._requests)))
            except Error as error:
                self._send("error", error)
            except Exception:
                self._send("fault", traceback.format_exc())

    def _answer(self, function: str, arguments: tuple[Any, ...]) -> object:
        result = pkgutil.resolve_name(function)(*arguments, progress=self._progress)
        if not isinstance(result, Generator):
            return result
        try:
            while True:
                self._send("partial", next(result))
        except StopIteration as end:
            return end.value

    def _progress(self, done: float) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_EVERY
            self._send("progress", done)

    def _send(self, kind: str, content: object) -> None:
        self._replies.write(pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL))
        self._replies.flush()


if __name__ == "__main__":
    if sys.platform != "win32":  # there the parent sets the priority
        import resource

        os.nice(10)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _Server().serve()
