"""Open, browse, edit and save neural network models.

Everything but the errors is imported on first use, so that the window can start while the rest loads.
"""

import importlib
from typing import TYPE_CHECKING, Any

from netwright.errors import (
    CancelledError,
    DataError,
    EditError,
    Error,
    FileChangedError,
    LossError,
    NotFoundError,
    OpenError,
    RecipeError,
    RunError,
    SaveError,
)

if TYPE_CHECKING:
    from netwright.api import Clip, Document, diff, load, new, open
    from netwright.graph import Attribute, Graph, Kind, Node, Quantization, Tensor, TensorEntry, TensorType, Value

__version__ = "0.1.0"

_HOMES = {
    "api": ("Clip", "Document", "diff", "load", "new", "open"),
    "graph": ("Attribute", "Graph", "Kind", "Node", "Quantization", "Tensor", "TensorEntry", "TensorType", "Value"),
}

__all__ = [
    "Attribute",
    "CancelledError",
    "Clip",
    "DataError",
    "Document",
    "EditError",
    "Error",
    "FileChangedError",
    "Graph",
    "Kind",
    "LossError",
    "Node",
    "NotFoundError",
    "OpenError",
    "Quantization",
    "RecipeError",
    "RunError",
    "SaveError",
    "Tensor",
    "TensorEntry",
    "TensorType",
    "Value",
    "diff",
    "load",
    "new",
    "open",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
