"""Forked copies of one warm process, which the tests kill or restrict."""

import multiprocessing
import sys

import pytest

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it forks, kills and sets limits")

_PRELOADED = ["pytest", "tests.safety.victims"]


class Victim:
    """Runs a function of `victims`, whose first argument sends to `hear`."""

    def __init__(self, function, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        self._ours, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=function, args=(theirs, *arguments))
        self._process.start()
        theirs.close()

    def hear(self):
        """The next message, or None once the process has gone."""
        try:
            return self._ours.recv()
        except (EOFError, OSError):
            return None

    def kill(self):
        self._process.kill()
        self._process.join()

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        self.kill()
        self._ours.close()
