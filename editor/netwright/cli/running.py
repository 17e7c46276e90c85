"""The options of the commands that run a model."""

import argparse
from pathlib import Path
from typing import Any

from netwright.api import Document
from netwright.api.proving import read_inputs
from netwright.cli.terminal import parse_dims
from netwright.errors import Error
from netwright.text import quoted


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="NAME=FILE.npy",
        help="an input, or FILE.npz with several by name; the others are generated",
    )
    parser.add_argument("--dim", action="append", default=[], metavar="NAME=N", help="the size of an open dimension")
    parser.add_argument("--seed", type=int, default=0, help="for generated inputs and random operators")
    parser.add_argument("--library", type=Path, metavar="FILE", help="custom operators; this is code that gets run")


def run_options(arguments: argparse.Namespace, document: Document) -> dict[str, Any]:
    """As `Document.run` and `Document.compare` take them."""
    inputs: dict[str, object] = {}
    names = sorted((value.name for value in document.graph.inputs), key=len, reverse=True)
    for word in arguments.input:
        name = next((name for name in names if word.startswith(f"{name}=")), None)  # either side may hold a "="
        if name is None and (word.lower().endswith(".npz") or (word.lower().endswith(".npy") and "=" not in word)):
            inputs |= read_inputs(document.model, word)
        elif "=" in word:
            name = word.partition("=")[0] if name is None else name
            inputs[name] = Path(word[len(name) + 1 :])
        else:
            raise Error(f"--input takes NAME=FILE.npy or FILE.npz, not {quoted(word)}.")
    dims = parse_dims(arguments.dim)
    return {"inputs": inputs, "dims": dims, "seed": arguments.seed, "library": arguments.library}
