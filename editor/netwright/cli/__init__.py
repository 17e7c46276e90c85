"""The `netwright` command: the window, or one of the commands, which need no display."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from netwright import __version__
from netwright.cli import commands
from netwright.errors import Error
from netwright.text import printable

FINE, FOUND, FAILED = 0, 1, 2
"""The exit codes: all is well; problems or differences were found; it could not be done."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}; see “{self.prog} --help”.")


class _WindowParser(_Parser):
    def format_help(self) -> str:
        lines = [f"  {name:<10}{(_command(name).__doc__ or '').splitlines()[0]}" for name in _command_names()]
        return "\n".join([super().format_help(), "commands (each has --help):", *lines, ""])


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # names come from the model, whatever the locale can spell
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if words and words[0] in _command_names():
            return _run_command(words[0], words[1:])
        return _run_window(words)
    except Error as error:
        print(f"netwright: {printable(str(error))}", file=sys.stderr)
    except KeyboardInterrupt:
        print("netwright: Interrupted.", file=sys.stderr)
    except BrokenPipeError:  # as when piped into `head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return FAILED


def _command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def _command(name: str) -> ModuleType:
    return importlib.import_module(f"{commands.__name__}.{name}")


def _run_command(name: str, words: list[str]) -> int:
    command = _command(name)
    parser = _Parser(prog=f"netwright {name}", description=command.__doc__)
    command.configure(parser)
    code: int = command.run(parser.parse_args(words))
    sys.stdout.flush()
    return code


def _run_window(words: list[str]) -> int:
    parser = _WindowParser(prog="netwright", description="Open, browse, edit and save neural network models.")
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL", help="models to open, each in a tab")
    parser.add_argument("--flat", action="store_true", help="draw every node, with no groups")
    parser.add_argument("--screenshot", type=Path, metavar="OUT.png", help="save a picture of the window, and quit")
    parser.add_argument("--version", action="version", version=f"netwright {__version__}")
    arguments = parser.parse_intermixed_args(words)

    from netwright.ui.launch import run_window

    return run_window(arguments.models, flat=arguments.flat, screenshot=arguments.screenshot)
