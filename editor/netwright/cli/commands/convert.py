"""Write a model as one file or with external data, or as text: OUT.json, OUT.textproto or OUT.onnxtxt."""

import argparse
from pathlib import Path

from netwright.cli import FINE
from netwright.cli.terminal import open_model, progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="it may be MODEL itself")
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--external-data", action="store_true", help="put the weights in a file beside OUT")
    weights.add_argument("--single-file", action="store_true", help="put the weights into OUT, which holds up to 2 GiB")


def run(arguments: argparse.Namespace) -> int:
    document = open_model(arguments.model)
    external_data = arguments.external_data or (False if arguments.single_file else None)
    write = document.save if document.origin.is_own_file(arguments.output.expanduser()) else document.export
    with progress_bar("Writing") as progress:
        write(arguments.output, external_data=external_data, progress=progress)
    return FINE
