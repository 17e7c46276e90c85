"""Runs our functions in a child process, where native code may hold the interpreter, hang or crash without harm."""

from netwright.child.calls import ChildError, CrashError, call, stop_children

__all__ = ["ChildError", "CrashError", "call", "stop_children"]
