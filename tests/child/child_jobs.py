"""Functions for the child process to run in the tests."""

import ctypes
import os
import signal
import sys

from netwright.errors import DataError


def identify(progress):
    return os.getpid()


def describe(progress):
    return {"telemetry": os.environ["ORT_DISABLE_TELEMETRY"], "modules": set(sys.modules), "path": sys.path}


def niceness(progress):
    return os.nice(0)


def chatter(data, progress):
    print("from Python", flush=True)
    os.write(1, b"from C\n")
    os.write(2, b"from C\n")
    return data, sys.stdin.read()


def count(progress):
    yield 1
    yield 2
    return 3


def refuse(progress):
    raise DataError("No data.")


def stumble(progress):
    return 1 / 0


def crash(progress):
    os.kill(os.getpid(), signal.SIGSEGV)


def hang(progress):
    """In native code that keeps the interpreter's lock, so that no thread of the child can help."""
    yield os.getpid()
    ctypes.PyDLL("kernel32").Sleep(-1) if sys.platform == "win32" else ctypes.PyDLL(None).pause()
