"""Print the inferred type and shape of every value, in subgraphs and functions too."""

import argparse
import json
from pathlib import Path

from netwright.analysis.shapes import infer_types
from netwright.analysis.shapes.types import UNDEFINED, common_type
from netwright.api import collector_paused
from netwright.cli import FINE
from netwright.cli.terminal import open_model, progress_bar
from netwright.graph import Model, TensorType, Type, Value
from netwright.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--json", action="store_true", help='print {name: {"dtype": …, "shape": […] or null}}')


def run(arguments: argparse.Namespace) -> int:
    model = open_model(arguments.model).model
    with progress_bar("Inferring") as progress, collector_paused():
        types = _by_name(model, infer_types(model, progress))
    if arguments.json:
        entries = (f"  {json.dumps(name)}: {json.dumps(_as_json(each))}" for name, each in types.items())
        print("{", ",\n".join(entries), "}", sep="\n")
    else:
        for name, each in types.items():
            print(f"{printable(name)}: {printable(str(each or '?'))}")
    return FINE


def _by_name(model: Model, types: dict[Value, Type]) -> dict[str, Type | None]:
    """A name in the main graph stands for that value. One that other graphs share gets what is true of them all."""
    found = {value.name: types.get(value) for value in model.graph.values()}
    main = set(found)
    for value in (value for graph in model.graphs() for value in graph.values()):
        if value.name not in main:
            found[value.name] = common_type(found.get(value.name, types.get(value)), types.get(value))
    return found


def _as_json(type: Type | None) -> dict[str, object]:
    if isinstance(type, TensorType):
        return {"dtype": None if type.dtype == UNDEFINED else type.dtype, "shape": type.shape}
    return {"dtype": type and str(type), "shape": None}
