"""A snapshot of a TFLite model for LiteRT."""

import importlib.util
from pathlib import Path

from netwright.analysis.tflite.examination import UNAVAILABLE
from netwright.analysis.titles import node_title
from netwright.codecs.storage import FileStore, write_chunks
from netwright.codecs.tflite.composing import source_of
from netwright.codecs.tflite.saving import chunks
from netwright.errors import RunError
from netwright.graph import DTYPES, Model, Node, TensorType, Value
from netwright.progress import Progress, portion
from netwright.text import quoted

ENGINE = f"{__name__}_engine"
TAKES_LIBRARY = False

_ENTERED = ("IF", "WHILE", "STABLEHLO_COMPOSITE")


def is_random(node: Node) -> bool:
    return node.op_type in ("MULTINOMIAL", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM") and not node.domain


def is_loop(node: Node) -> bool:
    return node.op_type == "WHILE" and not node.domain


def can_enter(model: Model, node: Node) -> bool:
    """Not if it deals in handles, whose state a subgraph that is run alone would lack."""
    inner = (value for subgraph in node.subgraphs for graph in subgraph.walk() for value in graph.values())
    computed = (value for value in inner if value.tensor is None)
    return node.op_type in _ENTERED and all(map(is_observable, computed))


def is_observable(value: Value) -> bool:
    """Handles of variables and tables are not."""
    return isinstance(value.type, TensorType) and value.type.dtype in DTYPES and DTYPES[value.type.dtype].bits != 4


def write_snapshot(model: Model, path: Path, progress: Progress) -> set[FileStore]:
    if importlib.util.find_spec("ai_edge_litert") is None:
        raise RunError(UNAVAILABLE)
    if source_of(model).file.external:
        raise RunError("The model keeps weights in other files, which LiteRT's interpreter does not read.")
    for node in (node for graph in model.graphs() for node in graph.nodes):
        if loose := next((value for value in node.inputs if value and value.dangling), None):  # LiteRT would crash
            raise RunError(f"The model cannot run: nothing produces {quoted(loose.name)} for {node_title(node)}.", node)
    with path.open("wb") as file:
        write_chunks(file, chunks(model, portion(progress, 0, 0.5)), lambda size: progress(0.5))
    return set()
