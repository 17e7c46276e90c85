"""One child process, and the pipes to it."""

import os
import pickle
import runpy
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

Reply = tuple[str, Any]
"""What kind of reply it is, and its content."""

# A child that is stuck in native code cannot notice that its parent has gone, so a second, tiny process does.
_WATCHDOG = "import os, sys; os.read(0, 1); os.kill(int(sys.argv[-1]), 9)"

# A bundle has no interpreter to start, so it starts itself.
_FROZEN = getattr(sys, "frozen", False)
_AS_WORKER = ["--as-worker"] if _FROZEN else ["-m", __package__]
_AS_WATCHDOG = ["--as-watchdog"] if _FROZEN else ["-I", "-S", "-c", _WATCHDOG]


def act_as_child() -> None:
    """What a bundle calls first. If it was started as the worker or the watchdog, this does that job and exits."""
    if sys.argv[1:] == _AS_WORKER:
        runpy.run_module(__package__, run_name="__main__")
        sys.exit()
    if sys.argv[1:-1] == _AS_WATCHDOG:
        exec(_WATCHDOG)
        sys.exit()


def _start(*arguments: str, stdout: int) -> "subprocess.Popen[bytes]":
    apart: dict[str, Any]
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
    else:
        apart = {"process_group": 0}  # out of reach of Ctrl+C
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        cwd=Path(__file__).parents[2],  # so it imports this copy of us, and nothing from the user's folder
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1", "PYTHONSAFEPATH": ""},
        **apart,
    )


class Process:
    """Raises `OSError` if it cannot be started."""

    def __init__(self) -> None:
        self._worker = _start(*_AS_WORKER, stdout=subprocess.PIPE)
        try:
            self._watchdog = _start(*_AS_WATCHDOG, str(self._worker.pid), stdout=subprocess.DEVNULL)
        except OSError:
            self._worker.communicate()
            raise
        self._courier: threading.Thread | None = None

    @property
    def alive(self) -> bool:
        return self._worker.poll() is None

    def ask(self, function: str, arguments: tuple[object, ...]) -> "SimpleQueue[Reply]":
        """Start a call. A thread does the talking, so that the caller never waits on a pipe."""
        replies: SimpleQueue[Reply] = SimpleQueue()
        self._courier = threading.Thread(target=self._converse, args=((function, arguments), replies), daemon=True)
        self._courier.start()
        return replies

    def _converse(self, request: object, replies: "SimpleQueue[Reply]") -> None:
        requests, answers = self._worker.stdin, self._worker.stdout
        assert requests is not None
        assert answers is not None
        try:
            pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            kind = "progress"
            while kind in ("progress", "partial"):
                kind, content = pickle.load(answers)
                replies.put((kind, content))
        except (OSError, EOFError, pickle.UnpicklingError):
            replies.put(("died", None))
        except Exception as error:
            replies.put(("fault", repr(error)))

    def stop(self) -> int:
        """Kill it, and give its exit code. Stopping it again does nothing."""
        for process in self._watchdog, self._worker:
            process.kill()
            process.wait()
        if self._courier:
            self._courier.join()
        for pipe in self._worker.stdin, self._worker.stdout, self._watchdog.stdin:
            assert pipe is not None
            with suppress(OSError):  # half a request may still be in the buffer
                pipe.close()
        return self._worker.returncode
