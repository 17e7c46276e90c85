"""Describe a model: its header, inputs, outputs, operators, size and largest groups."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from netwright import Document, codecs
from netwright.analysis.shapes.results import TypesByCall
from netwright.analysis.summary import GroupCost, Summary, open_dims, summarize, types_at
from netwright.api import collector_paused
from netwright.cli import FINE
from netwright.cli.terminal import open_model, parse_dims, progress_bar
from netwright.errors import Error
from netwright.graph import Model, TensorType, Value
from netwright.text import abbreviated, byte_size, printable, quoted, shorten

_MOST_VALUES = 12
_MOST_GROUPS = 24


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--json", action="store_true", help="print everything as JSON, with exact figures")
    parser.add_argument(
        "--dim",
        action="append",
        default=[],
        metavar="NAME=N",
        help="the size, for counting MACs, of a symbolic dimension or of an unnamed INPUT[AXIS] (default: 1)",
    )


def run(arguments: argparse.Namespace) -> int:
    document = open_model(arguments.model)
    dims = _dims(document.model, arguments.dim)
    calls, notes = _infer(document.model, dims)
    with progress_bar("Counting") as progress, collector_paused():
        summary = summarize(document.model, progress=progress, dims=dims, calls=calls)
    notes += summary.caveats()
    if arguments.json:
        print(json.dumps(_as_json(document, summary, notes), indent=2))
    else:
        print("\n".join(_as_text(document, summary, notes)))
    return FINE


def _dims(model: Model, settings: list[str]) -> dict[str, int]:
    dims = dict.fromkeys(open_dims(model), 1)
    for name, size in parse_dims(settings).items():
        if name not in dims:
            raise Error(
                f"{quoted(name)} is not among the open dimensions of the inputs: {', '.join(dims) or 'there are none'}."
            )
        dims[name] = size
    return dims


def _infer(model: Model, dims: dict[str, int]) -> tuple[TypesByCall, list[str]]:
    """The types, or a note that says why there are none."""
    try:
        with progress_bar("Inferring shapes") as progress:
            return types_at(model, dims, progress), []
    except Error as error:
        return {}, [f"Shapes could not be inferred. {error}"]


def _as_json(document: Document, summary: Summary, notes: list[str]) -> dict[str, Any]:
    model = document.model
    return {
        "format": model.format,
        "format_version": model.format_version,
        "model_version": model.model_version,
        "producer": {"name": model.producer_name, "version": model.producer_version},
        "opsets": dict(model.opsets),
        "inputs": list(map(_value_json, model.graph.required_inputs())),
        "outputs": list(map(_value_json, model.graph.outputs)),
        "data_files": document.origin.data_files,
        "functions": len(model.functions),
        "main_graph_nodes": len(model.graph.nodes),
        **summary.total._asdict(),
        "dims": summary.dims,
        "notes": notes,
        "operators": summary.operators,
        "groups": list(map(_group_json, summary.groups)),
    }


def _value_json(value: Value) -> dict[str, Any]:
    if isinstance(value.type, TensorType):
        return {"name": value.name, "dtype": value.type.dtype, "shape": value.type.shape}
    return {"name": value.name, "dtype": value.type and str(value.type), "shape": None}


def _group_json(entry: GroupCost) -> dict[str, Any]:
    group = entry.group
    header = {"label": group.label, "kind": group.kind, "repeat": group.repeat}
    return {**header, **entry.cost._asdict(), "groups": list(map(_group_json, entry.children))}


def _as_text(document: Document, summary: Summary, notes: list[str]) -> Iterator[str]:
    model, total = document.model, summary.total
    in_main = len(model.graph.nodes)
    facts = [
        ("Format", f"{codecs.codec(model.format).TITLE}, version {model.format_version}"),
        ("Producer", f"{model.producer_name} {model.producer_version}".strip()),
        ("Model version", str(model.model_version or "")),
        ("Opsets", ", ".join(f"{domain or 'default'} {version}" for domain, version in model.opsets)),
        ("Data files", ", ".join(document.origin.data_files)),
        ("Functions", str(len(model.functions) or "")),
        ("Nodes", f"{total.nodes:,}" + (f" ({in_main:,} in the main graph)" if in_main < total.nodes else "")),
        ("Parameters", abbreviated(total.parameters)),
        ("Weights", byte_size(total.bytes)),
        ("MACs", total.macs_text()),
    ]
    yield from _table([fact for fact in facts if fact[1]], indent="")
    yield from map(printable, notes)
    for title, values in ("Inputs", model.graph.required_inputs()), ("Outputs", model.graph.outputs):
        yield f"\n{title}"
        yield from _table([(value.name, str(value.type or "?")) for value in values[:_MOST_VALUES]])
        if len(values) > _MOST_VALUES:
            yield f"  and {len(values) - _MOST_VALUES:,} more; --json lists them all"
    yield "\nOperators"
    yield from _table([(name, f"{count:,}") for name, count in summary.operators.items()], numbers=True)
    if summary.groups:
        yield ""
        rows = [("Groups", "Nodes", "Parameters", "Weights", "MACs"), *_group_rows(summary.groups, _largest(summary))]
        yield from _table(rows, indent="", numbers=True)


def _largest(summary: Summary) -> set[str]:
    """The keys of the groups with the most nodes or weights. One block stands for all of a fold."""
    entries = list(summary.groups)
    for entry in entries:
        entries += entry.children[: 1 if entry.group.repeat > 1 else None]
    nodes, size = summary.total.nodes, summary.total.bytes or 1
    entries.sort(key=lambda entry: -max(entry.cost.nodes / nodes, entry.cost.bytes / size))
    return {entry.group.key for entry in entries[:_MOST_GROUPS]}


def _group_rows(entries: list[GroupCost], keys: set[str], indent: str = "  ") -> Iterator[tuple[str, ...]]:
    for group, cost, children in entries:
        if group.key in keys:
            yield indent + group.title, *cost.texts()
            yield from _group_rows(children, keys, f"{indent}  ")


def _table(rows: Sequence[Sequence[str]], indent: str = "  ", numbers: bool = False) -> Iterator[str]:
    cells = [[shorten(printable(name), 60), *map(printable, rest)] for name, *rest in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for name, *rest in cells:
        aligned = map(str.rjust, rest, widths[1:]) if numbers else rest
        yield indent + "  ".join([name.ljust(widths[0]), *aligned])
