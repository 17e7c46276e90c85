"""Importing networkx's large packages only once something asks for them."""

import importlib.util
import sys
import threading
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

_DEFERRED = ("generators", "readwrite", "algorithms", "linalg", "drawing")  # in networkx's own order


def import_slim_networkx() -> None:
    """`import networkx` runs some 280 modules, an eighth of the window's start, and the first picture needs 30.

    Here the large packages are there but have not run. A module in them can be imported by its full name at no further
    cost, and the first use of any name that is missing from `networkx` runs them all.
    """
    root = importlib.util.find_spec("networkx")
    if root is None or "networkx" in sys.modules:
        return
    specs = (PathFinder.find_spec(f"networkx.{name}", root.submodule_search_locations) for name in _DEFERRED)
    waiting = [importlib.util.module_from_spec(spec) for spec in specs if spec]
    sys.modules.update((package.__name__, package) for package in waiting)
    names, lock = vars(importlib.import_module("networkx")), threading.RLock()

    def complete(name: str) -> Any:
        with lock:
            if not name.startswith("_"):
                packages, waiting[:] = list(waiting), []  # they may come back here while they run
                for package in packages:
                    names.update(_run(package))
        if name not in names:
            raise AttributeError(f"module 'networkx' has no attribute {name!r}")
        return names[name]

    names["__getattr__"] = complete


def _run(package: ModuleType) -> dict[str, Any]:
    """What `from package import *` gives."""
    assert package.__spec__
    assert package.__spec__.loader
    package.__spec__.loader.exec_module(package)
    return {name: each for name, each in vars(package).items() if not name.startswith("_")}
