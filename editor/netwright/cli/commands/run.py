"""Run a model on given or generated inputs, and exit with 1 if an output holds NaN or infinity."""

import argparse
from pathlib import Path

from netwright.analysis.running.data import Data, describe, has_non_finite, map_values, outline
from netwright.analysis.titles import node_title
from netwright.api.weights import write_npz
from netwright.cli import FINE, FOUND
from netwright.cli.running import add_run_options, run_options
from netwright.cli.terminal import open_model, progress_bar
from netwright.graph import ArrayTensor, Tensor
from netwright.text import duration, printable

_SLOWEST = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_run_options(parser)
    parser.add_argument("--value", action="append", default=[], metavar="NAME", help="an inner value to give as well")
    parser.add_argument("--profile", action="store_true", help="list the slowest nodes")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.npz", help="save the outputs by name")


def run(arguments: argparse.Namespace) -> int:
    document = open_model(arguments.model)
    inner = [document.value(name) for name in arguments.value]
    with progress_bar("Running") as progress:
        result = document.run(**run_options(arguments, document), progress=progress)
        values = {value.name: result.value(value, progress) for value in inner}
        faulty = any(map(has_non_finite, result.outputs.values()))
        first = result.first_non_finite(progress) if faulty else None
        times = result.times(progress) if arguments.profile else {}
    if arguments.output:
        named = (result.outputs | values).items()
        write_npz(
            arguments.output,
            {key: each for name, data in named for key, each in _tensors(name, data).items()},
            progress,
        )
    for role, group in ("input", result.inputs), ("output", result.outputs), ("value", values):
        for name, data in group.items():
            print(printable(f"{role:<7}{name}: {describe(data)}  {outline(data)}".rstrip()))
    for node in sorted(times, key=times.__getitem__, reverse=True)[:_SLOWEST]:
        print(f"{duration(times[node]):>10}  {node_title(node)}")
    print(f"Ran in {duration(result.seconds)}.", *result.notes)
    if first and first.producer:
        print(f"The first NaN or infinity comes from {node_title(first.producer)}.")
    return FOUND if faulty else FINE


def _tensors(name: str, data: Data) -> dict[str, Tensor]:
    """The items of a sequence are `name.0`, `name.1`; a map is `name.keys` and `name.values`."""
    name = printable(name)
    if isinstance(data, list):
        return {key: each for at, item in enumerate(data) for key, each in _tensors(f"{name}.{at}", item).items()}
    if isinstance(data, dict):
        return {f"{name}.keys": ArrayTensor(sorted(data)), f"{name}.values": ArrayTensor(map_values(data))}
    return {} if data is None else {name: ArrayTensor(data)}
