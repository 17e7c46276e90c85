"""Telling a file that is in use from one that a killed process left behind."""

import sys
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_BEYOND_THE_END = 1 << 42  # on Windows, a locked byte cannot be read


def claim(file: BinaryIO) -> bool:
    """Lock `file` until it is closed or the process ends. False if it is taken, or the file system has no locks."""
    try:
        if sys.platform == "win32":
            file.seek(_BEYOND_THE_END)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    finally:
        file.seek(0)
    return True
