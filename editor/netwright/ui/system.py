"""What Qt needs from the system. Without it Qt aborts, so we look first and say what to do.

This module imports no Qt, and only the standard library: the set-up script uses it before anything is installed.
"""

import ctypes
import os
import sys

_TO_DRAW = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
_FOR_WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}
_FOR_WINDOW = {"xcb": _FOR_X11, "wayland": _FOR_WAYLAND}


def missing_packages(window: bool) -> list[str]:
    """The Debian packages whose libraries Qt needs and cannot find, to draw pictures or also to open a window."""
    if sys.platform != "linux":
        return []
    needed = _TO_DRAW | _FOR_WINDOW.get(_platform(), {}) if window else _TO_DRAW
    return [package for library, package in needed.items() if not _loads(library)]


def obstacle(window: bool) -> str | None:
    """Why Qt cannot start, and what to do about it."""
    if sys.platform != "linux":
        return None
    no_display = "Run it from a desktop, through “ssh -X” or under “xvfb-run”; the commands in “--help” need none."
    if window and not _platform():
        return f"There is no display for the window. {no_display}"
    if missing := missing_packages(window):
        return (
            f"Qt needs system libraries that are not installed. On Debian or Ubuntu run “sudo apt-get install "
            f"{' '.join(missing)}”; elsewhere, install the packages of the same libraries."
        )
    if window and _platform() == "xcb" and not _x11_answers():
        return f"The display “{os.environ.get('DISPLAY', '')}” does not answer. {no_display}"
    return None


def _platform() -> str:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen
    return "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x11_answers() -> bool:
    # The connection stays open: a server that loses its last client resets, and would turn Qt away meanwhile.
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
