"""The one way to change a document: commands, which are plain functions over reversible primitives.

Its modules are imported on first use, as `edits.wires`, since opening a model needs none of them.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "attributes",
    "cleanup",
    "commands",
    "constants",
    "header",
    "literals",
    "names",
    "nodes",
    "order",
    "parts",
    "pasting",
    "ports",
    "quantization",
    "references",
    "replacing",
    "signatures",
    "types",
    "wires",
]

if TYPE_CHECKING:
    from netwright.edits import (
        attributes,
        cleanup,
        commands,
        constants,
        header,
        literals,
        names,
        nodes,
        order,
        parts,
        pasting,
        ports,
        quantization,
        references,
        replacing,
        signatures,
        types,
        wires,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
