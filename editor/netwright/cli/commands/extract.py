"""Save the part of a model between named values as a model of its own.

Inputs of the model that the part needs are kept, whether or not they are named.
"""

import argparse
from pathlib import Path

from netwright.cli import FINE
from netwright.cli.terminal import open_model, progress_bar
from netwright.text import counted, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--inputs", nargs="+", action="extend", default=[], metavar="NAME", help="values to start from")
    parser.add_argument("--outputs", nargs="+", action="extend", required=True, metavar="NAME", help="values to end at")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="where to save the part")


def run(arguments: argparse.Namespace) -> int:
    document = open_model(arguments.model)
    with progress_bar("Extracting") as progress:
        part = document.extract(inputs=arguments.inputs, outputs=arguments.outputs, progress=progress)
    with progress_bar("Saving") as progress:
        part.save(arguments.output, progress=progress)
    print(f"Saved {counted(len(part.graph.nodes), 'node')} to {printable(str(arguments.output))}")
    for side, values in ("input ", part.graph.inputs), ("output", part.graph.outputs):
        for value in values:
            print(printable(f"  {side}  {value.name}: {value.type or 'unknown type'}"))
    return FINE
